package session

import (
	"strings"
	"time"

	"localterm/host/program"
	"localterm/host/ready"
	"localterm/host/shell"
)

// How long the screen must stand still before evidence counts. The weaker it is, the longer.
const (
	// knownSettle only bridges the writes that make up one drawing.
	knownSettle = 4 * time.Millisecond
	// likelySettle is for a prompt that is much like a known one.
	likelySettle = 25 * time.Millisecond
	newSettle    = 100 * time.Millisecond
	screenSettle = 130 * time.Millisecond
	weakSettle   = 400 * time.Millisecond
	// GuessQuiet is the silence that is taken for waiting, where nothing better can be had.
	GuessQuiet = time.Second
	// startQuiet replaces it for a program that has shown nothing yet, and may only be slow to start.
	startQuiet = 3 * time.Second
	// labelQuiet replaces it after a label, where a prompt is due.
	labelQuiet = 4 * time.Second
	// loginQuiet replaces it for a relay that nobody has typed to, since a shell may yet come after the greeting.
	loginQuiet = 5 * time.Second
	// spinnerQuiet replaces it for a screen that says it is at work, whose spinner may only have stalled.
	spinnerQuiet = 5 * time.Second
)

// currentEvidence is the evidence that counts now.
func (m *Model) currentEvidence(prompt Prompt, now time.Time) Evidence {
	evidence, settle := m.findEvidence(prompt)
	// With input waiting, a prompt shows only briefly. The probe would see that input.
	inputWaits := m.last.typedAhead || m.draft.touched && m.draft.ahead
	if evidence != Probe && inputWaits {
		settle = max(settle, newSettle)
	}
	// An input box stands there all the time, also between Enter and the first sign of work.
	if evidence < Probe && m.showsInputBoxAfterEnter(prompt) {
		settle = max(settle, weakSettle)
	}
	maySpin := now.Sub(m.activity.lastOutput) < spinnerQuiet && (m.Screen.Modes().AltScreen || !m.endsOutput())
	if evidence != NoEvidence && maySpin && showsAgentAtWork(m.Screen.ScreenText()) {
		return NoEvidence
	}
	since := m.activity.lastMove
	if settle >= GuessQuiet {
		since = m.activity.lastChange // drawing the same again is no work
	}
	if now.Sub(since) < settle {
		return NoEvidence
	}
	return evidence
}

// showsInputBoxAfterEnter says whether prompt is a chat's, with more drawn below it. A picker such as fzf
// looks the same, but has just been started by a command, or moved by a key.
func (m *Model) showsInputBoxAfterEnter(prompt Prompt) bool {
	signOf := func(p Prompt) string { return strings.Trim(p.Text, " │┃|") }
	sign := signOf(prompt)
	justStarted := m.last.prompt.Kind == Command && signOf(m.last.prompt) != sign
	if justStarted || m.draft.touched || m.hostsShell {
		return false
	}
	return (sign == ">" || sign == "❯" || sign == "›") && m.belowCursor() != ""
}

// showsAgentAtWork says whether a screen ends as a coding agent's does during a turn, or before a queued one, with its input box still up.
func showsAgentAtWork(screen string) bool {
	const footLines = 10
	lines := strings.Split(screen, "\n")
	for _, line := range lines[max(len(lines)-footLines, 0):] {
		// Menus offer to cancel too, but have no clock.
		hasClock := strings.Contains(line, "s · ") || strings.HasSuffix(line, "s)")
		says := func(words string) bool { return strings.Contains(line, words) }
		if says("esc to interrupt") || says("esc interrupt") || says("edit queued messages") || hasClock && says("esc to cancel") {
			return true
		}
	}
	return false
}

