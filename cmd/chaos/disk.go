//go:build linux

package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// namespaceArg0 tells the copy of this program that has mounts of its own.
const namespaceArg0 = "chaos-in-namespace"

// runInOwnNamespace runs this program again where nobody else sees its mounts, if the system allows that.
func runInOwnNamespace(ctx context.Context) (exitCode int, ok bool) {
	if os.Args[0] == namespaceArg0 {
		return 0, false
	}
	cmd := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	cmd.Args[0] = namespaceArg0
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if cmd.Start() != nil {
		return 0, false
	}
	_ = cmd.Wait() // the code says it
	return cmd.ProcessState.ExitCode(), true
}

// disk is the small file system that the state folder is on.
type disk struct {
	path string  // "" if there is none
	full periods // when writes may have failed
}

func (r *round) mountDisk() error {
	if os.Args[0] != namespaceArg0 {
		return errors.New("the system gives this user no mount namespace")
	}
	if err := unix.Mount("chaos", r.path("disk"), "tmpfs", 0, "size=64m,mode=700"); err != nil {
		return err
	}
	r.disk.path = r.path("disk")
	return nil
}

func (d *disk) unmount() {
	if d.path != "" {
		_ = unix.Unmount(d.path, unix.MNT_DETACH) // it goes with the namespace anyway
	}
}

// fill leaves no room for a while, and takes again what others free meanwhile.
func (d *disk) fill(length time.Duration) error {
	// A host tries its log again 250 ms after a failure.
	const aftermath = 500 * time.Millisecond
	d.full.begin()
	defer d.full.end(aftermath)

	filler, err := os.Create(filepath.Join(d.path, "filler"))
	if err != nil {
		return err
	}
	defer os.Remove(filler.Name())
	defer filler.Close()
	defer filler.Truncate(0) //nolint:errcheck // it only frees the room before a forked child has closed its copy
	err = writeUntilFull(filler)
	end := time.Now().Add(length)
	for err == nil && time.Now().Before(end) {
		time.Sleep(5 * time.Millisecond)
		err = writeUntilFull(filler)
	}
	return err
}

func writeUntilFull(file *os.File) error {
	block := make([]byte, 64<<10)
	for {
		_, err := file.Write(block)
		if errors.Is(err, syscall.ENOSPC) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
