//go:build !linux

package direct

import (
	"errors"
	"syscall"
)

// Read is the ordinary read(2), since calls here go through the C library. After an error, n is 0.
func Read(fd uintptr, p []byte) (n int, err error) { return call(syscall.Read, fd, p) }

// Write is likewise the ordinary write(2).
func Write(fd uintptr, p []byte) (n int, err error) { return call(syscall.Write, fd, p) }

func call(transfer func(int, []byte) (int, error), fd uintptr, p []byte) (int, error) {
	for {
		if n, err := transfer(int(fd), p); !errors.Is(err, syscall.EINTR) {
			return max(n, 0), err
		}
	}
}
