package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// These locks are handed to another process, which the flock library cannot do.

// claimRun takes the lock of a run that no process has accepted. It returns nil if one has.
func claimRun(dir string) (*os.File, error) {
	path := filepath.Join(dir, runLockFile)
	unstarted := filepath.Join(dir, unstartedFile)
	if isMissing(path) {
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(unstarted, nil, 0o600)); err != nil {
			return nil, err
		}
	}
	runLock, err := openLock(path)
	if err != nil {
		return nil, err
	}
	// A supervisor that has just died may have left a process, which will accept the run or exit without a request.
	for ; !isMissing(unstarted); time.Sleep(5 * time.Millisecond) {
		err = lock(runLock, syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil && !isMissing(unstarted) {
			return runLock, nil
		}
		if err != nil && !errors.Is(err, syscall.EWOULDBLOCK) {
			runLock.Close()
			return nil, err
		}
	}
	return nil, runLock.Close()
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func openLock(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
}

// awaitLock gives up when ctx ends. Nothing interrupts flock, so the process must then exit.
func awaitLock(ctx context.Context, file *os.File) error {
	locked := make(chan error, 1)
	go func() { locked <- lock(file, syscall.LOCK_EX) }()
	select {
	case err := <-locked:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func lock(file *os.File, how int) error {
	for {
		if err := syscall.Flock(int(file.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return os.NewSyscallError("flock", err)
		}
	}
}
