package viewer_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"localterm/cmd/e2e"
)

const webhookTrigger = `{"kind":"webhook"}`

// reload waits until the old page is gone.
func (d *desk) reload() {
	d.Helper()
	d.eval(`window.isOld = true`)
	d.do(chromedp.Reload())
	d.until(`!window.isOld`)
}

// The changes come from outside the page, so only an event can tell it of them.
func TestOpenPagesFollowEveryChange(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	d := openDesk(u, "/?room=automations")
	d.eval(`window.setInterval = () => 0`) // the polls of the views that are opened from here on
	harness := `{"kind":"custom","command":"until [ -e ../go ]; do sleep 0.05; done; echo found"}`
	automation := u.Automate(webhookTrigger, `{"kind":"agent","prompt":"look","sessionMode":"fresh","harness":`+harness+`}`)
	path := automation.Path
	d.shows(".detail", "no runs")

	events := u.FollowEvents("")
	runID := automation.Begin()
	events.Await("automations")
	d.shows(".run", "running")
	automation.LetGo()
	d.shows("nav .count", "1")
	u.API(200, "POST", path+"/runs/"+runID+"/read", "")
	d.until(`$("nav .count").textContent == ""`)
	u.API(200, "POST", path+"/clear-history", "")
	d.shows(".detail", "no runs")

	d.activate("Secrets")
	d.shows(".empty", "No secrets")
	u.SetSecret("key", "KEY", "hidden-value")
	d.shows("td", "KEY")
	u.API(200, "PUT", "/api/processes/curl", `{"requestedSecrets":["key"]}`)
	d.shows("td", "curl")

	d.activate("Settings")
	d.shows(".panel", "Open a browser tab")
	u.API(200, "PUT", "/api/config", `{"graceSeconds":77}`)
	d.until(named(idleTime) + `.value == "77"`)
}

const idleTime = "Seconds that an idle, unpinned shell outlives its tab"

func TestFormsRefuseWithTheReason(t *testing.T) {
	u := e2e.NewUser(t)
	u.Script("read _", "--name", "taken")
	id := u.Script("read _", "--name", "mine")
	d := openDesk(u, "/?room=sessions")

	d.tap("#" + id + ` [aria-label="Rename"]`)
	for name, reason := range map[string]string{"taken": "is in use", "a:b": "has a ':'", " ": "blank"} {
		d.fillIn("Name", name)
		d.activate("Rename")
		d.shows(".sheet .problem", reason)
	}
	e2e.Contains(t, "the session", u.API(200, "GET", "/api/desktop/sessions/"+id, ""), `"title":"mine"`)
	d.activate("Cancel")

	d.tap("#" + id + ` [aria-label="Share"]`)
	d.fillIn("Share for", "900000")
	d.shows(".sheet .problem", "needs a way to share")
	d.until(named("Share for") + `.value == ""`)
	d.review("share-refused")
	d.activate("Close")

	d.activate("Settings")
	d.fillIn(idleTime, "7200")
	d.shows(".problem", "3600")
	d.until(named(idleTime) + `.value == "30"`)
	d.review("setting-refused")

	d.activate("Appearance")
	d.fillIn("Size", "400")
	d.shows(".problem", "Not saved")

	d.activate("Automations", "New automation")
	d.fillIn("Name", "  ", "Command", "true")
	d.activate("Save")
	d.shows(".sheet .problem", "name is blank")
	d.fillIn("Name", "job", "Command", " ")
	d.activate("Save")
	d.shows(".sheet .problem", "command is blank")

	d.press("Escape", 0)
	d.shows(".sheet h2", "Discard your changes?")
	d.review("discard")
	d.press("Escape", 0)
	d.until(`$$(".sheet").length == 1 && ` + named("Name") + `.value == "job"`)
	d.press("Escape", 0)
	d.activate("Discard")
	d.until(`!$(".sheet")`)
	d.activate("New automation")
	d.shows(".sheet h2", "New automation")
	d.press("Escape", 0)
	d.until(`!$(".sheet")`)
}

func TestShareKeepsItsTimeLimit(t *testing.T) {
	u := e2e.SharingUser(t)
	id := u.Start("--", "/bin/cat")
	d := openDesk(u, "/?room=sessions")
	const showsLimit = `?.selectedOptions[0].textContent.startsWith("Until")`

	d.tap("#"+id+` [aria-label="Share"]`, `[aria-label="On this network"]`)
	d.shows(".link", "Works on this network")
	d.fillIn("Share for", "3600000")
	d.shows(".link", "Until")
	d.activate("Close")
	d.tap("#" + id + ` [aria-label="Share"]`)
	d.until(named("Share for") + showsLimit)
	d.review("share-limit")

	d.tap(`[aria-label="On this network"]`)
	d.shows(".link", "this computer only")
	d.until(named("Share for") + `.value == ""`)
}

func TestReloadAndReviveKeepThePlace(t *testing.T) {
	u := e2e.NewUser(t)
	d := openDesk(u, "/?run=gone") // its new shell must outlast a reload like any other
	id := d.sessionID()
	for i := range 22 {
		u.API(201, "POST", "/api/automations", fmt.Sprintf(`{"name":"job-%02d","cwd":"/","trigger":%s,"runner":%s}`, i, webhookTrigger, e2e.InShell("true")))
	}
	const lastIsShown = `$(".detail h3")?.textContent == "job-21" && inView($(".detail h3"))`
	d.command("Go to Automations")
	for _, width := range []int{800, 1280} {
		d.resize(width, 800)
		d.until(`$$(".item").length == 22`)
		d.eval(`$(".item:last-child").scrollIntoView()`)
		d.tap(".item:last-child")
		d.until(lastIsShown)
	}
	d.reload()
	d.until(lastIsShown + ` && inView($(".item:last-child"))`)
	d.review("many-automations")

	d.press("Escape", 0)
	d.until(`!$("dialog") && document.activeElement.matches(".xterm textarea")`)
	d.typeLine("exit")
	d.activate("Revive")
	d.until(`$(".banner").hidden`)
	e2e.Contains(t, "the revived shell", u.API(200, "GET", "/api/sessions/"+id, ""), `"pinned":false`)
}

func TestImportedThemeIsLegibleAndStoredOnce(t *testing.T) {
	u := e2e.NewUser(t)
	d := openDesk(u, "/?room=appearance")
	file := u.Write("paper.json", `{"background":"#ffffff"}`)
	u.OK("theme", "import", file)
	u.OK("theme", "import", file)
	d.activate("paper")
	d.until(`getComputedStyle($(".sample")).backgroundColor == "rgb(255, 255, 255)"`)
	e2e.Equal(t, "the text's colour", d.eval(`getComputedStyle($(".sample")).color`), "rgb(31, 35, 40)")
	e2e.Equal(t, "themes of that name", d.eval(`$$(".choice").filter((e) => e.ariaLabel.startsWith("paper")).length`), "1")
	d.shoot("paper")
}
