package session

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"localterm/host/agentstate"
	"localterm/host/ready"
	"localterm/host/shell"
	"localterm/host/vt"
	"localterm/host/wire"
)

const (
	// submitWait is how long after Enter an agent may take to say that it works.
	submitWait = 3 * time.Second
	// renameWait is how often a job that is no known agent is looked at again: it may be a wrapper, or not yet past its exec.
	renameWait    = 50 * time.Millisecond
	maxPromptKept = 4 << 10
	// How long a blocked agent may take to draw a dialog, the choices of a known question, and the rest of a list.
	dialogWait  = 3 * time.Second
	choicesWait = time.Second
	frameWait   = 100 * time.Millisecond
)

// agent follows the coding agent in the session, if there is one.
type agent struct {
	wire.Agent
	tracker      agentstate.Tracker
	patterns     agentstate.Patterns // loaded at first need
	id           string              // by its command line
	group        int                 // the process group that the evidence is about
	groupUnknown bool                // it has reported, and the next probe tells from which group

	checkedGroup int // the foreground group that id was last worked out for
	checkedAt    time.Time
	asked        bool // it has asked whether it may report, so it will
	reports      bool // it has reported, so weaker evidence is ignored
	inTurn       bool // it has worked since it was last idle
	lastInput    time.Time
	submitted    time.Time // when Enter was pressed, until the state next changes
	prompted     time.Time // when it was given a prompt, until the state next changes
	blockedAt    time.Time // when the present block was first seen
	earlierRun   leftover
}

// leftover is what stood on the screen when a session was revived. An input box or a dialog in it is dead.
type leftover struct {
	text    string
	topLine int64
}

