package viewer_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// choose taps a card's button, once it takes taps.
func (p *phone) choose(question string, choice int) {
	p.Helper()
	p.shows(".card", question)
	p.tap(fmt.Sprintf(".card fieldset:enabled button:nth-child(%d)", choice+1))
}

// arrowMenu is a select menu, which takes Down and Enter.
const arrowMenu = `
regions=(Frankfurt Oregon Tokyo); at=0; printf '\033[?25l? Which region?\n'
while :; do
	for i in 0 1 2; do mark=' '; [ $i = $at ] && mark='❯'; echo "$mark ${regions[i]}"; done
	read -r -s -n 1 key; [ -z "$key" ] && break
	read -r -s -n 2 key; at=$((at + 1)); printf '\033[3A'
done
printf '\033[?25hgoing to %s\n' ${regions[at]}; exec sleep 600`

func TestPhoneAnswersInOneTap(t *testing.T) {
	u := e2e.NewUser(t)
	u.NeedProbe()
	base := u.Serve()
	u.Start("--name", "idle", "--", "sh")
	u.Write("deploy.sh", `read -p 'Deploy to production? [y/N] ' a; read -n 1 -p 'Drop the cache? [y/N] ' b; echo
		read -p 'Restart? [y/N] ' c; read -p 'Delete the backup? [y/N] ' d; echo "$a,$b,$c,$d" >answers`+arrowMenu)
	id := u.Start("--name", "deploy", "--", "bash", "deploy.sh")
	p := openPhone(u, base+"/view/"+watchToken(u, id))
	p.shows(".card", "Deploy to production?")
	e2e.Equal(t, "a watcher's buttons", p.eval("$$('.card button').length"), "0")

	p.do(chromedp.Navigate(base + "/sessions"))
	p.shows(".entry:first-of-type", "Needs an answer")
	e2e.Equal(t, "colours of a question and an idle shell", p.eval("new Set($$('.state').map((e) => getComputedStyle(e).color)).size"), "2")
	p.shoot("list")
	p.choose("Deploy to production?", 0)
	p.shows(".card", "Drop the cache?")
	p.tap(".entry")
	p.shows("#question", "Drop the cache?")
	p.until("$('.card fieldset').disabled == false")
	p.shoot("card")
	p.doubleTap(".card button:nth-child(2)")

	p.shows(".card", "Restart?")
	p.until("(window.stale = $('.card fieldset:enabled button')) != null")
	u.Turn(id, "n")
	p.shows(".card", "Delete the backup?")
	p.eval("stale.click()") // as on a page that has yet to hear of it
	p.shows("#notice", "no longer asked")
	p.choose("Delete the backup?", 1)
	awaitFile(u, "answers", "y,n,n,n\n")
	p.shows(".card button", "Tokyo")
	p.shoot("menu")
	p.choose("Which region?", 2)
	p.shows("#rows", "going to Tokyo")
	p.until("$('#question').hidden && $('#notice').hidden")
}

func TestPhoneShowsAnAskWhileItIsOpen(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("sleep 600")
	p := openSession(u, id)
	waiting := u.Background("ask", id, "Which branch?", "--choice", "main", "--choice", "next, rebased", "--wait")
	p.shows("#state", "Has a question")
	p.tap(messageTab) // reading does not answer it
	p.until("$('#unread').hidden")
	p.shoot("ask")
	frames, _ := u.ReadFrames(u.Base() + "/view/" + watchToken(u, id))("Has a question")
	e2e.Equal(t, "a watcher learns of the question", strings.Contains(frames, "branch") || strings.Contains(frames, "rebased"), false)
	p.choose("Which branch?", 1)
	e2e.Equal(t, "the answer", waiting.Line(), "next, rebased")
	p.shows("#state", "Working")

	waiting = u.Background("ask", id, "Still there?", "--choice", "yes", "--wait")
	p.until("(window.stale = $('.card fieldset:enabled button'))?.textContent == 'yes'")
	waiting.Stop()
	p.shows("#state", "Working")
	p.eval("stale.click()")
	p.shows("#notice", "no longer open")

	p.tap("#tabs [data-tab=watch]")
	u.OK("ask", id, "The build is green.")
	p.shows("#state", "Has a question")
	p.tap(".open-tab button")
	p.shows("#state", "Working")
	u.Fails(1, "no answer", "ask", id, "Anyone?", "--wait", "--timeout-ms", "50")
	e2e.Contains(t, "the list after a timeout", u.Fetch("GET", u.Base()+"/sessions.json", "").Body, `"kind":"working"`)
	e2e.Equal(t, "unread messages", len(e2e.Ask[[]e2e.Message](u, "inbox", id)), 0)
}

