package session

import (
	"strings"
	"time"

	"localterm/host/text"
	"localterm/host/wire"
)

// How the model tells which commands run. Apart from an exec's, a command counts only once the screen has shown it,
// which keeps passwords out.

// History stores a session's commands. It is called at the very byte of output at which something happens.
type History interface {
	// New makes an entry for a command that starts now, and does not store it.
	New(source string) *wire.HistoryEntry
	// Offset is how far the output has come in the log.
	Offset() int64
	// Store stores an entry, or a change to it.
	Store(entry *wire.HistoryEntry)
	// End stores that a command has ended: at this time, or now if that is zero.
	End(entry *wire.HistoryEntry, at time.Time)
}

// Commands nest: a shell runs a REPL, whose line asks a question. The end of one ends those within it.
const (
	levelMarked = iota // a shell has marked its start
	levelLine          // entered at the prompt of a REPL, or of a shell without marks
	levelAnswer        // a caller's line anywhere else
	levelCount
)

// commands is the state of the history.
type commands struct {
	running [levelCount]*wire.HistoryEntry
	// execIsStarting is true while the keys are those with which an exec starts its script.
	execIsStarting bool
	stopEcho       func() // ends the wait for a line's echo

	// Of shells with marks.
	input         position           // where the command begins on the screen
	continuations map[int64]bool     // the lines of it that begin with a prompt
	typed         string             // the last line that was entered, if its keys tell
	source        string             // and who entered it
	unanswered    int                // entered lines that no command has followed; without one, marks are only a program's output
	unmarked      *wire.HistoryEntry // a line that the shell has shown, but not marked as a command
}

// ExpectExec keeps the keys that start an exec out of the history, until BeginExec or EndExec.
func (m *Model) ExpectExec(command string) *wire.HistoryEntry {
	if m.config.History == nil {
		return nil
	}
	m.stopAwaitingEcho()
	m.commands.execIsStarting = true
	entry := m.config.History.New(wire.SourceExec)
	entry.Command = command
	return entry
}

// BeginExec notes that the output of what ExpectExec returned begins here.
func (m *Model) BeginExec(entry *wire.HistoryEntry) {
	m.commands.execIsStarting = false
	if entry != nil {
		entry.From = m.config.History.Offset()
		m.config.History.Store(entry)
	}
}

// EndExec notes its end. prompt is the shell's, if that has come in place of the end mark.
func (m *Model) EndExec(entry *wire.HistoryEntry, code *int, prompt string) {
	m.commands.execIsStarting = false
	if entry == nil || entry.N == 0 {
		return
	}
	m.endCommands(levelLine, nil)
	entry.ExitCode = code
	entry.Prompt = prompt
	m.config.History.End(entry, time.Time{})
}

// endCommands ends the commands from a level on. The outermost of them gets code.
func (m *Model) endCommands(level int, code *int) {
	for ; level < levelCount; level++ {
		if entry := m.commands.running[level]; entry != nil {
			m.commands.running[level] = nil
			entry.ExitCode = code
			code = nil
			m.config.History.End(entry, time.Time{})
		}
	}
}

// endCommandsAt ends the commands that no mark will, as the program waits at prompt.
func (m *Model) endCommandsAt(prompt Prompt) {
	first := levelAnswer
	if prompt.Kind == Command {
		first = levelLine
	}
	for level := first; level < levelCount; level++ {
		if entry := m.commands.running[level]; entry != nil {
			m.commands.running[level] = nil
			if prompt.Kind.TakesCommand() || prompt.LooksLikeOne() {
				entry.Prompt = prompt.Text
			}
			m.config.History.End(entry, m.activity.lastOutput)
		}
	}
}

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
	onlyScreenTells := typed == "" && entered.prompt.Kind.TakesCommand() && (entered.edited || len(entered.text) > 0)
	if strings.TrimSpace(typed) == "" && !onlyScreenTells {
		if entered.prompt.Kind == Continuation && c.running[levelLine] != nil {
			c.stopEcho = m.Watch(&Watcher{LineFeed: m.moveOutputStart}) // an empty line closes the block
		}
		return
	}
	left := strings.Count(typed, "\n") + spareLineFeeds
	c.stopEcho = m.Watch(&Watcher{LineFeed: func() (more bool) {
		shown := m.textFrom(entered.start, nil)
		entry.Command = typed
		if onlyScreenTells {
			entry.Command = shown
		}
		left--
		isEchoed := showsText(shown, entry.Command)
		if isEchoed {
			m.beginLine(entry, entered.prompt)
		}
		return !isEchoed && left > 0
	}})
}

func (m *Model) moveOutputStart() (more bool) {
	if entry := m.commands.running[levelLine]; entry != nil {
		entry.From = m.config.History.Offset()
	}
	return false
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

// beginLine records a line that was entered at prompt, and has been echoed.
func (m *Model) beginLine(entry *wire.HistoryEntry, prompt Prompt) {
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
		return
	}
	if entry != begun {
		m.endCommands(level, nil)
	}
	c.running[level] = entry
	m.config.History.Store(entry)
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

// recordMark follows a shell's mark, before the model does.
func (m *Model) recordMark(mark, argument string) {
	c := &m.commands
	if m.config.History == nil || m.Screen.Modes().AltScreen && mark != "D" {
		return
	}
	switch {
	case mark == "A" && argument == "k=s":
		if c.continuations == nil {
			c.continuations = map[int64]bool{}
		}
		c.continuations[m.Screen.CursorLine()] = true
	case mark == "B" && !c.continuations[m.Screen.CursorLine()]:
		c.input = position{line: m.Screen.CursorLine(), before: m.Screen.BeforeCursor()}
		c.continuations = nil
	case mark == "C" && (m.marks.phase == Prompted || m.marks.phase == Continuing):
		m.beginMarkedCommand()
	case mark == "D":
		m.endMarkedCommand(parseStatus(argument))
	}
}

func (m *Model) beginMarkedCommand() {
	c := &m.commands
	m.stopAwaitingEcho()
	c.unmarked = nil
	wasTyped := c.unanswered > 0 || m.draft.touched // a key other than Enter may run a line
	if c.execIsStarting || !wasTyped {
		return
	}
	c.unanswered = max(c.unanswered-1, 0)
	command := m.textFrom(c.input, c.continuations)
	if withoutBlanks(command) == withoutBlanks(c.typed) { // the keys have the tabs, and no line editor's indentation
		command = c.typed
	}
	if strings.TrimSpace(command) == "" {
		return
	}
	m.endCommands(levelMarked, nil)
	entry := m.config.History.New(c.source)
	entry.Command = strings.TrimSpace(command)
	entry.From = m.config.History.Offset()
	c.running[levelMarked] = entry
	m.config.History.Store(entry)
}

// endMarkedCommand also records a line whose start had no mark: a syntax error, or any command of a bash before 4.4.
func (m *Model) endMarkedCommand(code *int) {
	c := &m.commands
	if entry := c.unmarked; entry != nil && !strings.HasPrefix(strings.TrimSpace(entry.Command), "#") {
		m.endCommands(levelMarked, nil)
		c.running[levelMarked] = entry
	}
	c.unmarked = nil
	c.continuations = nil
	if c.running[levelMarked] == nil { // the code is that of an exec, or of a command that was not seen
		code = nil
	}
	m.endCommands(levelMarked, code)
}
