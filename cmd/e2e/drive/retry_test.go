package drive_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/testkit"
)

// typingVerbs have a program that each can type a command to, which tell will not do to a shell.
var typingVerbs = map[string]struct{ verb, flags, program []string }{
	"send": {[]string{"send"}, []string{"--enter"}, []string{"sh"}},
	"turn": {[]string{"turn"}, nil, []string{"sh"}},
	"exec": {[]string{"session", "exec"}, nil, []string{"sh"}},
	"tell": {[]string{"tell"}, []string{"--wait"}, []string{"--", "sh", "-c", `while printf '> '; read -r line; do eval "$line"; done`}},
}

func awaitFile(u *e2e.User, name string) {
	u.Helper()
	testkit.Eventually(u.T, name, func() bool { return u.FileText(name) != "" })
}

func TestAKeyBelongsToOneCall(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Start("sh")
	u.Turn(id, "echo ran >> count", "--key", "turned")
	u.OK("send", id, "true", "--enter", "--key", "sent")
	for _, args := range [][]string{
		{"turn", id, "echo other >> count", "--key", "turned"},
		{"turn", id, "echo ran >> count", "--interrupt", "--key", "turned"},
		{"send", id, "echo ran >> count", "--enter", "--key", "turned"},
		{"session", "exec", id, "echo ran >> count", "--key", "turned"},
		{"tell", id, "echo ran >> count", "--key", "turned"},
		{"send", id, "true", "--key", "sent"},
		{"send", id, "true", "--enter", "--paste", "--key", "sent"},
	} {
		u.Fails(1, "another text, verb or options", args...)
	}
	e2e.Contains(t, "the route's refusal", u.API(400, "POST", "/api/sessions/"+id+"/turn", `{"text":"other","key":"turned"}`), "another text")
	u.Turn(id, "echo ran >> count", "--key", "turned", "--timeout-ms", "60000")
	e2e.Equal(t, "what ran", u.Turn(id, "cat count").Output, "ran")
}

func TestASendCutByCtrlCIsNotTypedAgain(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`trap '' INT; echo deaf; while :; do sleep 1; done`)
	u.AwaitText(id, "deaf")
	flood := u.Stdin(strings.Repeat("line\n", 100000))
	flood.OK("send", id, "--stdin", "--key", "k")
	u.OK("send", id, "\x03")
	flood.Fails(1, "may have run", "send", id, "--stdin", "--key", "k")
}

func TestAKeyOutlivesItsHost(t *testing.T) {
	for name, v := range typingVerbs {
		t.Run(name, func(t *testing.T) {
			u := e2e.NewUser(t)
			id := u.Start(v.program...)
			call := func(text string, flags ...string) []string {
				return slices.Concat(v.verb, []string{id, text}, v.flags, flags)
			}
			u.OK(call("true")...)
			if _, err := os.Stat(u.File(id, registry.KeysFile)); err == nil {
				t.Error("a made-up key was stored")
			}

			keyed := call("echo ran >> count; read -r stay", "--key", "my-key")
			first := u.Later(keyed...)
			awaitFile(u, "count")
			u.LoseHost(id, syscall.SIGKILL)
			if r := first(); r.Code != 0 {
				e2e.Contains(t, "the first try's error", r.Stderr, "may have run")
			}
			u.OK("revive", id)
			u.Fails(1, "may have run", keyed...)
			u.OK(call("echo new > next", "--key", "new-key")...)
			awaitFile(u, "next")
			e2e.Equal(t, "what ran", u.FileText("count"), "ran\n")

			stored, err := os.ReadFile(u.File(id, registry.KeysFile))
			u.Must(err)
			if len(stored) != 2*16 || bytes.Contains(stored, []byte("key")) {
				t.Errorf("two keys are stored as %q", stored)
			}
		})
	}
}

func TestARemoteRepeatTypesNothingIntoARevivedSession(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	id := u.Start("--on", "box", "--name", "work", "sh")
	turned := u.Later("turn", id, "echo ran >> count; sleep 600")
	awaitFile(box.User, "count")
	box.Cut()
	box.LoseHost("work", syscall.SIGKILL)
	box.OK("revive", "work")
	box.Mend()
	e2e.Contains(t, "error", turned().Stderr, "may have run")
	e2e.Equal(t, "what ran", u.Turn(id, "cat count").Output, "ran")
}

