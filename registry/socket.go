package registry

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// Dial connects to host.sock, by a shorter way where its path is past the limit of a socket's address.
func (d Dir) Dial() (net.Conn, error) {
	path := d.Path(SocketFile)
	switch {
	case len(path) <= MaxSocketPath:
	case runtime.GOOS == "linux":
		folder, err := os.Open(string(d))
		if err != nil {
			return nil, err
		}
		defer folder.Close()
		path = fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), SocketFile)
	default:
		short, err := os.MkdirTemp("/tmp", "localterm")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(short)
		link := filepath.Join(short, "s")
		if err := os.Symlink(path, link); err != nil {
			return nil, err
		}
		path = link
	}
	return net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: path})
}

// runsWithoutLock says whether a host still listens, although its lock file has been deleted.
func (d Dir) runsWithoutLock() bool {
	if _, err := os.Lstat(d.Path(lockFile)); err == nil {
		return false
	}
	conn, err := d.Dial()
	if err != nil {
		return false
	}
	conn.Close()
	return true
}
