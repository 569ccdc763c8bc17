package main_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAutomationEditsAtOnceAllCount(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(`{"kind":"watch"}`, `{"kind":"session","session":"s","text":"t"}`, `"enabled":false`)
	for round := range 4 {
		flags := []string{"filter", "ignore", "session", "text"}
		for _, edit := range u.atOnce(len(flags), func(i int) []string {
			return []string{"automation", "edit", "job", "--" + flags[i], fmt.Sprint(flags[i], round)}
		}) {
			equal(t, "an edit's errors", edit.stderr, "")
		}
		for _, flag := range flags {
			contains(t, "the automation", u.api(200, "GET", a.path, ""), fmt.Sprint(flag, round))
		}
	}
	contains(t, "a conflict", u.api(409, "PATCH", a.path, `{"name":"mine","base":{"name":"earlier"}}`), "edit_conflict")
}

func TestAutomationKeepsTheCallersTimeZone(t *testing.T) {
	u := newUser(t, "TZ=UTC")
	u.serve()
	tokyo := u.with("TZ=Asia/Tokyo")
	next := func(name string) string {
		return time.UnixMilli(u.showAutomation(name).NextRunAt).UTC().Format("15:04")
	}
	added := tokyo.ok("automation", "add", "nightly", "--schedule", "daily at 2:00", "--command", "true")
	equal(t, "firings in "+added, strings.Count(added, " 02:00 JST"), 3)
	equal(t, "its time in UTC", next("nightly"), "17:00")
	contains(t, "an edit from elsewhere", u.ok("automation", "edit", "nightly", "--schedule", "daily at 3:00"), " 03:00 JST")
	contains(t, "ls", u.ok("automation", "ls"), " 03:00 JST")

	u.automate(`{"kind":"schedule","schedule":"0 2 * * *"}`, inShell("true"))
	shown := tokyo.ok("automation", "edit", "job", "--catch-up")
	equal(t, "firings without a zone in "+shown, strings.Count(shown, " 11:00 JST"), 3)
	tokyo.ok("automation", "edit", "job", "--schedule", "daily at 4:00")
	equal(t, "new times", next("job"), "19:00")
	tokyo.ok("automation", "edit", "job", "--timezone", "")
	equal(t, "in the supervisor's zone", next("job"), "04:00")
	u.with("TZ=Mars/Olympus").fails(2, "give --timezone", "automation", "edit", "job", "--schedule", "@daily")
}

func TestAutomationFormKeepsOtherEditsAndTheBrowsersZone(t *testing.T) {
	u := newUser(t, "TZ=UTC")
	d := u.openDesk("/?room=automations")
	d.call("Emulation.setTimezoneOverride", object{"timezoneId": "Asia/Tokyo"})
	stored := func() automationView { return u.showAutomation("job") }
	d.activate("New automation")
	d.fillIn("Name", "job", "At", "02:00", "Command", "true")
	d.shows(".outlook small", "02:00")
	d.activate("Save")
	d.shows("dd", "every day at 02:00 (Asia/Tokyo)")
	equal(t, "its time in UTC", time.UnixMilli(stored().NextRunAt).UTC().Format("15:04"), "17:00")

	d.activate("Edit")
	d.fillIn("At", "03:00")
	u.ok("automation", "edit", "job", "--command", "echo from-the-cli", "--timezone", "")
	d.activate("Save")
	d.until(`$$("dd").some((dd) => dd.textContent == "every day at 03:00")`)
	d.shows("dd", "echo from-the-cli")

	d.activate("Edit")
	d.fillIn("Command", "echo from-the-form")
	u.ok("automation", "edit", "job", "--command", "echo again")
	d.activate("Save")
	d.shows(".sheet .problem", `runner.command to "echo again"`)
	d.review("conflict")
	d.activate("Cancel")
	d.shows("dd", "echo again")

	d.activate("Edit")
	d.fillIn("Command", "echo from-the-form")
	d.activate("Save")
	d.shows("dd", "echo from-the-form")
	equal(t, "the zone while the times stay", stored().Trigger.Timezone, "")
	d.activate("Edit")
	d.fillIn("At", "04:00")
	d.activate("Save")
	d.shows("dd", "every day at 04:00 (Asia/Tokyo)")
}

func (u *user) showAutomation(name string) automationView {
	u.Helper()
	return decode[automationView](u, u.ok("automation", "show", name, "--json"))
}
