package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// finishedSession runs a script in a session, and returns its id once it has ended.
func finishedSession(u *e2e.User, script string, flags ...string) string {
	u.Helper()
	id := u.Script(script, flags...)
	u.AwaitExit(id)
	return id
}

func matches(t testing.TB, what, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("%s does not match %q:\n%s", what, pattern, got)
	}
}

func TestListOnATerminalShowsStatesAndWhoWaits(t *testing.T) {
	u := e2e.NewUser(t)
	u.AddRemote("me", []string{"env"})
	u.OK("wait-idle", u.Start("--name", "idle", "cat"))
	u.Script("sleep 600 # "+strings.Repeat("long ", 50), "--name", "busy")
	u.AwaitExit(u.Script("exit 3", "--name", "failed"))
	login := u.Script("stty -echo; echo Password:; read -r word", "--name", "login")
	testkit.Eventually(t, "the password prompt", func() bool { return e2e.Ask[struct{ Password bool }](u, "status", login).Password })
	asker := u.Start("--name", "質問", "cat")
	u.OK("ask", asker, "drop\nthe \x1b[31mtable?")
	answered := u.Start("cat")
	u.OK("ask", answered, "settled?")
	u.OK("message", answered, "yes")

	shown := finishedSession(u, "localterm list --all --timeout-ms 30000", "--cols", "100")
	screen := u.OK("tail", shown)
	for _, row := range []string{
		`ID +NAME +STATE +AGE +ACTIVE +COMMAND`, `idle +○ prompt +\d+[sm] +\d+[sm] ago +cat`, `busy +● busy .*…`, `failed +× exit 3`,
		`login +! needs you`, `質問 +! needs you`, `\n` + login + ` +a password, for sh`,
		`\n` + asker + ` +drop the .\[31mtable\?`, `\nme:` + asker + ` +drop the`,
	} {
		matches(t, "the list", screen, row)
	}
	e2e.Equal(t, "an answered question", strings.Contains(screen, "settled"), false)
	e2e.Equal(t, "rows, of which none wraps", strings.TrimSpace(u.OK("session", "capture", shown, "--lines", "100")), screen)
	e2e.Contains(t, "colours", u.OK("tail", "--raw", shown), "\x1b[31m× exit 3")

	for _, variable := range []string{"NO_COLOR=1", "TERM=dumb"} {
		raw := u.OK("tail", "--raw", finishedSession(u, variable+" localterm list"))
		e2e.Contains(t, variable, raw, "! needs you")
		e2e.Equal(t, "sequences with "+variable, strings.Contains(raw, "\x1b"), false)
	}
	matches(t, "piped", u.OK("list"), `^ID +NAME +STATUS +AGE +COMMAND\n\S+ +idle +running \(prompt\)`)
	e2e.Equal(t, "a question in JSON", strings.Contains(u.OK("list", "--all", "--json"), "asks"), false)
}

func TestLongWaitsShowOnATerminalAndLeaveNoTrace(t *testing.T) {
	u := e2e.NewUser(t)
	u.AddRemote("me", []string{"env"})
	const gate = "until [ -e gate ]; do sleep 0.05; done; echo $((6*7))"
	u.Script(gate, "--name", "job")
	u.Start("--name", "a", "sh")
	u.Start("--name", "b", "sh")
	piped := u.Fails(1, "timeout", "wait", "job", "--timeout-ms", "1200")
	matches(t, "standard error that is no terminal", piped.Stderr, `^error: .*\n$`)
	waits := []struct{ command, line, result, id string }{
		{command: "localterm turn --timeout-ms 600000 a '" + gate + "'", line: "the prompt of a", result: `^42\n\S+$`},
		{command: "localterm session exec --timeout 600 me:b '" + gate + "'", line: "the command in me:b to end", result: `^42$`},
		{command: "localterm exec --timeout 600 '" + gate + "'", line: "the command to end", result: `^42$`},
		{command: "localterm wait-idle job --quiet-ms 600000 --timeout-ms 600000", line: "job to be idle", result: `^idle: exited$`},
		{command: "localterm session wait job --text 42 --timeout 600", line: `"42" in job`, result: `^matched after \d+ ms: 42$`},
		{command: "NO_COLOR=1 localterm wait job --timeout-ms 600000", line: "job to exit", result: `^\S+ exited 0$`},
	}
	for i, wait := range waits {
		waits[i].id = u.Script(wait.command)
	}
	for _, wait := range waits {
		matches(t, wait.command, u.AwaitText(wait.id, "of 10:00)"), `^waiting for `+wait.line+` \(\d:\d\d of 10:00\)$`)
	}
	u.Write("gate", "")
	for _, wait := range waits {
		u.AwaitExit(wait.id)
		matches(t, wait.command, u.OK("tail", wait.id), wait.result)
		e2e.Equal(t, "colour of "+wait.command, strings.Contains(u.OK("tail", "--raw", wait.id), "\x1b[2m"), !strings.Contains(wait.command, "NO_COLOR"))
	}
}

func TestListFitsItsTerminal(t *testing.T) {
	u := e2e.NewUser(t)
	u.Start("--name", strings.Repeat("long-", 8), "--", "sh", "-c", "exec cat # and a comment that makes the command long")
	for _, width := range []int{80, 70, 60, 52} {
		list := u.OK("tail", finishedSession(u, "localterm list", "--cols", fmt.Sprint(width)))
		for line := range strings.Lines(list) {
			if cells := len([]rune(strings.TrimSpace(line))); cells > width {
				t.Errorf("a row has %d cells of %d: %s", cells, width, line)
			}
		}
		e2e.Contains(t, "the list", list, "long-")
	}
}

func TestAnAnsweredQuestionIsOpenNowhere(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Start("cat")
	shownIn := func() (places int) {
		for _, view := range []string{u.OK("tail", finishedSession(u, "localterm list")), u.API(200, "GET", "/api/desktop/sessions", ""), u.API(200, "GET", "/sessions.json", "")} {
			if strings.Contains(view, "needs you") || strings.Contains(view, "Has a question") {
				places++
			}
		}
		return places
	}
	question := e2e.Ask[struct{ ID string }](u, "ask", id, "shall I?").ID
	e2e.Equal(t, "places with the question", shownIn(), 3)
	u.OK("reply", id, question, "yes")
	e2e.Equal(t, "places with it after a reply", shownIn(), 0)
}
