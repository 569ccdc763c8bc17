package drive_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
)

type pastCommand struct {
	N                            int
	Command, Cwd, Source, Output string
	ExitCode                     *int   `json:"exit_code"`
	DurationMS                   *int64 `json:"duration_ms"`
	Running, Dropped             bool
}

// historyOf has a line for each command, with its source and its output.
func historyOf(u *e2e.User, id string) (lines string) {
	for _, listed := range e2e.Ask[[]pastCommand](u, "history", id) {
		c := e2e.Ask[pastCommand](u, "history", id, fmt.Sprint(listed.N))
		lines += fmt.Sprintf("%d %s %q %q\n", c.N, c.Source, c.Command, c.Output)
	}
	return lines
}

func TestHistoryHasEveryCommandOfAShell(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		id := u.NewShell()
		long := "echo" + strings.Repeat(" long", 40)
		for _, command := range []string{"printf 'a\\tb'; false", "cd /", long, "echo 'x\ny'"} {
			u.Turn(id, command)
		}
		u.ExecGives(id, "echo one\nsh -c 'exit 3'", "one", 3)
		u.OK("send", id, "echo $PWD", "--enter")
		u.OK("wait-idle", id)
		e2e.Equal(u, "the history", historyOf(u, id), `1 turn "printf 'a\\tb'; false" "a\tb"
2 turn "cd /" ""
3 turn "`+long+`" "`+long[len("echo "):]+`"
4 turn "echo 'x\ny'" "x\ny"
5 exec "echo one\nsh -c 'exit 3'" "one"
6 send "echo $PWD" "/"
`)
		all := e2e.Ask[[]pastCommand](u, "history", id)
		e2e.Equal(u, "where it began", all[1].Cwd != "/" && all[2].Cwd == "/", true)
		e2e.Equal(u, "an exec's code", e2e.ExitCode(all[4].ExitCode), 3)
		if shell != "dash" {
			e2e.Equal(u, "a turn's code", e2e.ExitCode(all[0].ExitCode), 1)
		}
		tail := u.OK("tail", id)
		e2e.Contains(u, "the tail", tail, "\n+ echo one\n+ sh -c 'exit 3'\none\n")
		e2e.Equal(u, "the line that starts the script shows in "+tail, strings.Contains(tail, "__lt_"), false)
	})
}

func TestHistoryHasAPersonsCommandsAndTurnsInAREPLButNoSecret(t *testing.T) {
	u := e2e.ShellUser(t, "bash", e2e.FileStore)
	u.Serve()
	u.SetSecret("key", "KEY", "a-masked-value")
	id := u.NewShell()
	u.OK("wait-idle", id)
	person := u.ConnectPTY(id)
	person.Press("echo $((6*8\x7f7))\r")
	person.Await("42")
	u.OK("wait-idle", id)
	person.Press("\x1b[A\x1b[D\x1b[D0\r")
	person.Await("420")
	u.Turn(id, "read -sp '> ' word")
	u.Turn(id, "unseen-password")
	u.Turn(id, "read -sp 'Key: ' key")
	u.OK("send", id, "--secret", "key")
	u.OK("wait-idle", id)
	u.Exec(id, "true a-masked-value")
	u.Turn(id, e2e.Python(t, "python3")+" -q")
	u.Turn(id, "for i in (1, 2):\n    print(i)\n")
	u.Turn(id, "'a-masked-value'[:1]")
	u.Turn(id, "exit(4)")

	history := historyOf(u, id)
	for _, want := range []string{`1 person "echo $((6*7))" "42"`, `2 person "echo $((6*70))" "420"`, `5 exec "true *"`, `print(i)" "1\n2"`} {
		e2e.Contains(t, "the history", history, want)
	}
	e2e.Equal(t, "Python's code", e2e.ExitCode(e2e.Ask[pastCommand](u, "history", id, "6").ExitCode), 4)
	for name, stored := range u.Files(u.File(id, "")) {
		if strings.Contains(stored, "unseen-password") || strings.Contains(stored, "a-masked-value") {
			t.Errorf("%s has a secret", name)
		}
	}
}

