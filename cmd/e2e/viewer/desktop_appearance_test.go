package viewer_test

import (
	"testing"

	"localterm/cmd/e2e"
)

func TestThemeReachesAnOpenPhone(t *testing.T) {
	u := e2e.NewUser(t)
	base := u.Serve()
	u.Write("deploy.sh", deployScript)
	p := openPhone(u, base+"/view/"+u.Status(u.Start("sh", "deploy.sh")).Token)
	p.shows("#rows", "Deploy to production?")
	const colors = "getComputedStyle(document.body).backgroundColor + getComputedStyle($$('#rows span span').find((e) => e.textContent == '✓')).color"
	e2e.Equal(t, "its own colours", p.eval(colors), "rgb(13, 16, 20)rgb(95, 213, 138)")
	u.OK("theme", "set", "solarized-light")
	p.until(colors + " == 'rgb(253, 246, 227)rgb(133, 153, 0)' && document.documentElement.dataset.theme == 'light'")
	u.OK("theme", "set", "auto")
	p.until(colors + " == 'rgb(16, 16, 16)rgb(144, 185, 159)'")
	p.prefer("light")
	p.until(colors + " == 'rgb(255, 255, 255)rgb(17, 99, 41)'")
	p.shoot("themed")
}
