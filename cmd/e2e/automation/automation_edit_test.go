package automation_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"localterm/cmd/e2e"
)

func TestAutomationEditsAtOnceAllCount(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(`{"kind":"watch"}`, `{"kind":"session","session":"s","text":"t"}`, `"enabled":false`)
	for round := range 4 {
		flags := []string{"filter", "ignore", "session", "text"}
		for _, edit := range u.AtOnce(len(flags), func(i int) []string {
			return []string{"automation", "edit", "job", "--" + flags[i], fmt.Sprint(flags[i], round)}
		}) {
			e2e.Equal(t, "an edit's errors", edit.Stderr, "")
		}
		for _, flag := range flags {
			e2e.Contains(t, "the automation", u.API(200, "GET", a.Path, ""), fmt.Sprint(flag, round))
		}
	}
	e2e.Contains(t, "a conflict", u.API(409, "PATCH", a.Path, `{"name":"mine","base":{"name":"earlier"}}`), "edit_conflict")
}

func TestAutomationKeepsTheCallersTimeZone(t *testing.T) {
	u := e2e.NewUser(t, "TZ=UTC")
	u.Serve()
	tokyo := u.With("TZ=Asia/Tokyo")
	next := func(name string) string {
		return time.UnixMilli(u.ShowAutomation(name).NextRunAt).UTC().Format("15:04")
	}
	added := tokyo.OK("automation", "add", "nightly", "--schedule", "daily at 2:00", "--command", "true")
	e2e.Equal(t, "firings in "+added, strings.Count(added, " 02:00 JST"), 3)
	e2e.Equal(t, "its time in UTC", next("nightly"), "17:00")
	e2e.Contains(t, "an edit from elsewhere", u.OK("automation", "edit", "nightly", "--schedule", "daily at 3:00"), " 03:00 JST")
	e2e.Contains(t, "ls", u.OK("automation", "ls"), " 03:00 JST")

	u.Automate(`{"kind":"schedule","schedule":"0 2 * * *"}`, e2e.InShell("true"))
	shown := tokyo.OK("automation", "edit", "job", "--catch-up")
	e2e.Equal(t, "firings without a zone in "+shown, strings.Count(shown, " 11:00 JST"), 3)
	tokyo.OK("automation", "edit", "job", "--schedule", "daily at 4:00")
	e2e.Equal(t, "new times", next("job"), "19:00")
	tokyo.OK("automation", "edit", "job", "--timezone", "")
	e2e.Equal(t, "in the supervisor's zone", next("job"), "04:00")
	u.With("TZ=Mars/Olympus").Fails(2, "give --timezone", "automation", "edit", "job", "--schedule", "@daily")
}
