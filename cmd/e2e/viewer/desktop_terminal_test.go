package viewer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestDesktopKeepsItsScreen(t *testing.T) {
	testkit.Need(t, "vim")
	u := e2e.NewUser(t)
	d := openDesk(u, "/")
	id := d.sessionID()
	e2e.Contains(t, "a tab's session", u.API(200, "GET", "/api/sessions/"+id, ""), `"pinned":false`)
	historyHas := func(text, count string) {
		d.press("F", ctrl|shift)
		d.until(`document.activeElement.ariaLabel == "Find in the terminal"`)
		d.until(`($(".search input").value = ` + quoted(text) + `, $(".search input").dispatchEvent(new Event("input")), $(".search output").value.endsWith(" of ` + count + `"))`)
		d.press("Escape", 0)
	}

	d.typeLine("seq -f 'row-%g.' 200; vim -u NONE -N note.txt")
	d.shows(".xterm-rows", "[New]")
	d.enter("ihello, 世界")
	d.showsRow("hello, 世界")
	d.do(chromedp.Reload())
	d.showsRow("hello, 世界")
	e2e.Equal(t, "the session after a reload", d.sessionID(), id)
	d.press("Escape", 0)
	d.typeLine(":wq")
	d.showsRow("row-200.")
	e2e.Equal(t, "the file", u.HomeFile("note.txt"), "hello, 世界\n")

	before := d.rows()
	d.resize(800, 500)
	d.until(fmt.Sprintf(`$$(".xterm-rows > div").length < %d`, before))
	d.typeLine("stty size")
	small := u.Status(id)
	d.showsRow(fmt.Sprint(d.rows(), " ", small.Cols))

	other := d.newTab("/?sid=" + id)
	other.sessionID()
	e2e.Equal(t, "rows while the second tab only watches", other.rows(), small.Rows)
	// Each answer would show as text once the terminal echoes it.
	other.typeLine(`printf '\033[c\033[6n\033]11;?\007\033[16t'; read answers; echo "got $(echo "$answers" | tr -cd '\033' | wc -c | tr -d ' ')"`)
	other.shows(".xterm-rows", "^[[6;20;10t")
	other.press("Enter", 0)
	other.showsRow("got 4")
	e2e.Equal(t, "rows once it has typed", other.rows(), before)
	d.front()
	d.showsRow("got 4")

	u.OK("restart")
	u.OK("send", id, "echo back-$((6*7))", "--enter")
	d.showsRow("back-42")
	historyHas("row-", "201") // with the command

	d.typeLine("yes flood")
	d.showsRow("flood")
	d.press("c", ctrl)
	d.typeLine("echo calm-$((6*7))")
	d.shows(".xterm-rows", "calm-42")

	d.typeLine("exit 3")
	d.shows(".banner", "exit code 3")
	d.do(chromedp.Reload())
	d.shows(".xterm-rows", "calm-42")
	d.activate("Revive")
	d.until(`$(".banner").hidden && document.activeElement.matches(".xterm textarea")`)
	d.typeLine("echo again-$((6*7))")
	d.shows(".xterm-rows", "again-42")
}

