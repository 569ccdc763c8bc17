package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os/exec"
)

// An mcpServer is a running `localterm mcp`. It is spoken to by hand, so that no client library's time is counted.
type mcpServer struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	calls    int
}

func (l *lab) connectMCP() (*mcpServer, error) {
	cmd := l.command(l.binary, "mcp")
	requests, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &mcpServer{cmd: cmd, requests: requests, replies: bufio.NewReader(replies)}
	const hello = `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`
	err := expect("localterm")(s.call("initialize", hello))
	if err == nil {
		_, err = fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// call returns the line that answers a request.
func (s *mcpServer) call(method, params string) (string, error) {
	s.calls++
	if _, err := fmt.Fprintf(s.requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.calls, method, params); err != nil {
		return "", err
	}
	return s.replies.ReadString('\n')
}

func (s *mcpServer) close() {
	s.requests.Close()
	_ = s.cmd.Wait() // its replies have been checked
}
