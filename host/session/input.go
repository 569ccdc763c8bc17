package session

import (
	"time"

	"localterm/host/ready"
)

// Typist is who presses keys.
type Typist int

// Callers of the verbs wait for a person's line. A person waits for nobody.
const (
	Caller Typist = iota
	Person
	// Terminal is a viewer's terminal by itself, as when it reports that it has the focus.
	Terminal
)

// A submission is the last input that gave the program the turn, and what has followed it.
type submission struct {
	// How things stood.
	prompt     Prompt // that it answered
	line       int64
	row        int
	advances   int64
	clears     int64
	altScreen  bool
	below      string // the text below the cursor
	group      int    // the foreground job
	byPerson   bool
	interrupt  bool // it was Ctrl-C or the like, and not Enter
	typedAhead bool // lines were entered before their prompt, so the next prompt may not be the last

	// What has happened since.
	changed       bool      // on the screen
	commandMarked bool      // a shell has marked the start or the end of a command
	promptMarked  bool      // and a prompt
	rejected      bool      // it has refused the line, and keeps it
	pasteOff      bool      // bracketed paste has been turned off
	pasteOn       *position // and where it was turned on, if it still is
	erased        *position // where the screen was last erased from
	sawPrompt     bool      // a write has ended in a known prompt, though more may have followed
}

// A position is where the cursor stood, with the text before it.
type position struct {
	line   int64
	before string
}

// NeedsLook says whether Observe should run before the next Input, which must know whether it goes to a prompt.
func (m *Model) NeedsLook() bool { return m.stale && !m.draft.touched }

// Input takes keys that are about to be written to the program.
func (m *Model) Input(keys []byte, from Typist, now time.Time) {
	if len(keys) == 0 || m.exited || from == Terminal {
		return
	}
	m.inputs.All++
	if from == Person {
		m.inputs.ByPerson++
	}
	m.agent.recordInput(keys, now)
	if !m.draft.touched {
		m.beginDraft(from, now)
	}
	before := m.draft
	line, _ := m.facts.Reader()
	ended := m.draft.add(keys, line.Canonical)
	m.recordInput(ended, from)
	m.entered += int64(ended.lines)
	switch {
	case ended.lines > 0 || ended.interrupt:
		m.submit(before.prompt, from)
		m.last.interrupt = ended.lines == 0
		m.last.typedAhead = ended.lines > 1 || ended.lines == 1 && before.ahead
		m.stale = true
		m.logEntry(before.start.line)
	case !before.ahead && !before.prompt.Kind.TakesCommand():
		m.submit(before.prompt, from) // a question or a menu may act on any key
	}
	m.draft.byPerson = m.draft.touched && (m.draft.byPerson || from == Person)
	m.draft.echoed = m.draft.echoed || m.draft.touched && m.activity.isFlooding(now)
	m.draft.line = m.Screen.CursorLine()
	m.draft.lastKey = now
	m.draft.altScreen = m.Screen.Modes().AltScreen
	m.activity.touch(now)
}

// Written notes that the keys of the last Input have all gone to the program. Quiet counts from here.
func (m *Model) Written(now time.Time) { m.activity.touch(now) }

// beginDraft notes what the first key of a line is typed at. A prompt need not have settled for that.
func (m *Model) beginDraft(from Typist, now time.Time) {
	prompt := m.readPrompt()
	evidence, _ := m.findEvidence(prompt)
	start := position{line: m.Screen.CursorLine(), before: m.beforeCursor()}
	m.draft = draft{lineMode: true, start: start, after: m.afterCursor()}
	hasSettled := now.Sub(m.activity.lastMove) >= screenSettle && m.facts.State != ready.Busy && m.leftInputLine()
	// Behind a relay, the line that was just entered looks like a question for as long as its echo is coming.
	line, _ := m.facts.Reader()
	mayBeLastLine := line.Transparent && evidence == Settled && prompt.Kind != Screen && !m.leftInputLine()
	switch {
	case evidence <= Settled && from == Caller && hasSettled && prompt.Text != "":
		m.draft.prompt = m.assumePrompt(prompt)
	case evidence <= Silence, mayBeLastLine:
		m.draft.ahead = true
	default:
		m.draft.prompt = m.accept(prompt, evidence)
	}
}

// submit gives the program the turn.
func (m *Model) submit(answered Prompt, from Typist) {
	_, row := m.Screen.Cursor()
	m.open = nil
	m.last = submission{
		prompt: answered, line: m.Screen.CursorLine(), row: row, advances: m.Screen.Advances(), clears: m.Screen.Clears(),
		altScreen: m.Screen.Modes().AltScreen, below: m.belowCursor(), group: m.facts.Job.Group, byPerson: from == Person,
	}
}

// leftInputLine says whether the cursor is on another line than the one that was last entered.
func (m *Model) leftInputLine() bool {
	altScreen := m.Screen.Modes().AltScreen
	switch {
	case altScreen != m.last.altScreen:
		return true
	case altScreen: // which has no line numbers
		_, row := m.Screen.Cursor()
		return row != m.last.row || m.Screen.Advances() != m.last.advances
	}
	return m.Screen.CursorLine() != m.last.line
}

// movedPastInput is like leftInputLine, but false where the cursor has only gone up.
func (m *Model) movedPastInput() bool {
	hasNewScreen := m.Screen.Modes().AltScreen || m.last.altScreen || m.Screen.Clears() != m.last.clears
	return hasNewScreen || m.Screen.CursorLine() > m.last.line
}

// WasInterrupted says whether the last input that the program could act on was Ctrl-C or the like.
func (m *Model) WasInterrupted() bool { return m.last.interrupt }
