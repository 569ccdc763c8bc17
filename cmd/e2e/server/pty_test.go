package server_test

import (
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

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
	"localterm/viewer/socket"
)

type terminalItem struct {
	ID, Title, Command, Cwd, Status string
	Args                            []string
	PID                             int
}

func TestPTYRoutesAndTheirScope(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	project := filepath.Dir(u.Write("a project/é/file", ""))
	here, elsewhere := "?directory="+url.QueryEscape(project+"/"), "?directory=/usr"
	byCLI := u.Start("cat")
	plain := e2e.Decode[terminalItem](u, u.API(200, "POST", "/pty", ""))
	e2e.Equal(t, "defaults", fmt.Sprint(plain.Command, plain.Args, plain.Cwd), "/bin/sh[]"+u.Home)
	made := u.API(200, "POST", "/pty"+here, `{"title":"build","command":"sh","args":["-c","echo $A; cd /usr; exec sh"],"env":{"A":"set"}}`)
	item := e2e.Decode[terminalItem](u, made)
	path := "/pty/" + item.ID
	e2e.Equal(t, "item", fmt.Sprint(item), fmt.Sprint(terminalItem{item.ID, "build", "sh", project, "running", []string{"-c", "echo $A; cd /usr; exec sh"}, u.Status(item.ID).ChildPID}))
	u.AwaitText(item.ID, "set")
	e2e.Contains(t, "as a session", u.API(200, "GET", "/api/sessions/"+item.ID, ""), `"pinned":true`)

	ids := func(query string, headers ...string) (ids string) {
		for _, item := range e2e.Decode[[]terminalItem](u, u.Fetch("GET", u.Base()+"/pty"+query, "", headers...).Body) {
			ids += item.ID + " "
		}
		return ids
	}
	e2e.Equal(t, "all", ids(""), byCLI+" "+plain.ID+" "+item.ID+" ")
	e2e.Equal(t, "here", ids(here), item.ID+" ")
	e2e.Equal(t, "by header", ids("", "x-nikcli-directory", url.PathEscape(project)), item.ID+" ")
	e2e.Equal(t, "elsewhere", ids(elsewhere), "")
	for _, method := range []string{"GET", "PUT", "DELETE"} {
		u.API(404, method, path+elsewhere, "")
	}
	_, status, _ := socket.Dial(t.Context(), u.Base()+path+"/connect"+elsewhere, nil)
	e2e.Equal(t, "connect elsewhere", status, 404)

	u.API(200, "PUT", path+here, `{"title":"tests (watching)","size":{"rows":40,"cols":90}}`)
	e2e.Contains(t, "title", u.API(200, "GET", path, ""), `"title":"tests (watching)"`)
	e2e.Equal(t, "size", u.Turn(item.ID, "stty size").Output, "40 90")
	e2e.Equal(t, "delete", u.API(200, "DELETE", path+here, ""), "true")
	u.API(404, "GET", path, "")
}

func TestPTYSocketCarriesEveryByte(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Script(`stty -echo; echo before; read go; printf 'x\342\202'; read go; printf '\254 \377\376 y\n'; read line; echo "got $line"
		stty raw; echo raw; head -c 300000 | wc -c; cat wide; read go; echo bye`)
	wide := strings.Repeat("é€😀", 100_000)
	u.Write("wide", wide+"end")
	u.AwaitText(id, "before")
	link := u.ConnectPTY(id)
	link.Await("before")
	e2e.Contains(t, "clients", u.API(200, "GET", "/api/sessions/"+id, ""), `"clients":1`)
	link.Text = nil
	link.Press("\r")
	link.Await("x") // and half a character
	u.Must(link.Conn.WriteBinary(link.Ctx, []byte("\r")))
	link.Await("x€  y")
	e2e.Equal(t, "binary frames", string(link.Binary), "\xff\xfe")

	link.Conn.Close("")
	testkit.Eventually(t, "the detach", func() bool { return apiSessions(u)[0].Clients == 0 })
	link = u.ConnectPTY(id)
	link.Await("€")
	link.Press("é\r")
	link.Await("got é")
	link.Await("raw")
	link.Press(strings.Repeat("k", 300_000))
	link.Await("300000")
	link.Await("end")
	e2e.Equal(t, "wide text is whole", strings.Contains(string(link.Text), wide) && len(link.Binary) == 0, true)
	link.Press("\n")
	link.Await("bye")
	_, _, err := link.Conn.Read(link.Ctx)
	e2e.Contains(t, "the close", fmt.Sprint(err), "the program has ended")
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
	chromium, npm := testkit.Need(t, "chromium-headless-shell"), testkit.Need(t, "npm")
	u := e2e.NewUser(t)
	install := exec.Command(npm, "install", "--prefix", u.Home, "--prefer-offline", "--no-audit", "--no-fund", "--ignore-scripts", "--fetch-retries=0",
		"@xterm/xterm@5.5.0", "@xterm/addon-fit@0.10.0")
	if said, err := install.CombinedOutput(); err != nil {
		t.Logf("%v: %s", err, said)
		testkit.Missing(t, "xterm.js")
	}
	u.Write("node_modules/index.html", `<meta charset="utf-8">`+xtermPage)
	reports, pages := make(chan string, 100), http.NewServeMux()
	pages.Handle("/", http.FileServer(http.Dir(filepath.Join(u.Home, "node_modules"))))
	pages.HandleFunc("/report", func(_ http.ResponseWriter, r *http.Request) { reports <- r.FormValue("text") })
	site := httptest.NewServer(pages)
	defer site.Close()
	u.Write("state/config.json", `{"allowedOrigins":["`+site.URL+`"]}`)
	query := url.Values{"base": {u.Serve()}, "token": {u.OK("token")}, "directory": {u.Home}}

	flags := strings.Fields("--headless --enable-logging=stderr --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync --remote-debugging-port=0")
	if os.Getuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	browser := u.Command(chromium, append(flags, "--user-data-dir="+u.Home+"/browser", site.URL+"/?"+query.Encode())...)
	log, err := os.Create(filepath.Join(u.Home, "browser.log"))
	u.Must(err)
	defer log.Close()
	browser.SysProcAttr.Setpgid, browser.Stderr = true, log
	u.Must(browser.Start())
	defer func() {
		_ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL) // it may have ended
		_ = browser.Wait()
	}()
	select {
	case report := <-reports:
		e2e.Equal(t, "the page's report", report, "shown")
	case <-time.After(2 * testkit.Timeout):
		t.Fatalf("the page has reported nothing\nterminal: %s\nbrowser: %s", u.Try("tail", "shell"), u.HomeFile("browser.log"))
	}
}
