package main_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

// finishedSession runs a script in a session, and returns its id once it has ended.
func (u *user) finishedSession(script string, flags ...string) string {
	u.Helper()
	id := u.script(script, flags...)
	u.awaitExit(id)
	return id
}

func matches(t testing.TB, what, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("%s does not match %q:\n%s", what, pattern, got)
	}
}

func TestListOnATerminalShowsStatesAndWhoWaits(t *testing.T) {
	u := newUser(t)
	u.addRemote("me", []string{"env"})
	u.ok("wait-idle", u.start("--name", "idle", "cat"))
	u.script("sleep 600 # "+strings.Repeat("long ", 50), "--name", "busy")
	u.awaitExit(u.script("exit 3", "--name", "failed"))
	login := u.script("stty -echo; echo Password:; read -r word", "--name", "login")
	testkit.Eventually(t, "the password prompt", func() bool { return ask[struct{ Password bool }](u, "status", login).Password })
	asker := u.start("--name", "質問", "cat")
	u.ok("ask", asker, "drop\nthe \x1b[31mtable?")
	answered := u.start("cat")
	u.ok("ask", answered, "settled?")
	u.ok("message", answered, "yes")

	shown := u.finishedSession("localterm list --all --timeout-ms 30000", "--cols", "100")
	screen := u.ok("tail", shown)
	for _, row := range []string{
		`ID +NAME +STATE +AGE +ACTIVE +COMMAND`, `idle +○ prompt +\d+[sm] +\d+[sm] ago +cat`, `busy +● busy .*…`, `failed +× exit 3`,
		`login +! needs you`, `質問 +! needs you`, `\n` + login + ` +a password, for sh`,
		`\n` + asker + ` +drop the .\[31mtable\?`, `\nme:` + asker + ` +drop the`,
	} {
		matches(t, "the list", screen, row)
	}
	equal(t, "an answered question", strings.Contains(screen, "settled"), false)
	equal(t, "rows, of which none wraps", strings.TrimSpace(u.ok("session", "capture", shown, "--lines", "100")), screen)
	contains(t, "colours", u.ok("tail", "--raw", shown), "\x1b[31m× exit 3")

	for _, variable := range []string{"NO_COLOR=1", "TERM=dumb"} {
		raw := u.ok("tail", "--raw", u.finishedSession(variable+" localterm list"))
		contains(t, variable, raw, "! needs you")
		equal(t, "sequences with "+variable, strings.Contains(raw, "\x1b"), false)
	}
	matches(t, "piped", u.ok("list"), `^ID +NAME +STATUS +AGE +COMMAND\n\S+ +idle +running \(prompt\)`)
	equal(t, "a question in JSON", strings.Contains(u.ok("list", "--all", "--json"), "asks"), false)
}

func TestLongWaitsShowOnATerminalAndLeaveNoTrace(t *testing.T) {
	u := newUser(t)
	u.addRemote("me", []string{"env"})
	const gate = "until [ -e gate ]; do sleep 0.05; done; echo $((6*7))"
	u.script(gate, "--name", "job")
	u.start("--name", "a", "sh")
	u.start("--name", "b", "sh")
	piped := u.fails(1, "timeout", "wait", "job", "--timeout-ms", "1200")
	matches(t, "standard error that is no terminal", piped.stderr, `^error: .*\n$`)
	waits := []struct{ command, line, result, id string }{
		{command: "localterm turn --timeout-ms 600000 a '" + gate + "'", line: "the prompt of a", result: `^42\n\S$`},
		{command: "localterm session exec --timeout 600 me:b '" + gate + "'", line: "the command in me:b to end", result: `^42$`},
		{command: "localterm exec --timeout 600 '" + gate + "'", line: "the command to end", result: `^42$`},
		{command: "localterm wait-idle job --quiet-ms 600000 --timeout-ms 600000", line: "job to be idle", result: `^idle: exited$`},
		{command: "localterm session wait job --text 42 --timeout 600", line: `"42" in job`, result: `^matched after \d+ ms$`},
		{command: "NO_COLOR=1 localterm wait job --timeout-ms 600000", line: "job to exit", result: `^\S+ exited 0$`},
	}
	for i, wait := range waits {
		waits[i].id = u.script(wait.command)
	}
	for _, wait := range waits {
		matches(t, wait.command, u.awaitText(wait.id, "of 10:00)"), `^waiting for `+wait.line+` \(\d:\d\d of 10:00\)$`)
	}
	u.write("gate", "")
	for _, wait := range waits {
		u.awaitExit(wait.id)
		matches(t, wait.command, u.ok("tail", wait.id), wait.result)
		equal(t, "colour of "+wait.command, strings.Contains(u.ok("tail", "--raw", wait.id), "\x1b[2m"), !strings.Contains(wait.command, "NO_COLOR"))
	}
}

func TestListFitsItsTerminal(t *testing.T) {
	u := newUser(t)
	u.start("--name", strings.Repeat("long-", 8), "--", "sh", "-c", "exec cat # and a comment that makes the command long")
	for _, width := range []int{80, 70, 60, 52} {
		list := u.ok("tail", u.finishedSession("localterm list", "--cols", fmt.Sprint(width)))
		for line := range strings.Lines(list) {
			if cells := len([]rune(strings.TrimSpace(line))); cells > width {
				t.Errorf("a row has %d cells of %d: %s", cells, width, line)
			}
		}
		contains(t, "the list", list, "long-")
	}
}

func TestAnAnsweredQuestionIsOpenNowhere(t *testing.T) {
	u := newUser(t)
	u.serve()
	id := u.start("cat")
	shownIn := func() (places int) {
		for _, view := range []string{u.ok("tail", u.finishedSession("localterm list")), u.api(200, "GET", "/api/desktop/sessions", ""), u.api(200, "GET", "/sessions.json", "")} {
			if strings.Contains(view, "needs you") || strings.Contains(view, "Has a question") {
				places++
			}
		}
		return places
	}
	question := ask[struct{ ID string }](u, "ask", id, "shall I?").ID
	equal(t, "places with the question", shownIn(), 3)
	u.ok("reply", id, question, "yes")
	equal(t, "places with it after a reply", shownIn(), 0)
}
