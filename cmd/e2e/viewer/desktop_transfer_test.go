package viewer_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// drop lets go of a drag from outside the browser over the terminal.
func (d *desk) drop(text string, files ...string) {
	d.Helper()
	data := e2e.Object{"items": []e2e.Object{}, "dragOperationsMask": 1}
	if text != "" {
		data["items"] = []e2e.Object{{"mimeType": "text/plain", "data": text}}
	} else {
		data["files"] = files
	}
	for kind := range strings.FieldsSeq("dragEnter dragOver drop") {
		d.call("Input.dispatchDragEvent", e2e.Object{"type": kind, "x": 300, "y": 300, "data": data})
	}
}

// copyPicture puts a picture on the clipboard, with text if there is any.
func (d *desk) copyPicture(text string) {
	d.Helper()
	d.eval(`(window.copied = false, document.createElement("canvas").toBlob((picture) => {
		const text = ` + quoted(text) + `, content = {"image/png": picture};
		if (text) content["text/plain"] = new Blob([text], {type: "text/plain"});
		navigator.clipboard.write([new ClipboardItem(content)]).then(() => window.copied = true);
	}))`)
	d.until(`window.copied`)
}

// pasteBy presses Ctrl+Shift+V, with the editing command that a browser or its menu makes of it.
func (d *desk) pasteBy(command string) {
	d.Helper()
	event := e2e.Object{"type": "rawKeyDown", "key": "V", "modifiers": ctrl | shift, "windowsVirtualKeyCode": 'V', "commands": []string{command}}
	d.call("Input.dispatchKeyEvent", event)
	d.call("Input.dispatchKeyEvent", e2e.Object{"type": "keyUp", "key": "V", "windowsVirtualKeyCode": 'V'})
}

