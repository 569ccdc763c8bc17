package viewer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/chromedp/chromedp"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
	"localterm/viewer/desktop"
)

// A desk is the desktop page, with a keyboard and a mouse.
type desk struct{ *page }

// Modifiers, as the DevTools protocol counts them.
const ctrl, shift = 2, 8

// openDesk starts the supervisor and a browser, and goes to a path.
func openDesk(u *e2e.User, path string) *desk {
	u.Helper()
	if !desktop.Built() {
		testkit.Missing(u, "the desktop page (scripts/page builds it)")
	}
	u.Serve()
	return (&desk{openBrowser(u)}).visit(path)
}

func (d *desk) newTab(path string) *desk {
	d.Helper()
	return (&desk{openPage(d.page.User, d.ctx)}).visit(path)
}

func (d *desk) visit(path string) *desk {
	d.Helper()
	d.resize(1280, 800)
	d.prefer("dark")
	d.do(chromedp.Navigate(d.Base() + path))
	d.front()
	return d
}

func (d *desk) front() { d.call("Page.bringToFront", nil) }

func (d *desk) resize(width, height int) {
	d.Helper()
	d.call("Emulation.setDeviceMetricsOverride", e2e.Object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// sessionID waits for the tab's terminal.
func (d *desk) sessionID() string {
	d.Helper()
	d.until(`$(".status .title")?.textContent > "" && $(".xterm-rows")?.textContent.trim() > ""`)
	return d.eval(`new URLSearchParams(location.search).get("sid")`)
}

func (d *desk) typeLine(line string) {
	d.Helper()
	d.enter(line)
	d.press("Enter", 0)
}

// row is a script for the terminal's row with just this text.
func row(text string) string {
	return `$$(".xterm-rows > div").find((row) => row.textContent.replaceAll("\u00a0", " ").trim() == ` + quoted(text) + `)`
}

func (d *desk) showsRow(text string) {
	d.Helper()
	d.until("!!" + row(text))
}

// named is a script for the control of this accessible name in the topmost dialog.
func named(name string) string {
	return `[...($$("dialog[open]").at(-1) ?? document).querySelectorAll("a, button, input, select, textarea")].find((e) =>
		e.checkVisibility() && (e.ariaLabel ?? e.textContent) == ` + quoted(name) + `)`
}

// activate puts the focus on each control in turn, and presses Enter.
func (d *desk) activate(names ...string) {
	d.Helper()
	for _, name := range names {
		d.until("((e) => (e?.focus(), e == document.activeElement))(" + named(name) + ")")
		d.press("Enter", 0)
	}
}

// fillIn takes labels and values in turn.
func (d *desk) fillIn(fields ...string) {
	d.Helper()
	for ; len(fields) > 0; fields = fields[2:] {
		d.until(fmt.Sprintf(`((e) => !!e && (e.value = %s, ["input", "change"].every((type) => e.dispatchEvent(new Event(type, {bubbles: true})))))(%s)`, quoted(fields[1]), named(fields[0])))
	}
}

// command runs the palette's first match.
func (d *desk) command(name string) {
	d.Helper()
	d.press("K", ctrl|shift)
	d.until(`document.activeElement.role == "combobox"`)
	d.enter(name)
	d.shows(".palette [aria-selected=true]", name)
	d.press("Enter", 0)
}

func (d *desk) rows() int {
	count, _ := strconv.Atoi(d.eval(`$$(".xterm-rows > div").length`))
	return count
}

// review checks that every control has a name and no text has become markup.
// If $LOCALTERM_SCREENSHOTS names a folder, it saves the page there in a dark and a light theme.
func (d *desk) review(name string) {
	d.Helper()
	const nameless = `$$("a, button, input, select, textarea, dialog").filter((e) => !(e.ariaLabel ?? e.textContent).trim()).map((e) => e.outerHTML)`
	e2e.Equal(d, name+": controls without a name", d.eval(nameless), "")
	e2e.Equal(d, name+": markup from text", d.eval(`$$("body img, body script").length`), "0")
	folder := os.Getenv("LOCALTERM_SCREENSHOTS")
	if folder == "" {
		return
	}
	for _, theme := range []string{"github-light", "vesper"} {
		d.OK("theme", "set", theme)
		d.until(fmt.Sprint(`$("html").classList.contains("light") == `, theme != "vesper"))
		picture, err := chromedp.Run(d.ctx, chromedp.CaptureScreenshot())
		d.Must(err)
		d.Must(os.WriteFile(filepath.Join(folder, "desktop-"+name+"-"+theme+".png"), picture, 0o644))
	}
}
