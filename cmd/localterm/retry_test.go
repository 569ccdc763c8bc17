package main_test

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

func (u *user) awaitFile(name string) {
	u.Helper()
	testkit.Eventually(u.T, name, func() bool { return u.fileText(name) != "" })
}

func (u *user) loseHost(id string, signal syscall.Signal) {
	u.Helper()
	u.must(syscall.Kill(u.status(id).PID, signal))
	u.awaitExit(id)
}

func TestAKeyBelongsToOneCall(t *testing.T) {
	u := newUser(t)
	u.serve()
	id := u.start("sh")
	u.turn(id, "echo ran >> count", "--key", "turned")
	u.ok("send", id, "true", "--enter", "--key", "sent")
	for _, args := range [][]string{
		{"turn", id, "echo other >> count", "--key", "turned"},
		{"turn", id, "echo ran >> count", "--interrupt", "--key", "turned"},
		{"send", id, "echo ran >> count", "--enter", "--key", "turned"},
		{"session", "exec", id, "echo ran >> count", "--key", "turned"},
		{"tell", id, "echo ran >> count", "--key", "turned"},
		{"send", id, "true", "--key", "sent"},
		{"send", id, "true", "--enter", "--paste", "--key", "sent"},
	} {
		u.fails(1, "another text, verb or options", args...)
	}
	contains(t, "the route's refusal", u.api(400, "POST", "/api/sessions/"+id+"/turn", `{"text":"other","key":"turned"}`), "another text")
	u.turn(id, "echo ran >> count", "--key", "turned", "--timeout-ms", "60000")
	equal(t, "what ran", u.turn(id, "cat count").Output, "ran")
}

func TestASendCutByCtrlCIsNotTypedAgain(t *testing.T) {
	u := newUser(t)
	id := u.script(`trap '' INT; echo deaf; while :; do sleep 1; done`)
	u.awaitText(id, "deaf")
	flood := u.stdin(strings.Repeat("line\n", 100000))
	flood.ok("send", id, "--stdin", "--key", "k")
	u.ok("send", id, "\x03")
	flood.fails(1, "may have run", "send", id, "--stdin", "--key", "k")
}

func TestAKeyOutlivesItsHost(t *testing.T) {
	for name, v := range typingVerbs {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			id := u.start(v.program...)
			call := func(text string, flags ...string) []string {
				return slices.Concat(v.verb, []string{id, text}, v.flags, flags)
			}
			u.ok(call("true")...)
			if _, err := os.Stat(u.file(id, registry.KeysFile)); err == nil {
				t.Error("a made-up key was stored")
			}

			keyed := call("echo ran >> count; read -r stay", "--key", "my-key")
			first := u.later(keyed...)
			u.awaitFile("count")
			u.loseHost(id, syscall.SIGKILL)
			if r := first(); r.code != 0 {
				contains(t, "the first try's error", r.stderr, "may have run")
			}
			u.ok("revive", id)
			u.fails(1, "may have run", keyed...)
			u.ok(call("echo new > next", "--key", "new-key")...)
			u.awaitFile("next")
			equal(t, "what ran", u.fileText("count"), "ran\n")

			stored, err := os.ReadFile(u.file(id, registry.KeysFile))
			u.must(err)
			if len(stored) != 2*16 || bytes.Contains(stored, []byte("key")) {
				t.Errorf("two keys are stored as %q", stored)
			}
		})
	}
}

func TestARemoteRepeatTypesNothingIntoARevivedSession(t *testing.T) {
	u := newUser(t)
	box := u.box()
	id := u.start("--on", "box", "--name", "work", "sh")
	turned := u.later("turn", id, "echo ran >> count; sleep 600")
	box.awaitFile("count")
	box.Cut()
	box.loseHost("work", syscall.SIGKILL)
	box.ok("revive", "work")
	box.Mend()
	contains(t, "error", turned().stderr, "may have run")
	equal(t, "what ran", u.turn(id, "cat count").Output, "ran")
}

// postToHost leaves a request in a host's socket, which it can also do while the host is stopped.
func (u *user) postToHost(id, path string, request any) *net.UnixConn {
	u.Helper()
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: u.file(id, registry.SocketFile)})
	u.must(err)
	u.Cleanup(func() { conn.Close() })
	body, err := json.Marshal(request)
	u.must(err)
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: h\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
	u.must(err)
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
			u := newUser(t)
			id := u.start(v.program...)
			u.ok("wait-idle", id)
			path := "/" + strings.Replace(name, "tell", "inject", 1)
			host := u.status(id).PID
			u.must(syscall.Kill(host, syscall.SIGSTOP))
			testkit.Eventually(t, "the host to stop", func() bool { return procs.IsStopped(host) })
			if name == "turn" {
				u.fails(1, "will not begin to type", "turn", id, text, "--timeout-ms", "100")
			}
			for range 10 { // whose callers were killed, or gave up before the timeout
				// Not Close, since a child that another test is starting may hold a copy of the descriptor.
				u.must(u.postToHost(id, path, requests(0)[name]).CloseWrite())
			}
			expired := u.postToHost(id, path, requests(wire.DeadlineIn(0) - 10)[name])
			u.must(syscall.Kill(host, syscall.SIGCONT))
			_, err := io.ReadAll(expired)
			u.must(err)

			u.ok(slices.Concat(v.verb, []string{id, "echo afresh >> count", "--key", "k"}, v.flags)...)
			u.awaitFile("count")
			equal(t, "what ran", u.fileText("count"), "afresh\n")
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
			u := newUser(t)
			u.serve()
			id := u.script(`printf '> '; read -r line; echo yes > began; exec sleep 600`)
			waits := [][]string{
				{"wait-idle", id, "--json", "--quiet-ms", "600000"},
				{"wait", id, "--json"},
				{"wait", id, "--json", "--text", "never"},
				{"session", "wait", id, "--json", "--text", "never"},
			}
			var underWay []func() result
			for _, args := range waits {
				underWay = append(underWay, u.later(args...))
			}
			underWay = append(underWay, u.later("turn", id, "go", "--json", "--until", "never"))
			u.awaitFile("began")
			status := u.status(id)
			pid := status.ChildPID
			if end.ofHost {
				pid = status.PID
			}
			u.must(syscall.Kill(pid, end.signal))

			want := `"` + end.want + `"`
			for _, wait := range underWay {
				contains(t, "a wait under way", wait().stdout, want)
			}
			for _, args := range waits {
				contains(t, fmt.Sprint(args, " afterwards"), u.try(args...).stdout, want)
			}
			mcp := u.openMCP()
			for _, arguments := range []string{`{"session":%q}`, `{"session":%q,"text":"never"}`} {
				mcp.say(toolCall("wait", fmt.Sprintf(arguments, id)))
				contains(t, "the tool's result", u.toolOutcome(mcp.line()), want)
			}
		})
	}
}

func TestTheTurnRouteTellsOfALostHost(t *testing.T) {
	u := newUser(t)
	u.serve()
	id := u.start("sh")
	body := fmt.Sprintf(`{"text":"kill -KILL %d","until":"never"}`, u.status(id).PID)
	contains(t, "the reply", u.api(200, "POST", "/api/sessions/"+id+"/turn", body), `"reason":"lost"`)
}
