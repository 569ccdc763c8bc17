// Package runner carries out automations' runs: in a shell, in a live session, or by an agent.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"localterm/automation/job"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/secret"
)

const (
	// keptSessions is how many finished runs of one automation keep their session.
	keptSessions = 3
	maxLogRunes  = 65536
	// ticketFile, in the run's folder, is a link that holds the id of the one session that runs the command.
	ticketFile  = "session"
	ownerPrefix = "automation:"
)

// Shell runs a command in a session of its own, whose host records the outcome.
type Shell struct{ Home registry.Home }

func ownerOf(automationID, runID string) string { return ownerPrefix + automationID + ":" + runID }

// Start makes the session. A host that a dead supervisor has launched may still be starting too: only the one that creates ticketFile runs.
func (s Shell) Start(task job.Task) (sessionID string, err error) {
	ticket := filepath.Join(task.Dir, ticketFile)
	if id, err := os.Readlink(ticket); err == nil {
		return id, nil
	}
	if err := os.MkdirAll(task.Dir, 0o700); err != nil {
		return "", err
	}
	env, err := secret.Open(s.Home).Env(task.Spec.RequestedSecrets)
	if err != nil {
		return "", fmt.Errorf("read the secrets: %w", err)
	}
	options := wire.Options{
		Label: task.Spec.Name, Owner: ownerOf(task.AutomationID, task.RunID),
		Command: task.Spec.Runner.Command, EndAfterCommand: task.Spec.CloseOnFinish, Ticket: []byte(ticket),
	}
	for _, variable := range slices.Concat(env, wiredValues(secret.Open(s.Home))) {
		_, value, _ := strings.Cut(variable, "=")
		options.Masked = append(options.Masked, []byte(value))
	}
	if task.Spec.TimeoutMS != nil {
		options.CommandTimeoutMS = *task.Spec.TimeoutMS
	}
	started, err := launch.Start(s.Home, launch.Spec{Cwd: task.Spec.Cwd, Env: env, Size: wire.Size{Cols: wire.DefaultCols, Rows: wire.DefaultRows}, Options: options})
	if err == nil {
		return started.ID(), nil
	}
	if id, err := os.Readlink(ticket); err == nil {
		return id, nil
	}
	return "", err
}

// Await waits until the host has recorded the command's end, or has ended itself.
func (s Shell) Await(ctx context.Context, task job.Task) job.Outcome {
	redact := redactor(s.Home, task.Spec.RequestedSecrets)
	session := client.Session{Dir: s.Home.Dir(task.SessionID)}
	meta, err := session.AwaitCommand(ctx)
	if err != nil {
		return job.Outcome{Reason: "the run's session was removed before its outcome was recorded"}
	}
	result := meta.Command
	if result == nil {
		result = &registry.CommandResult{EndedAt: meta.EndedAt, Error: "its session ended first: " + client.Outcome(meta)}
	}
	outcome := job.Outcome{ExitCode: result.ExitCode, Reason: result.Error, EndedAt: result.EndedAt}
	outcome.Completed = result.ExitCode != nil && *result.ExitCode == 0 && result.Error == ""
	if result.TimedOut {
		outcome.Reason = fmt.Sprintf("it was interrupted at its time limit of %d ms", *cmp.Or(task.Spec.TimeoutMS, new(wire.MaxWait.Milliseconds())))
	}
	if runes := []rune(redact(commandLog(ctx, session, result))); len(runes) > 0 {
		outcome.Log = string(runes[max(len(runes)-maxLogRunes, 0):])
	}
	return outcome
}

// commandLog is the end of what the command has printed, from the line that shows it. Where the host could not say
// where that ends, it is the end of the whole session.
func commandLog(ctx context.Context, session client.Session, result *registry.CommandResult) string {
	query := client.TailQuery{Lines: maxLogRunes}
	if result.ToLine > result.FromLine {
		from := max(result.FromLine, result.ToLine-maxLogRunes)
		query = client.TailQuery{Since: client.Cursor(from), Lines: int(result.ToLine - from)}
	}
	tail, _ := session.Tail(ctx, query) // a log that cannot be read is an empty one
	lines := append(tail.Lines, tail.Partial...)
	switch {
	case tail.Dropped:
		lines = slices.Insert(lines, tail.DroppedAt, "[localterm: "+client.DroppedNote+"]")
	case len(lines) >= query.Lines && query.Since != "":
		lines = lines[:query.Lines]
		if result.LastLineBytes > 0 { // the next prompt is on the last line too
			last := len(lines) - 1
			lines[last] = lines[last][:min(len(lines[last]), result.LastLineBytes)]
			return strings.Join(lines, "\n")
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// Tidy removes the sessions of the automation's older runs, except those that somebody is watching.
func (s Shell) Tidy(task job.Task, underWay func(runID string) bool) {
	metas, _, _ := s.Home.List()
	kept := 0
	for _, meta := range slices.Backward(metas) {
		runID, ours := strings.CutPrefix(meta.Owner, ownerOf(task.AutomationID, ""))
		if !ours || underWay(runID) {
			continue
		}
		kept++
		if kept <= keptSessions {
			continue
		}
		removeUnwatched(client.Session{Dir: s.Home.Dir(meta.ID)})
	}
}

// Sweep removes the sessions of deleted automations. One that somebody is watching is unpinned, so it ends when they leave.
func (s Shell) Sweep(inUse func(automationID, runID string) bool) {
	metas, _, _ := s.Home.List()
	for _, meta := range metas {
		ids, ours := strings.CutPrefix(meta.Owner, ownerPrefix)
		colon := strings.LastIndexByte(ids, ':')
		if !ours || colon < 0 || inUse(ids[:colon], ids[colon+1:]) {
			continue
		}
		session := client.Session{Dir: s.Home.Dir(meta.ID)}
		watched := removeUnwatched(session)
		if watched {
			_, _ = session.Update(context.Background(), wire.UpdateRequest{Pinned: new(false)}) // it may have ended
		}
	}
}

func removeUnwatched(session client.Session) (watched bool) {
	if status, _ := session.Status(context.Background()); status.Clients > 0 {
		return true
	}
	_, _ = session.Kill(context.Background()) // what stays is tried again the next time
	_ = session.Remove()
	return false
}
