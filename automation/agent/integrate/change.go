package integrate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"localterm/registry/atomicfile"
)

const (
	maxFileBytes  = 256 << 20 // Claude Code keeps history in its settings, which reach tens of MB
	maxLinks      = 40
	byteOrderMark = "\ufeff"
)

// A Change is what becomes of one file.
type Change struct {
	Path, What string
	Needed     bool

	target    string      // Path with its links followed
	info      fs.FileInfo // of target; nil if there is none
	text      string      // empty if the file is to go
	ownFolder bool
}

func (p Part) plan(remove bool) (change Change, err error) {
	change = Change{Path: p.path, What: p.what, ownFolder: p.ownFolder}
	change.target, err = followLinks(p.path)
	if err != nil {
		return change, err
	}
	var old string
	old, change.info, err = read(change.target)
	if err != nil {
		return change, err
	}
	edit := p.with
	if remove {
		edit = p.without
	}
	body, marked := strings.CutPrefix(old, byteOrderMark)
	change.text, err = edit(body)
	if err != nil || change.text == body {
		return change, err
	}
	if change.text == "" && change.target != p.path { // a link must not be left dangling
		change.text = p.blank
	}
	if marked && change.text != "" {
		change.text = byteOrderMark + change.text
	}
	change.Needed = true
	if change.isReadOnly() { // a rename would replace it all the same
		return change, errors.New("it is read-only")
	}
	return change, nil
}

func (c Change) isReadOnly() bool {
	if c.info == nil {
		return false
	}
	return c.info.Mode()&0o222 == 0 || unix.Access(c.target, unix.W_OK) != nil
}

// followLinks is where a write to path would land, also through a link whose target is missing.
func followLinks(path string) (string, error) {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link, and reading it tells of other faults
		}
		if !filepath.IsAbs(target) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return "", syscall.ELOOP
}

func read(path string) (text string, info fs.FileInfo, err error) {
	info, err = os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, nil
	case err != nil:
		return "", nil, err
	case !info.Mode().IsRegular():
		return "", nil, errors.New("it is not a regular file")
	case info.Size() > maxFileBytes:
		return "", nil, fmt.Errorf("it is over the limit of %d MiB", maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err == nil && !utf8.Valid(data) {
		err = errors.New("it is not UTF-8")
	}
	return string(data), info, err
}

// Apply makes the change. The file keeps its links, its mode and its owner.
func (c Change) Apply() error {
	if !c.Needed {
		return nil
	}
	if c.text == "" {
		err := os.Remove(c.Path)
		if c.ownFolder {
			_ = syscall.Rmdir(filepath.Dir(c.Path)) // unless the user keeps more in it
		}
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.target), 0o700); err != nil {
		return err
	}
	if err := atomicfile.Replace(c.target, []byte(c.text)); err != nil || c.info == nil {
		return err
	}
	if owner, ok := c.info.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(c.target, int(owner.Uid), int(owner.Gid)) // only root can give a file away
	}
	return os.Chmod(c.target, c.info.Mode().Perm())
}