func TestDesktopTakesWhatIsDroppedOrPasted(t *testing.T) {
	u := e2e.NewUser(t)
	r := openRecorder(u)
	r.call("Browser.grantPermissions", e2e.Object{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	typesPathOf := func(name string) {
		t.Helper()
		var path string
		testkit.Eventually(t, "the path of "+name, func() bool {
			path = strings.TrimPrefix(u.FileText("typed"), r.want)
			return strings.HasSuffix(path, "/"+name+" ")
		})
		content, err := os.ReadFile(strings.TrimSpace(path))
		u.Must(err)
		e2e.Equal(t, name+" has content", len(content) > 0, true)
		r.want += path
	}

	folder := filepath.Join(u.Home, "photos")
	u.Must(os.Mkdir(folder, 0o700))
	r.drop("", folder, u.Write("notes.txt", "some notes"))
	r.shows(".toast", "photos is a folder")
	typesPathOf("notes.txt")
	r.review("dropped-folder")

	r.drop("dropped wörds")
	r.want += "dropped wörds"
	r.check()

	for _, paste := range []func(){func() { r.pasteBy("pasteAndMatchStyle") }, func() { r.pasteBy("paste") }, func() { r.command("Paste") }} {
		r.copyPicture("")
		paste()
		typesPathOf("image.png")
		r.copyPicture("cells")
		paste()
		r.want += "cells"
		r.check()
	}

	// A file manager copies a file's name along with it.
	r.eval(`((data) => (data.items.add(new File(["text"], "report.pdf")), data.setData("text/plain", "report.pdf"),
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData: data, bubbles: true}))))(new DataTransfer())`)
	typesPathOf("report.pdf")
}

func TestDesktopKeepsWhatIsDroppedOrPastedBeforeItConnects(t *testing.T) {
	u := e2e.NewUser(t)
	r := openRecorder(u)
	r.call("Browser.grantPermissions", e2e.Object{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	notes := u.Write("notes.txt", "some notes")
	reload := func() {
		t.Helper()
		r.do(chromedp.Reload())
		r.until(`document.activeElement == earlyKeys.field`)
	}
	r.call("Page.addScriptToEvaluateOnNewDocument", e2e.Object{"source": `link.down = true`})
	for _, c := range []struct {
		copied string
		give   func()
		want   string
	}{
		{"", func() { r.drop("", notes) }, `\S+/notes\.txt `},
		{"", func() { r.drop("dropped") }, `dropped`},
		{"", func() { r.pasteBy("paste") }, `\S+/image\.png `},
		{"", func() { r.pasteBy("pasteAndMatchStyle") }, `\S+/image\.png `},
		{"cells", func() { r.pasteBy("paste") }, `cells`},
		{"cells", func() { r.pasteBy("pasteAndMatchStyle") }, `cells`},
	} {
		r.copyPicture(c.copied)
		reload()
		r.enter("<")
		c.give()
		r.enter(">")
		r.reconnect()
		var typed string
		testkit.Eventually(t, "the keys around "+c.want, func() bool {
			typed = strings.TrimPrefix(u.FileText("typed"), r.want)
			return strings.Contains(typed, ">")
		})
		if !regexp.MustCompile("^<" + c.want + ">$").MatchString(typed) {
			t.Errorf("typed %q, want <%s>", typed, c.want)
		}
		r.want += typed
		r.awaitConnection()
	}

	reload()
	r.drop("", notes)
	reload()
	r.reconnect()
	r.shows(".toast", "the page was reloaded first")
}

func TestDesktopInboxMarksAnAskAsSeen(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("sleep 600")
	u.OK("ask", id, "The build is green.")
	d := openDesk(u, "/?room=sessions")
	d.until(`!!$("#` + id + `.calling")`)
	d.tap("#" + id + ` [aria-label="Inbox"]`)
	d.until(`!$("#` + id + `.calling")`)

	u.OK("ask", id, "Deploy it?", "--choice", "yes")
	testkit.Eventually(t, "both to be seen", func() bool { return strings.Count(u.OK("inbox", id, "--all", "--json"), "seen_at") == 2 })
	d.until(`!!$("#` + id + `.calling")`) // reading does not answer it
}

func TestDesktopFindsWholeLinks(t *testing.T) {
	links := [][3]string{ // what stands before, the link, and what follows
		{"", "https://a.example/wiki/Foo_(bar)", ""},
		{"(", "https://a.example/Foo_(bar_(baz))", ")."},
		{"[text](", "https://a.example/plain", "), more"},
		{"", "https://a.example/Guns_N'_Roses!/a*b?c[]=1", "!"},
		{"['", "http://[::1]:8080/x", "','b']"},
		{"<", "https://a.example/(a)/b", ">"},
		{"", "https://a.example/語", "。次"},
	}
	u := e2e.NewUser(t)
	var text strings.Builder
	for _, link := range links {
		text.WriteString(strings.Join(link[:], "") + "\n")
	}
	u.Write("links", text.String())
	d := openDesk(u, "/?sid="+u.Script("cat links; exec cat"))
	for _, link := range links {
		line := strings.Join(link[:], "")
		d.showsRow(line)
		box := d.boxOf(row(line))
		for _, x := range []float64{90, 110} {
			d.call("Input.dispatchMouseEvent", e2e.Object{"type": "mouseMoved", "x": box.X + x, "y": box.Y + 8})
		}
		d.until(`$(".screen").dataset.link == ` + quoted("Ctrl-click to open "+link[1]))
	}
}

func TestDesktopKeepsTheCursorInViewOfASmallerTab(t *testing.T) {
	u := e2e.NewUser(t)
	large := openDesk(u, "/")
	id := large.sessionID()
	large.typeLine("seq 100")
	large.showsRow("100")
	rows := large.rows()

	small := large.newTab("/?sid=" + id)
	small.resize(500, 300)
	const cursorIsInView = `((cursor, screen) => !!cursor && cursor.top >= screen.top - 1 && cursor.bottom <= screen.bottom + 1 &&
		cursor.left >= screen.left && cursor.right <= screen.right)($(".xterm-cursor")?.getBoundingClientRect(), $(".screen").getBoundingClientRect())`
	small.showsRow("100")
	small.until(cursorIsInView)
	small.review("smaller-tab")
	for _, step := range [][2]string{{"echo " + strings.Repeat("wide ", 15) + "end", "wide end"}, {"; clear; echo top$((6*7))\r", "top42"}} {
		u.OK("send", id, step[0])
		small.shows(".xterm-rows", step[1])
		small.until(cursorIsInView)
	}
	e2e.Equal(t, "rows while the small tab only watches", small.rows(), rows)

	large.visit("/?room=sessions")
	small.front()
	small.until(`$(".screen").scrollHeight <= $(".screen").clientHeight && $(".screen").scrollWidth <= $(".screen").clientWidth`)
}