// postToHost leaves a request in a host's socket, which it can also do while the host is stopped.
func postToHost(u *e2e.User, id, path string, request any) *net.UnixConn {
	u.Helper()
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: u.File(id, registry.SocketFile)})
	u.Must(err)
	u.Cleanup(func() { conn.Close() })
	body, err := json.Marshal(request)
	u.Must(err)
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: h\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
	u.Must(err)
	return conn
}

func TestAContinuedHostTypesNothingLate(t *testing.T) {
	const text = "echo late >> count"
	requests := func(deadline wire.Deadline) map[string]any {
		input := wire.Input{Text: text, Key: "k", Deadline: deadline}
		return map[string]any{
			"send": wire.SendRequest{Input: input, Enter: true},
			"turn": wire.TurnRequest{Input: input},
			"exec": wire.ExecRequest{Command: []byte(text), Key: "k", Deadline: deadline},
			"tell": wire.InjectRequest{Text: text, Key: "k", Deadline: deadline},
		}
	}
	for name, v := range typingVerbs {
		t.Run(name, func(t *testing.T) {
			u := e2e.NewUser(t)
			id := u.Start(v.program...)
			u.OK("wait-idle", id)
			path := "/" + strings.Replace(name, "tell", "inject", 1)
			host := u.Status(id).PID
			u.Must(syscall.Kill(host, syscall.SIGSTOP))
			testkit.Eventually(t, "the host to stop", func() bool { return procs.IsStopped(host) })
			if name == "turn" {
				u.Fails(1, "will not begin to type", "turn", id, text, "--timeout-ms", "100")
			}
			for range 10 { // whose callers were killed, or gave up before the timeout
				// Not Close, since a child that another test is starting may hold a copy of the descriptor.
				u.Must(postToHost(u, id, path, requests(0)[name]).CloseWrite())
			}
			expired := postToHost(u, id, path, requests(wire.DeadlineIn(0) - 10)[name])
			u.Must(syscall.Kill(host, syscall.SIGCONT))
			_, err := io.ReadAll(expired)
			u.Must(err)

			u.OK(slices.Concat(v.verb, []string{id, "echo afresh >> count", "--key", "k"}, v.flags)...)
			awaitFile(u, "count")
			e2e.Equal(t, "what ran", u.FileText("count"), "afresh\n")
		})
	}
}

func TestEveryWaitTellsALostHostFromAnExit(t *testing.T) {
	for name, end := range map[string]struct {
		signal syscall.Signal
		ofHost bool
		want   string
	}{
		"host killed":     {syscall.SIGKILL, true, "lost"},
		"host terminated": {syscall.SIGTERM, true, "lost"},
		"program killed":  {syscall.SIGKILL, false, "exited"},
	} {
		t.Run(name, func(t *testing.T) {
			u := e2e.NewUser(t)
			u.Serve()
			id := u.Script(`printf '> '; read -r line; echo yes > began; exec sleep 600`)
			waits := [][]string{
				{"wait-idle", id, "--json", "--quiet-ms", "600000"},
				{"wait", id, "--json"},
				{"wait", id, "--json", "--text", "never"},
				{"session", "wait", id, "--json", "--text", "never"},
			}
			var underWay []func() e2e.Result
			for _, args := range waits {
				underWay = append(underWay, u.Later(args...))
			}
			underWay = append(underWay, u.Later("turn", id, "go", "--json", "--until", "never"))
			awaitFile(u, "began")
			status := u.Status(id)
			pid := status.ChildPID
			if end.ofHost {
				pid = status.PID
			}
			u.Must(syscall.Kill(pid, end.signal))

			want := `"` + end.want + `"`
			for _, wait := range underWay {
				e2e.Contains(t, "a wait under way", wait().Stdout, want)
			}
			for _, args := range waits {
				e2e.Contains(t, fmt.Sprint(args, " afterwards"), u.Try(args...).Stdout, want)
			}
			mcp := u.OpenMCP()
			for _, arguments := range []string{`{"session":%q}`, `{"session":%q,"text":"never"}`} {
				mcp.Say(e2e.ToolCall("wait", fmt.Sprintf(arguments, id)))
				e2e.Contains(t, "the tool's result", u.ToolOutcome(mcp.Line()), want)
			}
		})
	}
}

func TestTheTurnRouteTellsOfALostHost(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Start("sh")
	body := fmt.Sprintf(`{"text":"kill -KILL %d","until":"never"}`, u.Status(id).PID)
	e2e.Contains(t, "the reply", u.API(200, "POST", "/api/sessions/"+id+"/turn", body), `"reason":"lost"`)
}
