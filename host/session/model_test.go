package session_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/vt"
)

const pasteOn, pasteOff = "\x1b[?2004h", "\x1b[?2004l"

// A link is a session behind ssh, where only the screen tells anything.
type link struct {
	*testing.T
	model *session.Model
	facts ready.Facts
	now   time.Time
	steps []string // of a made-up session, for failf
}

// newLink begins at a prompt that has been recognised.
func newLink(t *testing.T, prompt string) *link {
	l := &link{T: t, now: time.Unix(0, 0)}
	l.facts = ready.Facts{State: ready.Listening, Line: ready.Line{Transparent: true}, Job: ready.Job{Group: 2, Args: []string{"ssh", "box"}}}
	l.model = session.New(vt.New(80, 24), session.Config{Child: 2, Command: l.facts.Job.Args}, l.now)
	if state := l.shows(prompt).after(time.Second); !state.AtPrompt() {
		t.Fatalf("%q is not taken for a prompt", prompt)
	}
	return l
}

func (l *link) failf(format string, args ...any) {
	l.Helper()
	l.Fatalf("%s, after %q", fmt.Sprintf(format, args...), l.steps[max(len(l.steps)-22, 0):])
}

func (l *link) shows(output string) *link {
	l.model.Output([]byte(strings.ReplaceAll(output, "\n", "\r\n")), l.now)
	return l
}

func (l *link) types(keys string, from session.Typist) *link {
	l.after(0)
	l.model.Input([]byte(keys), from, l.now)
	return l
}

// enters types a line, and shows its echo.
func (l *link) enters(line string) *link {
	return l.types(line+"\r", session.Caller).shows(line + "\n")
}

func (l *link) after(pause time.Duration) session.State {
	l.now = l.now.Add(pause)
	return l.model.Observe(session.Look{Facts: l.facts}, l.now)
}

func TestWorkIsNotTakenForAPrompt(t *testing.T) {
	for _, output := range []string{
		"", "done\n", "Fetching...", "Fetching: ", "Downloading index: ", "checking for gcc... ", " 45% ", "[=====>", "#### ", "[3/7] ",
		"(2/5) ", "<html>", "# a comment\n", "> pkg@1.0 build\n", "10%\r", "Really?\n", "\x1b[?25l⠋ Installing", "[INFO] ", "[#  ] 10% -> ",
		"\x1b7\x1b[24HProgress: [ 10%]\x1b8Unpacking x ...", "a: wait\nb: wait\n\x1b[2Aa: run ", "\x1b[?25l▶ build\n", pasteOn,
	} {
		if state := newLink(t, "me@box:~$ ").enters("make").shows(output).after(time.Hour); state.Waits() {
			t.Errorf("%q ends the turn, on %v", output, state.Evidence)
		}
	}
}

func TestPromptsAndQuestions(t *testing.T) {
	for _, c := range []struct {
		output, prompt string
		kind           session.Kind
		within         time.Duration
	}{
		{"me@box:~$ ", "me@box:~$", session.Command, 5},
		{"no newlineme@box:~$ ", "me@box:~$", session.Command, 30},
		{"me@box:/tmp$ ", "me@box:/tmp$", session.Command, 30},
		{"(venv) me@box:~$ ", "(venv) me@box:~$", session.Command, 30},
		{"\x1b[H\x1b[2Jme@box:~$ ", "me@box:~$", session.Command, 5},
		{">>> ", ">>>", session.Command, 30},
		{"... ", "...", session.Continuation, 30},
		{"web01% ", "web01%", session.Command, 100},
		{"➜  src git:(main) ✗ ", "➜  src git:(main) ✗", session.Command, 100},
		{pasteOn + "src ⚡ ", "src ⚡", session.Command, 150},
		{"  DB<1> ", "  DB<1>", session.Command, 100},
		{"[~/src] ", "[~/src]", session.Command, 100},
		{"Billing address: ", "Billing address:", session.Question, 100},
		{"Overwrite (y)es, (n)o, (a)ll ", "Overwrite (y)es, (n)o, (a)ll", session.Question, 100},
		{"Go on? [y/N] ", "Go on? [y/N]", session.Question, 100},
		{"[sudo] password for me: ", "[sudo] password for me:", session.Question, 100},
		{"Press any key to continue...", "Press any key to continue...", session.Question, 100},
		{"package name: (demo) ", "package name: (demo)", session.Question, 400},
	} {
		state := newLink(t, "me@box:~$ ").enters("go").shows(c.output).after(c.within * time.Millisecond)
		if !state.AtPrompt() || state.Prompt.Text != c.prompt || state.Prompt.Kind != c.kind {
			t.Errorf("%q gives %v at %+v", c.output, state.Evidence, state.Prompt)
		}
	}
}

