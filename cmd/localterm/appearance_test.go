package main_test

import (
	"fmt"
	"image/png"
	"strings"
	"testing"

	"howett.net/plist"
)

func TestThemeVerbsAndRoutes(t *testing.T) {
	u := newUser(t)
	equal(t, "the default", u.ok("theme", "get"), "vesper  (Vesper)")
	u.serve()
	equal(t, "the state", u.api(200, "GET", "/api/themes", ""),
		`{"activeThemeId":"vesper","lightThemeId":"github-light","darkThemeId":"vesper","customThemes":[],"initialized":false}`)
	const migration = `{"activeThemeId":"%s","darkThemeId":"gone","customThemes":[{"id":"old","name":"Old","source":"imported","colors":{"red":"#F00"}}]}`
	migrated := u.api(200, "POST", "/api/themes/migrate", fmt.Sprintf(migration, "old"))
	contains(t, "the migration", migrated, `"activeThemeId":"old","lightThemeId":"github-light","darkThemeId":"vesper"`)
	equal(t, "a second one", u.api(200, "POST", "/api/themes/migrate", fmt.Sprintf(migration, "nord")), migrated)

	file, err := plist.Marshal(object{"Background Color": object{"Red Component": 1, "Green Component": 0.5, "Blue Component": 0}}, plist.BinaryFormat)
	u.must(err)
	events := u.followEvents("")
	u.write("Amber.itermcolors", string(file))
	_, id, _ := strings.Cut(u.ok("theme", "import", "Amber.itermcolors"), "Amber\n  id: ")
	events.await("appearance")
	contains(t, "all themes", u.api(200, "GET", "/api/themes/all", ""), `"name":"Amber","source":"imported","colors":{"background":"#ff8000"}}]`)
	u.ok("theme", "set", id)
	contains(t, "the list", u.ok("theme", "list"), "\n* "+id)
	u.api(200, "PUT", "/api/themes/system", `{"lightThemeId":"`+id+`","darkThemeId":"nord"}`)
	u.ok("theme", "delete", id)
	contains(t, "after deleting", u.api(200, "GET", "/api/themes/import", ""), `"activeThemeId":"vesper","lightThemeId":"github-light","darkThemeId":"nord"`)

	u.write("bare.json", "{}")
	u.fails(1, "no colours", "theme", "import", "bare.json")
	u.fails(1, "no such theme", "theme", "set", id)
	u.api(404, "DELETE", "/api/themes/nord", "")
	u.api(404, "PUT", "/api/themes/system", `{"lightThemeId":"auto","darkThemeId":"nord"}`)
	id = decode[struct{ Theme struct{ ID string } }](u, u.api(201, "POST", "/api/themes/import", `{"text":"{\"red\":\"#f00\"}"}`)).Theme.ID
	equal(t, "choosing it", u.api(200, "PUT", "/api/themes/active", `{"id":"`+id+`"}`), `{"activeThemeId":"`+id+`"}`)
	equal(t, "deleting the one in use", u.api(200, "DELETE", "/api/themes/"+id, ""), `{"activeThemeId":"vesper"}`)
	for body, code := range map[string]string{`{"text":"[]"}`: "invalid_theme", `{}`: "invalid_body", `{"data":"*"}`: "invalid_body"} {
		contains(t, body, u.api(400, "POST", "/api/themes/import", body), code)
	}
}

