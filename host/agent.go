package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"localterm/host/agentstate"
	"localterm/host/procs"
	"localterm/host/ready"
	"localterm/host/shell"
	"localterm/host/wire"
)

const (
	// submitPatience is how long after Enter an agent may take to say that it works.
	submitPatience = 3 * time.Second
	patternsFile   = "agent-patterns.json"
	maxPromptKept  = 4 << 10
)

// agent follows the coding agent in the session, if there is one. Its fields are under mu.
type agent struct {
	wire.Agent
	tracker  agentstate.Tracker
	patterns agentstate.Patterns // loaded at first need
	problem  string              // with the user's patterns
	group    int                 // the process group that the evidence is about
	id       string              // by its command line

	lookedAt   int // the foreground group that id was last worked out for
	lookedWhen time.Time
	asked      bool // whether it may report, so it will
	reports    bool // it has, so a gap in its reports is not for weaker evidence to fill
	inTurn     bool // it has worked since it last rested
	lastInput  time.Time
	submitted  time.Time // when Enter was pressed, until the state next changes
}

// forget drops the evidence, which was about a program that no longer has the terminal.
func (a *agent) forget() {
	a.tracker, a.group, a.id = agentstate.Tracker{}, 0, ""
	a.asked, a.reports, a.inTurn = false, false, false
}

// agentTyped notes keys on their way to the program. The caller holds mu.
func (h *Host) agentTyped(keys []byte) {
	if h.agent.lastInput = time.Now(); len(keys) > 0 && (keys[len(keys)-1] == '\r' || keys[len(keys)-1] == '\n') {
		h.agent.submitted = h.agent.lastInput
	}
	if h.agent.State != "" {
		h.stir()
	}
}

// heardAgent takes an OSC 7501 report. It runs under mu.
func (h *Host) heardAgent(payload string) {
	if payload == "?" {
		h.agent.asked = true
		return
	}
	h.agent.group, h.agent.reports = h.prober.ForegroundGroup(), true
	h.agent.tracker.Report(payload)
	h.setAgent(h.agent.tracker.Reported())
}

// agentHook takes what a hook has said.
func (h *Host) agentHook(_ context.Context, hook agentstate.Hook) (nothing, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.drain()
	if spawn := h.meta.Spawn; spawn != nil && hook.Conversation != "" && hook.Conversation != spawn.Conversation {
		h.meta.Spawn = new(*spawn) // a status under way may be reading the old one
		h.meta.Spawn.Conversation = hook.Conversation
		h.saveSoon()
	}
	if h.agent.LastAnswer = cmp.Or(hook.Answer, h.agent.LastAnswer); hook.Prompt != "" {
		h.notePrompt(hook.Prompt)
	}
	if hook.State != "" {
		h.agent.group = h.prober.ForegroundGroup()
		h.agent.tracker.Hook(hook.Status, time.Now())
		h.followAgent()
		h.stir()
	}
	return nothing{}, nil
}

func (h *Host) notePrompt(text string) {
	h.agent.LastPrompt, h.agent.LastPromptAt = fmt.Sprintf("%.*s", maxPromptKept, text), time.Now().UnixMilli()
}

// followAgent weighs the evidence as it stands. The caller holds mu.
func (h *Host) followAgent() {
	a := &h.agent
	gone := a.group > 1 && a.group != h.child && syscall.Kill(-a.group, 0) == syscall.ESRCH //nolint:errorlint // a bare Errno
	// An agent's last report can be read after its shell has taken the terminal back.
	if gone || a.group == h.child && h.shell.kind != shell.None && h.shellHasTerminal() {
		a.forget()
	}
	if h.recogniseAgent(); a.reports {
		return
	}
	sight := agentstate.Sight{Now: time.Now(), LastOutput: time.UnixMilli(h.meta.LastByteAt), LastChange: h.lastChange, LastInput: a.lastInput}
	if a.id != "" && a.group == a.lookedAt {
		sight.Signs = a.patterns[a.id].Read(h.screen.Title(), h.screen.ScreenText())
	}
	if h.setAgent(a.tracker.Status(sight)) {
		h.events.flush()
		h.wake()
	}
}

