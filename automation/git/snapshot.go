package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// maxHashed is how many bytes one snapshot reads. Files beyond that are known by their size and time.
const maxHashed = 64 << 20

// State is a work tree at one moment. It can be stored as JSON; the zero value is no repository.
type State struct {
	Root string `json:"root,omitempty"`
	Head string `json:"head,omitempty"`
	// Dirty has a fingerprint of each path that differed from Head. The paths are quoted, as JSON holds only UTF-8.
	Dirty map[string]string `json:"dirty,omitempty"`
}

// Snapshot records the work tree that contains dir. It is empty outside a repository, or if git fails.
func Snapshot(ctx context.Context, dir string) State {
	var state State
	err := inWorkTree(ctx, dir, func(ctx context.Context, w workTree) error {
		head, err := w.head(ctx)
		if err != nil {
			return err
		}
		paths, err := w.differing(ctx, head)
		if err != nil {
			return err
		}
		state = State{w.dir, head, map[string]string{}}
		bytesLeft := int64(maxHashed)
		for _, path := range paths {
			state.Dirty[strconv.Quote(path)] = fingerprint(filepath.Join(w.dir, path), &bytesLeft)
		}
		return nil
	})
	logFailure(err)
	return state
}

// Changed lists the paths, from the root and sorted, that differ now from the snapshot, committed or not.
func (before State) Changed(ctx context.Context) []string {
	changed := []string{}
	if before.Root == "" {
		return changed
	}
	err := inWorkTree(ctx, before.Root, func(ctx context.Context, w workTree) error {
		paths, err := w.differing(ctx, before.Head)
		if err != nil {
			return err
		}
		for _, path := range paths {
			wasClean := before.Dirty[strconv.Quote(path)] == ""
			if wasClean {
				changed = append(changed, path)
			}
		}
		for quoted, was := range before.Dirty {
			var bytesLeft int64
			if strings.Contains(was, "sha256") {
				bytesLeft = maxHashed
			}
			if path, err := strconv.Unquote(quoted); err == nil && fingerprint(filepath.Join(w.dir, path), &bytesLeft) != was {
				changed = append(changed, path)
			}
		}
		return nil
	})
	logFailure(err)
	slices.Sort(changed)
	return changed
}

func logFailure(err error) {
	if err != nil {
		slog.Warn("changed files cannot be listed", "err", err)
	}
}

// differing lists the paths that are untracked, or not as an object has them.
func (w workTree) differing(ctx context.Context, object string) ([]string, error) {
	tracked, err := w.text(ctx, diffArgs(object, "--name-only", "--no-renames")...)
	if err != nil {
		return nil, err
	}
	untracked, err := w.text(ctx, untrackedArgs()...)
	return slices.Compact(slices.Sorted(slices.Values(names(tracked + untracked)))), err
}

// fingerprint changes when a file does. It hashes a file that fits in bytesLeft, and subtracts its size.
// A larger one is known by its size and time.
func fingerprint(path string, bytesLeft *int64) string {
	info, err := os.Lstat(path)
	if err != nil {
		return "absent"
	}
	if info.IsDir() {
		return "folder"
	}
	if info.Size() < *bytesLeft {
		if source, err := content(path); err == nil {
			defer source.Close()
			sum := sha256.New()
			_, _ = io.CopyN(sum, source, info.Size()) // a file that shrinks meanwhile has changed anyway
			*bytesLeft -= max(info.Size(), 4096)
			return fmt.Sprintf("%v sha256 %x", info.Mode(), sum.Sum(nil)[:16])
		}
	}
	return fmt.Sprintf("%v %d %d", info.Mode(), info.Size(), info.ModTime().UnixNano())
}
