package session

import (
	"time"

	"localterm/host/program"
	"localterm/host/ready"
	"localterm/host/shell"
)

// State is the model's one answer: who has the turn, on what evidence, and what stands on the input line.
type State struct {
	// Evidence is why it is the keyboard's turn, or NoEvidence while it is the program's.
	Evidence Evidence
	// Ready is that answer in the words that callers get.
	Ready  ready.State
	Exited bool
	// Quiet is the time since the last input or change to the screen.
	Quiet time.Duration
	// CatchingUp is true while an event loop that takes keys is at work, so that its screen may be out of date.
	CatchingUp bool
	// Prompt is where the program waits, if it does.
	Prompt Prompt
	Draft  Draft
	Reader Reader
	Agent  AgentState
	// Facts is what the kernel said.
	Facts ready.Facts

	at time.Time
	// mayRead is true unless the program is known not to read, or has keys still to take.
	mayRead bool
}

// Waits says whether it is the keyboard's turn, be that only a guess.
func (s State) Waits() bool { return s.Evidence != NoEvidence }

// AtPrompt says whether it is the keyboard's turn by more than a guess.
func (s State) AtPrompt() bool { return s.Evidence >= NewPrompt }

// SurelyWaits is true of a prompt that no label could be mistaken for, and of a full screen that takes keys.
func (s State) SurelyWaits() bool {
	takesKeys := s.Evidence == Settled && s.Reader.FullScreen && !s.Facts.Line.Canonical
	return s.Evidence >= KnownPrompt || s.AtPrompt() && s.Prompt.cue >= questionCue || takesKeys
}

// Evidence is what shows that a program waits for input. The later ones are the stronger.
type Evidence int

// The kinds of evidence. Silence and Settled are guesses.
const (
	NoEvidence  Evidence = iota
	Silence              // nothing has happened for a while
	Settled              // a full screen or a menu has stopped changing after a key
	NewPrompt            // new text at the cursor ends as prompts and questions do
	KnownPrompt          // a prompt that the session has shown before is back
	Mode                 // the terminal's modes are those of a line editor, or of a password prompt
	Probe                // the kernel shows the program blocked on the keyboard
	Mark                 // a shell has marked its prompt
	Report               // an agent says so
)

func (e Evidence) String() string {
	return [...]string{"none", "silence", "settled", "new prompt", "known prompt", "mode", "probe", "mark", "report"}[e]
}

// Prompt is the place where a program takes input.
type Prompt struct {
	Kind Kind
	// Text is the prompt's last line, without blanks at its end.
	Text string
	// FirstLine is the number of the line that it begins in.
	FirstLine int64
	// Output is what stands before it on that line: output that had no final newline.
	Output string
	// Displaced is true once later output, as of a background job, has moved the cursor away from it.
	Displaced bool
	// Marked is true if a shell has said where it begins and ends.
	Marked bool
	// ByPerson is true if a person has entered the line that led to it.
	ByPerson bool
	// YesOrNo is true of a question that offers those two answers.
	YesOrNo bool

	shown string // Text with its blanks
	known *knownPrompt
	cue   cue
}

// Asks is true of a prompt that is worded as a question or a label.
func (p Prompt) Asks() bool { return p.Kind == Question && (p.cue == questionCue || p.cue == labelCue) }

// LooksLikeShell is true of a prompt for a command that only shells have.
func (p Prompt) LooksLikeShell() bool { return p.Kind == Command && (p.Marked || isShellLike(p.Text)) }

// Kind is what a prompt asks for.
type Kind int

// The kinds of prompt.
const (
	Bare         Kind = iota // nothing shows that the program reads
	Command                  // the next command of a shell or a REPL
	Continuation             // the rest of one
	Question                 // one answer
	Screen                   // keys for a full screen or a menu
)

// TakesCommand is true of the prompts of shells and REPLs.
func (k Kind) TakesCommand() bool { return k == Command || k == Continuation }

// Draft is what stands on the input line.
type Draft struct {
	// Standing is true while text is there, so that more keys would be joined to it.
	Standing bool
	// ByPerson is true if a person pressed some of its keys, and Idle is the time since the last one.
	ByPerson bool
	Idle     time.Duration
	// Escaped is true if Escape may have left a line editor in vi's command mode, or in the middle of a key sequence.
	Escaped bool
	// Refused is true if the shell has refused a line, and keeps it at its prompt.
	Refused bool
}

// HalfTyped says whether a person's unfinished line is in the way.
func (d Draft) HalfTyped() bool { return d.Standing && d.ByPerson }

// Reader is what is known of the program that the keys end up at.
type Reader struct {
	Program program.Program
	// Shell is its dialect if it is an interactive shell, and OwnShell is true of the one that the session started.
	Shell    shell.Kind
	OwnShell bool
	// Phase is where a shell stands by its marks.
	Phase Phase
	// Starting is true while the session's own shell has yet to show its first prompt.
	Starting bool
	// TakesLines is true if Enter is Enter however fast it comes. Other programs may take it for part of a paste.
	TakesLines bool
	// LineEditor is true if the program edits the line itself, and shows what is typed.
	LineEditor bool
	// FullScreen is true on the alternate screen, unless a shell or a REPL runs there, as in tmux.
	FullScreen bool
	// Password is true while a line is read without being shown.
	Password bool
	// Promptless is true of a job that takes keys and has never shown a prompt, such as a server with shortcuts.
	Promptless bool
	// ShowsUnknownPrompt is true if an unfinished line stands at the cursor that could be a prompt, though nothing says so.
	ShowsUnknownPrompt bool
}

// AgentState is what a coding agent in the foreground says of itself.
type AgentState struct {
	HasTerminal bool
	Works       bool
	Blocked     bool
}
