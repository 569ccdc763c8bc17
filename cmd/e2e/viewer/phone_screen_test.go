package viewer_test

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestPhoneSkipsNoRowsOnTheWayDown(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("stty -echo; seq 200; read next; seq 201 1900; read stay")
	p := openSession(u, id)
	p.shows("#rows", "200\n")
	p.until("($('#scroller').scrollTop = 0, $('#rows').textContent.startsWith('1\\n'))")
	u.Turn(id, "")
	u.OK("session", "rename", id, "printed") // once the page has this, it has heard of the rows
	p.shows("#name", "printed")
	p.eval("window.seen = new Set()")
	p.until(`($$('.row').forEach((row) => seen.add(row.textContent.trim())), $('#scroller').scrollTop += 2000, seen.has('1900'))`)
	e2e.Equal(t, "rows that were skipped", p.eval("Array.from({length: 1900}, (_, i) => String(i + 1)).filter((n) => !seen.has(n)).length"), "0")
	p.until("($('#scroller').scrollTop += 2000, $('#newest').hidden)")
}

func awaitColumns(u *e2e.User, id string, want int) {
	u.Helper()
	testkit.Eventually(u, fmt.Sprint(want, " columns"), func() bool { return u.Status(id).Cols == want })
}

func TestPhoneShowsAFullScreenLegiblyAndFitsIt(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("notes.txt", countTo(20)+"\n"+fmt.Sprintf("%0100d\n", 7)+countTo(40))
	id := u.Start("--", testkit.Need(t, "vim"), "-u", "NONE", "-c", "normal 21G$", "notes.txt")
	base := u.Serve()
	p := openPhone(u, base+"/view/"+watchToken(u, id))
	p.until("getComputedStyle($('#rows')).fontSize == '13px' && inView($('.cursor')) && $('#scroller').scrollLeft > 0")
	e2e.Equal(t, "a watcher is offered the fit", p.eval("$('#fit-phone').checkVisibility()"), "false")
	p.eval(`((s) => (s.onopen = () => s.send('{"fit":{"cols":20,"rows":5}}'), s.onclose = () => window.refused = true))(new WebSocket(location.href.replace('http', 'ws') + '/socket'))`)
	p.until("window.refused")
	e2e.Equal(t, "columns while it is watched", u.Status(id).Cols, 120)

	p.do(chromedp.Navigate(base + "/view/" + u.Status(id).Token))
	p.until("inView($('.cursor'))")
	p.shoot("full-screen")
	p.tap("#fit-phone")
	p.until("$('#fit-phone').hidden && $('#scroller').scrollWidth <= innerWidth && getComputedStyle($('#rows')).fontSize == '13px'")
	p.shoot("fitted")
	fitted := u.Status(id).Cols
	p.tap("#open-display", "#fit-phone-setting")
	awaitColumns(u, id, 120)
	p.tap("#fit-phone")
	awaitColumns(u, id, fitted)
	p.tap("#back")
	awaitColumns(u, id, 120)
	e2e.Equal(t, "rows", u.Status(id).Rows, 32)

	p.tap(".entry", "#fit-phone")
	p.until("$('#fit-phone').hidden")
	u.OK("session", "resize", id, "--cols", "110", "--rows", "32")
	p.until("!$('#fit-phone').hidden")
	p.eval(`((send) => (window.sent = [], WebSocket.prototype.send = function (text) { sent.push(text); send.call(this, text); }))(WebSocket.prototype.send)`)
	p.eval(`dispatchEvent(new Event("offline"))`)
	u.OK("session", "press", id, "cc", "back")
	p.shows("#rows", "back")
	e2e.Equal(t, "what a new socket asks for, once another has set the size", p.eval("sent"), "")
	u.OK("session", "resize", id, "--cols", "120", "--rows", "32")

	p.tap("#fit-phone")
	awaitColumns(u, id, fitted)
	u.Must(syscall.Kill(u.Supervisor().PID, syscall.SIGKILL))
	awaitColumns(u, id, 120)
}
