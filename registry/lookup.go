package registry

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Errors of Resolve that callers tell apart.
var (
	ErrNoSession = errors.New("no such session")
	ErrAmbiguous = errors.New("more than one session matches")
)

// List reads every session's record, oldest first. A record that cannot be read costs only itself.
func (h Home) List() (metas []Meta, unreadable []error, err error) {
	ids, err := h.IDs()
	for _, id := range ids {
		meta, err := h.Dir(id).Meta()
		switch {
		case err == nil:
			metas = append(metas, meta)
		case !errors.Is(err, fs.ErrNotExist): // a folder with no record is starting or being removed
			unreadable = append(unreadable, err)
		}
	}
	slices.SortStableFunc(metas, func(a, b Meta) int { return cmp.Compare(a.StartedAt, b.StartedAt) })
	return metas, unreadable, err
}

// CountRunning counts the sessions that a host runs.
func (h Home) CountRunning() (count int, err error) {
	ids, err := h.IDs()
	for _, id := range ids {
		if h.Dir(id).Alive() {
			count++
		}
	}
	return count, err
}

// Resolve finds the session that ref stands for: an id, else a name, else a unique prefix of an id.
// A name means the running session that has it, or else the last one that had it.
func (h Home) Resolve(ref string) (Dir, error) {
	if ref != "" && !strings.ContainsAny(ref, "/.") {
		if info, err := os.Stat(string(h.Dir(ref))); err == nil && info.IsDir() {
			return h.Dir(ref), nil
		}
	}
	matches, err := h.matches(ref)
	switch {
	case err != nil:
		return "", err
	case len(matches) == 0:
		return "", fmt.Errorf("%w: %q (see `localterm list`)", ErrNoSession, ref)
	case len(matches) > 1:
		return "", fmt.Errorf("%w %q: %s (use one of these ids)", ErrAmbiguous, ref, strings.Join(matches, ", "))
	}
	return h.Dir(matches[0]), nil
}

func (h Home) matches(ref string) ([]string, error) {
	if ref == "" {
		return nil, nil
	}
	running, lastEnded, err := h.Named(ref)
	switch {
	case err != nil || len(running) > 0:
		return running, err
	case lastEnded != "":
		return []string{lastEnded}, nil
	}
	ids, err := h.IDs()
	return slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, ref) }), err
}

// WithNames runs work while no other process can give a session a name.
func (h Home) WithNames(work func() error) error { return WithLock(h.Path("names.lock"), work) }

// Named returns the ids of the running sessions with this name, and of the newest ended one.
func (h Home) Named(name string) (running []string, lastEnded string, err error) {
	ids, err := h.IDs()
	var newest int64
	for _, id := range ids {
		meta, err := h.Dir(id).storedMeta()
		switch {
		case err != nil || meta.Name != name:
		case meta.Status == Running && h.Dir(id).Alive():
			running = append(running, id)
		case meta.StartedAt >= newest:
			lastEnded, newest = id, meta.StartedAt
		}
	}
	return running, lastEnded, err
}
