package viewer_test

import (
	"testing"

	"localterm/cmd/e2e"
)

// openSecrets shows the secrets, of which there is one.
func openSecrets(u *e2e.User) *desk {
	u.Helper()
	u.SetSecret("key", "KEY", "hidden-value")
	d := openDesk(u, "/?room=secrets")
	d.shows("td", "KEY")
	return d
}

// A button must not wait for the dialog that it has opened: not for its close event, which comes a frame late,
// and not for a reload of the view.
func TestButtonWorksRightAfterItsDialog(t *testing.T) {
	d := openSecrets(e2e.NewUser(t, e2e.FileStore))
	d.eval(`window.fetch = () => new Promise(() => (window.loading = true))`)
	d.eval(`dispatchEvent(new Event("focus"))`)
	d.until(`window.loading`)

	for _, name := range []string{"New secret", "Change key", "Delete key", "Wire a program"} {
		d.eval(`window.button = ` + named(name))
		d.activate(name)
		d.until(`!!$(".sheet[open]")`)
		d.eval(`(async () => {
			window.first = $(".sheet");
			` + named("Cancel") + `.click();
			for (let turn = 0; turn < 20; turn++) await null;
			button.click();
		})()`)
		d.until(`$$(".sheet[open]").some((sheet) => sheet != first)`)
		d.activate("Cancel")
		d.until(`!$(".sheet")`)
	}
}

func TestClickOutlastsAChangeOfItsView(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	d := openSecrets(u)
	box := d.boxOf(named("Wire a program"))
	mouse := func(event string) {
		d.call("Input.dispatchMouseEvent", e2e.Object{"type": event, "button": "left", "clickCount": 1, "x": box.X + box.Width/2, "y": box.Y + box.Height/2})
	}
	d.eval(`window.readJSON = Response.prototype.json`)
	d.eval(`Response.prototype.json = async function () {
		const reply = await readJSON.call(this);
		if (reply.secrets?.length == 2) setTimeout(() => (window.loaded = true));
		return reply;
	}`)

	mouse("mousePressed")
	u.API(200, "PUT", "/api/secrets/other", `{"envVar":"NEW","value":"another"}`) // its row would push the button down
	d.eval(`dispatchEvent(new Event("focus"))`)
	d.until(`window.loaded`)
	mouse("mouseReleased")

	d.shows(".sheet h2", "Wire a program")
	d.shows("td", "NEW")
}