// findEvidence finds the strongest evidence that the program waits at prompt, and how long the screen must stand still for it.
func (m *Model) findEvidence(prompt Prompt) (Evidence, time.Duration) {
	switch {
	case m.facts.State == ready.Busy || m.facts.Pending:
		return NoEvidence, 0
	case m.facts.State == ready.Prompt:
		return Probe, 0
	case prompt.Marked && prompt.Kind == Continuation:
		return Mark, knownSettle // it is drawn after its mark
	case prompt.Marked:
		return Mark, 0
	case m.open.staysOpen() && m.draft.touched:
		return m.open.evidence, likelySettle
	case m.open.staysOpen() && (prompt.Displaced || prompt.shown == m.open.shown):
		return m.open.evidence, 0
	case prompt.Kind == Screen:
		return m.screenEvidence()
	}
	if evidence, settle := m.modeEvidence(prompt); evidence != NoEvidence {
		return evidence, settle
	}
	if evidence, settle := m.textEvidence(prompt); evidence != NoEvidence {
		return evidence, settle
	}
	return m.guess(prompt)
}

// screenEvidence is for full screens and menus, which have no prompt to come back.
func (m *Model) screenEvidence() (Evidence, time.Duration) {
	// This is true of a program that has yet to draw, or a multiplexer whose shell is at work.
	atEndOfOutput := m.endsOutput() && m.beforeCursor() == ""
	_, row := m.Screen.Cursor()
	switch {
	case atEndOfOutput && row == 0, m.Screen.ScreenText() == "":
		return Settled, startQuiet
	case atEndOfOutput || !m.last.changed:
		return Settled, GuessQuiet
	}
	return Settled, m.activity.settleTime()
}

// modeEvidence goes by what a program has made of the terminal.
func (m *Model) modeEvidence(prompt Prompt) (Evidence, time.Duration) {
	line, _ := m.facts.Reader()
	isNew := prompt.Text != "" && m.leftInputLine()
	switch {
	case line.Password() && isNew && prompt.cue != noCue:
		return Mode, likelySettle
	case m.editorKeepsLine() && m.Screen.CursorLine() > m.last.line && prompt.known == nil:
		return Mode, weakSettle
	case m.marks.phase == Prompting && m.config.Hooked && prompt.Text == "" && line.Editor:
		return Mode, GuessQuiet // Ctrl-C has cut the prompt short, so that it is empty and has no mark
	case m.last.pasteOn == nil:
		return NoEvidence, 0
	// From here on, a line editor has begun a line.
	case prompt.known != nil && m.last.pasteOff && !m.movedPastInput():
		return Mode, newSettle // a wrapper such as rlwrap erases the input, for its program to echo
	case prompt.known != nil && m.last.pasteOff:
		return Mode, knownSettle
	case isNew && prompt.cue > labelCue:
		return Mode, likelySettle
	case isNew && !showsProgress(prompt.Text):
		return Mode, screenSettle
	}
	return NoEvidence, 0
}

// textEvidence goes by the text at the cursor.
func (m *Model) textEvidence(prompt Prompt) (Evidence, time.Duration) {
	if m.isBlankContinuation(prompt) {
		return NewPrompt, newSettle
	}
	if prompt.Text == "" || !m.leftInputLine() || m.imitatesMarkedPrompt(prompt) {
		return NoEvidence, 0
	}
	repl, _ := program.ByPrompt(prompt.Text)
	isKnown := prompt.known != nil || repl.Name != "" && endsInBlank(prompt.shown)
	altScreen := m.Screen.Modes().AltScreen
	// A line editor that draws its lines again passes over their prompts.
	wentUp := !altScreen && !m.last.altScreen && m.Screen.CursorLine() < m.last.line
	switch {
	case wentUp && (isKnown || prompt.cue > labelCue):
		return NewPrompt, weakSettle
	case isKnown && (prompt.Output != "" || prompt.known == nil):
		return KnownPrompt, likelySettle
	case isKnown && altScreen:
		return KnownPrompt, 3 * knownSettle
	case isKnown:
		return KnownPrompt, knownSettle
	case prompt.cue == commandCue && endsAlike(prompt, m.last.prompt):
		return KnownPrompt, likelySettle
	case prompt.cue >= questionCue:
		return NewPrompt, newSettle
	case prompt.cue == weakCue:
		return NewPrompt, weakSettle
	}
	return NoEvidence, 0
}

