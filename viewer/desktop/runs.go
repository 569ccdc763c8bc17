package desktop

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry"
)

// shellRun is the record of the session whose start the event tells, if an automation has made it since then for a shell run.
func shellRun(home registry.Home, event bus.Event, since time.Time) (meta registry.Meta, ok bool) {
	if event.Type != wire.EventCreated || !strings.HasPrefix(event.Owner, "automation:") {
		return meta, false
	}
	meta, err := home.Dir(event.Session).Meta()
	return meta, err == nil && meta.Login && meta.StartedAt >= since.UnixMilli()
}

// OpenRuns gives the work of opening a tab for each shell run, while the settings ask for that.
func OpenRuns(home registry.Home, events *bus.Bus, port int) func(context.Context) {
	subscription, since := events.Subscribe(), time.Now()
	return func(ctx context.Context) {
		for ctx.Err() == nil && os.Getenv("LOCALTERM_DISABLE_CDP_TABS") != "1" {
			event, _ := subscription.Next(ctx) // a missed run gets no tab
			meta, ok := shellRun(home, event, since)
			if !ok {
				continue
			}
			if config, _ := home.Config(); config.OpenRunTabs {
				runID := meta.Owner[strings.LastIndexByte(meta.Owner, ':')+1:]
				if err := Browse(fmt.Sprintf("http://127.0.0.1:%d/?run=%s", port, runID)); err != nil {
					slog.Warn("no tab was opened for a run", "session", meta.ID, "err", err)
				}
			}
		}
	}
}
