package viewer_test

import (
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

// clickRow clicks in the first cell of the row with this text, count times in a row.
func (d *desk) clickRow(text string, count int) {
	d.Helper()
	d.showsRow(text)
	box := d.boxOf(row(text))
	for click := range count {
		for kind := range strings.FieldsSeq("mousePressed mouseReleased") {
			d.call("Input.dispatchMouseEvent", e2e.Object{"type": kind, "x": box.X + 3, "y": box.Y + 8, "button": "left", "clickCount": click + 1})
		}
	}
}

func TestDesktopCopiesAndPastes(t *testing.T) {
	u := e2e.NewUser(t)
	d := openDesk(u, "/")
	id := d.sessionID()
	d.call("Browser.grantPermissions", e2e.Object{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	clipboardHas := func(text string) {
		d.until(`(navigator.clipboard.readText().then((text) => window.copied = text), window.copied == ` + quoted(text) + `)`)
	}

	d.typeLine(`clear; echo wörd$((6*7)); read line; echo "got $line"`)
	d.clickRow("wörd42", 2)
	d.press("C", ctrl|shift)
	clipboardHas("wörd42")
	d.command("Paste")
	d.until(`document.activeElement.matches(".xterm textarea") && $(".xterm-rows").textContent.split("wörd42").length == 3`)
	d.press("Enter", 0)
	u.AwaitText(id, "got wörd42")

	d.typeLine(`printf '\033]52;c;%s\007' "$(printf 'from a program' | base64)"`)
	d.shows(".toast", "has set the clipboard")
	clipboardHas("from a program")
}

func TestDesktopReportsTheMouse(t *testing.T) {
	u := e2e.NewUser(t)
	d := openDesk(u, "/")
	id := d.sessionID()
	// The terminal echoes what the program would read.
	d.typeLine(`clear; printf '\033[?1000h\033[?1006h\ntarget\n'; read _`)
	d.clickRow("target", 1)
	u.AwaitText(id, "^[[<0;1;2M^[[<0;1;2m")
}
