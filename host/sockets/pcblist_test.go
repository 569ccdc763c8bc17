package sockets

import (
	"encoding/binary"
	"slices"
	"testing"
)

// The structures of XNU's in_pcb.h and socketvar.h, field by field, with the padding of pack(4).
type (
	xinpcbN struct {
		Length, Kind           uint32
		Handle                 uint64
		ForeignPort, LocalPort [2]byte
		TCPHandle, Generation  uint64
		Flags, Flow            uint32
		Version, TTL, Proto, _ uint8
		Foreign, Local         [16]byte
		_                      [24]byte
	}
	xsocketN struct {
		Length, Kind                                uint32
		Handle                                      uint64
		Type, _                                     int16
		Options                                     uint32
		Linger, State                               int16
		PCB                                         uint64
		Protocol, Family                            int32
		Queue, Incomplete, Limit, Timeout, Errno, _ int16
		Group, OOBMark, UID, LastPID, EffectivePID  uint32
		_                                           [28]byte
	}
)

func laidOut(port uint16, version uint8, options, pid uint32) []byte {
	connection := xinpcbN{Length: uint32(binary.Size(xinpcbN{})), Kind: 0x10, Version: version}
	binary.BigEndian.PutUint16(connection.LocalPort[:], port)
	socket := xsocketN{Length: uint32(binary.Size(xsocketN{})), Kind: 1, Type: 1, Options: options, UID: 501, LastPID: pid, Group: 7}
	data, _ := binary.Append(nil, binary.LittleEndian, connection)
	data, _ = binary.Append(data, binary.LittleEndian, socket)
	return data
}

func TestPortsInMacOSSocketList(t *testing.T) {
	const ipv4, ipv6, accepts, reusesAddress = 1, 2, 0x2, 0x4
	header := append([]byte{24}, make([]byte, 23)...)
	list := slices.Concat(
		header,
		laidOut(8080, ipv4, accepts|reusesAddress, 100),
		laidOut(8080, ipv6, accepts, 100),
		laidOut(3000, ipv6, accepts, 101),
		laidOut(50123, ipv4, reusesAddress, 100), // a connection
		laidOut(22, ipv4, accepts, 7),            // another process's
		header,
	)
	pids := []int{100, 101}
	if got := PortsOf(ParsePCBList(list), pids); !slices.Equal(got, []int{3000, 8080}) {
		t.Errorf("got %v, want 3000 and 8080", got)
	}
	if got := PortsOf(ParsePCBList(list[:len(header)+200]), pids); got != nil {
		t.Errorf("a list that is cut short gives %v", got)
	}
}
