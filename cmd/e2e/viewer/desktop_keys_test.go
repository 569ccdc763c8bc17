package viewer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// flakyLink lets a test spoil the terminal's socket. The page sends into the void while link.mute is set, hears nothing
// while link.deaf is, and cannot connect while link.down is. link.cut() closes the socket, and link.late moves the clock on.
const flakyLink = `{
	const link = window.link = {late: 0, cut: () => link.socket.close()};
	const now = Date.now;
	Date.now = () => now() + link.late;
	window.WebSocket = class extends WebSocket {
		constructor(url) {
			const isTerminal = url.includes("/terminal");
			super(isTerminal && link.down ? url.replace("/terminal", "/nothing") : url);
			if (!isTerminal) return;
			link.socket = this;
			this.addEventListener("message", (event) => link.deaf && event.stopImmediatePropagation());
		}
		send(data) { if (!link.mute) super.send(data); }
	};
}`

// A recorder is a tab on a program that writes every byte that it is typed to a file.
type recorder struct {
	*desk
	id   string
	want string
}

// openRecorder's program has asked for the cursor keys' other encoding.
func openRecorder(u *e2e.User) *recorder {
	id := u.Script(`stty raw -echo; printf '\033[?1hrecording'; exec cat >>typed`)
	r := &recorder{desk: openDesk(u, "/?room=sessions"), id: id}
	r.call("Page.addScriptToEvaluateOnNewDocument", e2e.Object{"source": flakyLink})
	r.visit("/?sid=" + id)
	r.awaitConnection()
	return r
}

func (r *recorder) awaitConnection() {
	r.Helper()
	r.showsRow("recording")
	r.until(`document.activeElement.matches(".xterm textarea") && $(".banner").hidden`)
}

// write types text that must arrive.
func (r *recorder) write(text string) {
	r.Helper()
	r.enter(text)
	r.want += text
}

// check waits for all that was written, and fails if anything else has arrived.
func (r *recorder) check() {
	r.Helper()
	testkit.Eventually(r, "the keys "+r.want, func() bool { return len(r.FileText("typed")) >= len(r.want) })
	e2e.Equal(r, "the keys", r.FileText("typed"), r.want)
}

func (r *recorder) disconnect() {
	r.Helper()
	r.eval(`(link.down = true, link.cut())`)
	r.shows(".banner", "Reconnecting")
}

func (r *recorder) reconnect() {
	r.Helper()
	r.eval(`link.down = link.deaf = link.mute = false`)
}

// reloadSlowly returns when the new page has begun, and none of its files has come.
func (r *recorder) reloadSlowly() {
	r.Helper()
	r.call("Network.enable", nil)
	r.call("Network.setCacheDisabled", e2e.Object{"cacheDisabled": true})
	r.call("Network.emulateNetworkConditions", e2e.Object{"offline": false, "latency": 700, "downloadThroughput": -1, "uploadThroughput": -1})
	r.eval(`window.isOld = true`)
	r.call("Page.reload", nil)
	testkit.Eventually(r, "the new page", func() bool {
		began, _ := chromedp.Run(r.ctx, chromedp.Evaluate[bool](`!window.isOld && !!window.earlyKeys`)) // it fails between the two pages
		return began
	})
	r.call("Network.emulateNetworkConditions", e2e.Object{"offline": false, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1})
}

func TestDesktopKeysArriveOnce(t *testing.T) {
	u := e2e.NewUser(t)
	r := openRecorder(u)

	restarted := make(chan e2e.Result, 1)
	go func() { restarted <- u.Try("restart") }()
	for n := 0; len(restarted) == 0; n++ {
		r.write(fmt.Sprint(n, " "))
	}
	e2e.Equal(t, "the restart's exit code", (<-restarted).Code, 0)
	r.check()

	// The page cannot tell keys that have arrived unconfirmed from those that were lost on the way.
	for _, comeBack := range []func(){r.reconnect, func() { r.do(chromedp.Reload()) }} {
		r.eval(`link.deaf = true`)
		r.write("unconfirmed ")
		r.check()
		r.eval(`link.mute = true`)
		r.write("lost ")
		r.disconnect()
		r.write("héld ")
		r.shows(".banner", "kept for 30 s")
		comeBack()
		r.awaitConnection()
		r.write("after ")
		r.check()
	}

	r.reloadSlowly()
	r.write("early 世界")
	r.press("Enter", 0)
	r.press("u", ctrl)
	r.call("Input.dispatchKeyEvent", e2e.Object{"type": "rawKeyDown", "key": "ArrowUp", "windowsVirtualKeyCode": 38})
	r.call("Input.dispatchKeyEvent", e2e.Object{"type": "keyUp", "key": "ArrowUp", "windowsVirtualKeyCode": 38})
	r.want += "\r\x15\x1bOA"
	for n := 0; r.eval(`!!$(".status")`) != "true"; n++ {
		r.write(fmt.Sprint(n, " "))
	}
	r.check()
	e2e.Equal(t, "notices", r.eval(`$$(".toast").length`), "0")
}

func TestDesktopKeysGoWhereTheyWereMeant(t *testing.T) {
	u := e2e.NewUser(t)
	r := openRecorder(u)
	openPalette := func() {
		r.write("shell ")
		r.press("K", ctrl|shift)
		r.enter("larger textx")
		r.press("Backspace", 0)
	}
	const paletteHasIt = `document.activeElement.role == "combobox" && document.activeElement.value == "larger text"`

	openPalette()
	r.press("Enter", 0)
	r.write("again ")
	r.check()

	r.reloadSlowly()
	openPalette()
	r.until(paletteHasIt)
	r.check()
	r.press("Escape", 0)
	r.write("back ")
	r.check()

	r.reloadSlowly()
	r.press("F", ctrl|shift)
	r.enter("record")
	r.until(`document.activeElement.value == "record" && $(".search output")?.value == "1 of 1"`)
	r.press("Escape", 0)

	r.press("S", ctrl|shift)
	r.reloadSlowly()
	for r.eval(`!!$("dialog.room")`) != "true" {
		r.enter("for the room")
	}
	r.press("Escape", 0)
	r.write("end")
	r.check()
}

func TestDesktopSaysWhenKeysAreNotDelivered(t *testing.T) {
	u := e2e.NewUser(t)
	r := openRecorder(u)
	expectLoss := func(notice string) {
		t.Helper()
		r.reconnect()
		r.shows(".toast", notice)
		r.eval(`$(".toast button").click()`)
		r.write("next ")
		r.check()
	}

	r.disconnect()
	r.enter("echo ")
	r.eval(`link.late += 31_000`)
	r.enter("rm")
	r.shows(".banner", "will not be delivered")
	r.enter(" -r")
	r.review("undelivered")
	expectLoss("no connection for over 30 s")

	r.disconnect()
	r.enter(strings.Repeat("x", 256<<10+1))
	expectLoss("over 256 KiB")

	r.disconnect()
	r.enter("for the old program")
	u.OK("kill", r.id)
	u.OK("revive", r.id)
	expectLoss("is not there")

	u.OK("kill", r.id)
	r.shows(".banner", "has ended")
	r.reloadSlowly()
	r.enter("for nobody")
	r.shows(".toast", "is not there")
}
