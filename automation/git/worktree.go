package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A workTree is a runner at a repository's root that is safe to compare files with.
type workTree struct {
	runner
	scratch string
}

// inWorkTree calls use with the work tree that contains dir. Where there is none, it does nothing.
func inWorkTree(ctx context.Context, dir string, use func(context.Context, workTree) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	root, err := runner{dir: dir}.text(ctx, "rev-parse", "--show-toplevel")
	if errors.Is(err, errNoRepository) {
		return nil
	} else if err != nil {
		return err
	}
	w := workTree{runner: runner{dir: root}}
	if err := w.disableFilters(ctx); err != nil {
		return err
	}
	w.scratch, err = os.MkdirTemp("", "localterm-git-")
	if err != nil {
		return fmt.Errorf("make room for a copy of git's index: %w", err)
	}
	defer os.RemoveAll(w.scratch)
	if err := w.copyIndex(ctx); err != nil {
		return fmt.Errorf("copy the index of %s: %w", root, err)
	}
	return use(ctx, w)
}

// disableFilters turns each clean filter off by name, as git has no switch for them all.
func (w *workTree) disableFilters(ctx context.Context) error {
	keys, err := w.lookUp(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	for _, key := range names(keys) {
		if strings.Contains(key, "=") {
			return fmt.Errorf("cannot compare files in %s: the setting %q has a '=' in its name, so it cannot be turned off", w.dir, key)
		}
		w.config = append(w.config, key+"=")
	}
	return err
}

// copyIndex gives git an index of its own, since git diff locks and refreshes it even with optional locks off.
func (w *workTree) copyIndex(ctx context.Context) error {
	path, err := w.text(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	target := filepath.Join(w.scratch, "index")
	w.env = append(w.env, "GIT_INDEX_FILE="+target)
	w.config = append(w.config, "core.splitIndex=false")
	index, info, err := openRegular(filepath.Join(path, "index"), 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer index.Close()
	copied, err := os.Create(target)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, index)
	// The copy keeps the time, since git compares the content of files that are not older than the index.
	return errors.Join(err, copied.Close(), os.Chtimes(target, time.Time{}, info.ModTime()))
}

// diffArgs compares the work tree with an object. A submodule's files are left alone: it has filters of its own.
func diffArgs(object string, options ...string) []string {
	args := []string{"diff", "-z", "--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"}
	return append(append(args, options...), "--end-of-options", object, "--")
}

func untrackedArgs() []string { return []string{"ls-files", "-z", "--others", "--exclude-standard"} }

// resolve is the id of the commit that a name stands for, or "".
func (w workTree) resolve(ctx context.Context, name string) (string, error) {
	if name == "" || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "^") || strings.Contains(name, "\x00") {
		return "", nil
	}
	return w.lookUp(ctx, "rev-parse", "--quiet", "--verify", name+"^{commit}")
}

// head is HEAD's commit, or the empty tree before the first.
func (w workTree) head(ctx context.Context) (string, error) {
	if id, err := w.resolve(ctx, "HEAD"); id != "" || err != nil {
		return id, err
	}
	return w.emptyTree(ctx)
}

func (w workTree) emptyTree(ctx context.Context) (string, error) {
	return w.text(ctx, "hash-object", "-t", "tree", "--stdin")
}

// branch is the name of the current branch, or "" if HEAD is detached or unborn.
func (w workTree) branch(ctx context.Context) (string, error) {
	if id, err := w.resolve(ctx, "HEAD"); id == "" {
		return "", err
	}
	ref, err := w.lookUp(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}
