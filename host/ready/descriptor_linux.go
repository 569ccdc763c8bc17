//go:build amd64 || arm64

package ready

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// descriptor is an open file of another process.
type descriptor struct {
	pid, fd int
}

func (d descriptor) path(folder string) string {
	return "/proc/" + strconv.Itoa(d.pid) + "/" + folder + "/" + strconv.Itoa(d.fd)
}

// duplicate returns a copy for the caller to close. Old kernels and some sandboxes refuse.
func (d descriptor) duplicate() (int, error) {
	process, err := unix.PidfdOpen(d.pid, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, d.fd, 0)
}

// isLocalSocket is true of the only kind of socket that a terminal can be handed over.
func (d descriptor) isLocalSocket() bool {
	var protocol [32]byte
	_, err := unix.Getxattr(d.path("fd"), "system.sockprotoname", protocol[:])
	return err == nil && bytes.HasPrefix(protocol[:], []byte("UNIX"))
}

// isOwnSocketPair is true of a pair that the process made, as it would a pipe to a helper.
func (d descriptor) isOwnSocketPair() bool {
	fd, err := d.duplicate()
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	return err == nil && int(peer.Pid) == d.pid
}

// slavePath names the other end of a PTY's master, as its owner sees it.
func (d descriptor) slavePath() (string, bool) {
	info, _ := os.ReadFile(d.path("fdinfo")) // it may have been closed
	_, rest, found := bytes.Cut(info, []byte("tty-index:"))
	index, _ := nextField(rest)
	return "/dev/pts/" + string(index), found
}

// isDrained says whether a PTY's master is known to hold no output.
func (d descriptor) isDrained() bool {
	fd, err := d.duplicate()
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	return !hasUnread(fd)
}

func all(descriptors []descriptor, test func(descriptor) bool) bool {
	for _, d := range descriptors {
		if !test(d) {
			return false
		}
	}
	return true
}