// removeFrom is the screen's text, less the part of the leftover that still stands at its top.
func (l leftover) removeFrom(screen *vt.Terminal) string {
	rest := l.text
	for line := l.topLine; line < screen.TopLine() && rest != ""; line++ {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return strings.TrimPrefix(screen.ScreenText(), rest)
}

// forget drops the evidence, which was about a program that no longer has the terminal.
func (a *agent) forget() {
	a.tracker = agentstate.Tracker{}
	a.group = 0
	a.id = ""
	a.asked = false
	a.reports = false
	a.inTurn = false
}

func (a *agent) recordInput(keys []byte, now time.Time) {
	a.lastInput = now
	if last := keys[len(keys)-1]; last == '\r' || last == '\n' {
		a.submitted = now
	}
}

// Agent is what is known of the session's coding agent. Its State is "" if there is none.
func (m *Model) Agent() wire.Agent { return m.agent.Agent }

// AgentGroup is the agent's process group if it can end before the session does, or 0.
func (m *Model) AgentGroup() int {
	if m.agent.group <= 1 || m.agent.group == m.config.Child {
		return 0
	}
	return m.agent.group
}

// AgentShowsState says whether an agent is known that will show its state, even if it has not yet.
func (m *Model) AgentShowsState() bool {
	a := &m.agent
	return a.patterns[a.id].Readable() || a.asked || a.reports
}

// AgentOwesEcho says whether an agent that is read off the screen has drawn nothing since the last input.
func (m *Model) AgentOwesEcho() bool {
	a := &m.agent
	isRead := a.patterns[a.id].Readable() && !a.reports
	return isRead && m.agentHasTerminal() && !m.activity.lastOutput.After(a.lastInput)
}

// AgentOwesDialog says whether an agent has only just become blocked, and has yet to draw the choices.
func (m *Model) AgentOwesDialog(state State) bool {
	a := &m.agent
	if !state.Agent.Blocked {
		return false
	}
	blockedFor := state.at.Sub(cmp.Or(a.blockedAt, state.at))
	if blockedFor >= dialogWait || a.Question != "" && blockedFor >= choicesWait {
		return false
	}
	_, found := m.findMenu(state)
	return !found || blockedFor < frameWait
}

// AgentMayChange says whether time alone can change the agent's state.
func (m *Model) AgentMayChange(now time.Time) bool {
	a := &m.agent
	workIsGuessed := a.State == agentstate.Working && !a.reports
	justSubmitted := a.State != "" && now.Sub(a.submitted) < 2*submitWait
	return workIsGuessed || justSubmitted || m.agentMayBeLoading(now.Add(-submitWait))
}

// AgentHook takes what one of an agent's hooks has said. It counts from the next look on.
func (m *Model) AgentHook(hook agentstate.Hook, now time.Time) {
	a := &m.agent
	a.LastAnswer = cmp.Or(hook.Answer, a.LastAnswer)
	if hook.Prompt != "" {
		m.RecordAgentPrompt(hook.Prompt, now)
	}
	if hook.State != "" {
		a.groupUnknown = true
		a.tracker.Hook(hook.Status, now)
	}
}

// RecordAgentPrompt keeps the start of what an agent has been asked.
func (m *Model) RecordAgentPrompt(text string, now time.Time) {
	m.agent.LastPrompt = fmt.Sprintf("%.*s", maxPromptKept, text)
	m.agent.LastPromptAt = now.UnixMilli()
	m.agent.prompted = now
}

// handleReport takes an OSC 7501.
func (m *Model) handleReport(payload string) {
	a := &m.agent
	if payload == "?" {
		a.asked = true
		return
	}
	a.groupUnknown = true
	a.reports = true
	a.tracker.Report(payload)
	m.setAgent(a.tracker.Reported())
}

// followAgent weighs the evidence about the agent as it stands.
func (m *Model) followAgent(gone bool, now time.Time) {
	a := &m.agent
	if a.groupUnknown {
		a.group = m.facts.Job.Group
		a.groupUnknown = false
	} else if gone {
		a.forget()
	}
	// An agent's last report can be read after its shell has taken the terminal back.
	if a.group == m.config.Child && m.config.Shell != shell.None && m.shellHasTerminal() {
		a.forget()
	}
	m.recogniseAgent(now)
	if a.State == agentstate.Blocked && a.blockedAt.IsZero() {
		a.blockedAt = now
	}
	if a.reports {
		return
	}
	observation := agentstate.Observation{Now: now, LastOutput: m.activity.lastOutput, LastChange: m.activity.lastChange, LastInput: a.lastInput}
	if a.id != "" && a.group == a.checkedGroup {
		observation.Match = a.patterns[a.id].Read(m.Screen.Title(), a.earlierRun.removeFrom(m.Screen))
	}
	if observation.Match.State == agentstate.Idle && m.agentMayBeLoading(now) {
		return
	}
	if observation.Match.State == agentstate.Idle && m.missedAgentTurn(now) {
		a.tracker.Worked()
		m.setAgent(agentstate.Status{State: agentstate.Working})
	}
	m.setAgent(a.tracker.Status(observation))
}

// missedAgentTurn says whether an agent has taken a prompt, and finished with it between two looks.
func (m *Model) missedAgentTurn(now time.Time) bool {
	a := &m.agent
	promptWasSubmitted := !a.prompted.IsZero() && !a.submitted.Before(a.prompted)
	if !promptWasSubmitted || !a.State.BetweenTurns() {
		return false
	}
	hasAnswered := m.activity.lastChange.After(a.submitted) && !m.facts.Pending && !m.isCatchingUp()
	return hasAnswered && now.Sub(a.submitted) >= submitWait
}

// agentMayBeLoading says whether a revived agent's input box cannot be trusted yet.
func (m *Model) agentMayBeLoading(now time.Time) bool {
	a := &m.agent
	patterns := a.patterns[a.id]
	if patterns == nil || patterns.ReviveQuietMS == 0 || a.State != "" || a.earlierRun.text == "" {
		return false
	}
	return now.Sub(m.activity.lastChange) < time.Duration(patterns.ReviveQuietMS)*time.Millisecond
}

// recogniseAgent looks at a foreground command once it has drawn something, by which time it has its real name.
func (m *Model) recogniseAgent(now time.Time) {
	a, job := &m.agent, m.facts.Job
	// Every built-in agent's interface sets one of these.
	hasDrawn := m.Screen.Modes().BracketedPaste || m.Screen.Title() != ""
	mayBeAgent := a.id != "" || m.config.Agent != "" || hasDrawn || m.config.HasOwnPatterns
	if !mayBeAgent || m.config.Patterns == nil {
		return
	}
	justChecked := job.Group == a.checkedGroup && (a.id != "" || now.Sub(a.checkedAt) < renameWait)
	isOwnShell := job.Group == m.config.Child && m.config.Shell != shell.None
	a.checkedGroup = job.Group
	if justChecked || isOwnShell {
		return
	}
	a.checkedAt = now
	if a.patterns == nil {
		a.patterns = m.config.Patterns()
	}
	id := a.patterns.Recognise(job.Args)
	if id == "" && job.Group == m.config.Child {
		id = m.config.Agent
	}
	if id == "" {
		return
	}
	if a.group != 0 && a.group != job.Group { // the last one is only suspended
		a.forget()
	}
	a.id = id
	a.group = job.Group
}

func (m *Model) setAgent(status agentstate.Status) {
	a := &m.agent
	if status.State != "" {
		status.App = cmp.Or(status.App, a.App, a.id)
	}
	if status == a.Status || m.exited {
		return
	}
	// Some agents go from done to idle at the next key, which says nothing about what was submitted.
	if status.State != agentstate.Idle || !a.State.BetweenTurns() {
		a.submitted = time.Time{}
		a.prompted = time.Time{}
	}
	hasFinished := a.inTurn || status.State != agentstate.Idle && status.State != a.State
	switch {
	case status.State == agentstate.Working && !a.inTurn:
		a.inTurn = true
		a.LastAnswer = ""
	case status.State.BetweenTurns() && hasFinished:
		a.inTurn = false
		a.Turns++
	}
	a.Status = status
	a.blockedAt = time.Time{}
	notify(m, func(w *Watcher) func(wire.Agent) { return w.Agent }, wire.Agent{Status: status, Turns: a.Turns})
}

// agentHasTerminal is false while there is no agent, and while it is a shell's job in the background.
func (m *Model) agentHasTerminal() bool {
	return m.agent.State != "" && (m.config.Shell == shell.None || m.facts.Job.Group == m.agent.group)
}

// agentIsStarting says whether a known agent is still to show its state. It may read keys
// already, and lose them or take them for the answer to a dialog.
func (m *Model) agentIsStarting() bool {
	a := &m.agent
	expected := a.asked || a.reports || m.config.Agent == a.id && a.patterns[a.id].Readable()
	return a.State == "" && a.id != "" && expected && m.facts.Job.Group == a.group && !m.shellHasTerminal()
}

// shellHasTerminal says whether an interactive shell is in the foreground, be it the session's own or not.
func (m *Model) shellHasTerminal() bool { return shell.Interactive(m.facts.Job.Args) != shell.None }

// agentEvidence lets what an agent says of itself outrank all other evidence.
func (m *Model) agentEvidence(other Evidence, typing bool, now time.Time) (Evidence, AgentState) {
	a := &m.agent
	justSubmitted := now.Sub(a.submitted) < submitWait && (m.facts.State != ready.Prompt || m.stale)
	// What is read off the screen of one that is at work may be about the turn before.
	mayBeBehind := !a.reports && a.State.BetweenTurns() && m.isCatchingUp()
	switch {
	case m.agentIsStarting():
		return NoEvidence, AgentState{}
	case !m.agentHasTerminal():
		return other, AgentState{}
	case a.State == agentstate.Working:
		return NoEvidence, AgentState{HasTerminal: true, Works: true}
	case typing || m.facts.Pending || justSubmitted || mayBeBehind:
		return NoEvidence, AgentState{HasTerminal: true}
	}
	return Report, AgentState{HasTerminal: true, Blocked: a.State == agentstate.Blocked}
}
