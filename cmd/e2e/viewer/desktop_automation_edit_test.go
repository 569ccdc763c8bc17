package viewer_test

import (
	"testing"
	"time"

	"localterm/cmd/e2e"
)

func TestAutomationFormKeepsOtherEditsAndTheBrowsersZone(t *testing.T) {
	u := e2e.NewUser(t, "TZ=UTC")
	d := openDesk(u, "/?room=automations")
	d.call("Emulation.setTimezoneOverride", e2e.Object{"timezoneId": "Asia/Tokyo"})
	stored := func() e2e.AutomationView { return u.ShowAutomation("job") }
	d.activate("New automation")
	d.fillIn("Name", "job", "At", "02:00", "Command", "true")
	d.shows(".outlook small", "02:00")
	d.activate("Save")
	d.shows("dd", "every day at 02:00 (Asia/Tokyo)")
	e2e.Equal(t, "its time in UTC", time.UnixMilli(stored().NextRunAt).UTC().Format("15:04"), "17:00")

	d.activate("Edit")
	d.fillIn("At", "03:00")
	u.OK("automation", "edit", "job", "--command", "echo from-the-cli", "--timezone", "")
	d.activate("Save")
	d.until(`$$("dd").some((dd) => dd.textContent == "every day at 03:00")`)
	d.shows("dd", "echo from-the-cli")

	d.activate("Edit")
	d.fillIn("Command", "echo from-the-form")
	u.OK("automation", "edit", "job", "--command", "echo again")
	d.activate("Save")
	d.shows(".sheet .problem", `runner.command to "echo again"`)
	d.review("conflict")
	d.activate("Cancel")
	d.shows("dd", "echo again")

	d.activate("Edit")
	d.fillIn("Command", "echo from-the-form")
	d.activate("Save")
	d.shows("dd", "echo from-the-form")
	e2e.Equal(t, "the zone while the times stay", stored().Trigger.Timezone, "")
	d.activate("Edit")
	d.fillIn("At", "04:00")
	d.activate("Save")
	d.shows("dd", "every day at 04:00 (Asia/Tokyo)")
}
