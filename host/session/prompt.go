package session

import (
	"strings"

	"localterm/host/program"
	"localterm/host/shell"
)

// An openPrompt is a prompt that has been recognised and not yet answered.
type openPrompt struct {
	Prompt
	evidence Evidence
	line     int64 // that it ends in
}

// staysOpen says whether the prompt stays open whatever is printed or typed, until a line is entered.
// A question does not, nor does what has only looked like a prompt.
func (o *openPrompt) staysOpen() bool {
	return o != nil && o.Kind.TakesCommand() && o.evidence >= KnownPrompt
}

// readPrompt takes the text at the cursor for a prompt. Whether the program waits there is for findEvidence to say.
func (m *Model) readPrompt() Prompt {
	if m.promptIsMarked() {
		return m.markedPrompt()
	}
	typedAtOpenPrompt := m.open != nil && m.draft.touched && !m.draft.ahead
	if typedAtOpenPrompt {
		return m.open.Prompt
	}
	shown := m.withoutTypedAhead(m.beforeCursor())
	prompt := m.splitLine(shown)
	prompt.ByPerson = m.last.byPerson
	prompt.Kind = m.classify(prompt)
	kindHasChanged := m.open.staysOpen() && prompt.Kind != m.open.Kind
	if kindHasChanged && m.open.line <= m.Screen.CursorLine() && m.facts.Job.Group == m.open.group() {
		prompt = m.open.Prompt
		prompt.Displaced = true
	}
	return prompt
}

func (o *openPrompt) group() int {
	if o.known == nil {
		return 0
	}
	return o.known.group
}

func (m *Model) markedPrompt() Prompt {
	k := &m.marks
	cursor := m.Screen.CursorLine()
	kind, shown := Command, k.shown
	if k.phase == Continuing {
		kind = Continuation
		shown = m.beforeCursor()
	}
	first, output := k.firstLine, k.output
	if first == cursor {
		shown = strings.TrimPrefix(shown, output)
	}
	prompt := m.newPrompt(shown)
	prompt.Kind = kind
	prompt.Marked = true
	prompt.FirstLine = first
	prompt.Output = output
	if kind == Command && !m.draft.touched && !m.last.rejected {
		prompt.Displaced = cursor != k.lastLine || strings.TrimSpace(m.beforeCursor()) != strings.TrimSpace(k.shown)
	}
	return prompt
}

func (m *Model) newPrompt(shown string) Prompt {
	prompt := Prompt{Text: strings.TrimRight(shown, " "), FirstLine: m.Screen.CursorLine(), shown: shown, cue: cueOf(shown)}
	if prompt.Text != "" && len(shown) <= maxPromptBytes {
		prompt.known = m.prompts.find(shown)
		prompt.YesOrNo = offersYesOrNo(prompt.Text)
	}
	return prompt
}

// withoutTypedAhead takes off the text that a line editor has drawn after its prompt,
// or the echo of those of the keys that came after a known prompt.
func (m *Model) withoutTypedAhead(shown string) string {
	text := string(m.draft.text)
	if !m.draft.ahead || text == "" {
		return shown
	}
	if before, found := strings.CutSuffix(shown, text); found && endsInBlank(before) {
		return before
	}
	for _, known := range m.prompts {
		start := strings.LastIndex(shown, known.shown)
		if end := start + len(known.shown); start >= 0 && strings.HasSuffix(text, shown[end:]) {
			return shown[:end]
		}
	}
	return shown
}

// splitLine parts the cursor's line into output that had no final newline, and the prompt.
func (m *Model) splitLine(shown string) Prompt {
	whole := m.newPrompt(shown)
	if whole.Text == "" {
		return whole
	}
	if prompt, found := m.splitAtPasteMode(whole); found {
		return prompt
	}
	if whole.known != nil && !whole.known.followsNumber(shown) {
		return whole
	}
	known, output := m.prompts.findAfterOutput(shown, m.facts.Job.Group)
	if known == nil {
		return whole
	}
	prompt := m.newPrompt(known.shown)
	prompt.Output = output
	return prompt
}

