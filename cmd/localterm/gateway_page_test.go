package main_test

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestGatewayPage(t *testing.T) {
	c := newUser(t).openV1()
	d := &desk{c.openBrowser()}
	d.resize(1100, 700)
	d.do(chromedp.Navigate(c.url))
	d.fillIn("Token", "wrong")
	d.activate("Connect")
	d.shows(".problem", "The token is wrong")
	equal(t, "the form", d.eval(`$("input").value`), "")
	d.shoot("control-door")
	d.fillIn("Token", v1Token)
	d.activate("Connect")

	d.eval(`(window.confirm = () => true, window.sent = [], ((real) => window.fetch = (url, init) => (sent.push(init?.body), real(url, init)))(fetch))`)
	d.shows(".empty", "No workspaces")
	d.tap(".fleet summary")
	d.fillIn("Name", "Fix login", "Directory", "relative")
	d.activate("Add workspace")
	d.shows(".problem", "absolute path")
	d.fillIn("Directory", d.home)
	d.activate("Add workspace")
	d.ok("workspace", "add", "the <img src=x> one")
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
	equal(t, "markup from text", d.eval(`$$("img").length`), "0")
	d.shoot("control")
	d.resize(phoneWidth, phoneHeight)
	equal(t, "it fits a phone", d.eval(`$("main").scrollWidth <= innerWidth`), "true")
	d.shoot("control-narrow")

	d.ok("restart")
	d.ok("workspace", "add", "later")
	d.shows(".workspace", "later")
	d.activate("End terminal 1")
	d.shows(".log", "ended with exit code")
	d.activate("End terminal 2", "Remove workspace")
	d.until(`$$(".workspace").length == 2`)
	for _, name := range []string{"spawnAgent", "spawnShell", "output", "inject", "close", "remove"} {
		equal(d, "the page has sent the contract's "+name, d.eval("sent.includes(JSON.stringify("+d.pinned("requests", name)+"))"), "true")
	}
	equal(t, "what is stored", d.eval(`localStorage.length + sessionStorage.length + document.cookie + location.search + location.hash`), "0")
}

func TestGatewayViewInTheControlRoom(t *testing.T) {
	d := newUser(t).withV1Agent().openDesk("/?room=agents")
	id := d.ok("spawn", "--agent", "fake")
	d.shows(".workspace", "fake · idle")
	d.fillIn("Instruction", "ask")
	d.activate("Instruction")
	d.shows(".asking", "Allow?")
	contains(t, "the link to its terminal", d.eval(`$(".chip a").href`), "/?sid="+id)
	d.review("agents")

	d.fillIn("Instruction", "half a thought")
	d.activate("Sessions", "Agents")
	d.until(`$(".fleet textarea")?.value == "half a thought"`)
	d.tap(".fleet summary")
	d.fillIn("Name", "Second", "Directory", d.jobFolder())
	d.activate("Add workspace")
	d.shows(".workspace[aria-current]", "Second")
}
