package session

import (
	"slices"
	"strings"
	"time"

	"localterm/host/program"
	"localterm/host/ready"
	"localterm/host/shell"
)

// foregroundShell is the dialect of the interactive shell that has the keyboard, if one has. own is true of the session's own.
func (m *Model) foregroundShell() (dialect shell.Kind, own bool) {
	_, job := m.facts.Reader()
	// A process has no arguments to show in the middle of its exec.
	isOwnProgram := job.Group == m.config.Child && (len(job.Args) == 0 || slices.Equal(job.Args, m.config.Command))
	if isOwnProgram {
		return m.config.Shell, m.config.Shell != shell.None
	}
	return shell.Interactive(job.Args), false
}

func (m *Model) describeReader(prompt Prompt, now time.Time) Reader {
	line, job := m.facts.Reader()
	reader := Reader{
		Program:    program.ByCommand(job.Args),
		Phase:      m.marks.phase,
		FullScreen: m.isFullScreen(),
		LineEditor: m.editsLines(prompt),
		Password:   m.asksForPassword(prompt, now),
	}
	reader.Shell, reader.OwnShell = m.foregroundShell()
	reader.Starting = m.config.Shell != shell.None && m.marks.phase < Prompted && !slices.ContainsFunc(m.prompts, isCommandPrompt)
	reader.TakesLines = m.takesLines(prompt, reader)
	// A REPL's prompt says more than its process: gdb and Python both run other things.
	if byPrompt, _ := program.ByPrompt(prompt.Text); byPrompt.Name != "" && reader.Shell == shell.None {
		reader.Program = byPrompt
	}
	hasStarted := now.Sub(m.activity.started) >= loginQuiet
	takesKeys := m.facts.State == ready.Listening || m.facts.State == ready.Unknown && !line.Canonical
	isInteractive := reader.Shell != shell.None || reader.Program.Name != "" || m.prompts.shownBy(m.facts.Job.Group)
	reader.Promptless = takesKeys && (!isInteractive || reader.FullScreen) && !reader.Starting && (m.inputs.All > 0 || reader.FullScreen || hasStarted)
	reader.ShowsUnknownPrompt = prompt.Text != "" && m.leftInputLine() && !showsProgress(prompt.Text) && !startsWithWork(strings.ToLower(prompt.Text))
	return reader
}

// isCatchingUp says whether a job that has listened for keys from an event loop is away from it now.
func (m *Model) isCatchingUp() bool {
	line, _ := m.facts.Reader()
	return m.facts.State == ready.Busy && m.facts.Job.Group == m.listener && !line.Canonical && !line.Signals
}

func isCommandPrompt(known *knownPrompt) bool { return known.kind == Command }

// editsLines says whether a line editor stands behind prompt.
func (m *Model) editsLines(prompt Prompt) bool {
	line, _ := m.facts.Reader()
	dialect, _ := m.foregroundShell()
	switch {
	case line.Canonical || m.isFullScreen() || m.agentHasTerminal():
		return false
	case line.Editor, prompt.Marked:
		return true
	case dialect != shell.None && prompt.Kind.TakesCommand() && !line.Echo: // the editors of ksh and yash use plain raw mode
		return true
	}
	announcesLines := prompt.known != nil && prompt.known.togglesPaste || prompt.Kind == Command && isShellLike(prompt.Text)
	return announcesLines && m.Screen.Modes().BracketedPaste
}

// takesLines says whether Enter may follow text at once. In doubt it may not, as a pause only costs time.
func (m *Model) takesLines(prompt Prompt, reader Reader) bool {
	line, _ := m.facts.Reader()
	switch {
	case line.Canonical:
		return true
	case reader.FullScreen || m.agentHasTerminal():
		return false
	case line.Editor && m.facts.State != ready.Listening, reader.Program.Name != "":
		return true
	case !prompt.Kind.TakesCommand():
		return false
	case reader.Shell != shell.None, prompt.Marked, prompt.known != nil && prompt.known.restoresLineMode:
		return true
	case m.facts.State == ready.Prompt:
		return false // the probe sees the reader itself, and it is none of those
	}
	// Behind a relay, the look of the prompt is all there is.
	repl, _ := program.ByPrompt(prompt.Text)
	togglesPaste := prompt.known != nil && prompt.known.togglesPaste && !strings.HasSuffix(prompt.Text, ">") // as chats' prompts do
	return repl.Name != "" || isShellLike(prompt.Text) || togglesPaste
}
