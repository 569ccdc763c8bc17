package viewer_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

const markupText = "<img src=x>"

func TestControlRoomSessionsAndChanges(t *testing.T) {
	testkit.Need(t, "git")
	u := e2e.NewUser(t)
	d := openDesk(u, "/?room=sessions")
	d.shows(".empty", "No sessions")
	d.review("no-sessions")

	u.Write("app/main.go", "package main\n\nfunc main() {\n\tprintln(1)\n}\n")
	setUp := u.Command("sh", "-c", "cd app && git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm first")
	e2e.Equal(t, "git", u.Finish(setUp).Code, 0)
	u.Write("app/main.go", "package main\n\nfunc main() {\n\tprintln(`"+markupText+"`)\n}\n")
	u.Write("app/"+markupText, "new\n")
	login := u.Script(`stty -echo; printf 'Password: '; read _`, "--name", "login")
	build := u.Script(`printf '\033[32mok\033[m  parser\n\033[31mFAIL\033[m `+markupText+`\n'; read _`, "--name", "build", "--cwd", u.Home+"/app")
	failed := u.Script("echo broken; exit 2", "--name", "deploy")
	u.AwaitExit(failed)
	d.until(`$$(".card h3").map((e) => e.textContent).join() == "login,build,deploy" && !!$("#` + login + `.calling")`)
	d.shows("#"+build+" .preview", "FAIL "+markupText)
	d.shows("#"+failed+" .preview", "broken")
	d.review("sessions")

	on := func(id, action string) {
		d.until(`$$("dialog[open]").length == 1`)
		d.tap("#" + id + ` [aria-label="` + action + `"]`)
	}
	on(build, "Rename")
	d.fillIn("Name", markupText)
	d.activate("Rename")
	d.shows("#"+build+" h3", markupText)
	on(build, "Unpin")
	on(build, "Pin")
	on(build, "Share")
	d.shows(".link code", "/view/"+u.Status(build).Token)
	d.review("share")
	d.press("Escape", 0)
	on(build, "Inbox")
	d.until(`document.activeElement.ariaLabel == "Message"`)
	d.typeLine("look at " + markupText)
	d.shows(".bubble", "look at "+markupText)
	e2e.Contains(t, "the inbox", u.OK("inbox", build), "look at "+markupText)
	d.shows(".bubble", "· read")
	d.review("inbox")
	d.press("Escape", 0)
	on(login, "Kill")
	d.activate("Kill")
	e2e.Equal(t, "the killed session", u.AwaitExit(login).Reason, "killed")
	on(login, "Revive")
	d.until(`!!$("#` + login + `.calling")`)

	on(build, "Changes")
	d.shows(".patch .plus", "println(`"+markupText+"`)")
	d.shows(".file summary", markupText)
	d.review("changes")

	d.command("Go to Appearance")
	d.activate("Nord")
	testkit.Eventually(t, "the theme is set", func() bool { return strings.HasPrefix(u.OK("theme", "get"), "nord") })
	d.review("appearance")
	d.activate("Settings")
	d.shows(".panel", "Open a browser tab")
	d.review("settings")
}

