package main_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"localterm/registry/testkit"
	"localterm/viewer/socket"
)

type terminalItem struct {
	ID, Title, Command, Cwd, Status string
	Args                            []string
	PID                             int
}

// A ptyLink is a websocket to a terminal.
type ptyLink struct {
	*user
	ctx          context.Context
	conn         *socket.Conn
	text, binary []byte // what has come in each kind of frame
}

func (u *user) connectPTY(id string) *ptyLink {
	u.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*testkit.WaitOptions)
	u.Cleanup(cancel)
	conn, _, err := socket.Dial(ctx, u.base()+"/pty/"+id+"/connect", nil)
	u.must(err)
	u.Cleanup(conn.Drop)
	return &ptyLink{user: u, ctx: ctx, conn: conn}
}

func (l *ptyLink) press(keys string) { l.must(l.conn.WriteText(l.ctx, []byte(keys))) }

// await reads until the text frames have brought want.
func (l *ptyLink) await(want string) {
	l.Helper()
	for from := 0; !strings.Contains(string(l.text[from:]), want); {
		from = max(len(l.text)-len(want), 0)
		frame, isText, err := l.conn.Read(l.ctx)
		switch {
		case err != nil:
			l.Fatalf("%v while waiting for %q after %q", err, want, l.text[max(len(l.text)-1000, 0):])
		case !isText:
			l.binary = append(l.binary, frame...)
		case utf8.Valid(frame):
			l.text = append(l.text, frame...)
		default:
			l.Fatalf("a text frame is not UTF-8: %.200q", frame)
		}
	}
}

func TestPTYRoutesAndTheirScope(t *testing.T) {
	u := newUser(t)
	u.serve()
	project := filepath.Dir(u.write("a project/é/file", ""))
	here, elsewhere := "?directory="+url.QueryEscape(project+"/"), "?directory=/usr"
	byCLI := u.start("cat")
	plain := decode[terminalItem](u, u.api(200, "POST", "/pty", ""))
	equal(t, "defaults", fmt.Sprint(plain.Command, plain.Args, plain.Cwd), "/bin/sh[]"+u.home)
	made := u.api(200, "POST", "/pty"+here, `{"title":"build","command":"sh","args":["-c","echo $A; cd /usr; exec sh"],"env":{"A":"set"}}`)
	item := decode[terminalItem](u, made)
	path := "/pty/" + item.ID
	equal(t, "item", fmt.Sprint(item), fmt.Sprint(terminalItem{item.ID, "build", "sh", project, "running", []string{"-c", "echo $A; cd /usr; exec sh"}, u.status(item.ID).ChildPID}))
	u.awaitText(item.ID, "set")
	contains(t, "as a session", u.api(200, "GET", "/api/sessions/"+item.ID, ""), `"pinned":true`)

	ids := func(query string, headers ...string) (ids string) {
		for _, item := range decode[[]terminalItem](u, u.fetch("GET", u.base()+"/pty"+query, "", headers...).body) {
			ids += item.ID + " "
		}
		return ids
	}
	equal(t, "all", ids(""), byCLI+" "+plain.ID+" "+item.ID+" ")
	equal(t, "here", ids(here), item.ID+" ")
	equal(t, "by header", ids("", "x-nikcli-directory", url.PathEscape(project)), item.ID+" ")
	equal(t, "elsewhere", ids(elsewhere), "")
	for _, method := range []string{"GET", "PUT", "DELETE"} {
		u.api(404, method, path+elsewhere, "")
	}
	_, status, _ := socket.Dial(t.Context(), u.base()+path+"/connect"+elsewhere, nil)
	equal(t, "connect elsewhere", status, 404)

	u.api(200, "PUT", path+here, `{"title":"tests (watching)","size":{"rows":40,"cols":90}}`)
	contains(t, "title", u.api(200, "GET", path, ""), `"title":"tests (watching)"`)
	equal(t, "size", u.turn(item.ID, "stty size").Output, "40 90")
	equal(t, "delete", u.api(200, "DELETE", path+here, ""), "true")
	u.api(404, "GET", path, "")
}

func TestPTYSocketCarriesEveryByte(t *testing.T) {
	u := newUser(t)
	u.serve()
	id := u.script(`stty -echo; echo before; read go; printf 'x\342\202'; read go; printf '\254 \377\376 y\n'; read line; echo "got $line"
		stty raw; echo raw; head -c 300000 | wc -c; cat wide; read go; echo bye`)
	wide := strings.Repeat("é€😀", 100_000)
	u.write("wide", wide+"end")
	u.awaitText(id, "before")
	link := u.connectPTY(id)
	link.await("before")
	contains(t, "clients", u.api(200, "GET", "/api/sessions/"+id, ""), `"clients":1`)
	link.text = nil
	link.press("\r")
	link.await("x") // and half a character
	u.must(link.conn.WriteBinary(link.ctx, []byte("\r")))
	link.await("x€  y")
	equal(t, "binary frames", string(link.binary), "\xff\xfe")

	link.conn.Close("")
	testkit.Eventually(t, "the detach", func() bool { return u.apiSessions()[0].Clients == 0 })
	link = u.connectPTY(id)
	link.await("€")
	link.press("é\r")
	link.await("got é")
	link.await("raw")
	link.press(strings.Repeat("k", 300_000))
	link.await("300000")
	link.await("end")
	equal(t, "wide text is whole", strings.Contains(string(link.text), wide) && len(link.binary) == 0, true)
	link.press("\n")
	link.await("bye")
	_, _, err := link.conn.Read(link.ctx)
	contains(t, "the close", fmt.Sprint(err), "the program has ended")
}

