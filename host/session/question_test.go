package session_test

import (
	"strings"
	"testing"
	"time"

	"localterm/host/ready"
	"localterm/host/session"
)

func TestWhatCountsAsAQuestion(t *testing.T) {
	const fullScreen = "\x1b[?1049h\x1b[H"
	statusBar := "\x1b[24H\x1b[42m[0] 0:bash" + strings.Repeat(" ", 70) + "\x1b[m"
	for name, c := range map[string]struct{ output, want string }{
		"a full pane":             {fullScreen + statusBar + "\x1b[23HOverwrite? [y/N] ", "Overwrite? [y/N]"},
		"a pane with no bar":      {fullScreen + "\x1b[24HOverwrite? [y/N] ", "Overwrite? [y/N]"},
		"an editor that asks":     {fullScreen + "text\x1b[23HSave it?\n[Y]es, (N)o: ", "Save it? [Y]es, (N)o:"},
		"an editor's last line":   {fullScreen + "\x1b[24H-- INSERT --\x1b[23HOverwrite? [y/N] ", ""},
		"a search":                {fullScreen + "text\x1b[24H/why?", ""},
		"a list and a sign":       {"1: clean  2: quit\nWhat now> ", "What now>"},
		"a sentence and a sign":   {"Who are you? > ", "Who are you? >"},
		"a REPL below a list":     {"1. one\n2. two\nsqlite> ", ""},
		"a shell below a list":    {"1. one\n2. two\nroot@box:~/options# ", ""},
		"a chat below a question": {"What else?\n1. one\n2. two\n> ", ""},
		"a wide question mark":    {"続行しますか？", "続行しますか？"},
		"a wide colon":            {"请输入密码：", "请输入密码："},
		"a pause":                 {"Press Enter to continue\n", "Press Enter to continue"},
		"a server's last line":    {"Press Ctrl-C to quit", ""},
		"a key for each way":      {"Press c to go on, q to quit", "Press c to go on, q to quit"},
		"a server's keys":         {"Press Enter to stop\n", ""},
	} {
		l := newLink(t, "me@box:~$ ").enters("job").shows(c.output)
		l.facts.State = ready.Prompt
		if got := l.model.Asked(l.after(time.Minute)).Question; got != c.want {
			t.Errorf("%s: the question is %q, want %q", name, got, c.want)
		}
	}
}

func TestAKeyThatAPaneHasTakenLeavesNoDraft(t *testing.T) {
	l := newLink(t, "\x1b[?1049hme@box:~$ ").enters("job").shows("Go on? [y/N] ")
	l.after(time.Second)
	state := l.types("y", session.Caller).shows("y\nYour name: ").after(time.Second)
	if got := l.model.Asked(state).Question; got != "Your name:" || state.Draft.Standing {
		t.Errorf("the question is %q, with %+v", got, state.Draft)
	}
}

func TestWhatIsTypedIntoAnEditorAsksNothing(t *testing.T) {
	l := newLink(t, "me@box:~$ ").enters("vi").shows("\x1b[?1049h\x1b[Htext")
	l.after(time.Second)
	state := l.types("oWhy?", session.Person).shows("\nWhy?").after(time.Minute)
	if got := l.model.Asked(state).Question; got != "" {
		t.Errorf("the question is %q", got)
	}
}
