package client

import (
	"context"

	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
)

// RereadGrace has the hosts of unpinned sessions read that setting anew. One that misses it does so at its next detach.
func RereadGrace(ctx context.Context, home registry.Home) {
	metas, _ := home.Running()
	for _, meta := range metas {
		if meta.Unpinned && !procs.IsStopped(meta.PID) {
			_, _ = Session{home.Dir(meta.ID)}.Update(ctx, wire.UpdateRequest{}) // any update will do
		}
	}
}

// makeRoom sees to it that fewer than limit sessions run. At the limit it ends the unpinned,
// unwatched and idle session that has been silent longest.
func makeRoom(home registry.Home, limit int) error {
	if ids, err := home.MaybeRunning(); err != nil || len(ids) < limit {
		return err
	}
	metas, err := home.Running()
	running := len(metas)
	if err != nil || running < limit {
		return err
	}
	_, pagesAreCutOff := home.ServingSince()
	var victim *wire.Status
	for _, meta := range metas {
		if !meta.Unpinned || pagesAreCutOff {
			continue
		}
		status, err := Session{home.Dir(meta.ID)}.Status(context.Background())
		if err == nil && (victim == nil || status.LastByteAt < victim.LastByteAt) && mayMakeWay(status) {
			victim = &status
		}
	}
	if victim == nil || running > limit {
		return wire.Errorf(wire.CodeCapacity, "%d sessions are running, and the limit is %d: end one, or raise maxSessions in %s",
			running, limit, home.Path("config.json"))
	}
	_, err = Session{home.Dir(victim.ID)}.kill(context.Background(), wire.KillRequest{Cause: registry.CauseCapacity})
	return err
}

func mayMakeWay(s wire.Status) bool {
	return s.Unpinned && s.Clients == 0 && s.Activity != wire.ActivityQuiet && !procs.HasJobs(s.ChildPID, wire.IsDetached)
}
