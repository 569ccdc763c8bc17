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
	guess   Status // the last word of the weaker evidence
	worked  bool
}

// Report takes the payload of an OSC 7501.
func (t *Tracker) Report(payload string) {
	fields := map[string]string{}
	for pair := range strings.SplitSeq(payload, ":") {
		key, value, _ := strings.Cut(pair, "=")
		fields[key] = value
	}
	id, status := fields["id"], Status{State: State(fields["state"]), App: vt.Printable([]byte(fields["app"]), 64)}
	if status.State == Blocked {
		message, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(fields["msg"], "=")) // a damaged one is cut short
		status.Kind, status.Question = vt.Printable([]byte(fields["kind"]), 64), OneLine(string(message))
	}
	_, known := t.records[id]
	switch {
	case status.State == "clear" && id == "":
		*t = Tracker{}
	case status.State == "clear":
		delete(t.records, id)
	case (status.State.BetweenTurns() || status.State == Working || status.State == Blocked) && (known || id == "" || len(t.records) < maxRecords):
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
func (t *Tracker) Reported() (status Status) {
	status, blockedID := t.records[""], ""
	for id, record := range t.records {
		switch {
		case record.State == Blocked && (status.State != Blocked || id < blockedID):
			status, blockedID = record, id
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
	t.worked = t.worked || t.guess.State == Working && !seen.LastInput.IsZero()
	return t.guess
}

func (t *Tracker) guessStatus(s Observation) Status {
	stalled := s.Now.Sub(s.LastOutput) > maxSilence && s.Now.Sub(t.hookAt) > maxSilence || s.Now.Sub(s.LastChange) > maxStillScreen && s.Now.Sub(t.hookAt) > maxStillScreen
	// No hook fires on an answer or on Esc, so after a key the other evidence counts again.
	hookHolds := s.Now.Sub(t.hookAt) < hookLifetime && s.LastInput.Before(t.hookAt)
	rest := Status{State: Idle}
	if t.guess.State == Failed {
		rest = t.guess
	} else if t.worked {
		rest.State = Done
	}
	switch {
	case hookHolds && (t.hook.State != Working || !stalled && s.Match.State != Blocked):
		return t.hook
	case s.Match.State == Blocked:
		return Status{State: Blocked, Question: s.Match.Question}
	case s.Match.State == Working && !stalled:
		return Status{State: Working}
	case s.Match.State != "", t.guess.State == Working && stalled:
		return rest
	case t.guess.State == Blocked && t.hook.State == Blocked && s.LastInput.After(t.hookAt): // answered, and nothing else is known
		return Status{State: Working}
	}
	return t.guess // a repaint clears no block
}
