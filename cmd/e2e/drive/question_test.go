package drive_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/cmd/internal/programs"
	"localterm/host/wire"
	"localterm/registry/testkit"
)

// asked is the fields of a status, a wait or a turn that are about questions.
type asked struct {
	Reason, Question, Output string
	Choices                  []wire.Choice
	Highlighted              []wire.Highlight
}

func (a asked) keysOf(t testing.TB, label string) string {
	t.Helper()
	at := slices.IndexFunc(a.Choices, func(c wire.Choice) bool { return strings.Contains(c.Label, label) })
	if at < 0 {
		t.Fatalf("no choice is %q: %+v", label, a)
	}
	return a.Choices[at].Keys
}

// blinkingAgent asks as coding agents do, on a screen that never settles.
const blinkingAgent = `
import os, select, tty
tty.setcbreak(0)
at, frame = 0, 0
while True:
    rows = [("❯" if i == at else " ") + f" {i + 1}. {label}" for i, label in enumerate(["Yes", "Always", "No"])]
    os.write(1, "\n".join(["\x1b[?25l" + "*+"[frame % 2] + " Bash(ls)", "Do you want to proceed?"] + rows + [""]).encode())
    key = os.read(0, 9) if select.select([0], [], [], 0.1)[0] else b""
    at, frame = at + (key == b"\x1b[B"), frame + 1
    os.write(1, b"\x1b[5A\x1b[J")
    if key == b"\n":
        break
os.system("stty sane")
print(f"\x1b[?25hgot {at + 1}")
`

func TestTheKeysOfAChoiceChooseIt(t *testing.T) {
	t.Parallel()
	const list = "'Which fruit?' 12 40 3 a apple b banana c cherry 2>chosen; echo got $?$(cat chosen)"
	const inquirer = `node -e 'require("@inquirer/prompts").select({message: "Which?", choices: ["a", "b", "c"]}).then(x => console.log("got", x))'`
	cases := []struct{ needs, script, question, label, want string }{
		{"bash", `read -p 'Overwrite prod.db? [y/N] '; echo got $REPLY`, "Overwrite prod.db? [y/N]", "Yes", "got y"},
		{"bash", `read -n 1 -p 'Go on? [y/N] '; echo; read -t 0.6 more; echo got $REPLY $?`, "Go on? [y/N]", "No", "got n 142"},
		{"bash", `select x in one 'two words'; do echo got $x; break; done`, "#?", "two words", "got two words"},
		{"git", `git init -q repo; cd repo; touch junk; git clean -i; echo got $(ls | wc -l) left`, "What now>", "clean", "got 0 left"},
		{"python3", "python3 agent.py", "Do you want to proceed?", "No", "got 3"},
		{"fzf", `echo got $(printf 'apple\nbanana\ncherry\n' | fzf)`, "Choose one", "cherry", "got cherry"},
		{"dialog", `dialog --yesno 'Peel it?' 8 40; echo got $?`, "Peel it?", "No", "got 1"},
		{"dialog", "dialog --menu " + list, "Which fruit?", "cherry", "got 0c"},
		{"whiptail", `whiptail --defaultno --yesno 'Peel it?' 8 40; echo got $?`, "Peel it?", "Yes", "got 0"},
		{"whiptail", "whiptail --menu " + list, "Which fruit?", "Cancel", "got 1"},
		{"node", "NODE_PATH=" + programs.ToolCache() + "/inquirer/node_modules " + inquirer, "Which?", "c", "got c"},
	}
	for _, place := range [][2]string{{"bash", "on"}, {"bash", "off"}, {"ssh-bash", "on"}, {"tmux-bash", "on"}} {
		t.Run(place[0]+" probe "+place[1], func(t *testing.T) {
			shell := programs.Named(place[0]).WithFile("agent.py", blinkingAgent)
			for i, c := range cases {
				shell = shell.WithFile(fmt.Sprint("ask", i), "export LANG=C.UTF-8\n"+c.script)
			}
			d := drive(e2e.NewUser(t, "LOCALTERM_PROBE="+place[1]), shell)
			for i, c := range cases {
				testkit.Need(t, c.needs)
				d.Turn(d.id, fmt.Sprint("clear; bash ~/ask", i))
				got := e2e.Ask[[]asked](d.User, "wait", d.id, "--needs-input", "--timeout-ms", "20000")[0]
				e2e.Equal(t, "the question", got.Question, c.question)
				d.OK("turn", d.id, "--keys", got.keysOf(t, c.label), "--until", c.want, "--timeout-ms", "20000")
				e2e.Equal(t, "the question at a prompt", e2e.Ask[asked](d.User, "turn", d.id, "--continue").Question, "")
			}
		})
	}
}

