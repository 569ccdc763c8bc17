package assign

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"localterm/automation/agent"
	"localterm/automation/task/github"
	"localterm/automation/task/tracker"
	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry/watch"
)

// claimsEvery is how often claims are looked after, however rarely their repository is polled.
const claimsEvery = 5 * time.Minute

// Run is the supervisor's part: it polls the repositories, keeps the claims, and announces changes.
// Without a repository to poll, it has no timer.
func (m Manager) Run(ctx context.Context, events *bus.Bus) {
	var following sync.WaitGroup
	defer following.Wait()
	woken := make(chan struct{}, 1)
	wake := func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	}
	folders := []string{m.Agents.Home.Path(), m.Agents.Home.Path(tracker.Folder)}
	_ = os.MkdirAll(folders[1], 0o700) // a folder that cannot be watched is polled
	fits := func(name string) bool {
		return name == agent.WorkspacesFile || name == tracker.ReposFile || name == epicsFile || strings.HasSuffix(name, tracker.RecordsSuffix)
	}
	following.Go(func() {
		first := true
		watch.FollowFiles(ctx, folders, fits, func() {
			wake()
			if !first {
				events.Announce(bus.TasksChanged{})
			}
			first = false
		})
	})
	sessions := events.Subscribe()
	following.Go(func() {
		for ctx.Err() == nil {
			if e, err := sessions.Next(ctx); err != nil || e.Type == wire.EventCreated || e.Type == wire.EventExited {
				wake()
			}
		}
	})
	var due <-chan time.Time
	for {
		select {
		case <-woken:
		case <-due:
		case <-ctx.Done():
			return
		}
		next := github.PollDue(ctx, m.Tracker, func(repo string, err error) {
			events.Announce(bus.RepoPolled{Repo: repo, Err: err})
		})
		due = nil
		if !next.IsZero() {
			due = time.After(min(time.Until(next), claimsEvery))
		}
		if err := m.keepClaims(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("claims are not up to date", "err", err)
		}
	}
}

func (m Manager) keepClaims(stopping context.Context) error {
	catalog, err := m.Tracker.Catalog()
	if err != nil || !slices.ContainsFunc(catalog.Repos, func(r tracker.Repo) bool { return r.Claims }) {
		return err
	}
	return m.withLock(stopping, func(context.Context) error {
		s, err := m.takeSnapshot(stopping)
		if err != nil {
			return err
		}
		working := map[tracker.Ref]string{}
		for ref, workspaces := range s.holders {
			if slices.ContainsFunc(s.agentsOf(workspaces...), isRunning) {
				working[ref] = workspaces[0].Key
			}
		}
		return github.KeepClaims(stopping, m.Tracker, working)
	})
}
