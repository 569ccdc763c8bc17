package session

import (
	"time"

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
