package guard

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// peerUID asks the kernel whose socket is the other end of a loopback connection.
// A socket that its process has closed has no inode and shows as root's, so it does not count.
func peerUID(peer, local *net.TCPAddr) (int, error) {
	uid, inode, err := diagnose(peer, local)
	if err != nil { // some kernels and sandboxes lack sock_diag
		uid, inode = scanProc(peer, local)
	}
	if inode == 0 {
		return 0, errNoPeer
	}
	return int(uid), nil
}

// socketID is the kernel's inet_diag_sockid.
type socketID struct {
	SourcePort, DestinationPort [2]byte
	Source, Destination         [16]byte
	Interface                   uint32
	Cookie                      [2]uint32
}

// diagnose looks one socket up by sock_diag(7).
func diagnose(source, destination *net.TCPAddr) (uid, inode uint32, err error) {
	const anything, listening = ^uint32(0), 10
	request := struct {
		unix.NlMsghdr
		Family, Protocol, Extensions, _ uint8
		States                          uint32
		ID                              socketID
	}{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, States: anything, ID: socketID{Cookie: [2]uint32{anything, anything}}}
	request.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	binary.BigEndian.PutUint16(request.ID.SourcePort[:], uint16(source.Port))
	binary.BigEndian.PutUint16(request.ID.DestinationPort[:], uint16(destination.Port))
	copy(request.ID.Source[:], source.IP.To4())
	copy(request.ID.Destination[:], destination.IP.To4())

	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, 0, err
	}
	defer unix.Close(fd)
	message, _ := binary.Append(nil, binary.NativeEndian, request) // it has a fixed size
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return 0, 0, err
	}
	buffer := make([]byte, 1024)
	n, _, err := unix.Recvfrom(fd, buffer, unix.MSG_DONTWAIT)
	if err != nil {
		return 0, 0, err
	}
	var reply struct {
		unix.NlMsghdr
		Family, State, Timer, Retransmits         uint8
		ID                                        socketID
		Expires, ReadQueue, WriteQueue, UID, Node uint32
	}
	_, err = binary.Decode(buffer[:n], binary.NativeEndian, &reply)
	if err != nil || reply.Type != unix.SOCK_DIAG_BY_FAMILY || reply.State == listening {
		return 0, 0, unix.ENOENT
	}
	return reply.UID, reply.Node, nil
}

// scanProc gives what diagnose does from /proc, which is slower. Its inode is 0 where there is no such socket.
func scanProc(source, destination *net.TCPAddr) (uid, inode uint32) {
	address := func(a *net.TCPAddr) string {
		return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(a.IP.To4()), a.Port)
	}
	// An IPv6 socket that talks IPv4, as Java's do, stands in the second table with a prefix.
	for path, prefix := range map[string]string{"/proc/net/tcp": "", "/proc/net/tcp6": "0000000000000000FFFF0000"} {
		table, _ := os.ReadFile(path)
		for line := range strings.Lines(string(table)) {
			if row := strings.Fields(line); len(row) > 9 && row[1] == prefix+address(source) && row[2] == prefix+address(destination) {
				user, _ := strconv.ParseUint(row[7], 10, 32)
				node, _ := strconv.ParseUint(row[9], 10, 32)
				return uint32(user), uint32(node)
			}
		}
	}
	return 0, 0
}
