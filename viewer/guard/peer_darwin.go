package guard

import (
	"net"

	"localterm/host/sockets"
)

// peerUID finds the other end of a loopback connection in the kernel's list of TCP sockets.
func peerUID(peer, local *net.TCPAddr) (int, error) {
	list, err := sockets.ReadPCBList()
	if err != nil {
		return 0, err
	}
	return uidInPCBList(list, peer, local)
}
