package ready

import "golang.org/x/sys/unix"

// MaxLine is the most bytes of one line that the kernel keeps in line mode.
const MaxLine = 4095

const (
	ioctlGetTermios = unix.TCGETS
	ioctlSetTermios = unix.TCSETS
	ioctlUnread     = unix.TIOCINQ
)

func flushInput(fd int) error {
	return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH)
}