func TestPromptsPagersAndEditorsAskNothing(t *testing.T) {
	u := e2e.NewUser(t)
	file := u.Write("notes", "Do you want to proceed?\n> 1. Yes\n  2. No\n\nOverwrite it? [y/N] ")
	for _, command := range [][]string{{"bash", "--norc"}, {"python3"}, {"node"}, {"less", file}, {"vim", "-u", "NONE", "-n", file}, {"htop"}, {"top"}} {
		testkit.Need(t, command[0])
		id := u.Start(append([]string{"--"}, command...)...)
		u.OK("turn", id, "--continue")
		e2e.Equal(t, command[0]+"'s question", e2e.Ask[asked](u, "status", id).Question, "")
		u.OK("kill", id)
	}
}

func TestATurnOfKeysShowsWhatIsSelected(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start(testkit.Need(t, "dialog"), "--yesno", "Peel it?", "8", "40")
	got := e2e.Ask[asked](u, "turn", id, "--keys", "Tab")
	if len(got.Highlighted) != 1 || got.Highlighted[0].Text != "< No >" {
		t.Errorf("after Tab: %+v", got.Highlighted)
	}
	e2e.Contains(t, "the plain form", u.Try("session", "capture", id).Stderr, `highlighted: "< No >"`)
	u.Fails(1, "did you mean Ctrl-C?", "turn", id, "--keys", "Enter Ctlr-C")
	u.Fails(1, "did you mean Enter?", "session", "press", id, "Entr")
	mcp := u.OpenMCP()
	e2e.Contains(t, "MCP's turn", mcp.Call("turn", `{"session":"`+id+`","keys":"Left"}`), "Yes")
	e2e.Contains(t, "MCP's wait", mcp.Call("wait", `{"needs_input":["`+id+`"]}`), "Right Enter")
	e2e.Equal(t, "the exit code", e2e.ExitCode(e2e.Ask[e2e.Turn](u, "turn", id, "--keys", "Enter").ExitCode), 0)

	shell := u.StartBash()
	u.Turn(shell, "echo started; sleep 600", "--until", "started")
	e2e.Equal(t, "Ctrl-C to a busy program", e2e.Ask[asked](u, "turn", shell, "--keys", "Ctrl-C").Reason, "prompt")
}

func TestAnAnswerGoesOnlyToTheQuestionThatWasShown(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	events := u.FollowEvents("")
	idle := u.StartBash()
	id := u.Script(`printf 'Delete? [y/N] '; read a; printf 'Delete? [y/N] '; read b; echo "got $a $b"`)
	events.Await("question")
	wait := `{"sessions":["` + idle + `","` + id + `"]}`
	answer := func(status int, questionID, fields string) string {
		return u.API(status, "POST", "/api/sessions/"+id+"/answer", `{"questionId":"`+questionID+`",`+fields+`}`)
	}
	next := func() string {
		return e2e.Decode[struct{ QuestionID string }](u, u.API(200, "POST", "/api/needs-input", wait)).QuestionID
	}
	first := next()
	e2e.Contains(t, "the list", u.OK("list"), "asks: Delete? [y/N]")
	answer(400, first, `"choice":2`)
	answer(200, first, `"choice":0`)
	e2e.Contains(t, "a second tap", answer(409, first, `"choice":0`), "question_gone")
	answer(200, next(), `"text":"no"`)
	u.AwaitText(id, "got y no")
	e2e.Contains(t, "an end", u.OK("wait", idle, id, "--any", "--needs-input"), "exited 0")
	u.Fails(1, "has asked nothing", "wait", idle, "--needs-input", "--timeout-ms", "50")
}

func TestQuestionsOnARemote(t *testing.T) {
	u := e2e.NewUser(t)
	id := "box:" + u.Box().Script(`printf 'Go on? (yes/no) '; read a; echo "got $a"`)
	got := e2e.Ask[[]asked](u, "wait", id, "--needs-input")[0]
	e2e.Contains(t, "the turn", u.OK("turn", id, "--keys", got.keysOf(t, "No")), "got no")
}

func TestADialogThatWasLeftBelowThePromptIsNoPartOfTheNextTurn(t *testing.T) {
	testkit.Need(t, "dialog")
	const ask = "LANG=C.UTF-8 dialog --yesno \"$1\" 8 40; echo got $?"
	d := drive(e2e.NewUser(t), programs.Named("ssh-bash").WithFile("ask", ask))
	before := "nothing"
	for _, question := range []string{"Peel it?", "Slice it?"} {
		got := e2e.Ask[asked](d.User, "turn", d.id, "clear; bash ~/ask '"+question+"'", "--timeout-ms", "20000")
		e2e.Equal(t, "the output has "+before, strings.Contains(got.Output, before), false)
		d.OK("wait", d.id, "--needs-input")
		d.OK("turn", d.id, "--keys", "Enter", "--until", "got 0")
		d.OK("turn", d.id, "--continue")
		before = question
	}
}
