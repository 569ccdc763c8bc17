package runner

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"localterm/automation/job/runner/harness"
)

const modelsCacheTime = 5 * time.Minute

// Models remembers pi's list for a while, since pi is slow to start.
type Models struct {
	Agent Agent

	mu      sync.Mutex // held while pi is asked, so that callers share one answer
	list    []harness.Model
	expires time.Time
}

// List is the models that pi can use with the keys that are wired to it. An empty list is not remembered.
func (m *Models) List(ctx context.Context) []harness.Model {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.list) > 0 && time.Now().Before(m.expires) {
		return m.list
	}
	secrets, err := m.Agent.secretsOfPi()
	if err != nil {
		slog.Warn("pi is asked for its models without its secrets", "err", err)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		home = "/"
	}
	call := harness.Call{Home: m.Agent.Home, Cwd: home, Secrets: secrets}
	m.list = call.Models(ctx)
	m.expires = time.Now().Add(modelsCacheTime)
	return m.list
}