// splitAtPasteMode goes by readline, which turns bracketed paste on just where its prompt begins.
func (m *Model) splitAtPasteMode(whole Prompt) (prompt Prompt, found bool) {
	const maxPromptLines = 3
	start := m.last.pasteOn
	if start == nil || m.Screen.Modes().AltScreen {
		return whole, false
	}
	linesAbove := m.Screen.CursorLine() - start.line
	rest, follows := strings.CutPrefix(whole.shown, start.before)
	isShellPrompt := whole.cue == commandCue && (isShellLike(whole.Text) || !strings.HasSuffix(whole.Text, ">"))
	switch {
	case linesAbove == 0 && follows && cueOf(rest) == commandCue && !endsInBlank(start.before):
		prompt = m.newPrompt(rest)
	case linesAbove > 0 && linesAbove < maxPromptLines && isShellPrompt:
		prompt = whole
	case linesAbove == 0 && start.before == whole.shown && isShellPrompt && m.last.erased != nil:
		// zsh turns it on after its prompt, and erases the screen from where that begins.
		start = m.last.erased
		prompt = whole
		if above := m.Screen.CursorLine() - start.line; above < 0 || above >= maxPromptLines {
			return whole, false
		}
	default:
		return whole, false
	}
	prompt.FirstLine = start.line
	prompt.Output = start.before
	return prompt, true
}

// classify says what an unmarked prompt asks for.
func (m *Model) classify(prompt Prompt) Kind {
	line, _ := m.facts.Reader()
	dialect, own := m.foregroundShell()
	repl, continues := program.ByPrompt(prompt.Text)
	knownAsCommand := prompt.known != nil && prompt.known.kind == Command
	outsideItsPrompt := own && m.config.Hooked && (m.marks.phase == Unmarked || m.marks.phase == InCommand)
	asks := prompt.cue == questionCue || line.Password() && prompt.cue != commandCue
	followsCommand := m.last.prompt.Kind.TakesCommand() && m.last.group == m.facts.Job.Group
	pasteModeIsOnlyCue := m.last.pasteOn != nil && prompt.cue == noCue
	knownToTogglePaste := prompt.known != nil && prompt.known.togglesPaste
	switch {
	case m.usesWholeScreen(prompt):
		return Screen
	case m.editorKeepsLine() && m.Screen.CursorLine() > m.last.line:
		return Continuation
	case outsideItsPrompt && !m.looksLikeLostHooks(prompt):
		return questionOrBare(prompt) // its own prompt would be marked
	case continues, m.isBlankContinuation(prompt):
		return Continuation
	case dialect.IsContinuation(prompt.Text) && !knownAsCommand && followsCommand:
		return Continuation
	case asks:
		return questionOrBare(prompt)
	case repl.Name != "", knownAsCommand, prompt.cue == commandCue, prompt.cue == weakCue:
		return Command
	case dialect != shell.None && line.Editor:
		return Command
	case prompt.Text != "" && (pasteModeIsOnlyCue || knownToTogglePaste):
		return Command
	}
	return questionOrBare(prompt)
}

func questionOrBare(prompt Prompt) Kind {
	if prompt.Text == "" {
		return Bare
	}
	return Question
}

// looksLikeLostHooks is true of a shell's own prompt that has no marks, since a command or Ctrl-C has removed the hooks.
func (m *Model) looksLikeLostHooks(prompt Prompt) bool {
	line, _ := m.facts.Reader()
	return line.Editor && prompt.cue == commandCue && !m.config.Shell.Dialect().ReadLooksLikePrompt
}

// usesWholeScreen says whether the cursor is in a full screen or a menu, and not at the end of the output.
func (m *Model) usesWholeScreen(prompt Prompt) bool {
	modes := m.Screen.Modes()
	line, _ := m.facts.Reader()
	// A line editor draws completions below its line, and keeps them until it has dealt with Enter.
	inLineEditor := m.last.prompt.Kind.TakesCommand() && !m.leftInputLine()
	isCommandPrompt := prompt.known != nil && prompt.known.kind.TakesCommand()
	switch {
	case m.isFullScreen():
		return !m.endsOutput() || prompt.cue != commandCue && !isCommandPrompt
	case line.Canonical || inLineEditor || m.open.staysOpen():
		return false
	case m.drewBelowCursor():
		// Progress displays draw there too, so something must show that this one wants keys.
		wantsKeys := prompt.cue != noCue || m.wantsKeys() || m.showsMenu() || m.last.prompt.Kind == Screen
		return modes.AltScreen || wantsKeys && !isCommandPrompt
	}
	hidesCursor := !modes.CursorVisible && !isCommandPrompt
	return m.showsPager() || hidesCursor && (m.showsMenu() || modes.MouseTracking != 0)
}

