package guard

import (
	"net"

	"localterm/host/sockets"
)

// uidInPCBList finds the user of the socket that leads from source to destination, in macOS's list.
// It is built on all systems, so that it is tested on all.
func uidInPCBList(list []byte, source, destination *net.TCPAddr) (int, error) {
	same := func(a net.TCPAddr, b *net.TCPAddr) bool { return a.IP.Equal(b.IP) && a.Port == b.Port }
	for _, socket := range sockets.ParsePCBList(list) {
		if same(socket.Local, source) && same(socket.Foreign, destination) {
			return socket.UID, nil
		}
	}
	return 0, errNoPeer
}
