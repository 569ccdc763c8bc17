package drive_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"localterm/cmd/e2e"
	"localterm/cmd/internal/programs"
	"localterm/registry/testkit"
)

// silentWork is longer than any quiet that could be taken for the end of a turn.
const silentWork = 1300 * time.Millisecond

// A driven is a program of the table in a session.
type driven struct {
	*e2e.User
	program programs.Program
	id      string
}

// withProbeOnAndOff runs test twice, each time at the first prompt of a new session of the program.
func withProbeOnAndOff(t *testing.T, name string, p programs.Program, test func(driven)) {
	for _, probe := range []string{"on", "off"} {
		t.Run(name+" probe "+probe, func(t *testing.T) {
			test(drive(e2e.NewUser(t, "LOCALTERM_PROBE="+probe), p))
		})
	}
}

func drive(u *e2e.User, p programs.Program) driven {
	in, err := p.Prepare()
	if errors.Is(err, programs.ErrNeedsRoot) {
		u.Skip(err)
	}
	if errors.Is(err, programs.ErrMissing) {
		testkit.Missing(u, fmt.Sprintf("what %s needs (%v)", p.Name, err))
	}
	u.Must(err)
	u.Cleanup(in.Close)
	atHome := u.With(in.Env...)
	atHome.Home = in.Home
	id := atHome.Start(append([]string{"--"}, in.Argv...)...)
	u.Cleanup(func() { u.Try("kill", id) }) // before its servers go
	u.OK("session", "wait", id, "--regex", p.PromptPattern())
	return driven{u, p, id}
}

// answers checks that a line ends at a prompt with its answer, and returns that prompt.
func (d driven) answers(line programs.Line) (prompt string) {
	d.Helper()
	got := d.Turn(d.id, line.Text)
	isRight := strings.Trim(got.Output, "\n") == line.Answer // some REPLs leave a blank line
	if d.program.WholeScreen {
		isRight = strings.Contains(got.Output, line.Answer)
	}
	if !isRight || got.Reason != "prompt" {
		d.Fatalf("%q should give %q at a prompt, but gave %+v\n%s", line.Text, line.Answer, got, d.OK("tail", d.id))
	}
	return got.Prompt
}

// runs checks that a line with no output ends at a prompt, and returns that prompt.
func (d driven) runs(text string) (prompt string) {
	d.Helper()
	return d.answers(programs.Line{Text: text})
}

func TestTurnIsRightInEveryProgram(t *testing.T) {
	t.Parallel()
	for _, p := range programs.All() {
		withProbeOnAndOff(t, p.Name, p, func(d driven) {
			d.answers(p.Quick(1))
			d.answers(p.Silent(2, silentWork))
			d.answers(p.Quick(3))
		})
	}
}

func TestTurnFollowsAPromptThatChanges(t *testing.T) {
	t.Parallel()
	bash := programs.Named("ssh-bash")
	withProbeOnAndOff(t, "folder", bash.WithFile("some/where/file", ""), func(d driven) {
		e2e.Equal(d, "prompt", strings.TrimRight(d.runs("cd some/where"), "#$ "), "user@box:~/some/where")
		d.answers(bash.Silent(1, silentWork))
		e2e.Equal(d, "prompt", strings.TrimRight(d.runs("sleep 1.3; cd /"), "#$ "), "user@box:/")
	})
	// dash has no line editor, so only the screen tells of its prompt.
	for _, c := range []struct{ name, program, setting string }{
		{"counter", "ssh-bash", `PS1='[\#] \$ '`},
		{"clock", "ssh-bash", `PS1='\t \$ '`},
		{"counter in dash", "ssh-dash", `PS1='[$((count += 1))] $ '`},
		{"folder in dash", "ssh-dash", `PS1='$PWD $ '`},
	} {
		p := programs.Named(c.program)
		withProbeOnAndOff(t, c.name, p, func(d driven) {
			before := d.runs(c.setting)
			line := p.Silent(1, silentWork)
			line.Text = "cd /; " + line.Text
			if d.answers(line) == before {
				d.Errorf("the prompt is still %q", before)
			}
			d.answers(p.Quick(2))
		})
	}
	withProbeOnAndOff(t, "Python and back", bash, func(d driven) {
		repl := programs.Named("python3")
		e2e.Equal(d, "prompt", d.runs("python3 -q"), ">>>")
		d.answers(repl.Silent(1, silentWork))
		e2e.Contains(d, "prompt", d.runs("exit()"), "user@box")
		d.answers(bash.Silent(2, silentWork))
	})
}

func TestTurnOverSSHTellsAQuestionFromProgress(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"ssh-bash", "ssh-dash", "ssh100ms-bash"} {
		withProbeOnAndOff(t, name, programs.Named(name), func(d driven) {
			asked := d.Turn(d.id, `sleep 1.3; read -p 'Go on? [y/N] ' reply; echo "got $reply"`)
			e2e.Equal(d, "question", asked.Prompt, "Go on? [y/N]")
			d.answers(programs.Line{Text: "y", Answer: "got y"})
			d.answers(programs.Line{Text: "printf 'Fetching...'; sleep 1.3; echo done", Answer: "Fetching...done"})
		})
	}
}

func TestTurnOfAMenuGivesAllThatWasDrawn(t *testing.T) {
	t.Parallel()
	for _, menu := range programs.Menus() {
		withProbeOnAndOff(t, menu.Name, menu.Shell, func(d driven) {
			got := d.Turn(d.id, menu.Text) // which fails at a timeout
			if !menu.IsDrawn(got.Output + "\n" + got.Prompt) {
				d.Errorf("the turn lacks some of %q: %+v", menu.Drawn, got)
			}
		})
	}
}

// pasteGuesser is a chat as some agents have: an Enter that comes with the text, or on its heels, is a pasted line break.
// It draws a prompt and an echo as a line editor does, and with an argument it turns bracketed paste on as well.
const pasteGuesser = `
import os, sys, time, tty
tty.setraw(0)
on, off = (b"\x1b[?2004h", b"\x1b[?2004l") if sys.argv[1:] else (b"", b"")
os.write(1, on + b"chat> ")
line, last_key = b"", 0
while keys := os.read(0, 4096):
    now = time.monotonic()
    for key in keys.replace(b"\x1b[200~", b"").replace(b"\x1b[201~", b""):
        if key != 13:
            line, last_key = line + bytes([key]), now
            os.write(1, bytes([key]))
            continue
        verdict = b"pasted " if now - last_key < 0.1 else b"sent "
        os.write(1, off + b"\r\n" + verdict + line + b"\r\n" + on + b"chat> ")
        line = b""
`

func TestEnterKeepsItsPauseWhereItWouldBePasted(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "ssh-bash", "ssh100ms-bash"} {
		shell := programs.Named(name).WithFile("chat.py", pasteGuesser)
		for _, command := range []string{"python3 chat.py", "python3 chat.py bracketed"} {
			withProbeOnAndOff(t, name+" "+command, shell, func(d driven) {
				d.answers(shell.Quick(1)) // what is learnt of the shell must not pass to the chat
				e2e.Equal(d, "prompt", d.runs(command), "chat>")
				for i := range 3 {
					text := fmt.Sprint("message ", i)
					d.answers(programs.Line{Text: text, Answer: "sent " + text})
				}
			})
		}
	}
}
