// Package session is the model of a terminal session. Output, input, the kernel's facts and the time
// go in. One answer comes out: who has the turn, on what evidence, and what stands on the input line.
// It does no I/O, and has no lock and no clock.
package session

import (
	"time"

	"localterm/host/agentstate"
	"localterm/host/ready"
	"localterm/host/shell"
	"localterm/host/vt"
)

// Config is what is known of a session from its start.
type Config struct {
	// Child is the process group of the session's own program, and Command its command line.
	Child   int
	Command []string
	// Shell is that program's dialect if it is a shell, and Hooked is true if it marks its prompts.
	Shell  shell.Kind
	Hooked bool
	// Agent is the id of the coding agent that the session was made for, if any.
	Agent string
	// Patterns loads what agents are recognised by. It is called once, at first need, and may be nil.
	Patterns func() agentstate.Patterns
	// HasOwnPatterns is true if the user has added some, whose agents may be as plain as any program.
	HasOwnPatterns bool
	// History gets the commands, and may be nil.
	History History
}

// Model follows one session. It is not safe for concurrent use.
type Model struct {
	Screen *vt.Terminal
	config Config

	facts    ready.Facts // the latest
	stale    bool        // output or Enter has come since
	listener int         // the last job that was seen listening
	exited   bool
	sends    int // under way
	inputs   Inputs
	activity activity

	marks   marks
	prompts knownPrompts
	open    *openPrompt // the prompt that has been recognised and not yet answered
	last    submission
	draft   draft
	entered int64
	menu    shownMenu
	// hostsShell is true while the alternate screen is known to hold a shell or a REPL, as tmux's does.
	hostsShell bool

	promptLog promptLog
	commands  commands

	agent    agent
	watchers []*Watcher
}

// Inputs counts how often keys were typed.
type Inputs struct{ All, ByPerson int64 }

// New makes the model of a session whose program starts now, on screen as it stands.
func New(screen *vt.Terminal, config Config, now time.Time) *Model {
	m := &Model{Screen: screen, config: config, stale: true}
	m.activity = activity{started: now, lastChange: now, lastMove: now, lastOutput: now}
	m.last = submission{line: screen.CursorLine() - 1, group: config.Child}
	m.agent.earlierRun = leftover{text: screen.ScreenText(), topLine: screen.TopLine()}
	screen.OnOSC = m.handleOSC
	screen.OnPaste = m.handlePasteMode
	screen.OnEraseBelow = m.handleErase
	return m
}

// Config is what the model was made with.
func (m *Model) Config() Config { return m.config }

// Inputs counts the inputs so far.
func (m *Model) Inputs() Inputs { return m.inputs }

// Output takes the next piece of what the program has written.
func (m *Model) Output(piece []byte, now time.Time) {
	m.stale = true
	notify(m, func(w *Watcher) func([]byte) { return w.Output }, piece)
	m.feed(piece)
	m.draft.followEcho(piece)
	if !m.Screen.Modes().AltScreen {
		m.hostsShell = false
	}
	if m.activity.recordOutput(m.Screen, len(piece), now) {
		m.last.changed = true
		m.draft.screenChanged()
	}
	m.recordUnseenPrompt(len(piece))
}

// Resize changes the size of the screen.
func (m *Model) Resize(cols, rows int, now time.Time) {
	m.Screen.Resize(cols, rows)
	m.activity.touch(now)
}

// Exit notes that the program has ended with this code.
func (m *Model) Exit(code int) {
	m.exited = true
	notify(m, func(w *Watcher) func(int) { return w.Exit }, code)
	m.endCommands(levelMarked, &code)
}

// BeginSend notes that an input of several writes is under way, until EndSend. Meanwhile it is nobody else's turn.
func (m *Model) BeginSend() { m.sends++ }

// EndSend ends what BeginSend has begun.
func (m *Model) EndSend() { m.sends-- }

// Look is one look at the session from outside.
type Look struct {
	Facts ready.Facts
	// Typing is true if keys were on their way while the facts were gathered, and Moved if output came meanwhile.
	Typing, Moved bool
	// AgentGone is true if the process group that AgentGroup named has ended.
	AgentGone bool
}

// Observe weighs all the evidence. All output up to now must have gone in.
func (m *Model) Observe(look Look, now time.Time) State {
	state := State{Ready: ready.Unknown, Exited: m.exited, Quiet: now.Sub(m.activity.lastChange), Facts: look.Facts}
	if m.exited {
		return state
	}
	m.facts = look.Facts
	m.stale = look.Moved
	if look.Facts.State == ready.Listening {
		m.listener = look.Facts.Job.Group
	}
	m.followAgent(look.AgentGone, now)
	if answered := m.last.prompt.known; answered != nil && look.Facts.Line.Canonical && look.Facts.Job.Group == answered.group {
		answered.restoresLineMode = true
	}

	typing := look.Typing || m.sends > 0
	state.at = now
	state.CatchingUp = m.isCatchingUp()
	state.mayRead = !typing && !look.Facts.Pending && look.Facts.State != ready.Busy
	prompt := m.readPrompt()
	if !typing && !look.Moved {
		state.Evidence = m.currentEvidence(prompt, now)
	}
	state.Evidence, state.Agent = m.agentEvidence(state.Evidence, typing, now)
	if state.Waits() {
		prompt = m.accept(prompt, state.Evidence)
		state.Prompt = prompt
	}
	state.Ready = m.readiness(state, typing)
	state.Draft = m.readDraft(prompt, state.Waits(), now)
	state.Reader = m.describeReader(prompt, now)
	return state
}

// readiness is the verdict in callers' words. Short of a verdict, those are the probe's.
func (m *Model) readiness(state State, typing bool) ready.State {
	probe := state.Facts.State
	switch {
	case state.AtPrompt():
		return ready.Prompt
	case state.Agent.HasTerminal || m.agentIsStarting():
		return ready.Busy
	case probe == ready.Prompt, typing && probe == ready.Listening:
		return ready.Busy // what the probe saw is out of date
	case state.Facts.Computing && !state.Waits():
		return ready.Busy
	}
	return probe
}

// Unfinished is the prompt that the text at the cursor would be, for a turn that ends without a verdict.
func (m *Model) Unfinished() (prompt Prompt, likely bool) {
	prompt = m.readPrompt()
	evidence, _ := m.findEvidence(prompt)
	return prompt, evidence >= KnownPrompt
}
