package sockets

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// listeners is the port of each listening socket, by its inode.
type listeners map[string]int

// ListeningPorts is the TCP ports on which these processes listen, in order and each once.
// Those of another user's process, or in another network namespace, are out of sight.
func ListeningPorts(pids []int) (ports []int, err error) {
	var inodes []string
	for _, pid := range pids {
		inodes = append(inodes, socketInodes(pid)...)
	}
	if len(inodes) == 0 {
		return nil, nil
	}
	all, err := diagnoseListeners()
	if err != nil { // some kernels and sandboxes lack sock_diag
		all, err = listenersInProc()
	}
	for _, inode := range inodes {
		if port, listens := all[inode]; listens {
			ports = append(ports, port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports), err
}

func socketInodes(pid int) (inodes []string) {
	dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
	descriptors, _ := os.ReadDir(dir) // it has ended, or is another user's
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(dir + descriptor.Name()) // it may have been closed since
		if inode, isSocket := strings.CutPrefix(target, "socket:["); isSocket {
			inodes = append(inodes, strings.TrimSuffix(inode, "]"))
		}
	}
	return inodes
}

func diagnoseListeners() (listeners, error) {
	all := listeners{}
	for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
		entries, err := Diagnose(family, 1<<StateListening, nil)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			all[strconv.FormatUint(uint64(entry.Inode), 10)] = int(binary.BigEndian.Uint16(entry.ID.SourcePort[:]))
		}
	}
	return all, nil
}

// listenersInProc gives what diagnoseListeners does, but takes many times as long.
func listenersInProc() (listeners, error) {
	const addressColumn, stateColumn, inodeColumn, listening = 1, 3, 9, "0A"
	all := listeners{}
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a kernel may lack IPv6
			return nil, err
		}
		for line := range strings.Lines(string(table)) {
			row := strings.Fields(line)
			if len(row) <= inodeColumn || row[stateColumn] != listening {
				continue
			}
			_, hexPort, _ := strings.Cut(row[addressColumn], ":")
			port, _ := strconv.ParseUint(hexPort, 16, 16) // the kernel has written it
			all[row[inodeColumn]] = int(port)
		}
	}
	return all, nil
}
