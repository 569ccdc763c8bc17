package host

import (
	"time"

	"localterm/host/history"
	"localterm/host/text"
	"localterm/host/wire"
)

// commandHistory is the host as a session.History. All of it runs under mu.
type commandHistory struct{ host *Host }

func (c commandHistory) New(source string) *wire.HistoryEntry {
	h := c.host
	h.followCwd()
	return &wire.HistoryEntry{Source: source, Cwd: h.meta.Cwd, StartedAt: time.Now().UnixMilli()}
}

func (c commandHistory) Offset() int64 { return c.host.log.Offset() }

func (c commandHistory) Store(entry *wire.HistoryEntry) {
	h := c.host
	entry.Command = text.Shorten(h.masking.redact(entry.Command), history.MaxCommandBytes)
	h.history.Store(entry)
}

func (c commandHistory) End(entry *wire.HistoryEntry, at time.Time) {
	if at.IsZero() {
		at = time.Now()
	}
	entry.EndedAt = max(at.UnixMilli(), entry.StartedAt)
	entry.To = c.Offset()
	c.Store(entry)
}
