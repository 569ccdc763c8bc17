package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"localterm/host/shell"
	"localterm/registry"
)

const otherHome = "set LOCALTERM_HOME to a folder of your own"

func checkHome(_ context.Context, home registry.Home) (findings []Finding) {
	path := string(home)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return checkCanCreate(path)
	case err != nil:
		return failure(err.Error(), otherHome)
	case !info.IsDir():
		return failure(path+" is not a folder", "move it away, or "+otherHome)
	}
	foreign, denied := findInaccessible(home)
	if len(foreign) > 0 {
		findings = failure("another user owns "+firstFew(foreign)+", as after sudo", fmt.Sprintf("run `sudo chown -R %d %s`, or %s", os.Getuid(), shell.POSIX.Quote(path), otherHome))
	}
	if len(denied) > 0 {
		findings = append(findings, failure("you cannot read and write "+firstFew(denied), "run `chmod -R u+rwX "+shell.POSIX.Quote(path)+"`, if its file system can be written")...)
	}
	mode := info.Mode().Perm()
	remedy := "run `chmod 700 " + shell.POSIX.Quote(path) + "`"
	switch {
	case mode&0o022 != 0:
		findings = append(findings, failure(fmt.Sprintf("others can write to %s (mode %o), and so run commands as you", path, mode), remedy)...)
	case mode&0o077 != 0:
		findings = append(findings, warning(fmt.Sprintf("others can look into %s (mode %o)", path, mode), remedy)...)
	}
	if len(findings) == 0 {
		return passed("%s is yours alone", path)
	}
	return findings
}

func checkCanCreate(path string) []Finding {
	parent := filepath.Dir(path)
	for errors.Is(unix.Access(parent, unix.F_OK), fs.ErrNotExist) {
		parent = filepath.Dir(parent)
	}
	if err := unix.Access(parent, unix.W_OK|unix.X_OK); err != nil {
		return failure(fmt.Sprintf("%s cannot be made in %s: %v", path, parent, err), otherHome)
	}
	return passed("%s will be made at first use", path)
}

// findInaccessible finds what belongs to somebody else, and what its owner may not use: at the top of the state folder, and among the sessions.
func findInaccessible(home registry.Home) (foreign, denied []string) {
	paths := append([]string{string(home)}, entriesOf(string(home))...)
	for _, path := range append(paths, entriesOf(home.SessionsPath())...) {
		info, err := os.Stat(path)
		if err != nil {
			continue // it has just been removed
		}
		needed := uint32(unix.R_OK)
		if info.IsDir() {
			needed |= unix.W_OK | unix.X_OK
		}
		if isForeign(info) {
			foreign = append(foreign, path)
		} else if err := unix.Access(path, needed); err != nil && !errors.Is(err, fs.ErrNotExist) {
			denied = append(denied, path)
		}
	}
	return foreign, denied
}

func isForeign(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) != os.Getuid()
}

func entriesOf(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // checkHome reports a folder that cannot be read
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}