func TestDesktopDraws(t *testing.T) {
	u := e2e.NewUser(t)
	d := openDesk(u, "/")
	id := d.sessionID()

	// Filled up to the margin by the host's count, each line wraps just before its mark.
	for _, text := range []string{"世界", "e\u0301", "👩‍👩‍👧 ❤️ 🇩🇪🇫🇷 👍🏽 🫠", "1️⃣ ⚠ ✅ क्षि"} {
		script := `clear; stty -icanon -echo; printf '%s\033[6n' "$1"; at=$(dd bs=32 count=1 2>/dev/null | tr -d R | cut -d';' -f2); stty sane
			printf "%$(($(tput cols) - at + 1))s" | tr ' ' .; echo "|$1"`
		d.typeLine("sh " + u.Write("fill", script) + " '" + text + "'")
		d.showsRow("|" + text)
	}

	const redSquare = `printf '\033_Ga=T,i=7,f=24,s=1,v=1,c=8,r=4;/wAA\033\\\n'`
	d.typeLine("clear; " + redSquare + `; printf '\033]2;<img src=x>\007\033]8;;javascript:alert(1)\007bad link\033]8;;\007\n'`)
	d.until(`$$(".xterm canvas").some((c) => c.width > 0 && /,255,0,0,255,255,0,0,255,/.test(c.getContext("2d")?.getImageData(0, 0, 40, 80).data.join()))`)
	d.until(`document.title == "<img src=x>"`)
	d.review("terminal")
	box := d.boxOf(row("bad link"))
	d.call("Input.dispatchMouseEvent", e2e.Object{"type": "mouseMoved", "x": box.X + 12, "y": box.Y + 8})
	d.until(`$(".screen").dataset.link == "Not a web link: javascript:alert(1)"`)

	d.eval(`((data) => (data.items.add(new File(["dropped text"], "../my $(file).txt")),
		$(".screen").dispatchEvent(new DragEvent("drop", {dataTransfer: data}))))(new DataTransfer())`)
	u.AwaitText(id, "/my___file_.txt")
	d.press("u", ctrl)
	stored, _ := filepath.Glob(u.File(id, "uploads/*/*"))
	content, err := os.ReadFile(strings.Join(stored, " "))
	u.Must(err)
	e2e.Equal(t, "the dropped file", string(content), "dropped text")
	e2e.Equal(t, "a receipt for the picture was typed", strings.Contains(u.OK("tail", id), "OK"), false)

	d.typeLine("sleep 600")
	d.until(`$("link[rel=icon]").dataset.mark == "busy"`)
	d.press("c", ctrl)
	// A headless browser is never out of focus, and has no desktop to alert.
	d.eval(`(document.hasFocus = () => false, window.Notification = class extends EventTarget {
		static permission = "granted";
		constructor(title, {body}) { super(); window.alerted = body; }
	}, localStorage.preferences = '{"alerts":true}', dispatchEvent(new StorageEvent("storage", {key: "preferences"})))`)
	d.typeLine(`printf '\033]9;all done\007'`)
	d.until(`window.alerted == "all done" && $("link[rel=icon]").dataset.mark == "attention"`)
	d.typeLine(`clear; printf '\033[?25l=> != === \356\202\240 \357\204\223\n'; read _`)
	d.shows(".xterm-rows", "\ue0a0")

	u.OK("theme", "set", "dracula")
	d.until(`getComputedStyle($(".xterm-rows")).color == "rgb(248, 248, 242)" && getComputedStyle($("body")).backgroundColor == "rgb(40, 42, 54)"`)
	loaded := func(family string) string {
		return `[...document.fonts].some((face) => face.family.includes("lt-` + family + `") && face.status == "loaded")`
	}
	e2e.Equal(t, "fonts that nothing has asked for", d.eval(loaded("fira-code")+"||"+loaded("nerd")), "false")
	picture := func() string {
		data, err := chromedp.Run(d.ctx, chromedp.Screenshot(chromedp.CSS(".xterm-rows > div")))
		u.Must(err)
		return string(data)
	}
	for _, step := range [][]string{
		{loaded("fira-code"), "set", "fira-code"}, {`!!$(".ligatures")`, "ligatures", "on"}, {loaded("nerd"), "nerd-font", "on"},
	} {
		before := picture()
		u.OK("font", step[1], step[2])
		d.until(step[0])
		testkit.Eventually(t, "font "+step[1]+" changes the drawing", func() bool { return picture() != before })
	}
	d.review("ligatures")

	d.command("Go to Settings")
	d.fillIn("Draw with", "webgl")
	d.press("Escape", 0)
	d.until(`!$(".xterm-rows") && !$("dialog")`)
	d.review("webgl")
	d.eval(`$$(".xterm canvas").map((c) => c.getContext("webgl2")?.getExtension("WEBGL_lose_context").loseContext())`)
	d.shows(".xterm-rows", "\ue0a0")
}

func TestDesktopTakesNoOrdersFromLinksOrOtherPages(t *testing.T) {
	u := e2e.NewUser(t)
	link := "/?cwd=" + url.QueryEscape(u.Home) + "&cmd=" + url.QueryEscape("echo ran-$((6*7)) # <img src=x>")
	d := openDesk(u, link)
	d.shows("dialog pre", "echo ran-$((6*7)) # <img src=x>")
	e2e.Equal(t, "sessions before the answer", u.OK("list", "--json"), "[]")
	d.review("question")
	d.press("Enter", 0) // which cancels
	e2e.Equal(t, "a refused command", strings.Contains(u.OK("tail", d.sessionID()), "ran-"), false)
	d.visit(link).activate("Run")
	d.showsRow("ran-42")
	id := d.visit("/?sid=no-such-0000&cwd=/no/such").sessionID()
	e2e.Equal(t, "the folder that stands in", u.Status(id).Cwd, u.Home)

	foreign := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><iframe src="%s/" onload="document.title += 'loaded'"></iframe>`, u.Base())
	}))
	defer foreign.Close()
	ctx, closeTab := chromedp.NewContext(d.ctx) // unlike a page, it may complain
	defer closeTab()
	stranger := &page{u, ctx}
	u.Must(chromedp.Do(ctx, chromedp.Navigate(foreign.URL)))
	stranger.until(`document.title == "loaded"`)
	for _, path := range []string{"/api/sessions/" + id + "/terminal", "/api/desktop/events"} {
		socket := "new WebSocket(" + quoted("ws"+strings.TrimPrefix(u.Base(), "http")+path) + ")"
		try := `((s) => (document.title = "", s.onopen = s.onerror = (e) => document.title = e.type))(` + socket + ")"
		stranger.eval(try)
		stranger.until(`document.title == "error"`)
		d.eval(strings.ReplaceAll(try, "document.title", "window.outcome"))
		d.until(`window.outcome == "open"`)
	}
	e2e.Equal(t, "sessions, of which the frame has made none", len(e2e.Ask[[]e2e.Session](u, "list")), 3)
	e2e.Contains(t, "the policy", u.Fetch("GET", u.Base()+"/", "").Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
}
