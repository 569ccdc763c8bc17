package main_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/registry/testkit"
	"localterm/viewer/socket"
)

// withOpener gives the user a browser that only notes what it is to open.
func (u *user) withOpener() *user {
	return u.with("BROWSER=" + u.write("opener", "#!/bin/sh\necho \"$1\" >> "+u.home+"/opened\n"))
}

func (u *user) awaitOpened(address string) {
	u.Helper()
	testkit.Eventually(u, address+" is opened", func() bool { return strings.HasSuffix(u.homeFile("opened"), address+"\n") })
}

func TestOpenCallsTheBrowser(t *testing.T) {
	u := newUser(t).withOpener()
	id := u.start("--name", "work", "--", "cat")
	u.serve("--open")
	u.awaitOpened(u.base() + "/")
	equal(t, "open", u.ok("open", "work"), u.base()+"/?sid="+id)
	u.awaitOpened(u.base() + "/?sid=" + id)
	equal(t, "open without an id", u.ok("open"), u.base()+"/")
	u.fails(1, "nothing", "open", "nothing")
	blind := u.with("BROWSER=false").try("session", "attach", "work")
	contains(t, "without a browser", blind.stderr+blind.stdout, "no browser was opened: false: exit status 1\n"+u.base()+"/?sid="+id)

	equal(t, "the default", u.api(200, "GET", "/api/desktop/settings", ""), `{"openRunTabs":false}`)
	u.api(200, "PUT", "/api/desktop/settings", `{"openRunTabs":true}`)
	made := u.api(201, "POST", "/api/automations", `{"name":"a","trigger":{"kind":"webhook"},"cwd":"/","runner":{"kind":"shell","command":"true"}}`)
	run := u.api(200, "POST", "/api/automations/"+decode[struct{ Automation struct{ ID string } }](u, made).Automation.ID+"/run", "")
	u.awaitOpened(u.base() + "/?run=" + decode[struct{ RunID string }](u, run).RunID)

	u.write("state/config.json", `{"version":1,"requireToken":true}`)
	contains(t, "where the token is required", u.ok("open", "work"), "/login?sid="+id+"#")
}

func TestDesktopRoutes(t *testing.T) {
	u := newUser(t)
	u.serve()
	id := u.script(`printf '\033[31mred\n'; read _`)
	path, overview := "/api/sessions/"+id, "/api/desktop/sessions/"+id
	u.awaitText(id, "red")

	for name, want := range map[string]string{"shot.png": "shot.png", "..%2F..%2Fmeta.json": "meta.json", "..": "file", "": "file", "a%0A%1B%27b": "a___b"} {
		stored := decode[struct{ Path string }](u, u.api(201, "POST", path+"/upload?name="+name, "\x00\xff")).Path
		content, err := os.ReadFile(stored)
		u.must(err)
		equal(t, "the file", filepath.Base(stored)+string(content), want+"\x00\xff")
		equal(t, "its place", filepath.Dir(filepath.Dir(stored)), u.file(id, "uploads"))
	}
	contains(t, "a large file", u.api(413, "POST", path+"/upload?name=big", strings.Repeat("x", 64<<20+1)), "64 MiB")
	left, _ := filepath.Glob(u.file(id, "uploads/*"))
	equal(t, "uploads", len(left), 5)

	view := u.base() + "/view/"
	equal(t, "an upload by the watch link", u.fetch("POST", view+u.watchToken(id)+"/upload", "x").status, 403)
	equal(t, "an upload by the control link", u.fetch("POST", view+u.status(id).Token+"/upload", "x").status, 201)

	u.api(409, "DELETE", overview, "")
	u.ok("kill", id)
	u.api(404, "POST", path+"/upload", "late")
	contains(t, "the list", u.api(200, "GET", "/api/desktop/sessions", ""), `"running":false`)
	contains(t, "the last screen", u.api(200, "GET", path+"/preview", ""), `{"t":"red","f":1}`)
	u.api(200, "POST", path+"/revive", "")
	contains(t, "revived", u.api(200, "GET", overview, ""), `"running":true`)
	u.ok("kill", id)
	u.api(200, "DELETE", overview, "")
	u.api(404, "GET", overview, "")

	told := decode[struct {
		Words string
		Next  []int64
	}](u, u.api(200, "POST", "/api/desktop/schedule", `{"schedule":"30 7 * * mon","timezone":"UTC"}`))
	equal(t, "words, and the time between runs", fmt.Sprint(told.Words, " ", told.Next[1]-told.Next[0]), "every Monday at 07:30 604800000")
	contains(t, "a bad schedule", u.api(400, "POST", "/api/desktop/schedule", `{"schedule":"soon"}`), "invalid_schedule")
	contains(t, "the plain list", u.fetch("GET", u.base()+"/sessions", "").body, "list.js")
}

func TestAPageThatDrawsNothingHoldsNothingUp(t *testing.T) {
	u := newUser(t)
	u.serve()
	id := u.script(`trap 'echo interrupted' INT; read _; seq -f '%079g' 60000; echo flooded; read _; read _`)
	ctx, cancel := context.WithTimeout(t.Context(), 2*testkit.WaitOptions)
	defer cancel()
	conn, _, err := socket.Dial(ctx, u.base()+"/api/sessions/"+id+"/terminal", nil)
	u.must(err)
	defer conn.Drop()
	u.must(conn.WriteBinary(ctx, []byte("\r")))
	u.awaitText(id, "flooded")
	u.must(conn.WriteBinary(ctx, []byte("\x03")))
	u.awaitText(id, "interrupted")

	var received []byte
	for !strings.Contains(string(received[max(len(received)-8192, 0):]), "interrupted") {
		data, isText, err := conn.Read(ctx)
		u.must(err)
		if !isText {
			received = append(received, data...)
			drawn, _ := json.Marshal(object{"drawn": len(data)})
			u.must(conn.WriteText(ctx, drawn))
		}
	}
	if len(received) > 2<<20 {
		t.Errorf("the page had to draw %d of 4.8 million bytes before it saw the end", len(received))
	}
}
