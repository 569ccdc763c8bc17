package host

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"localterm/host/wire"
)

// terminal is the PTY. The host keeps the slave open while the program runs: the probe needs it,
// and a program that closes its descriptors and reopens /dev/tty later must not look ended.
type terminal struct {
	master   *os.File
	raw      syscall.RawConn
	masterFd int
	slave    *os.File
}

func openTerminal(size wire.Size) (*terminal, error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	defer blocking.Close()
	// Only a descriptor that is non-blocking before Go wraps it obeys deadlines.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	t := &terminal{master: os.NewFile(uintptr(fd), "pty"), masterFd: fd, slave: slave}
	t.raw, err = t.master.SyscallConn()
	if err := errors.Join(err, t.resize(size), t.enableUTF8()); err != nil {
		return nil, fmt.Errorf("set up the terminal: %w", err)
	}
	return t, nil
}

func (t *terminal) resize(size wire.Size) error {
	return unix.IoctlSetWinsize(t.masterFd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(size.Cols), Row: uint16(size.Rows)})
}

// enableUTF8 makes Backspace in line mode erase a character, not a byte.
func (t *terminal) enableUTF8() error {
	slave := int(t.slave.Fd())
	modes, err := unix.IoctlGetTermios(slave, getTermios)
	if err != nil {
		return err
	}
	modes.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(slave, setTermios, modes)
}

// awaitOutput says whether some has come within the time.
func (t *terminal) awaitOutput(limit time.Duration) bool {
	readable, _ := unix.Poll([]unix.PollFd{{Fd: int32(t.masterFd), Events: unix.POLLIN}}, int(limit.Milliseconds()))
	return readable != 0
}

// read takes a piece of the output that is there, without waiting. open is false once no process holds the slave.
func (t *terminal) read(buffer []byte) (n int, open bool) {
	for {
		n, err := unix.Read(t.masterFd, buffer)
		if !errors.Is(err, unix.EINTR) {
			return max(n, 0), n > 0 || errors.Is(err, unix.EAGAIN)
		}
	}
}
