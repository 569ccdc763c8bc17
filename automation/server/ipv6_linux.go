package server

import (
	"errors"
	"fmt"
	"net"
	"sync"

	"golang.org/x/sys/unix"
)

// reserveIPv6 keeps others from listening on the same port of [::1], which browsers try first for a localhost name.
// The socket does not listen, so they are refused there and go on to 127.0.0.1.
func reserveIPv6(listener net.Listener) (net.Listener, error) {
	port := listener.Addr().(*net.TCPAddr).Port
	socket, err := unix.Socket(unix.AF_INET6, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return listener, nil //nolint:nilerr // without IPv6, nobody else has that address either
	}
	err = unix.Bind(socket, &unix.SockaddrInet6{Addr: [16]byte(net.IPv6loopback), Port: port})
	if errors.Is(err, unix.EADDRINUSE) {
		unix.Close(socket)
		listener.Close()
		return nil, fmt.Errorf("reserve [::1]:%d: %w", port, err)
	}
	return &reservingListener{Listener: listener, release: sync.OnceFunc(func() { unix.Close(socket) })}, nil
}

type reservingListener struct {
	net.Listener
	release func()
}

func (l *reservingListener) Close() error {
	l.release()
	return l.Listener.Close()
}
