package main_test

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

func TestMCPServesTheTypeScriptClient(t *testing.T) {
	u := newUser(t)
	script, err := filepath.Abs("testdata/mcp-client.cjs")
	u.must(err)
	r := u.with("NODE_PATH=" + filepath.Join(testkit.CachedTool(u, "mcp-client"), "node_modules"))
	if ran := r.finish(r.command(testkit.Need(t, "node"), script)); ran.code != 0 || ran.stdout != "passed\n" {
		t.Fatal(ran)
	}
}

// An mcpPipe is `localterm mcp`, for what no SDK would send it.
type mcpPipe struct {
	*background
	input io.WriteCloser
}

func (u *user) openMCP() mcpPipe {
	u.Helper()
	cmd := u.command(binary, "mcp")
	input, err := cmd.StdinPipe()
	u.must(err)
	output, err := cmd.StdoutPipe()
	u.must(err)
	u.must(cmd.Start())
	p := mcpPipe{&background{u, cmd, bufio.NewReader(output)}, input}
	u.Cleanup(p.stop)
	p.say(rpc("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`))
	p.line()
	p.say(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return p
}

func (p mcpPipe) say(line string) {
	p.Helper()
	_, err := fmt.Fprintln(p.input, line)
	p.must(err)
}

func TestMCPOutlastsBadLines(t *testing.T) {
	u := newUser(t)
	p := u.openMCP()
	p.say(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"exec","arguments":{"command":"until [ -e go ]; do sleep 0.05; done; echo fine"}}}`)
	for line, want := range map[string]string{
		"garbage": "-32700: ", `{"jsonrpc":`: "-32700: ", "{} {}": "-32700: ", "\r\n7": "-32600: ", "{}": "-32600: ", "[" + rpc("ping", "{}") + "]": "-32600: ",
		toolCall("exec", `{"session":"s","cwd":"/","command":"pwd"}`): "cwd is for a one-shot",
		toolCall("exec", `{"command":"`+kilobytes(3000, 0)+`"}`):      "over the limit of 1 MiB",
	} {
		p.say(line)
		contains(t, fmt.Sprintf("the answer to %.50q", line), u.toolOutcome(p.line()), want)
	}
	fmt.Fprint(p.input, strings.Repeat("x", 1<<20+1))
	contains(t, "the answer to a line that has not ended", u.toolOutcome(p.line()), "over the limit")
	p.say("")
	u.write("go", "")
	contains(t, "the call under way", u.toolOutcome(p.line()), `"output":"fine"`)
}

func TestMCPAnswersWhatCameBeforeTheEndOfInput(t *testing.T) {
	u := newUser(t)
	p := u.openMCP()
	p.say(toolCall("list", "{}"))
	u.must(p.input.Close())
	contains(t, "the answer", u.toolOutcome(p.line()), `"total":0`)
}

func TestMCPLeavesNoOneShotBehind(t *testing.T) {
	for name, leave := range map[string]func(mcpPipe) error{
		"end of input": func(p mcpPipe) error { return p.input.Close() },
		"terminated":   func(p mcpPipe) error { return p.cmd.Process.Signal(syscall.SIGTERM) },
		"killed":       func(p mcpPipe) error { return p.cmd.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			p := u.openMCP()
			p.say(toolCall("run", `{"name":"stays","command":["cat"]}`))
			p.line()
			p.say(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"exec","arguments":{"command":"sleep 600 & echo $! > job; wait"}}}`)
			job := u.awaitPID("job")
			u.must(leave(p))
			testkit.Eventually(t, "the one-shot's end", func() bool { return !u.alive(job) && u.sessionFolders() == 1 })
			_, code := p.wait()
			equal(t, "a clean exit", code == 0, name != "killed")
			equal(t, "the session", u.status("stays").Status, "running")
		})
	}
}