func TestControlRoomAutomations(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	d := openDesk(u, "/")
	d.sessionID()
	d.press("S", ctrl|shift)
	d.activate("Secrets")
	d.shows(".empty", "No secrets")
	d.activate("New secret")
	d.fillIn("Name", "key", "Variable", "KEY", "Value", "hidden-value")
	d.activate("Save")
	d.shows("td", "KEY")
	e2e.Equal(t, "the secret", u.OK("secret", "get", "key"), "hidden-value")
	d.review("secrets")
	d.activate("New secret")
	d.fillIn("Name", "key", "Variable", "OTHER", "Value", "another")
	d.activate("Save")
	d.shows(".sheet .problem", "already")
	d.activate("Cancel")

	d.activate("Automations")
	d.shows(".empty", "No automations")
	d.review("no-automations")
	d.activate("New automation")
	d.fillIn("Name", markupText, "Folder", "/no/such", "Repeat", "weekly", "At", "07:30", "Command", "echo length-${#KEY}")
	d.shows(".outlook", "every Monday at 07:30")
	d.eval(named("key") + ".click()")
	d.review("form")
	d.activate("Save")
	d.shows(".sheet .problem", "/no/such")
	d.fillIn("Folder", "~")
	d.activate("Save", "Run now")
	d.shows(".toast", markupText+" has started")
	d.shows(".run .log", "length-12")
	d.review("automations")

	d.activate("Edit")
	d.fillIn("When", "webhook", "Run", "agent", "Prompt", "look around", "Harness", "custom", "Harness command", "echo 'found "+markupText+"'")
	d.review("agent-form")
	d.activate("Save")
	d.shows("dd", "/api/webhooks/")
	d.activate("Run now")
	d.shows("nav .count", "1")
	d.press("3", 0)
	d.shows(".findings", "found "+markupText)
	d.review("triage")
	d.activate("Mark as read")
	d.shows(".empty", "Nothing to read")

	d.press("Escape", 0)
	d.until(`!$("dialog") && document.activeElement.matches(".xterm textarea")`)
	d.press("K", ctrl|shift)
	d.shows(".palette li", "Run now: "+markupText)
	d.review("palette")

	made := u.API(201, "POST", "/api/automations", `{"name":"brief","trigger":{"kind":"webhook"},"cwd":"/","closeOnFinish":true,"runner":{"kind":"shell","command":"read _"}}`)
	run := u.API(200, "POST", "/api/automations/"+e2e.Decode[struct{ Automation struct{ ID string } }](u, made).Automation.ID+"/run", "")
	d.shows(".toast", "brief has started")
	d.eval(`!(window.tab = open("/?run=` + e2e.Decode[struct{ RunID string }](u, run).RunID + `"))`)
	d.until(`tab.document.title == "brief"`)
	u.OK("send", d.eval(`new URL($$(".toast a").at(-1).href).searchParams.get("sid")`), "", "--enter")
	d.until(`tab.closed && !$("body").textContent.includes("brief has started")`)
}

func TestAutomationFormKeepsEveryTriggerAndRunner(t *testing.T) {
	u := e2e.NewUser(t)
	d := openDesk(u, "/?room=automations")
	runners := []string{
		`{"kind":"shell","command":"echo 'a'\necho b"}`,
		`{"kind":"session","session":"py","text":"go on","deliver":"inbox"}`,
		`{"kind":"agent","prompt":"look","sessionMode":"thread","harness":{"kind":"custom","command":"true","compactCommand":"false"}}`,
	}
	triggers := []string{
		`{"kind":"watch","filter":"*.go","ignore":["dist/**","*.{a,b}"],"recursive":false}`,
		`{"kind":"event","events":["exit","git-tag"]}`,
	}
	for schedule := range strings.FieldsSeq(`
		{"kind":"daily","hour":0,"minute":5} {"kind":"weekdaysPreset","preset":"weekends","hour":23,"minute":0}
		{"kind":"weekly","daysOfWeek":[0,3],"hour":7,"minute":30} {"kind":"monthly","daysOfMonth":[1,31],"hour":7,"minute":30}
		{"kind":"timesOfDay","times":[{"hour":0,"minute":0},{"hour":17,"minute":5}]} {"kind":"hourly","minute":0}
		{"kind":"everyNHours","step":5,"minute":10} {"kind":"everyNMinutes","step":7} {"kind":"cron","expression":"@yearly"}`) {
		triggers = append(triggers, `{"kind":"schedule","timezone":"Asia/Tokyo","catchUp":true,"schedule":`+schedule+`}`)
	}
	type stored struct {
		Automation struct {
			ID              string
			Trigger, Runner json.RawMessage
		}
	}
	for i, trigger := range triggers {
		name := fmt.Sprint("job-", i)
		before := e2e.Decode[stored](u, u.API(201, "POST", "/api/automations",
			fmt.Sprintf(`{"name":%q,"enabled":false,"cwd":"/tmp","trigger":%s,"runner":%s}`, name, trigger, runners[i%len(runners)]))).Automation
		d.shows("h2, h3", name)
		d.activate("Edit")
		d.fillIn("Name", "new-"+name)
		d.activate("Save")
		d.shows("h2, h3", "new-"+name)
		after := e2e.Decode[stored](u, u.API(200, "GET", "/api/automations/"+before.ID, "")).Automation
		e2e.Equal(t, "the trigger", string(after.Trigger), string(before.Trigger))
		e2e.Equal(t, "the runner", string(after.Runner), string(before.Runner))
		u.API(200, "DELETE", "/api/automations/"+before.ID, "")
	}
}
