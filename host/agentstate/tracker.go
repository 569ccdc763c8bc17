// Package agentstate works out what a coding agent is doing. The evidence is, strongest first:
// its own reports (OSC 7501), its hooks, its title and its screen. It does no I/O.
package agentstate

import (
	"encoding/base64"
	"strings"
	"time"

	"localterm/host/vt"
)

// State is "" for a program that is not known to be an agent, or has not yet shown what it does.
type State string

// What an agent can be doing.
const (
	Idle    State = "idle" // it has not worked yet, or was interrupted
	Working State = "working"
	Blocked State = "blocked" // it waits for an answer
	Done    State = "done"
	Failed  State = "error"
)

// BetweenTurns says whether the agent can take new work.
func (s State) BetweenTurns() bool { return s == Idle || s == Done || s == Failed }

// Status is a state with what goes with it.
type Status struct {
	State    State  `json:"state"`
	App      string `json:"app,omitempty"`
	Kind     string `json:"kind,omitempty"`     // of a block: permission, question or auth
	Question string `json:"question,omitempty"` // what a blocked agent asks
}

const (
	maxRecords      = 64
	maxMessageBytes = 4096
	// hookLifetime is how long a hook outranks the title and the screen.
	hookLifetime = 30 * time.Second
	// An interrupted turn fires no hook, so on weak evidence work ends when the output, or the screen, stands still this long.
	maxSilence     = 5 * time.Second
	maxStillScreen = 15 * time.Second
)

// Tracker follows one agent. The zero Tracker knows nothing yet.
type Tracker struct {
	records map[string]Status // by the id in a report
	hook    Status
	hookAt  time.Time
	guess   Status // the last result of guessStatus
	worked  bool   // it has had a turn, so being idle counts as done
}

// Report takes the payload of an OSC 7501.
func (t *Tracker) Report(payload string) {
	fields := map[string]string{}
	for pair := range strings.SplitSeq(payload, ":") {
		key, value, _ := strings.Cut(pair, "=")
		fields[key] = value
	}
	id := fields["id"]
	status := Status{State: State(fields["state"]), App: vt.Printable([]byte(fields["app"]), 64)}
	if status.State == Blocked {
		message, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(fields["msg"], "=")) // a damaged one is cut short
		status.Kind = vt.Printable([]byte(fields["kind"]), 64)
		status.Question = OneLine(string(message))
	}
	_, known := t.records[id]
	hasRoom := known || id == "" || len(t.records) < maxRecords
	isValid := status.State.BetweenTurns() || status.State == Working || status.State == Blocked
	switch {
	case status.State == "clear" && id == "":
		*t = Tracker{}
	case status.State == "clear":
		delete(t.records, id)
	case isValid && hasRoom:
		if t.records == nil {
			t.records = map[string]Status{}
		}
		t.records[id] = status
	}
}

// OneLine makes a question fit to be shown anywhere.
func OneLine(text string) string {
	return vt.Printable([]byte(strings.Join(strings.Fields(text), " ")), maxMessageBytes)
}

// Reported is what the agent itself says. A block in any record outranks the rest.
func (t *Tracker) Reported() Status {
	status := t.records[""]
	blockedID := ""
	for id, record := range t.records {
		switch {
		case record.State == Blocked && (status.State != Blocked || id < blockedID): // of several, the lowest id
			status = record
			blockedID = id
		case record.State == Working && status.State == "":
			status = record
		}
	}
	return status
}

// Hook takes the state that one of the agent's hooks stands for.
func (t *Tracker) Hook(status Status, now time.Time) {
	t.hook = status
	t.hookAt = now
	t.guess = status
	t.worked = t.worked || status.State == Working || status.State == Done
}

// Worked notes a turn that no evidence has shown.
func (t *Tracker) Worked() { t.worked = true }

// Observation is what can be seen of an agent from outside.
type Observation struct {
	Now        time.Time
	Match      Match
	LastOutput time.Time
	LastChange time.Time // of the screen
	LastInput  time.Time // zero before the first
}

// Status weighs the evidence.
func (t *Tracker) Status(seen Observation) Status {
	if reported := t.Reported(); reported.State != "" {
		return reported
	}
	t.guess = t.guessStatus(seen)
	// What it does before anybody has typed is only its start.
	if t.guess.State == Working && !seen.LastInput.IsZero() {
		t.worked = true
	}
	return t.guess
}

// guessStatus goes by hooks, the title and the screen, for an agent that sends no reports.
func (t *Tracker) guessStatus(seen Observation) Status {
	stalled := t.hasStalled(seen)
	shown := seen.Match.State
	// No hook fires on an answer or on Esc, so after a key the other evidence counts again.
	hookIsCurrent := seen.Now.Sub(t.hookAt) < hookLifetime && seen.LastInput.Before(t.hookAt)
	hookIsContradicted := t.hook.State == Working && (stalled || shown == Blocked)
	wasAnswered := t.guess.State == Blocked && t.hook.State == Blocked && seen.LastInput.After(t.hookAt)
	switch {
	case hookIsCurrent && !hookIsContradicted:
		return t.hook
	case shown == Blocked:
		return Status{State: Blocked, Question: seen.Match.Question}
	case shown == Working && !stalled:
		return Status{State: Working}
	case shown != "", t.guess.State == Working && stalled:
		return t.statusBetweenTurns()
	case wasAnswered:
		return Status{State: Working}
	}
	return t.guess // a repaint clears no block
}

// hasStalled says whether the output or the screen has stood still, with no hook, for too long to be work.
func (t *Tracker) hasStalled(seen Observation) bool {
	sinceHook := seen.Now.Sub(t.hookAt)
	silentFor := min(sinceHook, seen.Now.Sub(seen.LastOutput))
	unchangedFor := min(sinceHook, seen.Now.Sub(seen.LastChange))
	return silentFor > maxSilence || unchangedFor > maxStillScreen
}

func (t *Tracker) statusBetweenTurns() Status {
	switch {
	case t.guess.State == Failed:
		return t.guess
	case t.worked:
		return Status{State: Done}
	}
	return Status{State: Idle}
}
