package viewer_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// A webKit is a WebDriver session in the engine that iPhones have.
type webKit struct {
	*e2e.User
	url string
}

// startGroup runs a program until the test ends, and then ends it with its children.
func startGroup(u *e2e.User, program string, args ...string) *bufio.Reader {
	u.Helper()
	cmd := exec.Command(testkit.Need(u, program), args...) // u.Command would allow it less time than the test may take
	cmd.Env = u.Command(program).Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := cmd.StdoutPipe()
	u.Must(err)
	u.Must(cmd.Start())
	u.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) // it may have ended
		_ = cmd.Wait()                                      // by that signal
	})
	return bufio.NewReader(output)
}

func openWebKit(u *e2e.User) *webKit {
	u.Helper()
	display, err := startGroup(u, "Xvfb", "-displayfd", "1", "-nolisten", "tcp").ReadString('\n')
	u.Must(err)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	u.Must(err)
	address := listener.Addr().String()
	u.Must(listener.Close())
	_, port, _ := strings.Cut(address, ":")
	desktop := u.With("DISPLAY=:"+strings.TrimSpace(display), "WEBKIT_DISABLE_COMPOSITING_MODE=1", "NO_AT_BRIDGE=1")
	startGroup(desktop, "WebKitWebDriver", "--port="+port)
	testkit.Eventually(u, "WebKit's driver", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	w := &webKit{u, "http://" + address + "/session"}
	w.url += "/" + e2e.Decode[struct{ SessionID string }](u, w.post("", e2e.Object{"capabilities": e2e.Object{}})).SessionID
	return w
}

// post runs a command, and gives its value as JSON.
func (w *webKit) post(path string, body e2e.Object) string {
	w.Helper()
	data, err := json.Marshal(body)
	w.Must(err)
	patient := http.Client{Timeout: 4 * testkit.Timeout} // the first command starts the browser
	reply, err := patient.Post(w.url+path, "application/json", bytes.NewReader(data))
	w.Must(err)
	defer reply.Body.Close()
	var result struct{ Value json.RawMessage }
	w.Must(json.NewDecoder(reply.Body).Decode(&result))
	if reply.StatusCode != http.StatusOK {
		w.Fatalf("%s %s: %s", path, data, result.Value)
	}
	return string(result.Value)
}

func (w *webKit) until(script string) {
	w.Helper()
	body := e2e.Object{"script": "const $ = (s) => document.querySelector(s); return " + script, "args": []any{}}
	testkit.Eventually(w, script, func() bool { return w.post("/execute/sync", body) == "true" })
}

func (w *webKit) shows(selector, text string) {
	w.Helper()
	w.until(fmt.Sprintf("$(%s)?.innerText.includes(%s)", quoted(selector), quoted(text)))
}

// element is the path of an element's commands, once it is laid out.
func (w *webKit) element(selector string) (path string) {
	w.Helper()
	w.until("$(" + quoted(selector) + ")?.offsetWidth > 0")
	for _, id := range e2e.Decode[map[string]string](w.User, w.post("/element", e2e.Object{"using": "css selector", "value": selector})) {
		path = "/element/" + id
	}
	return path
}

func (w *webKit) tap(selector string) {
	w.Helper()
	w.post(w.element(selector)+"/click", e2e.Object{})
}

func (w *webKit) enter(selector, text string) {
	w.Helper()
	w.post(w.element(selector)+"/value", e2e.Object{"text": text})
}

func TestPhoneWorksInWebKit(t *testing.T) {
	u := e2e.NewUser(t)
	w := openWebKit(u)
	id := u.Script(`printf 'Deploy? [y/N] '; read a; printf 'Name: '; read b; stty -echo; printf 'Password: '; read c
		printf '\033[?1049h\033[H%s' "$a,$b,$c"; exec sleep 600`)
	w.post("/url", e2e.Object{"url": u.Serve() + "/sessions"})
	w.tap(".entry")
	w.shows("#question", "Deploy?")
	w.tap(".card fieldset:enabled button")
	w.shows("#rows", "Name:")
	w.tap(typeTab)
	w.enter("#line", "abx")
	w.tap("[data-key=Backspace]")
	w.until("$('#line').value == 'ab'")
	w.tap("#send-line")
	w.enter("#secret", "hunter2")
	w.tap("#send-line")
	w.shows("#rows", "y,ab,hunter2")

	w.tap(messageTab)
	w.enter("#note", "well done")
	w.tap("#send-note")
	w.shows(".pending", "Not read yet")
	w.tap("#open-display")
	w.until("$('#display').getAnimations().length == 0")
	w.tap("#fit-phone-setting")
	testkit.Eventually(t, "the page's size", func() bool { return u.Status(id).Cols != 120 })
	w.tap("#back")
	awaitColumns(u, id, 120)
}
