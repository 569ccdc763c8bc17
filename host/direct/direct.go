// Package direct reads and writes descriptors that never block without telling Go's scheduler.
// An ordinary call in an idle process wakes the scheduler's monitor thread, which then polls
// every 20 µs. For a keystroke that costs more than the call itself.
package direct

import (
	"io"
	"net"
	"os"
	"syscall"
)

// WriteFile is direct for as little as an echo, which only goes to the page cache. More is written
// the ordinary way, so that the monitor runs during a flood and gives other goroutines their turn.
func WriteFile(file *os.File, p []byte) (n int, err error) {
	const echoBytes = 64
	if len(p) <= echoBytes {
		n, err = Write(file.Fd(), p)
		if n == len(p) {
			return n, err
		}
	}
	rest, err := file.Write(p[n:])
	return n + rest, err
}

type conn struct {
	net.Conn
	raw syscall.RawConn
}

// Conn is a socket whose reads and writes are direct.
func Conn(plain net.Conn) net.Conn {
	if socket, ok := plain.(syscall.Conn); ok {
		if raw, err := socket.SyscallConn(); err == nil {
			return conn{plain, raw}
		}
	}
	return plain
}

func (c conn) Read(p []byte) (n int, err error) {
	if len(p) == 0 {
		return 0, nil
	}
	if closed := c.raw.Read(func(fd uintptr) bool {
		n, err = Read(fd, p)
		return err != syscall.EAGAIN //nolint:errorlint // it is bare
	}); closed != nil {
		return 0, closed
	}
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (c conn) Write(p []byte) (sent int, err error) {
	if closed := c.raw.Write(func(fd uintptr) bool {
		for err = nil; sent < len(p) && err == nil; {
			var n int
			n, err = Write(fd, p[sent:])
			sent += n
		}
		return err != syscall.EAGAIN //nolint:errorlint // it is bare
	}); closed != nil {
		return sent, closed
	}
	return sent, err
}
