package wire

import (
	"testing"
	"time"
)

func TestATextThatNobodyWaitsForIsNotDroppedByDefault(t *testing.T) {
	for _, row := range []struct {
		request InjectRequest
		want    time.Duration
	}{
		{InjectRequest{}, MaxWait},
		{InjectRequest{Wait: true}, 2 * time.Minute},
		{InjectRequest{HoldMS: 1000}, time.Second},
	} {
		if got := row.request.Hold(); got != row.want {
			t.Errorf("%+v is held for %v, want %v", row.request, got, row.want)
		}
	}
}
