package main_test

import "testing"

// openSecrets shows the secrets, of which there is one, and waits until the view has nothing left to do.
func (u *user) openSecrets() *desk {
	u.Helper()
	d := u.openDesk("/?room=settings")
	u.api(200, "PUT", "/api/secrets/key", `{"envVar":"KEY","value":"hidden-value"}`)
	d.shows(".panel", "Open a browser tab")
	d.activate("Secrets")
	d.shows("td", "KEY")
	// Timers fire in order, so this one follows the view's rest between two loads.
	d.eval(`setTimeout(() => (window.rested = true), 200)`)
	d.until(`window.rested`)
	return d
}

func TestButtonWorksWhileItsViewReloads(t *testing.T) {
	d := newUser(t, fileStore).openSecrets()
	d.eval(`window.fetch = () => new Promise(() => (window.loading = true))`)
	for range 2 {
		d.activate("New secret")
		d.shows(".sheet h2", "New secret")
		d.activate("Cancel")
		d.until(`!$(".sheet") && window.loading`)
	}
}

func TestClickOutlastsAChangeOfItsView(t *testing.T) {
	u := newUser(t, fileStore)
	d := u.openSecrets()
	box := d.boxOf(named("Change key"))
	mouse := func(event string) {
		d.call("Input.dispatchMouseEvent", object{"type": event, "button": "left", "clickCount": 1, "x": box.X + box.Width/2, "y": box.Y + box.Height/2})
	}

	mouse("mousePressed")
	u.api(200, "PUT", "/api/secrets/key", `{"envVar":"NEW"}`)
	d.eval(`window.replies = 0, window.readJSON = Response.prototype.json`)
	d.eval(`Response.prototype.json = function () { return readJSON.call(this).finally(() => replies++) }`)
	d.eval(`dispatchEvent(new Event("focus"))`)
	d.until(`replies >= 3`) // the secrets, the programs and the automations
	mouse("mouseReleased")

	d.shows(".sheet h2", "Change the secret")
	d.shows("td", "NEW")
}
