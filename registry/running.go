package registry

import (
	"errors"
	"io/fs"
	"os"
	"slices"
)

// runningFolder has an empty file for each session that may be running, so that a start need not look at
// thousands that have ended. A killed host leaves its file; only the lock says that one is alive.
const runningFolder = "running"

func (d Dir) runningMark() string { return d.Home().Path(runningFolder, d.ID()) }

func (d Dir) markRunning() error {
	err := os.WriteFile(d.runningMark(), nil, 0o600)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(d.Home().Path(runningFolder), 0o700); err != nil {
		return err
	}
	ids, err := d.Home().IDs()
	for _, id := range ids { // this one, and any that ran while there was no such folder
		if other := d.Home().Dir(id); other.Alive() {
			err = errors.Join(err, os.WriteFile(other.runningMark(), nil, 0o600))
		}
	}
	return err
}

// MaybeRunning lists the ids of all running sessions, and perhaps of some others.
func (h Home) MaybeRunning() ([]string, error) {
	entries, err := os.ReadDir(h.Path(runningFolder))
	if err != nil {
		return h.IDs()
	}
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.Name()
	}
	return ids, nil
}

// CountRunning counts the sessions that a host runs.
func (h Home) CountRunning() (count int, err error) {
	ids, err := h.MaybeRunning()
	for _, id := range ids {
		if h.Dir(id).Alive() {
			count++
		}
	}
	return count, err
}

// Running reads the records of the running sessions, oldest first.
func (h Home) Running() ([]Meta, error) {
	ids, err := h.MaybeRunning()
	metas, _ := h.read(ids)
	return slices.DeleteFunc(metas, func(meta Meta) bool { return meta.Status != Running }), err
}
