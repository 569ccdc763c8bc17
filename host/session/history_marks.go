package session

import "strings"

// Commands that are known by a shell's marks.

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
