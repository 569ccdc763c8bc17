package viewer_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"localterm/cmd/e2e"
)

func TestGatewayPage(t *testing.T) {
	c := e2e.NewUser(t).OpenV1()
	d := &desk{openBrowser(c.User)}
	d.resize(1100, 700)
	d.do(chromedp.Navigate(c.URL))
	d.fillIn("Token", "wrong")
	d.activate("Connect")
	d.shows(".problem", "The token is wrong")
	e2e.Equal(t, "the form", d.eval(`$("input").value`), "")
	d.shoot("control-door")
	d.fillIn("Token", e2e.V1Token)
	d.activate("Connect")

	d.eval(`(window.confirm = () => true, window.sent = [], ((real) => window.fetch = (url, init) => (sent.push(init?.body), real(url, init)))(fetch))`)
	d.shows(".empty", "No workspaces")
	d.tap(".fleet summary")
	d.fillIn("Name", "Fix login", "Directory", "relative")
	d.activate("Add workspace")
	d.shows(".problem", "absolute path")
	d.fillIn("Directory", d.Home)
	d.activate("Add workspace")
	d.OK("workspace", "add", "the <img src=x> one")
	d.shows(".workspace", "the <img src=x> one")
	d.activate("Show fix-login")
	d.fillIn("Agent", "fake")
	d.activate("Spawn agent")
	d.shows(".workspace", "fake · idle")
	d.activate("Spawn shell")
	d.shows(".workspace", "shell")
	d.shows(".log", "ready <img src=x>")
	d.fillIn("Instruction", "ask")
	d.activate("Instruction")
	d.shows(".workspace", "fake · needs you")
	d.shows(".asking", "Allow?")
	e2e.Equal(t, "markup from text", d.eval(`$$("img").length`), "0")
	d.shoot("control")
	d.resize(phoneWidth, phoneHeight)
	e2e.Equal(t, "it fits a phone", d.eval(`$("main").scrollWidth <= innerWidth`), "true")
	d.shoot("control-narrow")

	d.OK("restart")
	d.OK("workspace", "add", "later")
	d.shows(".workspace", "later")
	d.activate("End terminal 1")
	d.shows(".log", "ended with exit code")
	d.activate("End terminal 2", "Remove workspace")
	d.until(`$$(".workspace").length == 2`)
	for _, name := range []string{"spawnAgent", "spawnShell", "output", "inject", "close", "remove"} {
		e2e.Equal(d, "the page has sent the contract's "+name, d.eval("sent.includes(JSON.stringify("+d.Pinned("requests", name)+"))"), "true")
	}
	e2e.Equal(t, "what is stored", d.eval(`localStorage.length + sessionStorage.length + document.cookie + location.search + location.hash`), "0")
}

func TestGatewayViewInTheControlRoom(t *testing.T) {
	d := openDesk(e2e.NewUser(t).WithV1Agent(), "/?room=agents")
	id := d.OK("spawn", "--agent", "fake")
	d.shows(".workspace", "fake · idle")
	d.fillIn("Instruction", "ask")
	d.activate("Instruction")
	d.shows(".asking", "Allow?")
	e2e.Contains(t, "the link to its terminal", d.eval(`$(".chip a").href`), "/?sid="+id)
	d.review("agents")

	d.fillIn("Instruction", "half a thought")
	d.activate("Sessions", "Agents")
	d.until(`$(".fleet textarea")?.value == "half a thought"`)
	d.tap(".fleet summary")
	d.fillIn("Name", "Second", "Directory", d.JobFolder())
	d.activate("Add workspace")
	d.shows(".workspace[aria-current]", "Second")
}

func TestInstructionsReachTheChosenAgentOrComeBack(t *testing.T) {
	u := e2e.NewUser(t).WithV1Agent()
	command := fmt.Sprintf(`{"command":["sh",%q]}`, filepath.Join(u.Home, "agent.sh"))
	u.Write("state/config.json", `{"agents":{"fake":`+command+`,"other":`+command+`}}`)
	u.Write("proj/file", "")
	d := openDesk(u, "/?room=agents")
	for _, name := range []string{"日本語", "Привет"} {
		d.tap(".fleet summary")
		d.fillIn("Name", name, "Directory", "~/proj")
		d.activate("Add workspace")
		d.shows(".workspace[aria-current]", name)
		d.until(`!$(".fleet details").open`)
	}
	u.Fails(1, "already", "workspace", "add", "Привет")
	d.reload()
	d.shows(".workspace[aria-current]", "Привет")

	older := u.OK("spawn", "Привет", "--agent", "fake")
	newer := u.OK("spawn", "Привет", "--agent", "other", "--force-new")
	d.shows(".chip", "other · idle")
	instruct := func(text string) {
		d.until(`!$(".fleet form[aria-busy]")`)
		d.fillIn("Instruction", text)
		d.activate("Instruction")
	}
	d.fillIn("Agent", "other")
	instruct("for the newer")
	u.AwaitText(newer, "got for the newer")
	d.activate("Choose terminal 1")
	instruct("for the older")
	u.AwaitText(older, "got for the older")
	d.shows(".log", "got for the older")
	d.shows(".detail", "Delivered.")

	instruct("ask")
	d.shows(".asking", "Allow?")
	instruct("held words")
	d.shows(".detail", "Waiting")
	d.review("two-agents")
	u.OK("kill", newer)
	u.OK("kill", older)
	d.shows(".detail", "Not delivered: the agent has ended")
	d.until(named("Instruction") + `?.value == "held words"`)
	d.review("not-delivered")
}