// chooseOverHTTP answers the one session's question as the list's page does.
func chooseOverHTTP(u *e2e.User, key string, choice int) {
	u.Helper()
	type entry struct {
		Path       string
		QuestionID string `json:"question_id"`
	}
	var asked entry
	testkit.Eventually(u, "a question", func() bool {
		asked = e2e.Decode[[]entry](u, u.Fetch("GET", u.Base()+"/sessions.json", "").Body)[0]
		return asked.QuestionID != ""
	})
	body := fmt.Sprintf(`{"key":%q,"question":%q,"choice":%d}`, key, asked.QuestionID, choice)
	for range 2 { // the second is a retry
		e2e.Equal(u, "the answer's status", u.Fetch("POST", u.Base()+asked.Path+"/answer", body).Status, http.StatusOK)
	}
}

func TestAskOffersChoicesInEveryDialect(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Script("sleep 600")
	path := "/api/sessions/" + id + "/ask"
	u.Fails(1, "a choice must have some text", "ask", id, "Which?", "--choice", " ")
	e2e.Contains(t, "a timeout", u.API(200, "POST", path, `{"text":"Anyone?","wait":true,"timeoutMs":50}`), `"timedOut":true`)
	e2e.Contains(t, "without a wait", u.API(200, "POST", path, `{"text":"Size?","choices":["S","M"]}`), `"choices":["S","M"]`)
	chooseOverHTTP(u, "aaaaaaaa", 1)
	e2e.Contains(t, "the inbox", u.OK("inbox", id, "--json"), `"M"`)

	replied := make(chan e2e.Result)
	go func() {
		body := `{"text":"Colour?","choices":["red","blue"],"wait":true}`
		replied <- u.Finish(u.Command("curl", "-s", "-H", "Content-Type: application/json", "-d", body, u.Base()+path))
	}()
	chooseOverHTTP(u, "bbbbbbbb", 0)
	answer := e2e.Decode[struct{ Answer struct{ Text string } }](u, (<-replied).Stdout).Answer
	e2e.Equal(t, "the answer over HTTP", answer.Text, "red")

	mcp := u.OpenMCP()
	mcp.Say(e2e.ToolCall("ask", `{"session":"`+id+`","text":"Town?","choices":["Ys","Troy"]}`))
	chooseOverHTTP(u, "cccccccc", 1)
	e2e.Contains(t, "the answer over MCP", u.ToolOutcome(mcp.Line()), "Troy")
	mcp.Say(e2e.ToolCall("inbox", `{"session":"`+id+`"}`))
	e2e.Equal(t, "an answer comes again", strings.Contains(mcp.Line(), "Troy"), false)
}

func TestPhoneStartsSessionsForTheOwner(t *testing.T) {
	u := e2e.NewUser(t).WithV1Agent()
	base := u.Serve()
	shop := filepath.Dir(u.Write("shop/build.sh", "#!/bin/sh\necho \"built in $PWD\"\n"))
	u.AwaitExit(u.Start("--cwd", shop, "--", shop+"/build.sh", "--all"))
	p := openPhone(u, base+"/sessions")
	start := func(label string) {
		t.Helper()
		p.shows("#programs button", label)
		p.eval("$$('#programs button').find((e) => e.textContent == " + quoted(label) + ").id = 'chosen'")
		p.tap("#chosen")
	}

	p.tap("#new")
	p.shows("#folders", "~/shop")
	p.shoot("new")
	start("Shell")
	p.tap(typeTab)
	p.submit("pwd")
	p.shows("#rows", shop+"\n")

	p.tap("#back", "#new")
	start("fake")
	p.shows("header", "agent.sh")
	e2e.Contains(t, "the workspaces", u.OK("workspace", "list"), "shop")

	p.tap("#back", "#new")
	p.shows("#folders", "Another")
	p.eval("($('#folders').value = '', $('#folders').dispatchEvent(new Event('change')))")
	p.enter("~/nowhere")
	start("build.sh --all")
	p.shows("#start-problem", "not the path of a folder")
	p.eval("$('#other-folder').value = '~'")
	p.tap("#chosen")
	p.shows("#rows", "built in "+u.Home+"\n")

	// Through a proxy, and not logged in, the link's holder is not the owner.
	proxy, _ := unreliableProxy(u)
	p.do(chromedp.Navigate(proxy + p.eval("location.pathname")))
	p.shows("#ended", "has ended")
	e2e.Equal(t, "the owner's controls", p.eval("$$('#back, #revive').filter(inView).length"), "0")
	e2e.Equal(t, "a start through the proxy", u.Fetch("POST", proxy+"/sessions/new", `{"cwd":"/"}`).Status, http.StatusForbidden)
}
