package server

import (
	"context"
	"io/fs"
	"os"

	"localterm/host/bus"
	"localterm/registry"
	"localterm/registry/watch"
)

// announceFileChanges publishes an event whenever the settings or the secrets change. It watches their files,
// since the CLI and people's editors write those without the supervisor.
func announceFileChanges(home registry.Home, events *bus.Bus) worker {
	payloads := map[string]any{
		"config.json":    bus.SettingsChanged{},
		"secrets.json":   bus.SecretsChanged{},
		"processes.json": bus.SecretsChanged{},
	}
	seen := map[string]fs.FileInfo{}
	for name := range payloads {
		seen[name], _ = os.Stat(home.Path(name)) // nil while there is none
	}
	isFollowed := func(name string) bool { return payloads[name] != nil }
	announceChanged := func() {
		for name, payload := range payloads {
			now, _ := os.Stat(home.Path(name))
			if !isSameVersion(seen[name], now) {
				events.Announce(payload)
			}
			seen[name] = now
		}
	}
	return func(ctx context.Context) {
		watch.FollowFiles(ctx, []string{home.Path()}, isFollowed, announceChanged)
	}
}

func isSameVersion(before, now fs.FileInfo) bool {
	if before == nil || now == nil {
		return before == now
	}
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
}