// endsAlike is true of a shell's prompt after a change of directory.
func endsAlike(prompt, before Prompt) bool {
	return before.Kind == Command && isShellLike(prompt.Text) && before.Text != "" && strings.HasSuffix(prompt.Text, before.Text[len(before.Text)-1:])
}

// imitatesMarkedPrompt is true of text like the shell's prompt while that shell says that a command is running.
// Only another shell, or a relay to one, can show the same prompt then.
func (m *Model) imitatesMarkedPrompt(prompt Prompt) bool {
	line, _ := m.facts.Reader()
	dialect, own := m.foregroundShell()
	anotherShell := dialect != shell.None && !own
	return m.marks.phase == InCommand && prompt.known != nil && prompt.known.marked && line.Canonical && !anotherShell
}

// guess applies when there is no better evidence. Silence alone is never enough in a program that has a prompt.
func (m *Model) guess(prompt Prompt) (Evidence, time.Duration) {
	last, modes := &m.last, m.Screen.Modes()
	line, _ := m.facts.Reader()
	onInputLine := prompt.Text != "" && !m.leftInputLine()
	mayAnswerInPlace := !line.Canonical || m.draft.touched || prompt.cue != noCue
	switch {
	case m.facts.Computing:
		return NoEvidence, 0
	case onInputLine && last.changed && mayAnswerInPlace:
		return Settled, GuessQuiet // it has answered in place
	case onInputLine && last.interrupt && last.prompt.Kind.TakesCommand() && !line.Canonical:
		return KnownPrompt, weakSettle // some line editors stay where they are at Ctrl-C
	case last.sawPrompt || m.promptIsAtPasteMode():
		return Silence, GuessQuiet // output has come after the prompt
	case modes.AltScreen && !modes.CursorVisible && prompt.Text == "" && prompt.shown != "":
		return Settled, GuessQuiet // a full screen within a multiplexer has parked its cursor
	case prompt.Text == "" && m.askedOnLineAbove():
		return Silence, GuessQuiet
	case m.promptIsDue() && prompt.cue == labelCue:
		return Silence, labelQuiet
	case m.promptIsDue():
		return NoEvidence, 0
	case m.inputs.All == 0 && !line.Canonical && !line.Signals && prompt.Text == "":
		return Silence, loginQuiet
	case !m.activity.hasOutput && m.inputs.All == 0 && m.facts.State == ready.Unknown:
		return Silence, startQuiet
	}
	return Silence, GuessQuiet
}

// promptIsAtPasteMode says whether the last prompt has been drawn again where a line editor has begun a line.
func (m *Model) promptIsAtPasteMode() bool {
	start, answered := m.last.pasteOn, m.last.prompt
	return start != nil && start.line > m.last.line && answered.Text != "" && strings.HasPrefix(m.lineText(start.line), start.before+answered.Text)
}

// askedOnLineAbove says whether the output ends in a yes-or-no question and a newline.
func (m *Model) askedOnLineAbove() bool {
	if m.Screen.CursorLine() <= m.last.line+1 {
		return false
	}
	text := m.Screen.ScreenText()
	return offersYesOrNo(text[strings.LastIndexByte(text, '\n')+1:])
}

// promptIsDue says whether the program that was last typed to has a prompt, which silence is no substitute for.
func (m *Model) promptIsDue() bool {
	group := m.facts.Job.Group
	_, job := m.facts.Reader()
	dialect, _ := m.foregroundShell()
	// The kernel names the interpreter of a REPL that is a script, as IPython is.
	startedAsREPL := group == m.config.Child && program.ByCommand(m.config.Command).Name != ""
	isInteractive := dialect != shell.None || program.ByCommand(job.Args).Name != "" || startedAsREPL
	startedByShell := group != m.last.group && (m.config.Shell != shell.None || len(m.prompts) > 0)
	return isInteractive || startedByShell || m.prompts.shownBy(group)
}
