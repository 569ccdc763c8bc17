package ready

import "golang.org/x/sys/unix"

// MaxLine is the most bytes of one line that the kernel keeps in line mode.
const MaxLine = 1023

const (
	ioctlGetTermios = unix.TIOCGETA
	ioctlSetTermios = unix.TIOCSETA
	ioctlUnread     = 0x4004667f // FIONREAD
)

func flushInput(fd int) error {
	const readQueue = 1 // FREAD
	return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, readQueue)
}
