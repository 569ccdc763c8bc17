package client

import (
	"cmp"
	"context"
	"slices"
	"time"

	"localterm/host/history"
	"localterm/host/scrollback"
	"localterm/host/wire"
	"localterm/registry"
)

// Command is one of a session's commands, as callers get it.
type Command struct {
	N          int64  `json:"n"`
	Command    string `json:"command"`
	ExitCode   *int   `json:"exit_code"` // null unless a shell has reported one
	StartedAt  int64  `json:"started_at"`
	DurationMS *int64 `json:"duration_ms"` // so far, while it runs; null if its host was lost meanwhile
	Cwd        string `json:"cwd"`
	Source     string `json:"source"`
	Running    bool   `json:"running"`
	Dropped    bool   `json:"dropped"` // the log lacks some or all of its output
}

// CommandOutput is a command with what it has written.
type CommandOutput struct {
	Command
	Output    string `json:"output"`
	Truncated bool   `json:"truncated"`
	// Binary is true if the output is not text. Written has its bytes in any case.
	Binary  bool   `json:"binary,omitempty"`
	Written []byte `json:"-"`
}

// History is the session's commands, oldest first.
func (s Session) History(ctx context.Context) ([]Command, error) {
	entries, running, err := s.readHistory(ctx)
	if err != nil {
		return nil, err
	}
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	commands := make([]Command, len(entries))
	for i, entry := range entries {
		commands[i] = commandOf(entry, log, running)
	}
	return commands, nil
}

// CommandOutput is command n with its output, of which limit bytes are kept. A negative n counts from the end, and limit 0 is an exec's default.
func (s Session) CommandOutput(ctx context.Context, n int64, limit int) (CommandOutput, error) {
	if err := (wire.ExecRequest{OutputLimit: limit}).Check(); err != nil {
		return CommandOutput{}, err
	}
	entries, running, err := s.readHistory(ctx)
	if err != nil {
		return CommandOutput{}, err
	}
	entry, err := s.findCommand(entries, n)
	if err != nil {
		return CommandOutput{}, err
	}
	// A host stores a command's end just before the output that brings it, and answers only after both.
	stopped := s.logHasStopped(ctx)
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return CommandOutput{}, err
	}
	defer log.Close()
	result := CommandOutput{Command: commandOf(entry, log, running)}
	_, logEnd := log.Span()
	result.Dropped = result.Dropped || stopped && cmp.Or(entry.To, logEnd) >= logEnd
	result.Written, result.Truncated, err = history.Output(log, entry, cmp.Or(limit, wire.DefaultExecBytes))
	var asExec wire.ExecReply
	asExec.SetOutput(result.Written)
	result.Output = asExec.Output
	result.Binary = asExec.Binary != nil
	return result, err
}

// readHistory asks for the status first, which has a host look whether a REPL's prompt is back.
func (s Session) readHistory(ctx context.Context) (entries []wire.HistoryEntry, running bool, err error) {
	status, err := s.Status(ctx)
	if err != nil {
		return nil, false, err
	}
	if status.Protocol < wire.HistoryProtocol {
		return nil, false, wire.Errorf(wire.CodeUnsupported, "session %s was started by an older localterm, which kept no history of commands: "+
			"its output can still be read and searched, and a new or revived session has a history", s.ID())
	}
	entries, err = history.Read(s.Dir)
	return entries, status.Status == registry.Running, err
}

func (s Session) findCommand(entries []wire.HistoryEntry, n int64) (wire.HistoryEntry, error) {
	if len(entries) == 0 {
		return wire.HistoryEntry{}, wire.Errorf(wire.CodeNoCommand, "session %s has no commands in its history", s.ID())
	}
	if n < 0 && n >= -int64(len(entries)) {
		return entries[len(entries)+int(n)], nil
	}
	i := slices.IndexFunc(entries, func(entry wire.HistoryEntry) bool { return entry.N == n })
	if i < 0 {
		return wire.HistoryEntry{}, wire.Errorf(wire.CodeNoCommand, "session %s has no command %d: its history goes from %d to %d",
			s.ID(), n, entries[0].N, entries[len(entries)-1].N)
	}
	return entries[i], nil
}

func commandOf(entry wire.HistoryEntry, log *scrollback.Log, sessionRuns bool) Command {
	command := Command{
		N: entry.N, Command: entry.Command, ExitCode: entry.ExitCode, StartedAt: entry.StartedAt, Cwd: entry.Cwd, Source: entry.Source,
		Running: sessionRuns && entry.To == 0, Dropped: history.IsDropped(log, entry),
	}
	switch {
	case command.Running:
		command.DurationMS = new(max(time.Now().UnixMilli()-entry.StartedAt, 0))
	case entry.EndedAt != 0:
		command.DurationMS = new(entry.EndedAt - entry.StartedAt)
	}
	return command
}