// recogniseAgent looks at a foreground command once it has drawn something, by which time it has its real name.
func (h *Host) recogniseAgent() {
	a, modes := &h.agent, h.screen.Modes()
	if a.id == "" && h.meta.Spawn == nil && !modes.BracketedPaste && h.screen.Title() == "" {
		return // every agent's interface sets one of these
	}
	group := h.prober.ForegroundGroup()
	// One that is unknown so far may be a wrapper, or a shell's child before its exec.
	if group == a.lookedAt && (a.id != "" || time.Since(a.lookedWhen) < firstLook/2) || group == h.child && h.shell.kind != shell.None {
		a.lookedAt = group
		return
	}
	if a.lookedAt, a.lookedWhen = group, time.Now(); a.patterns == nil {
		custom, _ := os.ReadFile(h.dir.Home().Path(patternsFile)) // there is usually none
		var err error
		if a.patterns, err = agentstate.Load(custom); err != nil {
			a.problem = patternsFile + " is ignored: " + err.Error()
		}
	}
	id := a.patterns.Recognise(procs.Args(group))
	if spawn := h.meta.Spawn; id == "" && spawn != nil && group == h.child {
		id = spawn.Agent
	}
	if id == "" {
		return
	}
	if a.group != 0 && a.group != group { // the last one is only suspended
		a.forget()
	}
	a.id, a.group = id, group
}

// setAgent notes a new status as an event. The caller holds mu.
func (h *Host) setAgent(status agentstate.Status) (changed bool) {
	a := &h.agent
	if status.State != "" {
		status.App = cmp.Or(status.App, a.App, a.id)
	}
	if status == a.Status || h.exited() {
		return false
	}
	// Some agents go from done to idle at the next key, which says nothing about what was submitted.
	if status.State != agentstate.Idle || !a.State.Resting() {
		a.submitted = time.Time{}
	}
	switch {
	case status.State == agentstate.Working && !a.inTurn:
		a.inTurn, a.LastAnswer = true, ""
	case status.State.Resting() && (a.inTurn || status.State != agentstate.Idle && status.State != a.State):
		a.inTurn = false
		a.Turns++
	}
	a.Status = status
	h.note(wire.Event{Type: wire.EventAgent, Agent: &wire.Agent{Status: status, Turns: a.Turns}})
	return true
}

// agentHasTerminal is false while there is no agent, and while it is a shell's job in the background. The caller holds mu.
func (h *Host) agentHasTerminal() bool {
	return h.agent.State != "" && (h.shell.kind == shell.None || h.prober.ForegroundGroup() == h.agent.group)
}

// agentIsStarting says whether a known agent is still to show its state. It may read keys
// already, and lose them or take them for the answer to a dialog. The caller holds mu.
func (h *Host) agentIsStarting() bool {
	a := &h.agent
	expected := a.asked || a.reports || h.meta.Spawn != nil && h.meta.Spawn.Agent == a.id && a.patterns[a.id].Readable()
	return a.State == "" && a.id != "" && expected && h.prober.ForegroundGroup() == a.group && !h.shellHasTerminal()
}

// shellHasTerminal says whether an interactive shell is in the foreground, be it the session's own or not.
func (h *Host) shellHasTerminal() bool {
	return shell.Interactive(procs.Args(h.prober.ForegroundGroup())) != shell.None
}

// weighAgent lets what an agent says of itself outrank the probe. The caller holds mu.
func (h *Host) weighAgent(m *moment, typing bool) {
	h.followAgent()
	switch a := &h.agent; {
	case m.exited:
	case h.agentIsStarting():
		m.ready = ready.Busy
	case !h.agentHasTerminal():
	case a.State == agentstate.Working:
		m.ready, m.agentWorks = ready.Busy, true
	case typing || h.prober.InputPending(), time.Since(a.submitted) < submitPatience && m.ready != ready.Prompt:
		m.ready = ready.Busy
	default:
		m.ready, m.blocked = ready.Prompt, a.State == agentstate.Blocked
	}
}

// agentStatus is nil for a session without an agent. The caller holds mu.
func (h *Host) agentStatus() *wire.Agent {
	if h.agent.State == "" && h.agent.LastPrompt == "" {
		return nil
	}
	return new(h.agent.Agent)
}