const xtermPage = `<!doctype html><link rel="stylesheet" href="/@xterm/xterm/css/xterm.css"><div id="terminal" style="width:600px;height:300px"></div>
<script src="/@xterm/xterm/lib/xterm.js"></script><script src="/@xterm/addon-fit/lib/addon-fit.js"></script>
<script type="module">
onerror = onunhandledrejection = (event) => report(event.reason ?? event);
const report = (text) => fetch("/report?text=" + encodeURIComponent(text));
const {base, token, directory} = Object.fromEntries(new URLSearchParams(location.search));
const call = async (method, path, body) => (await fetch(base + path, {method, body: JSON.stringify(body),
  headers: {authorization: "Bearer " + token, "content-type": "application/json", "x-nikcli-directory": directory}})).json();
try {
  const pty = await call("POST", "/pty", {title: "shell", cwd: directory});
  const term = new Terminal({convertEol: true}), fit = new FitAddon.FitAddon();
  term.loadAddon(fit);
  term.open(document.getElementById("terminal"));
  fit.fit();
  const socket = new WebSocket(base.replace("http", "ws") + "/pty/" + pty.id + "/connect?" + new URLSearchParams({directory, token}));
  socket.binaryType = "arraybuffer";
  socket.onerror = () => report("the socket failed");
  socket.onopen = async () => {
    await call("PUT", "/pty/" + pty.id, {size: {rows: term.rows, cols: term.cols}});
    term.input("echo; echo €$((6*7)) $(stty size)\r");
  };
  term.onData((data) => socket.send(data));
  socket.onmessage = ({data}) => term.write(typeof data === "string" ? data : new Uint8Array(data), () => {
    for (let row = 0; row < term.rows; row++) {
      const text = term.buffer.active.getLine(term.buffer.active.baseY + row).translateToString(true);
      if (text === "€42 " + term.rows + " " + term.cols) report("shown");
    }
  });
} catch (error) { report(error); }
</script>`

func TestXtermPageOfAListedOrigin(t *testing.T) {
	chromium, npm := testkit.Need(t, "chromium"), testkit.Need(t, "npm")
	u := newUser(t)
	install := exec.Command(npm, "install", "--prefix", u.home, "--prefer-offline", "--no-audit", "--no-fund", "--ignore-scripts", "--fetch-retries=0",
		"@xterm/xterm@5.5.0", "@xterm/addon-fit@0.10.0")
	if said, err := install.CombinedOutput(); err != nil {
		t.Logf("%v: %s", err, said)
		testkit.Missing(t, "xterm.js")
	}
	u.write("node_modules/index.html", `<meta charset="utf-8">`+xtermPage)
	reports, pages := make(chan string, 100), http.NewServeMux()
	pages.Handle("/", http.FileServer(http.Dir(filepath.Join(u.home, "node_modules"))))
	pages.HandleFunc("/report", func(_ http.ResponseWriter, r *http.Request) { reports <- r.FormValue("text") })
	site := httptest.NewServer(pages)
	defer site.Close()
	u.write("state/config.json", `{"allowedOrigins":["`+site.URL+`"]}`)
	query := url.Values{"base": {u.serve()}, "token": {u.ok("token")}, "directory": {u.home}}

	flags := strings.Fields("--headless --enable-logging=stderr --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync --remote-debugging-port=0")
	if os.Getuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	browser := u.command(chromium, append(flags, "--user-data-dir="+u.home+"/browser", site.URL+"/?"+query.Encode())...)
	log, err := os.Create(filepath.Join(u.home, "browser.log"))
	u.must(err)
	defer log.Close()
	browser.SysProcAttr.Setpgid, browser.Stderr = true, log
	u.must(browser.Start())
	defer func() {
		_ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL) // it may have ended
		_ = browser.Wait()
	}()
	select {
	case report := <-reports:
		equal(t, "the page's report", report, "shown")
	case <-time.After(2 * testkit.WaitOptions):
		t.Fatalf("the page has reported nothing\nterminal: %s\nbrowser: %s", u.try("tail", "shell"), u.homeFile("browser.log"))
	}
}
