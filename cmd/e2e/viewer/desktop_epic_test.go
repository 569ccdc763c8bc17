package viewer_test

import (
	"fmt"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestControlRoomShowsEpicsLive(t *testing.T) {
	testkit.Need(t, "git")
	u := e2e.NewUser(t)
	app := u.PlanEpic()
	u.In(app, "task", "add", markupText, "--parent", "1", "--blocked-by", "3", "--blocked-by", "4")
	lead, _ := u.Coordinator("ship")
	d := openDesk(u, "/?room=epics")
	member := func(number int) string { return fmt.Sprintf(`.member[aria-label="local/app#%d"]`, number) }
	d.shows(member(5), markupText)
	d.until(`$$(".wave").map((wave) => wave.querySelectorAll(".member").length).join() == "2,1,1" && !$(".epic img")`)
	first, second := lead.Hire("local/app#2"), lead.Hire("local/app#3")
	first.AwaitHeard("</localterm-quoted>")
	first.Becomes("blocked", "InputNeeded")
	d.shows(member(2), "Needs an answer")
	second.Call("report_blocker", `{"reason":"Which language is the manual in?"}`)
	d.shows(".calls", "Which language is the manual in?")
	d.review("epics")
	u.In(app, "task", "close", "2")
	d.shows(member(4), "Ready")
	d.shows(".epic", "1 of 4 done")
	e2e.Equal(t, "the route", u.API(200, "GET", "/api/epics", ""), u.OK("epic", "status", "--json"))
	u.OK("epic", "rm", "ship")
	d.shows(".empty", "No epics")
}