// endsOutput says whether the cursor shows at the end of all that is drawn, as in a shell.
func (m *Model) endsOutput() bool { return m.Screen.Modes().CursorVisible && m.belowCursor() == "" }

// isBlankContinuation is true of a prompt of blanks that is as wide as the one above it, as OCaml has.
func (m *Model) isBlankContinuation(prompt Prompt) bool {
	answered := m.last.prompt
	return prompt.Text == "" && prompt.shown != "" && len(prompt.shown) == len(answered.shown) &&
		answered.Kind.TakesCommand() && m.Screen.CursorLine() == m.last.line+1
}

// assumePrompt takes whatever stands at the cursor for a prompt, as a caller has begun to type at it. From here on it is expected back.
func (m *Model) assumePrompt(prompt Prompt) Prompt {
	_, row := m.Screen.Cursor()
	_, rows := m.Screen.Size()
	// The last rows of a full screen are its command line.
	inMultiplexer := m.isFullScreen() && m.endsOutput() && row < rows-2 && endsInBlank(prompt.shown)
	if inMultiplexer {
		prompt.Kind = Command
	}
	if prompt.Text == "" || prompt.Kind == Screen || showsProgress(prompt.Text) {
		return prompt
	}
	return m.accept(prompt, NewPrompt)
}

// editorKeepsLine says whether a line editor has taken Enter without handing its line over, as fish and IPython do in a block.
func (m *Model) editorKeepsLine() bool {
	last, modes := &m.last, m.Screen.Modes()
	announcesLines := last.prompt.Marked || last.prompt.known != nil && last.prompt.known.togglesPaste
	handedOver := last.pasteOff || last.commandMarked || last.interrupt
	return announcesLines && !handedOver && modes.BracketedPaste && !modes.AltScreen
}

// accept notes that the program waits at prompt.
func (m *Model) accept(prompt Prompt, evidence Evidence) Prompt {
	if prompt.Displaced || evidence == Silence {
		return prompt
	}
	if prompt.Kind == Command && m.Screen.Modes().AltScreen && !m.agentHasTerminal() {
		m.hostsShell = true
	}
	// What follows a prompt on its line is no part of it.
	hasTyping := m.draft.touched && prompt.known == nil && prompt.cue == noCue && !prompt.Marked
	isWorthKnowing := prompt.Text != "" && len(prompt.shown) <= maxPromptBytes && prompt.Kind != Screen
	if evidence >= NewPrompt && isWorthKnowing && !hasTyping {
		prompt.known = m.prompts.learn(prompt, m.facts.Job.Group)
	}
	// The first prompt of a REPL is recognised only by its text, and is known from here on.
	if evidence == NewPrompt && prompt.Kind == Command && isShellLike(prompt.Text) && len(m.prompts) == 1 {
		evidence = KnownPrompt
	}
	if !m.draft.touched {
		m.logPrompt(prompt)
		m.endCommandsAt(prompt)
	}
	m.open = &openPrompt{Prompt: prompt, evidence: evidence, line: m.Screen.CursorLine()}
	return prompt
}

// recordUnseenPrompt notices a prompt that output is about to displace before anybody has looked.
func (m *Model) recordUnseenPrompt(pieceBytes int) {
	col, _ := m.Screen.Cursor()
	known := m.last.prompt.known
	if known == nil || !known.kind.TakesCommand() || col == 0 || pieceBytes > 2*maxPromptBytes || m.last.sawPrompt {
		return
	}
	if m.last.prompt.Marked { // it comes back with its marks, so this is a command's output
		return
	}
	m.last.sawPrompt = m.Screen.CursorLine() > m.last.line && m.Screen.BeforeCursor() == known.shown
}
