package guard

import (
	"errors"
	"fmt"
	"net"

	"golang.org/x/sys/unix"
)

// peerUID finds the other end of a loopback connection in the kernel's list of TCP sockets.
func peerUID(peer, local *net.TCPAddr) (int, error) {
	const name, retries = "net.inet.tcp.pcblist_n", 3
	list, err := unix.SysctlRaw(name)
	for i := 0; i < retries && errors.Is(err, unix.ENOMEM); i++ { // the list grew after its size was asked
		list, err = unix.SysctlRaw(name)
	}
	if err != nil {
		return 0, fmt.Errorf("sysctl %s: %w", name, err)
	}
	return uidInPCBList(list, peer, local)
}
