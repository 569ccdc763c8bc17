package sockets

import (
	"net"
	"os"
	"slices"
	"testing"
)

func TestBothTablesHaveThePortsOfAProcess(t *testing.T) {
	var want []int
	for i := range 200 { // more than fit in one part of the kernel's answer
		listener, err := net.Listen("tcp", []string{"127.0.0.1:0", "[::1]:0"}[i%2])
		if err != nil {
			continue // a machine may lack IPv6
		}
		defer listener.Close()
		want = append(want, listener.Addr().(*net.TCPAddr).Port)
	}
	slices.Sort(want)
	want = slices.Compact(want)
	got, err := ListeningPorts([]int{os.Getpid()})
	if err != nil || len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	for name, read := range map[string]func() (listeners, error){"sock_diag": diagnoseListeners, "/proc": listenersInProc} {
		all, err := read()
		if err != nil {
			t.Logf("%s: %v", name, err)
			continue
		}
		for _, inode := range socketInodes(os.Getpid()) {
			if !slices.Contains(want, all[inode]) {
				t.Fatalf("%s gives the port %d for the socket %s", name, all[inode], inode)
			}
		}
	}
}
