package sockets

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// ReadPCBList reads the kernel's list of TCP sockets, for ParsePCBList.
func ReadPCBList() ([]byte, error) {
	const name, retries = "net.inet.tcp.pcblist_n", 3
	list, err := unix.SysctlRaw(name)
	for i := 0; i < retries && errors.Is(err, unix.ENOMEM); i++ { // the list grew after its size was asked
		list, err = unix.SysctlRaw(name)
	}
	if err != nil {
		return nil, fmt.Errorf("sysctl %s: %w", name, err)
	}
	return list, nil
}

// ListeningPorts is the TCP ports on which these processes listen, in order and each once.
func ListeningPorts(pids []int) ([]int, error) {
	list, err := ReadPCBList()
	return PortsOf(ParsePCBList(list), pids), err
}
