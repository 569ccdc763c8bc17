package agent_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestMCPServesTheTypeScriptClient(t *testing.T) {
	u := e2e.NewUser(t)
	script, err := filepath.Abs("testdata/mcp-client.cjs")
	u.Must(err)
	r := u.With("NODE_PATH=" + filepath.Join(testkit.CachedTool(u, "mcp-client"), "node_modules"))
	if ran := r.Finish(r.Command(testkit.Need(t, "node"), script)); ran.Code != 0 || ran.Stdout != "passed\n" {
		t.Fatal(ran)
	}
}

func TestMCPOutlastsBadLines(t *testing.T) {
	u := e2e.NewUser(t)
	p := u.OpenMCP()
	p.Say(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"exec","arguments":{"command":"until [ -e go ]; do sleep 0.05; done; echo fine"}}}`)
	for line, want := range map[string]string{
		"garbage": "-32700: ", `{"jsonrpc":`: "-32700: ", "{} {}": "-32700: ", "\r\n7": "-32600: ", "{}": "-32600: ", "[" + e2e.Rpc("ping", "{}") + "]": "-32600: ",
		e2e.ToolCall("exec", `{"session":"s","cwd":"/","command":"pwd"}`): "cwd is for a one-shot",
		e2e.ToolCall("exec", `{"command":"`+e2e.Kilobytes(3000, 0)+`"}`):  "over the limit of 1 MiB",
	} {
		p.Say(line)
		e2e.Contains(t, fmt.Sprintf("the answer to %.50q", line), u.ToolOutcome(p.Line()), want)
	}
	fmt.Fprint(p.Input, strings.Repeat("x", 1<<20+1))
	e2e.Contains(t, "the answer to a line that has not ended", u.ToolOutcome(p.Line()), "over the limit")
	p.Say("")
	u.Write("go", "")
	e2e.Contains(t, "the call under way", u.ToolOutcome(p.Line()), `"output":"fine"`)
}

func TestMCPAnswersWhatCameBeforeTheEndOfInput(t *testing.T) {
	u := e2e.NewUser(t)
	p := u.OpenMCP()
	p.Say(e2e.ToolCall("list", "{}"))
	u.Must(p.Input.Close())
	e2e.Contains(t, "the answer", u.ToolOutcome(p.Line()), `"total":0`)
}

func TestMCPLeavesNoOneShotBehind(t *testing.T) {
	for name, leave := range map[string]func(e2e.McpPipe) error{
		"end of input": func(p e2e.McpPipe) error { return p.Input.Close() },
		"terminated":   func(p e2e.McpPipe) error { return p.Cmd.Process.Signal(syscall.SIGTERM) },
		"killed":       func(p e2e.McpPipe) error { return p.Cmd.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			u := e2e.NewUser(t)
			p := u.OpenMCP()
			p.Say(e2e.ToolCall("run", `{"name":"stays","command":["cat"]}`))
			p.Line()
			p.Say(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"exec","arguments":{"command":"sleep 600 & echo $! > job; wait"}}}`)
			job := u.AwaitPID("job")
			u.Must(leave(p))
			testkit.Eventually(t, "the one-shot's end", func() bool { return !u.Alive(job) && u.SessionFolders() == 1 })
			_, code := p.Wait()
			e2e.Equal(t, "a clean exit", code == 0, name != "killed")
			e2e.Equal(t, "the session", u.Status("stays").Status, "running")
		})
	}
}
