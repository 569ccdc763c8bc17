package sockets

import (
	"encoding/binary"
	"syscall"

	"golang.org/x/sys/unix"
)

// StateListening is the kernel's TCP_LISTEN.
const StateListening = 10

// ID is the kernel's inet_diag_sockid.
type ID struct {
	SourcePort, DestinationPort [2]byte
	Source, Destination         [16]byte
	Interface                   uint32
	Cookie                      [2]uint32
}

// Entry is the kernel's inet_diag_msg.
type Entry struct {
	Family, State, Timer, Retransmits          uint8
	ID                                         ID
	Expires, ReadQueue, WriteQueue, UID, Inode uint32
}

// Diagnose asks sock_diag(7) for the TCP socket with this id, or without one for all that are in one of the states, a bit each.
func Diagnose(family uint8, states uint32, id *ID) (entries []Entry, err error) {
	request := struct {
		unix.NlMsghdr
		Family, Protocol, Extensions, _ uint8
		States                          uint32
		ID                              ID
	}{Family: family, Protocol: unix.IPPROTO_TCP, States: states}
	request.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if id == nil {
		request.Flags |= unix.NLM_F_DUMP
	} else {
		request.ID = *id
	}
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	message, _ := binary.Append(nil, binary.NativeEndian, request) // it has a fixed size
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return nil, err
	}
	for done := false; !done && err == nil; {
		var more []Entry
		more, done, err = receive(fd)
		entries = append(entries, more...)
	}
	return entries, err
}

// receive reads one part of an answer, which the kernel has ready by then.
func receive(fd int) (entries []Entry, done bool, err error) {
	buffer := make([]byte, 8<<10)
	n, _, err := unix.Recvfrom(fd, buffer, unix.MSG_DONTWAIT)
	if err != nil {
		return nil, false, err
	}
	messages, err := syscall.ParseNetlinkMessage(buffer[:n])
	for _, message := range messages {
		if message.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
			return entries, true, errorIn(message.Data)
		}
		var entry Entry
		if _, err := binary.Decode(message.Data, binary.NativeEndian, &entry); err != nil {
			return nil, false, err
		}
		entries = append(entries, entry)
		done = message.Header.Flags&unix.NLM_F_MULTI == 0
	}
	return entries, done, err
}

// errorIn reads the negative error number that begins NLMSG_ERROR and NLMSG_DONE.
func errorIn(data []byte) error {
	if len(data) < 4 || binary.NativeEndian.Uint32(data) == 0 {
		return nil
	}
	return unix.Errno(-int32(binary.NativeEndian.Uint32(data)))
}
