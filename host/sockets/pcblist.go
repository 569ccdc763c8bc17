// Package sockets reads the kernel's tables of TCP sockets. It connects to nothing.
package sockets

import (
	"encoding/binary"
	"net"
	"slices"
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

	kindSocket      = 0x1 // struct xsocket_n, which follows its xinpcb_n
	socketTypeAt    = 16
	socketOptionsAt = 20
	socketUIDAt     = 64
	socketLastPIDAt = 68
	typeStream      = 1
	optionListening = 0x2 // SO_ACCEPTCONN
)

// A Socket is an entry of macOS's list. Its addresses have an IP only for IPv4.
type Socket struct {
	Local, Foreign net.TCPAddr
	Listening      bool
	UID            int
	PID            int // of the last process to use it
}

// ParsePCBList reads macOS's list up to where it is cut short or damaged. It is built on all systems, so that it is tested on all.
func ParsePCBList(list []byte) (sockets []Socket) {
	_, list = cutRecord(list) // the header
	for len(list) > 0 {
		var connection []byte
		connection, list = cutRecord(list)
		socket, _ := cutRecord(list)
		isPair := hasKind(connection, kindConnection, localAddressAt+net.IPv4len) && hasKind(socket, kindSocket, socketLastPIDAt+4)
		// A connection that has lost its socket has zeros there, which would read as root.
		if !isPair || binary.LittleEndian.Uint16(socket[socketTypeAt:]) != typeStream {
			continue
		}
		sockets = append(sockets, Socket{
			Local:     addressIn(connection, localAddressAt, localPortAt),
			Foreign:   addressIn(connection, foreignAddressAt, foreignPortAt),
			Listening: binary.LittleEndian.Uint32(socket[socketOptionsAt:])&optionListening != 0,
			UID:       int(binary.LittleEndian.Uint32(socket[socketUIDAt:])),
			PID:       int(binary.LittleEndian.Uint32(socket[socketLastPIDAt:])),
		})
	}
	return sockets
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

func addressIn(connection []byte, addressAt, portAt int) net.TCPAddr {
	address := net.TCPAddr{Port: int(binary.BigEndian.Uint16(connection[portAt:]))}
	if connection[versionFlagsAt]&flagIPv4 != 0 {
		address.IP = connection[addressAt : addressAt+net.IPv4len]
	}
	return address
}

// PortsOf is the ports on which these processes listen, in order and each once.
func PortsOf(sockets []Socket, pids []int) (ports []int) {
	for _, socket := range sockets {
		if socket.Listening && slices.Contains(pids, socket.PID) {
			ports = append(ports, socket.Local.Port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