func TestHistoryOutlastsItsHostAndItsOutput(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	id := u.NewShell()
	u.Turn(id, "echo first")
	u.Turn(id, "echo $((6*7)); sleep 100", "--until", "42")
	e2e.Equal(t, "it runs", e2e.Ask[pastCommand](u, "history", id, "-1").Running, true)
	u.LoseHost(id, syscall.SIGKILL)
	e2e.Contains(t, "the table", u.OK("history", id), "lost")
	u.OK("revive", id)
	u.Turn(id, "echo again")
	e2e.Equal(t, "the history", historyOf(u, id), `1 turn "echo first" "first"
2 turn "echo $((6*7)); sleep 100" "42"
3 turn "echo again" "again"
`)
	u.Fails(1, "goes from 1 to 3", "history", id, "4")
	u.Fails(2, "number of a command", "history", id, "last")

	u.Exec(id, `head -c 17000000 /dev/zero`, "--output-limit-bytes", "100")
	e2e.Contains(t, "the table", u.OK("history", id), "echo first  [output has rolled off the log]")
	e2e.Contains(t, "the warning", u.Try("history", id, "1").Stderr, "the log has rolled")
}

func TestGrepSearchesRunningAndEndedSessions(t *testing.T) {
	type match struct{ ID, Name, Text, Cursor string }
	u := e2e.NewUser(t)
	ended := u.Script(`seq 300; printf 'an \033[31mErr\033[mor\nwait\rdone\n'`, "--name", "build")
	u.AwaitExit(ended)
	running := u.Script(`echo error 7; printf '\033[?1049hfull error'; cat`)
	u.OK("wait", running, "--text", "full")

	found := e2e.Ask[[]match](u, "grep", "-i", "error")
	e2e.Equal(t, "the matches", fmt.Sprint(found), fmt.Sprint([]match{
		{ended, "build", "an Error", "300"}, {running, "", "error 7", "0"}, {running, "", "full error", "1"},
	}))
	e2e.Equal(t, "from its cursor", u.OK("tail", ended, "--since", found[0].Cursor), "an Error\ndone")
	e2e.Equal(t, "with context", u.OK("grep", "-C1", "^(5|6|8|20)$", "build"),
		"== "+ended+" build\n3-4\n4:5\n5:6\n6-7\n7:8\n8-9\n--\n18-19\n19:20\n20-21")
	capped := u.Try("grep", `\d`)
	e2e.Contains(t, "the note", capped.Stderr, "100 of 301 matches")
	e2e.Contains(t, "each session's latest", capped.Stdout, "299:300\n== "+running+"\n0:error 7")
	e2e.Equal(t, "overwritten text", u.Try("grep", "wait").Code, 1)
	u.Fails(2, "bad regex", "grep", "(")
	u.Fails(1, "nobody", "grep", "x", "nobody")
}

func TestHistoryAndGrepOverHTTPAndMCP(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	u.Serve()
	id := u.NewShell()
	u.Exec(id, "echo found$((6*7)); false")
	u.OK("kill", id)
	path := "/api/sessions/" + id + "/history"
	e2e.Contains(t, "the list", u.API(200, "GET", path, ""), `"exitCode":1`)
	e2e.Contains(t, "the output", u.API(200, "GET", path+"/1", ""), `"output":"found42"`)
	u.API(404, "GET", path+"/2", "")
	e2e.Contains(t, "a search", u.API(200, "GET", "/api/grep?pattern=FOUND4&ignoreCase=true&context=1&id="+id, ""), `"text":"found42"`)
	u.API(400, "GET", "/api/grep?pattern=(", "")
	u.API(400, "GET", "/api/grep?pattern=a&context=101", "")

	server := u.OpenMCP()
	call := func(tool, arguments string) string {
		server.Say(e2e.ToolCall(tool, arguments))
		return u.ToolOutcome(server.Line())
	}
	e2e.Contains(t, "the list", call("history", `{"session":"`+id+`"}`), `"exit_code":1`)
	e2e.Contains(t, "the output", call("history", `{"session":"`+id+`","n":-1}`), `"output":"found42"`)
	e2e.Contains(t, "a search", call("grep", `{"pattern":"found4"}`), `"text":"found42"`)
}

func TestHistoryAndGrepOnARemote(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	far := box.Start("cat")
	box.Turn(far, "there", "--until", "there")
	near := u.Script("echo here")
	u.AwaitExit(near)
	e2e.Contains(t, "the history", u.OK("history", "box:"+far), "there")
	e2e.Contains(t, "both machines", u.OK("grep", "-i", "HERE", near, "box:"+far), "0:here\n== box:"+far+"\n0:there")
	e2e.Equal(t, "no match", u.Try("grep", "^here", "--on", "box").Code, 1)
}