func TestFontVerbsAndRoutes(t *testing.T) {
	u := newUser(t)
	u.stopAfterwards()
	equal(t, "the default", u.ok("font", "get"), "geist-mono  (Geist Mono)\n  nerd font: off   ligatures: off")
	u.ok("font", "family", "Comic Code")
	events := u.followEvents("")
	u.ok("font", "nerd-font", "on")
	events.await("appearance")
	u.api(404, "PUT", "/api/fonts", `{"activeFontId":"none","ligaturesEnabled":true}`)
	u.api(400, "PUT", "/api/fonts", `{}`)
	u.api(200, "POST", "/api/fonts/migrate", `{"activeFontId":"dm-mono","customFontFamily":"","nerdFontEnabled":false,"ligaturesEnabled":true}`)
	u.fails(2, "on or off", "font", "ligatures", "yes")
	equal(t, "the font", u.ok("font", "get"), "custom  (Custom)  (custom: Comic Code)\n  nerd font: on   ligatures: off")
	u.ok("font", "family", "")
	u.ok("font", "set", "fira-code")
	contains(t, "the list", u.ok("font", "list"), "\n* fira-code")
	equal(t, "the state", u.api(200, "GET", "/api/fonts", ""),
		`{"activeFontId":"fira-code","customFontFamily":"","nerdFontEnabled":true,"ligaturesEnabled":false,"initialized":true}`)
	contains(t, "a partial change", u.api(200, "PUT", "/api/fonts", `{"ligaturesEnabled":true}`), `"nerdFontEnabled":true,"ligaturesEnabled":true`)
}

func TestThemeReachesQueriesAndPictures(t *testing.T) {
	u := newUser(t)
	u.serve()
	// The terminal echoes each answer, which the next read takes with its line.
	id := u.script(`printf '\033[41m \033[m\n'; while read line; do printf '\033]11;?\a\033]4;1;?\a\033[?996n'; done`)
	colorsOfPicture := func() string {
		picture, err := png.Decode(strings.NewReader(u.finish(u.command(binary, "session", "capture", id, "--png", "-o", "-")).stdout))
		u.must(err)
		return fmt.Sprint(picture.At(0, 0), picture.At(12, 12))
	}
	u.api(200, "PUT", "/api/themes/system", `{"lightThemeId":"github-light","darkThemeId":"nord"}`)
	for _, step := range [][3]string{
		{"auto", "11;rgb:2e2e/3434/4040^G^[]4;1;rgb:bfbf/6161/6a6a^G^[[?997;1n", "{46 52 64 255} {191 97 106 255}"},
		{"solarized-light", "11;rgb:fdfd/f6f6/e3e3^G^[]4;1;rgb:dcdc/3232/2f2f^G^[[?997;2n", "{253 246 227 255} {220 50 47 255}"},
	} {
		u.ok("theme", "set", step[0])
		u.ok("send", id, "\n")
		u.awaitText(id, step[1])
		equal(t, "the picture in "+step[0], colorsOfPicture(), step[2])
	}
	mcp := u.openMCP()
	mcp.say(toolCall("screenshot", `{"session":"`+id+`"}`))
	shot := decode[struct {
		Result struct{ Content []struct{ Data []byte } }
	}](u, mcp.line())
	captured := u.finish(u.command(binary, "session", "capture", id, "--png", "-o", "-")).stdout
	equal(t, "MCP gives the same picture", string(shot.Result.Content[0].Data) == captured, true)
	u.ok("kill", id)
	equal(t, "an ended session's picture", colorsOfPicture(), "{253 246 227 255} {220 50 47 255}")
}

func TestThemeReachesAnOpenPhone(t *testing.T) {
	u := newUser(t)
	base := u.serve()
	u.write("deploy.sh", deployScript)
	p := u.openPhone(base + "/view/" + u.status(u.start("sh", "deploy.sh")).Token)
	p.shows("#rows", "Deploy to production?")
	const colors = "getComputedStyle(document.body).backgroundColor + getComputedStyle($$('#rows span span').find((e) => e.textContent == '✓')).color"
	equal(t, "its own colours", p.eval(colors), "rgb(13, 16, 20)rgb(95, 213, 138)")
	u.ok("theme", "set", "solarized-light")
	p.until(colors + " == 'rgb(253, 246, 227)rgb(133, 153, 0)' && document.documentElement.dataset.theme == 'light'")
	u.ok("theme", "set", "auto")
	p.until(colors + " == 'rgb(16, 16, 16)rgb(144, 185, 159)'")
	p.prefer("light")
	p.until(colors + " == 'rgb(255, 255, 255)rgb(17, 99, 41)'")
	p.shoot("themed")
}