func TestOutputInThePromptsOwnLettersIsOutput(t *testing.T) {
	for prompt, output := range map[string]string{"me@host:~$ ": "home", "bash-3.2# ": "3.2", "sqlite> ": "list", "(gdb) ": "db"} {
		state := newLink(t, prompt).enters("go").shows(output + prompt).after(time.Second)
		if !state.AtPrompt() || state.Prompt.Output != output {
			t.Errorf("%q before %q gives %+v", output, prompt, state.Prompt)
		}
	}
}

func TestANumberBeforeAPromptIsOutput(t *testing.T) {
	for _, c := range []struct{ prompt, shown, output string }{
		{"$ ", "200$ ", "200"},
		{"me@box:~$ ", "42me@box:~$ ", "42"},
		{"9> ", "19> ", ""},
		{"me@box:~$ ", "130 me@box:~$ ", ""},
	} {
		state := newLink(t, c.prompt).enters("go").shows(c.shown).after(time.Second)
		if !state.AtPrompt() || state.Prompt.Output != c.output {
			t.Errorf("%q after %q gives %+v", c.shown, c.prompt, state.Prompt)
		}
	}
}

func TestErasedInputIsNoNewPrompt(t *testing.T) {
	l := newLink(t, pasteOn+"% ").types("go\r", session.Caller)
	if l.shows("go" + pasteOff + "\b\b\x1b[K" + pasteOn).after(50 * time.Millisecond).Waits() {
		t.Error("the turn ends before the program has echoed the line")
	}
	if !l.shows("go\ndone\n% ").after(5 * time.Millisecond).AtPrompt() {
		t.Error("the next prompt is not taken at once")
	}
}

func TestAShellThatReadsKeysEditsLines(t *testing.T) {
	for _, line := range []ready.Line{{}, {Canonical: true, Echo: true}} {
		l := newLink(t, "$ ")
		l.facts.Job = ready.Job{Group: 3, Args: []string{"mksh"}}
		l.facts.Line = line
		if got := l.after(time.Second).Reader.LineEditor; got == line.Canonical {
			t.Errorf("with %+v, LineEditor is %v", line, got)
		}
	}
}

func TestAPromptStaysOpenUnderBackgroundOutput(t *testing.T) {
	l := newLink(t, "$ ").enters("job &").shows("$ ")
	l.after(time.Second)
	if state := l.shows("late\n").after(0); !state.AtPrompt() || !state.Prompt.Displaced {
		t.Errorf("after the prompt: %v at %+v", state.Evidence, state.Prompt)
	}
	if state := l.enters("echo soon &").shows("$ ").shows("soon\n").after(time.Second); state.Evidence != session.Silence {
		t.Errorf("on its heels: %v", state.Evidence)
	}
}

func TestAMarkedPromptIsNotBackBeforeItsMark(t *testing.T) {
	const prompt = "\x1b]133;A\a$ \x1b]133;B\a"
	l := newLink(t, prompt).types("make\r", session.Caller)
	if state := l.shows("make\r" + prompt + "make").after(time.Millisecond); state.Waits() {
		t.Errorf("a prompt that is drawn again at Enter gives %v", state.Evidence)
	}
	if state := l.shows("\n\x1b]133;C\a").after(time.Hour); state.Waits() {
		t.Errorf("silence gives %v", state.Evidence)
	}
	if state := l.shows("\x1b]133;D;0\a" + prompt).after(0); state.Evidence != session.Mark {
		t.Errorf("the mark gives %v", state.Evidence)
	}
}

func TestASpinnerInAFullScreenHasToStop(t *testing.T) {
	l := newLink(t, "$ ").enters("tui").shows("\x1b[?1049h\x1b[?25l")
	for frame := range 8 {
		l.shows("\r" + strings.Repeat("*", frame+1))
		if state := l.after(time.Duration(100+10*frame) * time.Millisecond); state.Waits() {
			t.Fatalf("frame %d gives %v", frame, state.Evidence)
		}
	}
	if state := l.after(200 * time.Millisecond); state.Evidence != session.Settled {
		t.Errorf("the still screen gives %v", state.Evidence)
	}
}

