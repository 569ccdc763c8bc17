package viewer_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
	"localterm/viewer/socket"
)

// withOpener gives the user a browser that only notes what it is to open.
func withOpener(u *e2e.User) *e2e.User {
	return u.With("BROWSER=" + u.Write("opener", "#!/bin/sh\necho \"$1\" >> "+u.Home+"/opened\n"))
}

func awaitOpened(u *e2e.User, address string) {
	u.Helper()
	testkit.Eventually(u, address+" is opened", func() bool { return strings.HasSuffix(u.HomeFile("opened"), address+"\n") })
}

func TestOpenCallsTheBrowser(t *testing.T) {
	u := withOpener(e2e.NewUser(t))
	id := u.Start("--name", "work", "--", "cat")
	u.Serve("--open")
	awaitOpened(u, u.Base()+"/")
	e2e.Equal(t, "open", u.OK("open", "work"), u.Base()+"/?sid="+id)
	awaitOpened(u, u.Base()+"/?sid="+id)
	e2e.Equal(t, "open without an id", u.OK("open"), u.Base()+"/")
	u.Fails(1, "nothing", "open", "nothing")
	blind := u.With("BROWSER=false").Try("session", "attach", "work")
	e2e.Contains(t, "without a browser", blind.Stderr+blind.Stdout, "no browser was opened: false: exit status 1\n"+u.Base()+"/?sid="+id)

	e2e.Equal(t, "the default", u.API(200, "GET", "/api/desktop/settings", ""), `{"openRunTabs":false}`)
	u.API(200, "PUT", "/api/desktop/settings", `{"openRunTabs":true}`)
	made := u.API(201, "POST", "/api/automations", `{"name":"a","trigger":{"kind":"webhook"},"cwd":"/","runner":{"kind":"shell","command":"true"}}`)
	run := u.API(200, "POST", "/api/automations/"+e2e.Decode[struct{ Automation struct{ ID string } }](u, made).Automation.ID+"/run", "")
	awaitOpened(u, u.Base()+"/?run="+e2e.Decode[struct{ RunID string }](u, run).RunID)

	u.Write("state/config.json", `{"version":1,"requireToken":true}`)
	e2e.Contains(t, "where the token is required", u.OK("open", "work"), "/login?sid="+id+"#")
}

func TestDesktopRoutes(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Script(`printf '\033[31mred\n'; read _`)
	path, overview := "/api/sessions/"+id, "/api/desktop/sessions/"+id
	u.AwaitText(id, "red")

	for name, want := range map[string]string{"shot.png": "shot.png", "..%2F..%2Fmeta.json": "meta.json", "..": "file", "": "file", "a%0A%1B%27b": "a___b"} {
		stored := e2e.Decode[struct{ Path string }](u, u.API(201, "POST", path+"/upload?name="+name, "\x00\xff")).Path
		content, err := os.ReadFile(stored)
		u.Must(err)
		e2e.Equal(t, "the file", filepath.Base(stored)+string(content), want+"\x00\xff")
		e2e.Equal(t, "its place", filepath.Dir(filepath.Dir(stored)), u.File(id, "uploads"))
	}
	e2e.Contains(t, "a large file", u.API(413, "POST", path+"/upload?name=big", strings.Repeat("x", 64<<20+1)), "64 MiB")
	left, _ := filepath.Glob(u.File(id, "uploads/*"))
	e2e.Equal(t, "uploads", len(left), 5)

	view := u.Base() + "/view/"
	e2e.Equal(t, "an upload by the watch link", u.Fetch("POST", view+watchToken(u, id)+"/upload", "x").Status, 403)
	e2e.Equal(t, "an upload by the control link", u.Fetch("POST", view+u.Status(id).Token+"/upload", "x").Status, 201)

	u.API(409, "DELETE", overview, "")
	u.OK("kill", id)
	u.API(404, "POST", path+"/upload", "late")
	e2e.Contains(t, "the list", u.API(200, "GET", "/api/desktop/sessions", ""), `"running":false`)
	e2e.Contains(t, "the last screen", u.API(200, "GET", path+"/preview", ""), `{"t":"red","f":1}`)
	u.API(200, "POST", path+"/revive", "")
	e2e.Contains(t, "revived", u.API(200, "GET", overview, ""), `"running":true`)
	u.OK("kill", id)
	u.API(200, "DELETE", overview, "")
	u.API(404, "GET", overview, "")

	told := e2e.Decode[struct {
		Words string
		Next  []int64
	}](u, u.API(200, "POST", "/api/desktop/schedule", `{"schedule":"30 7 * * mon","timezone":"UTC"}`))
	e2e.Equal(t, "words, and the time between runs", fmt.Sprint(told.Words, " ", told.Next[1]-told.Next[0]), "every Monday at 07:30 604800000")
	e2e.Contains(t, "a bad schedule", u.API(400, "POST", "/api/desktop/schedule", `{"schedule":"soon"}`), "invalid_schedule")
	e2e.Contains(t, "the plain list", u.Fetch("GET", u.Base()+"/sessions", "").Body, "list.js")
}

func TestAPageThatDrawsNothingHoldsNothingUp(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Script(`trap 'echo interrupted' INT; read _; seq -f '%079g' 60000; echo flooded; read _; read _`)
	ctx, cancel := context.WithTimeout(t.Context(), 2*testkit.Timeout)
	defer cancel()
	conn, _, err := socket.Dial(ctx, u.Base()+"/api/sessions/"+id+"/terminal", nil)
	u.Must(err)
	defer conn.Drop()
	u.Must(conn.WriteBinary(ctx, []byte("\r")))
	u.AwaitText(id, "flooded")
	u.Must(conn.WriteBinary(ctx, []byte("\x03")))
	u.AwaitText(id, "interrupted")

	var received []byte
	for !strings.Contains(string(received[max(len(received)-8192, 0):]), "interrupted") {
		data, isText, err := conn.Read(ctx)
		u.Must(err)
		if !isText {
			received = append(received, data...)
			drawn, _ := json.Marshal(e2e.Object{"drawn": len(data)})
			u.Must(conn.WriteText(ctx, drawn))
		}
	}
	if len(received) > 2<<20 {
		t.Errorf("the page had to draw %d of 4.8 million bytes before it saw the end", len(received))
	}
}
