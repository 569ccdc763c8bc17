package guard

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"localterm/host/sockets"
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

// diagnose looks one socket up by sock_diag(7).
func diagnose(source, destination *net.TCPAddr) (uid, inode uint32, err error) {
	const anything = ^uint32(0)
	id := sockets.ID{Cookie: [2]uint32{anything, anything}}
	binary.BigEndian.PutUint16(id.SourcePort[:], uint16(source.Port))
	binary.BigEndian.PutUint16(id.DestinationPort[:], uint16(destination.Port))
	copy(id.Source[:], source.IP.To4())
	copy(id.Destination[:], destination.IP.To4())
	entries, err := sockets.Diagnose(unix.AF_INET, anything, &id)
	if err != nil || len(entries) != 1 || entries[0].State == sockets.StateListening {
		return 0, 0, unix.ENOENT
	}
	return entries[0].UID, entries[0].Inode, nil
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