func TestAPickerIsNotWaitedForAsAChatIs(t *testing.T) {
	l := newLink(t, "$ ").enters("pick").shows("> \n  2/2\n> one\n  two\x1b[3A\x1b[3G")
	if state := l.after(200 * time.Millisecond); !state.Waits() {
		t.Errorf("at its start: %v", state.Evidence)
	}
	l.types("\x1b[B", session.Caller).shows("\x1b7\n\n \n>\x1b8")
	if state := l.after(200 * time.Millisecond); !state.Waits() {
		t.Errorf("after a key: %v", state.Evidence)
	}
}

func TestAQueuedMessageKeepsAChatsTurnOpen(t *testing.T) {
	const box = "\x1b[?1049h\x1b[H\x1b[2J%s\n> \nAsk permissions\x1b[A\x1b[3G"
	l := newLink(t, "$ ").enters("chat").shows(fmt.Sprintf(box, ""))
	l.after(time.Second)
	l.types("go\r", session.Caller).shows(fmt.Sprintf(box, "go\n↑ to edit queued messages"))
	if state := l.after(3 * time.Second); state.Waits() {
		t.Errorf("it ends on %v", state.Evidence)
	}
}

func TestWhatAPersonHasLeftOnTheLine(t *testing.T) {
	for name, c := range map[string]struct {
		ahead    bool
		keysEcho []string
		standing bool
	}{
		"a word":                  {false, []string{"rm", "rm"}, true},
		"a word not yet echoed":   {false, []string{"rm", ""}, true},
		"a word, and Home":        {false, []string{"rm", "rm", "\x1b[H", "\b\b"}, true},
		"a recalled line":         {false, []string{"\x1b[A", "rm x"}, true},
		"a paste":                 {false, []string{"\x1b[200~a\nb\n\x1b[201~", "a\nb\n"}, true},
		"erased by a word":        {false, []string{"rm", "rm", "\x1b\x7f", "\b\b\x1b[K"}, false},
		"erased, then job output": {false, []string{"rm", "rm", "\x17", "\b\b\x1b[K", "", "job\n"}, false},
		"Up with no history":      {false, []string{"\x1b[A", "\a"}, false},
		"a cleared screen":        {false, []string{"\f", "\x1b[H\x1b[2J$ "}, false},
		"typed ahead":             {true, []string{"rm x", "rm x", "", pasteOn + "$ rm x"}, true},
		"typed ahead, no editor":  {true, []string{"rm x", "rm x", "", "$ "}, true},
		"a word, and Ctrl-Z":      {false, []string{"rm", "rm", "\x1a", ""}, true},
		"indented, and Home":      {false, []string{"   rm", "   rm", "\x01", "\b\b\b\b\b"}, true},
		"typed ahead, and Home":   {true, []string{"rm x", "rm x", "", "\n" + pasteOn + "$ rm x", "\x01", "\b\b\b\b"}, true},
		"typed ahead, two keys":   {true, []string{"rm", "rm", "", "x\n$ "}, true},
		"typed ahead and erased":  {true, []string{"rm", "rm", "\x17", "\b\b\x1b[K", "", "$ "}, false},
		"echoed amid output":      {true, []string{"rm x", "a\nrm xb\n", "", "\n" + strings.Repeat("c\n", 50) + "$ "}, true},
		"a server's shortcuts":    {true, []string{"r", "The server has restarted.\n", "u", "Its url\n", "h", "Its help\n"}, false},
		"read by a pager":         {true, []string{"", "\x1b[?1049htext\n:", "q", "\x1b[?1049l$ "}, false},
		"read by a question":      {true, []string{"", "Go? ", "y", "y" + pasteOn + "$ "}, false},
		"read by the command":     {true, []string{"q", "", "", pasteOn + "$ "}, false},
	} {
		l := newLink(t, pasteOn+"$ ")
		if c.ahead {
			l.enters("work").shows(pasteOff)
		}
		for i := 0; i < len(c.keysEcho); i += 2 {
			l.types(c.keysEcho[i], session.Person).shows(c.keysEcho[i+1]).after(time.Second)
		}
		if got := l.after(5 * time.Second).Draft; got.HalfTyped() != c.standing {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestALabelIsOnlyALateGuess(t *testing.T) {
	l := newLink(t, "$ ").enters("make").shows("Tests passed: ")
	if state := l.after(3 * time.Second); state.Waits() {
		t.Errorf("at first it gives %v", state.Evidence)
	}
	if state := l.after(2 * time.Second); state.Evidence != session.Silence {
		t.Errorf("later it gives %v", state.Evidence)
	}
}

func TestAPromptOfAnyLookIsLearntByBeingTypedAt(t *testing.T) {
	for _, start := range []string{"*", "\x1b[?1049h\x1b[Hsrc ⚡ "} {
		prompt := start[strings.LastIndexByte(start, 'H')+1:]
		l := newLink(t, "$ ").enters("start").shows(start)
		l.after(time.Second)
		if state := l.enters("work").after(time.Hour); state.Waits() {
			t.Errorf("silence after %q gives %v", prompt, state.Evidence)
		}
		if state := l.shows(prompt).after(20 * time.Millisecond); !state.AtPrompt() {
			t.Errorf("%q is not known again", prompt)
		}
	}
}

func TestWhereAPromptOfTwoLinesBegins(t *testing.T) {
	for shell, drawn := range map[string]string{"bash": pasteOn + "~/src\n❯ ", "zsh": "\r\x1b[J~/src\n❯ " + pasteOn} {
		state := newLink(t, "$ ").enters("echo a").shows("a\n" + drawn).after(time.Second)
		if state.Prompt.FirstLine != 2 {
			t.Errorf("%s: %+v", shell, state.Prompt)
		}
	}
}

func TestKeysThatAPromptOvertakesStillStand(t *testing.T) {
	l := newLink(t, "~$ ").enters("make").types("per", session.Person).shows("\x1b[?2004h~$ ")
	if state := l.after(100 * time.Millisecond); !state.Draft.HalfTyped() {
		t.Errorf("before the echo, the line counts as empty: %+v", state.Draft)
	}
	if state := l.shows("per").after(time.Second); !state.Draft.HalfTyped() {
		t.Errorf("after the echo, the line counts as empty: %+v", state.Draft)
	}
}

func TestKeysInAFloodStandThoughNoEchoCanBeTold(t *testing.T) {
	flood := strings.Repeat("0123456789\n", 7000)
	l := newLink(t, "$ ").enters("yes").shows(flood).types("rm", session.Person).shows("01rm" + flood).shows("$ ")
	if state := l.after(time.Minute); !state.Draft.HalfTyped() {
		t.Errorf("the line counts as empty: %+v", state.Draft)
	}
}

func TestKeysWithoutAnEchoAreErasedOnceBeforeACallers(t *testing.T) {
	for prompt, want := range map[string]string{"$ ": "\x15", pasteOn + "$ ": ""} {
		l := newLink(t, prompt).enters("work").shows(pasteOff).types("rm x", session.Person).shows(prompt)
		if state := l.after(time.Minute); state.Draft.Standing || string(l.model.BeforeKeys(session.Caller)) != want {
			t.Errorf("at %q, the line is %+v, and %q comes first", prompt, state.Draft, l.model.BeforeKeys(session.Caller))
		}
		if l.model.BeforeKeys(session.Person) != nil || l.types("ls", session.Caller).model.BeforeKeys(session.Caller) != nil {
			t.Errorf("at %q, more than that is erased", prompt)
		}
	}
}

func TestAMultiplexersOwnKeysLeaveNoDraft(t *testing.T) {
	for shown, standing := range map[string]bool{"box:/tmp$ ": false, "box:/tmp$ rm x": true} {
		l := newLink(t, "box:~$ ").enters("tmux").shows("\x1b[?1049h\x1b[Hbox:~$ ")
		l.after(time.Second)
		l.types("\x02c", session.Person).shows("\x1b[H\x1b[J" + shown).after(time.Second)
		if state := l.after(5 * time.Second); state.Draft.HalfTyped() != standing || !state.AtPrompt() {
			t.Errorf("a window with %q gives %v and %+v", shown, state.Evidence, state.Draft)
		}
	}
}

func TestEscapeCountsWhetherItComesBeforeThePromptOrAfter(t *testing.T) {
	const prompt = pasteOn + "$ "
	for when, l := range map[string]*link{
		"before": newLink(t, prompt).enters("work").shows(pasteOff).types("\x1b", session.Caller).shows(prompt),
		"after":  newLink(t, prompt).types("\x1b", session.Caller),
	} {
		if first, later := l.after(time.Second).Draft, l.after(time.Second).Draft; !first.Escaped || !later.Escaped {
			t.Errorf("%s: %+v, and then %+v", when, first, later)
		}
		if draft := l.enters("ls").shows(pasteOff + prompt).after(time.Second).Draft; draft.Escaped {
			t.Errorf("%s: it outlasts the line", when)
		}
	}
}
