package guard

import (
	"bytes"
	"encoding/binary"
	"net"
)

// The layout of macOS's net.inet.tcp.pcblist_n (XNU's bsd/netinet/in_pcblist.c). After a header, each socket
// has several records. The header and each record begin with their length, and are padded to 8 bytes.
const (
	recordAlignment = 8
	recordKindAt    = 4

	kindConnection   = 0x10 // struct xinpcb_n
	foreignPortAt    = 16
	localPortAt      = 18
	versionFlagsAt   = 44
	foreignAddressAt = 60
	localAddressAt   = 76
	flagIPv4         = 1

	kindSocket   = 0x1 // struct xsocket_n, which follows its xinpcb_n
	socketTypeAt = 16
	socketUIDAt  = 64
	typeStream   = 1
)

// uidInPCBList finds the user of the socket that leads from source to destination.
// It is built on all systems, so that it is tested on all.
func uidInPCBList(list []byte, source, destination *net.TCPAddr) (int, error) {
	_, list = cutRecord(list) // the header
	for len(list) > 0 {
		var record []byte
		record, list = cutRecord(list)
		if !isConnection(record, source, destination) {
			continue
		}
		socket, _ := cutRecord(list)
		// A connection that has lost its socket has zeros there, which would read as root.
		if hasKind(socket, kindSocket, socketUIDAt+4) && binary.LittleEndian.Uint16(socket[socketTypeAt:]) == typeStream {
			return int(binary.LittleEndian.Uint32(socket[socketUIDAt:])), nil
		}
	}
	return 0, errNoPeer
}

// cutRecord gives nothing where the list is cut short or damaged.
func cutRecord(list []byte) (record, rest []byte) {
	if len(list) < recordAlignment {
		return nil, nil
	}
	length := int(binary.LittleEndian.Uint32(list))
	if length < recordAlignment || length > len(list) {
		return nil, nil
	}
	padded := (length + recordAlignment - 1) / recordAlignment * recordAlignment
	return list[:length], list[min(padded, len(list)):]
}

func hasKind(record []byte, kind uint32, leastLength int) bool {
	return len(record) >= leastLength && binary.LittleEndian.Uint32(record[recordKindAt:]) == kind
}

func isConnection(record []byte, source, destination *net.TCPAddr) bool {
	if !hasKind(record, kindConnection, localAddressAt+net.IPv4len) || record[versionFlagsAt]&flagIPv4 == 0 {
		return false
	}
	has := func(address *net.TCPAddr, addressAt, portAt int) bool {
		return bytes.Equal(record[addressAt:addressAt+net.IPv4len], address.IP.To4()) && int(binary.BigEndian.Uint16(record[portAt:])) == address.Port
	}
	return has(source, localAddressAt, localPortAt) && has(destination, foreignAddressAt, foreignPortAt)
}
