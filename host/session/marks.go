package session

import (
	"cmp"
	"strconv"
	"strings"

	"localterm/host/shell"
)

// Phase is where a shell stands, by its OSC 133 marks. Those of a shell behind ssh count too.
type Phase uint8

// The phases.
const (
	Unmarked   Phase = iota // no mark has come yet
	Prompting               // a command is over, and the prompt is on its way
	Prompted                // the prompt is drawn
	Continuing              // the shell wants more of a command
	InCommand
)

// marks is what shells have said about themselves.
type marks struct {
	phase Phase
	// The last prompt: where it begins, the output before it on that line, where it ends, and what stands there.
	firstLine int64
	output    string
	lastLine  int64
	shown     string
	// code replaces the one in the next end mark.
	code *int
}

// Phase is where the session's shell stands.
func (m *Model) Phase() Phase { return m.marks.phase }

// ReportCode gives the exit code of a command that the shell itself will report wrongly, or not at all.
func (m *Model) ReportCode(code int, shellReports bool) {
	if shellReports {
		m.marks.code = &code
		return
	}
	notify(m, func(w *Watcher) func(*int) { return w.CommandEnd }, &code)
}

func (m *Model) handleOSC(code int, payload []byte) {
	switch {
	case code == 133:
		m.handleMark(strings.Split(string(payload), ";"))
	case code == 7501:
		m.handleReport(string(payload))
	case code == shell.MarkCode && string(payload) == shell.RejectedMark:
		m.last.rejected = true
	}
	for _, w := range m.watchers {
		if w.OSC != nil {
			w.OSC(code, payload)
		}
	}
}

func (m *Model) handleMark(fields []string) {
	argument := ""
	if len(fields) > 1 {
		argument = fields[1]
	}
	m.recordMark(fields[0], argument)
	switch fields[0] {
	case "A":
		m.beginPrompt(argument == "k=s")
	case "B":
		m.endPrompt()
	case "C":
		m.last.commandMarked = true
		m.open = nil
		m.setPhase(InCommand)
	case "D":
		m.endCommand(argument)
	}
}

func (m *Model) setPhase(phase Phase) {
	if phase != m.marks.phase {
		m.marks.phase = phase
		notify(m, func(w *Watcher) func(Phase) { return w.Phase }, phase)
	}
}

func (m *Model) beginPrompt(continuation bool) {
	k := &m.marks
	k.firstLine = m.Screen.CursorLine()
	k.output = m.Screen.BeforeCursor()
	if col, _ := m.Screen.Cursor(); col == 0 && k.output != "" { // zsh and fish wrap to a fresh row, then cut it loose
		k.firstLine++
		k.output = ""
	}
	if continuation {
		m.last.promptMarked = true // it has no end mark
		m.setPhase(Continuing)
		return
	}
	m.setPhase(Prompting)
}

func (m *Model) endPrompt() {
	k := &m.marks
	k.lastLine = m.Screen.CursorLine()
	k.shown = m.beforeCursor()
	m.last.promptMarked = true
	if k.phase == Continuing && k.lastLine == k.firstLine {
		return
	}
	if k.phase != Prompting && k.phase != Prompted { // its start mark is missing
		k.firstLine = k.lastLine
		k.output = ""
	}
	redrawn := k.phase == Prompted
	m.setPhase(Prompted)
	m.logMarkedPrompt(redrawn)
}

func (m *Model) endCommand(status string) {
	m.last.commandMarked = true
	m.last.promptMarked = false
	if m.marks.phase != InCommand {
		return // the line was empty
	}
	code := cmp.Or(m.marks.code, parseStatus(status))
	m.marks.code = nil
	m.setPhase(Prompting)
	notify(m, func(w *Watcher) func(*int) { return w.CommandEnd }, code)
}

// parseStatus is nil for an end mark without a code.
func parseStatus(status string) *int {
	code, err := strconv.Atoi(status)
	if err != nil {
		return nil
	}
	return &code
}

// promptIsMarked says whether a shell has marked a new prompt since the last line was entered.
func (m *Model) promptIsMarked() bool {
	phase := m.marks.phase
	atPrompt := phase == Prompted || phase == Continuing
	if !m.last.promptMarked || !atPrompt {
		return false
	}
	// A theme may draw the old prompt once more at Enter.
	isNew := m.last.commandMarked || m.Screen.CursorLine() > m.last.line
	// A command can print marks too, as when it shows a recording. It is no shell, and leaves the terminal in line mode.
	line, _ := m.facts.Reader()
	dialect, _ := m.foregroundShell()
	return isNew && (dialect != shell.None || !line.Canonical)
}

func (m *Model) handlePasteMode(on bool) {
	last := &m.last
	switch {
	case on:
		last.pasteOn = &position{line: m.Screen.CursorLine(), before: m.Screen.BeforeCursor()}
	case !last.pasteOff && last.pasteOn == nil && last.prompt.known != nil:
		last.prompt.known.togglesPaste = true
	}
	if !on {
		last.pasteOff = true
		last.pasteOn = nil
	}
	notify(m, func(w *Watcher) func(bool) { return w.PasteMode }, on)
}

func (m *Model) handleErase() { m.last.erased = &position{line: m.Screen.CursorLine()} }
