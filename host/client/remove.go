package client

import (
	"errors"
	"io/fs"

	"localterm/registry"
	"localterm/registry/inbox"
)

// Cleanup is what RemoveEnded has done.
type Cleanup struct {
	Removed []string      `json:"removed"`
	Kept    []KeptSession `json:"kept" doc:"Ended sessions that somebody may still need. Remove these one by one."`
}

// A KeptSession has ended, and stays until it is removed by its id.
type KeptSession struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// RemoveEnded removes all ended sessions but those that somebody may still need. One failure does not stop it.
func RemoveEnded(home registry.Home) (Cleanup, error) {
	cleanup := Cleanup{Removed: []string{}, Kept: []KeptSession{}}
	metas, _, err := home.List() // a record that cannot be read is never removed
	for _, meta := range metas {
		if meta.Status == registry.Running {
			continue
		}
		if reason := reasonToKeep(home, meta); reason != "" {
			cleanup.Kept = append(cleanup.Kept, KeptSession{meta.ID, reason})
			continue
		}
		failure := home.Dir(meta.ID).Remove()
		revivedOrRemoved := errors.Is(failure, registry.ErrClaimed) || errors.Is(failure, fs.ErrNotExist)
		if failure == nil {
			cleanup.Removed = append(cleanup.Removed, meta.ID)
		} else if !revivedOrRemoved {
			err = errors.Join(err, failure)
		}
	}
	return cleanup, err
}

func reasonToKeep(home registry.Home, meta registry.Meta) string {
	_, supervisorIsDown := home.ServingSince()
	switch {
	case meta.AwaitsRevival():
		return "it was lost, and can be revived"
	case inbox.HasUnread(home.Dir(meta.ID)):
		return "it has unread messages"
	case supervisorIsDown && meta.Owner != "" && meta.Command != nil:
		return "the supervisor may not have recorded its run yet"
	}
	return ""
}
