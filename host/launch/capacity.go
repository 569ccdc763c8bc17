package launch

import (
	"context"

	"localterm/host/client"
	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
)

// evictIfFull makes sure that fewer than limit sessions run. At the limit it ends the unpinned,
// unwatched and idle session that has been silent longest.
func evictIfFull(home registry.Home, limit int) error {
	if ids, err := home.MaybeRunning(); err != nil || len(ids) < limit {
		return err
	}
	metas, err := home.Running()
	running := len(metas)
	if err != nil || running < limit {
		return err
	}
	_, pagesAreCutOff := home.ServingSince()
	var oldest *wire.Status
	for _, meta := range metas {
		if !meta.Unpinned || pagesAreCutOff {
			continue
		}
		status, err := client.Session{Dir: home.Dir(meta.ID)}.Status(context.Background())
		if err != nil {
			continue
		}
		isOlder := oldest == nil || status.LastByteAt < oldest.LastByteAt
		if isOlder && isEvictable(status) {
			oldest = &status
		}
	}
	if oldest == nil || running > limit {
		return wire.Errorf(wire.CodeCapacity, "%d sessions are running, and the limit is %d: end one, or raise maxSessions in %s",
			running, limit, home.Path("config.json"))
	}
	_, err = client.Session{Dir: home.Dir(oldest.ID)}.KillWith(context.Background(), wire.KillRequest{Cause: registry.CauseCapacity})
	return err
}

func isEvictable(s wire.Status) bool {
	return s.Unpinned && s.Clients == 0 && s.Activity != wire.ActivityQuiet && !procs.HasJobs(s.ChildPID, wire.IsDetached)
}
