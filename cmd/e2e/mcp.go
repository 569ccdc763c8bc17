package e2e

import (
	"bufio"
	"fmt"
	"io"
)

// An mcpPipe is `localterm mcp`, for what no SDK would send it.
type McpPipe struct {
	*Background
	Input io.WriteCloser
}

func (u *User) OpenMCP(flags ...string) McpPipe {
	u.Helper()
	cmd := u.Command(Binary, append([]string{"mcp"}, flags...)...)
	input, err := cmd.StdinPipe()
	u.Must(err)
	output, err := cmd.StdoutPipe()
	u.Must(err)
	u.Must(cmd.Start())
	p := McpPipe{&Background{u, cmd, bufio.NewReader(output)}, input}
	u.Cleanup(p.Stop)
	p.Say(Rpc("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`))
	p.Line()
	p.Say(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return p
}

func (p McpPipe) Say(line string) {
	p.Helper()
	_, err := fmt.Fprintln(p.Input, line)
	p.Must(err)
}

// Call calls a tool, and returns its result or its error as text.
func (p McpPipe) Call(tool, arguments string) string {
	p.Helper()
	p.Say(ToolCall(tool, arguments))
	return p.ToolOutcome(p.Line())
}
