package registry

import (
	"bytes"
	"cmp"
	"encoding/json"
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

// List reads every session's record, oldest first. Records that cannot be read are skipped, and their errors returned.
func (h Home) List() (metas []Meta, unreadable []error, err error) {
	ids, err := h.IDs()
	metas, unreadable = h.read(ids)
	return metas, unreadable, err
}

func (h Home) read(ids []string) (metas []Meta, unreadable []error) {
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
	return metas, unreadable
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
	running, err := h.Named(ref)
	if err != nil || len(running) > 0 {
		return running, err
	}
	ids, err := h.IDs()
	if named := h.withName(ids, ref); len(named) > 0 {
		return []string{named[len(named)-1].ID}, nil
	}
	return slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, ref) }), err
}

// WithNames runs work while no other process can give a session a name.
func (h Home) WithNames(work func() error) error { return WithLock(h.Path("names.lock"), work) }

// Named returns the ids of the running sessions with this name.
func (h Home) Named(name string) (running []string, err error) {
	ids, err := h.MaybeRunning()
	for _, meta := range h.withName(ids, name) {
		if meta.Status == Running {
			running = append(running, meta.ID)
		}
	}
	return running, err
}

// withName parses only the records that contain the name, as parsing costs several times more than reading.
func (h Home) withName(ids []string, name string) []Meta {
	encoded, _ := json.Marshal(name) // a string always encodes
	var candidates []string
	for _, id := range ids {
		record, _ := os.ReadFile(h.Dir(id).Path(metaFile))
		if bytes.Contains(record, encoded) {
			candidates = append(candidates, id)
		}
	}
	metas, _ := h.read(candidates)
	return slices.DeleteFunc(metas, func(meta Meta) bool { return meta.Name != name })
}
