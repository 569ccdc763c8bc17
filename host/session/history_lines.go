package session

import (
	"strings"

	"localterm/host/text"
	"localterm/host/wire"
)

// Commands that are known by the echo of an entered line.

// recordInput takes keys, and the draft that they have entered, if any.
func (m *Model) recordInput(ended ending, from Typist) {
	c := &m.commands
	if m.config.History == nil || c.execIsStarting {
		return
	}
	c.unanswered += ended.lines
	c.source = m.sourceOf(from)
	if ended.interrupt {
		c.unmarked = nil
	}
	if ended.lines == 0 {
		return
	}
	m.stopAwaitingEcho()
	c.typed = ended.first.knownText()
	line, _ := m.facts.Reader()
	draft := ended.first
	isLine := draft.prompt.Kind.TakesCommand() && !draft.ahead
	isAnswer := c.source == wire.SourceTurn || c.source == wire.SourceSend && !draft.ahead
	isHidden := line.Password() || m.Screen.Modes().AltScreen || m.agentHasTerminal()
	if (isLine || isAnswer) && !isHidden {
		m.awaitEcho(draft, m.config.History.New(c.source))
	}
}

func (m *Model) sourceOf(from Typist) string {
	switch {
	case from == Person:
		return wire.SourcePerson
	case m.sends > 0:
		return wire.SourceSend
	}
	return wire.SourceTurn
}

// knownText is the line that the keys make, or "" if only the screen can tell.
func (d draft) knownText() string {
	if d.edited || len(d.text) >= maxDraftBytes {
		return ""
	}
	return strings.ReplaceAll(string(d.text), "\r", "\n")
}

// awaitEcho records an entered line at the line feed that ends its echo.
func (m *Model) awaitEcho(entered draft, entry *wire.HistoryEntry) {
	const spareLineFeeds = 8 // as a line editor draws its line anew
	c := &m.commands
	typed := entered.knownText()
	isBlank := strings.TrimSpace(typed) == ""
	onlyScreenTells := typed == "" && entered.prompt.Kind.TakesCommand() && (entered.edited || len(entered.text) > 0)
	closesBlock := isBlank && !onlyScreenTells && entered.prompt.Kind == Continuation && c.running[levelLine] != nil
	if isBlank && !onlyScreenTells && !closesBlock {
		return
	}
	var begun *wire.HistoryEntry
	left := strings.Count(typed, "\n") + spareLineFeeds
	w := &Watcher{}
	w.LineFeed = func() (more bool) {
		shown := m.textFrom(entered.start, nil)
		entry.Command = typed
		if onlyScreenTells {
			entry.Command = shown
		}
		switch {
		case closesBlock:
			begun = c.running[levelLine]
		case showsText(shown, entry.Command):
			begun = m.beginLine(entry, entered.prompt)
		}
		if begun != nil {
			begun.From = m.config.History.Offset()
		}
		left--
		return begun == nil && left > 0
	}
	// Some line editors draw the line once more before they hand it over, and that is no output.
	w.PasteMode = func(on bool) {
		w.PasteMode = nil
		if begun == nil || begun.To != 0 || on || m.Screen.BeforeCursor() != "" {
			return
		}
		if strings.Count(m.textFrom(entered.start, nil), "\n") <= strings.Count(entry.Command, "\n") {
			begun.From = m.config.History.Offset()
		}
	}
	c.stopEcho = m.Watch(w)
}

func (m *Model) stopAwaitingEcho() {
	if c := &m.commands; c.stopEcho != nil {
		c.stopEcho()
		c.stopEcho = nil
	}
}

// showsText says whether shown begins as typed does, and has its last line. Line editors add blanks and prompts of their own.
func showsText(shown, typed string) bool {
	const enough = 24
	start := func(line string) string {
		line = withoutBlanks(line)
		return line[:min(len(line), enough)]
	}
	typedLines := strings.Split(strings.TrimSpace(typed), "\n")
	firstShown, _, _ := strings.Cut(strings.TrimLeft(shown, " "), "\n")
	if strings.HasPrefix(typed, "\n") {
		firstShown = shown
	}
	first, last := start(typedLines[0]), start(typedLines[len(typedLines)-1])
	hasAllLines := strings.Count(shown, "\n") >= len(typedLines)-1
	return first != "" && hasAllLines && strings.HasPrefix(withoutBlanks(firstShown), first) && strings.Contains(withoutBlanks(shown), last)
}

func withoutBlanks(text string) string { return strings.Join(strings.Fields(text), "") }

// beginLine records a line that was entered at prompt, and has been echoed. It returns the entry that has the line.
func (m *Model) beginLine(entry *wire.HistoryEntry, prompt Prompt) *wire.HistoryEntry {
	c := &m.commands
	level := levelAnswer
	if prompt.Kind.TakesCommand() {
		level = levelLine
	}
	begun := c.running[level]
	if prompt.Marked {
		begun = c.unmarked
	}
	if prompt.Kind == Continuation && begun != nil {
		begun.Command += "\n" + entry.Command
		entry = begun
	}
	entry.From = m.config.History.Offset()
	if prompt.Marked {
		c.unmarked = entry
		return entry
	}
	if entry != begun {
		m.endCommands(level, nil)
	}
	c.running[level] = entry
	m.config.History.Store(entry)
	return entry
}

// textFrom is the screen's text from start to the end of the cursor's line. prompted is the lines that begin with a prompt for more.
func (m *Model) textFrom(start position, prompted map[int64]bool) string {
	var lines []string
	cursor := m.Screen.CursorLine()
	join := text.Join(func(number int64, line string) {
		if number < start.line || number > cursor {
			return
		}
		if number == start.line {
			line = m.withoutPromptAround(line, start)
		} else if _, rest, found := strings.Cut(line+" ", "> "); found && prompted[number] {
			line = strings.TrimRight(rest, " ")
		}
		lines = append(lines, line)
	})
	m.Screen.History(start.line, join)
	m.Screen.Primary(join)
	return strings.TrimRight(strings.Join(lines, "\n"), " \n")
}

func (m *Model) withoutPromptAround(line string, start position) string {
	if i, found := m.promptLog.find(start.line); found {
		line = withoutRightPrompt(line, m.promptLog.lines[i].right)
	}
	if rest, stands := strings.CutPrefix(line+" ", start.before); stands {
		return strings.TrimRight(rest, " ")
	}
	// A theme has redrawn its prompt, perhaps for a clock.
	shown, width := []rune(line), len([]rune(start.before))
	return string(shown[min(width, len(shown)):])
}
