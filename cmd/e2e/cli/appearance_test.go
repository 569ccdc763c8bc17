package cli_test

import (
	"fmt"
	"image/png"
	"strings"
	"testing"

	"howett.net/plist"

	"localterm/cmd/e2e"
)

func TestThemeVerbsAndRoutes(t *testing.T) {
	u := e2e.NewUser(t)
	e2e.Equal(t, "the default", u.OK("theme", "get"), "vesper  (Vesper)")
	u.Serve()
	e2e.Equal(t, "the state", u.API(200, "GET", "/api/themes", ""),
		`{"activeThemeId":"vesper","lightThemeId":"github-light","darkThemeId":"vesper","customThemes":[],"initialized":false}`)
	const migration = `{"activeThemeId":"%s","darkThemeId":"gone","customThemes":[{"id":"old","name":"Old","source":"imported","colors":{"red":"#F00"}}]}`
	migrated := u.API(200, "POST", "/api/themes/migrate", fmt.Sprintf(migration, "old"))
	e2e.Contains(t, "the migration", migrated, `"activeThemeId":"old","lightThemeId":"github-light","darkThemeId":"vesper"`)
	e2e.Equal(t, "a second one", u.API(200, "POST", "/api/themes/migrate", fmt.Sprintf(migration, "nord")), migrated)

	file, err := plist.Marshal(e2e.Object{"Background Color": e2e.Object{"Red Component": 1, "Green Component": 0.5, "Blue Component": 0}}, plist.BinaryFormat)
	u.Must(err)
	events := u.FollowEvents("")
	u.Write("Amber.itermcolors", string(file))
	_, id, _ := strings.Cut(u.OK("theme", "import", "Amber.itermcolors"), "Amber\n  id: ")
	events.Await("appearance")
	e2e.Contains(t, "all themes", u.API(200, "GET", "/api/themes/all", ""), `"name":"Amber","source":"imported","colors":{"background":"#ff8000","black":`)
	u.OK("theme", "set", id)
	e2e.Contains(t, "the list", u.OK("theme", "list"), "\n* "+id)
	u.API(200, "PUT", "/api/themes/system", `{"lightThemeId":"`+id+`","darkThemeId":"nord"}`)
	u.OK("theme", "delete", id)
	e2e.Contains(t, "after deleting", u.API(200, "GET", "/api/themes/import", ""), `"activeThemeId":"vesper","lightThemeId":"github-light","darkThemeId":"nord"`)

	u.Write("bare.json", "{}")
	u.Fails(1, "no colours", "theme", "import", "bare.json")
	u.Fails(1, "no such theme", "theme", "set", id)
	u.API(404, "DELETE", "/api/themes/nord", "")
	u.API(404, "PUT", "/api/themes/system", `{"lightThemeId":"auto","darkThemeId":"nord"}`)
	id = e2e.Decode[struct{ Theme struct{ ID string } }](u, u.API(201, "POST", "/api/themes/import", `{"text":"{\"red\":\"#f00\"}"}`)).Theme.ID
	e2e.Equal(t, "choosing it", u.API(200, "PUT", "/api/themes/active", `{"id":"`+id+`"}`), `{"activeThemeId":"`+id+`"}`)
	e2e.Equal(t, "deleting the one in use", u.API(200, "DELETE", "/api/themes/"+id, ""), `{"activeThemeId":"vesper"}`)
	for body, code := range map[string]string{`{"text":"[]"}`: "invalid_theme", `{}`: "invalid_body", `{"data":"*"}`: "invalid_body"} {
		e2e.Contains(t, body, u.API(400, "POST", "/api/themes/import", body), code)
	}
}

func TestFontVerbsAndRoutes(t *testing.T) {
	u := e2e.NewUser(t)
	u.StopAfterwards()
	e2e.Equal(t, "the default", u.OK("font", "get"), "geist-mono  (Geist Mono)\n  nerd font: off   ligatures: off")
	u.OK("font", "family", "Comic Code")
	events := u.FollowEvents("")
	u.OK("font", "nerd-font", "on")
	events.Await("appearance")
	u.API(404, "PUT", "/api/fonts", `{"activeFontId":"none","ligaturesEnabled":true}`)
	u.API(400, "PUT", "/api/fonts", `{}`)
	u.API(200, "POST", "/api/fonts/migrate", `{"activeFontId":"dm-mono","customFontFamily":"","nerdFontEnabled":false,"ligaturesEnabled":true}`)
	u.Fails(2, "on or off", "font", "ligatures", "yes")
	e2e.Equal(t, "the font", u.OK("font", "get"), "custom  (Custom)  (custom: Comic Code)\n  nerd font: on   ligatures: off")
	u.OK("font", "family", "")
	u.OK("font", "set", "fira-code")
	e2e.Contains(t, "the list", u.OK("font", "list"), "\n* fira-code")
	e2e.Equal(t, "the state", u.API(200, "GET", "/api/fonts", ""),
		`{"activeFontId":"fira-code","customFontFamily":"","nerdFontEnabled":true,"ligaturesEnabled":false,"initialized":true}`)
	e2e.Contains(t, "a partial change", u.API(200, "PUT", "/api/fonts", `{"ligaturesEnabled":true}`), `"nerdFontEnabled":true,"ligaturesEnabled":true`)
}

func TestThemeReachesQueriesAndPictures(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	// The terminal echoes each answer, which the next read takes with its line.
	id := u.Script(`printf '\033[41m \033[m\n'; while read line; do printf '\033]11;?\a\033]4;1;?\a\033[?996n'; done`)
	colorsOfPicture := func() string {
		picture, err := png.Decode(strings.NewReader(u.Finish(u.Command(e2e.Binary, "session", "capture", id, "--png", "-o", "-")).Stdout))
		u.Must(err)
		return fmt.Sprint(picture.At(0, 0), picture.At(12, 12))
	}
	u.API(200, "PUT", "/api/themes/system", `{"lightThemeId":"github-light","darkThemeId":"nord"}`)
	for _, step := range [][3]string{
		{"auto", "11;rgb:2e2e/3434/4040^G^[]4;1;rgb:bfbf/6161/6a6a^G^[[?997;1n", "{46 52 64 255} {191 97 106 255}"},
		{"solarized-light", "11;rgb:fdfd/f6f6/e3e3^G^[]4;1;rgb:dcdc/3232/2f2f^G^[[?997;2n", "{253 246 227 255} {220 50 47 255}"},
	} {
		u.OK("theme", "set", step[0])
		u.OK("send", id, "\n")
		u.AwaitText(id, step[1])
		e2e.Equal(t, "the picture in "+step[0], colorsOfPicture(), step[2])
	}
	mcp := u.OpenMCP()
	mcp.Say(e2e.ToolCall("screenshot", `{"session":"`+id+`"}`))
	shot := e2e.Decode[struct {
		Result struct{ Content []struct{ Data []byte } }
	}](u, mcp.Line())
	captured := u.Finish(u.Command(e2e.Binary, "session", "capture", id, "--png", "-o", "-")).Stdout
	e2e.Equal(t, "MCP gives the same picture", string(shot.Result.Content[0].Data) == captured, true)
	u.OK("kill", id)
	e2e.Equal(t, "an ended session's picture", colorsOfPicture(), "{253 246 227 255} {220 50 47 255}")
}
