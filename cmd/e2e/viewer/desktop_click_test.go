package viewer_test

import (
	"testing"

	"localterm/cmd/e2e"
)

// openSecrets shows the secrets, of which there is one, and waits until the view has nothing left to do.
func openSecrets(u *e2e.User) *desk {
	u.Helper()
	d := openDesk(u, "/?room=settings")
	u.API(200, "PUT", "/api/secrets/key", `{"envVar":"KEY","value":"hidden-value"}`)
	d.shows(".panel", "Open a browser tab")
	d.activate("Secrets")
	d.shows("td", "KEY")
	// Timers fire in order, so this one follows the view's rest between two loads.
	d.eval(`setTimeout(() => (window.rested = true), 200)`)
	d.until(`window.rested`)
	return d
}

func TestButtonWorksWhileItsViewReloads(t *testing.T) {
	d := openSecrets(e2e.NewUser(t, e2e.FileStore))
	d.eval(`window.fetch = () => new Promise(() => (window.loading = true))`)
	for range 2 {
		d.activate("New secret")
		d.shows(".sheet h2", "New secret")
		d.activate("Cancel")
		d.until(`!$(".sheet") && window.loading`)
	}
}

func TestClickOutlastsAChangeOfItsView(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	d := openSecrets(u)
	box := d.boxOf(named("Change key"))
	mouse := func(event string) {
		d.call("Input.dispatchMouseEvent", e2e.Object{"type": event, "button": "left", "clickCount": 1, "x": box.X + box.Width/2, "y": box.Y + box.Height/2})
	}

	mouse("mousePressed")
	u.API(200, "PUT", "/api/secrets/key", `{"envVar":"NEW"}`)
	d.eval(`window.replies = 0, window.readJSON = Response.prototype.json`)
	d.eval(`Response.prototype.json = function () { return readJSON.call(this).finally(() => replies++) }`)
	d.eval(`dispatchEvent(new Event("focus"))`)
	d.until(`replies >= 3`) // the secrets, the programs and the automations
	mouse("mouseReleased")

	d.shows(".sheet h2", "Change the secret")
	d.shows("td", "NEW")
}
