package host

import (
	"context"
	"testing"

	"localterm/host/drive/calls"
	"localterm/host/wire"
)

func TestAPanicUnderTheLockCostsOnlyItsCall(t *testing.T) {
	h := &Host{calls: calls.NewTable(t.TempDir() + "/keys")}
	attempt, err := h.joinCall(context.Background(), "", 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	run(attempt, func(calls.Caller) (result calls.Result) {
		h.locked(func() { panic("on purpose") })
		return result
	})
	if _, err := calls.Await[empty](context.Background(), attempt); wire.CodeOf(err) != wire.CodeInternal {
		t.Errorf("the call ended with %v", err)
	}
	if !h.mu.TryLock() {
		t.Error("the lock is still held")
	}
}
