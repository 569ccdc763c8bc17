package server

import (
	"errors"
	"fmt"
	"net"
	"syscall"
	"testing"

	"localterm/registry"
)

func TestNobodyElseAnswersForLocalhostOnOurPort(t *testing.T) {
	t.Setenv("LOCALTERM_PORT", "0")
	home := registry.Home(t.TempDir())
	other, err := net.Listen("tcp6", "[::1]:0")
	if err != nil {
		t.Skip("there is no IPv6:", err)
	}
	defer other.Close()
	if shared, err := listen(home, other.Addr().(*net.TCPAddr).Port); err == nil {
		shared.Close()
		t.Error("it listens on a port that another program has on [::1]")
	}

	ours, err := listen(home, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer ours.Close()
	twin := fmt.Sprintf("[::1]:%d", ours.Addr().(*net.TCPAddr).Port)
	if late, err := net.Listen("tcp6", twin); err == nil {
		late.Close()
		t.Error("another program can listen on", twin)
	}
	if _, err := net.Dial("tcp6", twin); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("a call of %s gives %v, want a refusal", twin, err)
	}
}
