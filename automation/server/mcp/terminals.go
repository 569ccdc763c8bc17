package mcp

import (
	"context"
	"errors"
	"io"
	"time"

	"localterm/automation/agent/messages"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
)

const (
	// DefaultReplyWithin is well below the minute after which clients commonly give up on a call.
	DefaultReplyWithin = 25 * time.Second

	maxResultBytes = 24 << 10
	maxListed      = 50
	maxCommandText = 200
	defaultSeconds = 600
)

// terminals is the tools that drive sessions.
type terminals struct {
	home     registry.Home
	slow     *slowCalls
	receipts *receipts
}

// ServeTerminals serves one client on standard input and output, until it leaves. Its sessions stay.
// A call that takes longer than replyWithin is answered with a handle, and goes on.
func ServeTerminals(ctx context.Context, home registry.Home, replyWithin time.Duration) error {
	working, cancel := context.WithCancel(ctx)
	t := terminals{home: home, slow: newSlowCalls(working, replyWithin), receipts: newReceipts()}
	defer t.slow.running.Wait()
	defer cancel()
	server := newServer("Terminal sessions that outlive you. Use exec for a command, and run with turn for a REPL or anything else that keeps state. " +
		"A session argument is an id or a name.")
	server.AddReceivingMiddleware(rewordFailures)
	addTool(server, "run", "Start a program, or a shell, in a new session.", t.run)
	addTool(server, "turn", "Type text and Enter, wait until the program wants more, and give what is new.", onSession(t, t.turn))
	addTool(server, "exec", "Run a shell command, and give its output and exit code.", t.exec)
	addTool(server, "read", "A session's latest output, and its state.", onSession(t, read))
	addTool(server, "history", "A session's commands, or the output of number n (-1: the last).", onSession(t, history))
	addTool(server, "grep", "Search all sessions' output by regex.", t.grep)
	addTool(server, "screenshot", "A picture of a session's screen.", onSession(t, screenshot))
	addTool(server, "press", "Press keys, and give the screen.", onSession(t, press))
	addTool(server, "wait", "Go on with a call that is still running, or wait in a session for a match, a port or else the prompt.", t.wait)
	addTool(server, "inbox", "The new messages from the person who watches a session.", onSession(t, t.readInbox))
	addTool(server, "reply", "Answer a message from the inbox.", onSession(t, replyToMessage))
	addTool(server, "ask", "Ask the person who watches a session, and wait for the answer.", onSession(t, t.ask))
	addTool(server, "list", "The sessions, newest first.", t.list)
	addTool(server, "kill", "End a session.", onSession(t, kill))
	addTool(server, "revive", "Start a session's command again.", onSession(t, t.revive))
	addTool(server, "rm", "Remove an ended session.", t.remove)
	err := server.Run(ctx, stdio(t.receipts))
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil //nolint:nilerr // a signal and the end of input are both normal ends
	}
	return err
}

type sessionArgument struct {
	Session string `json:"session" is:"required"`
}

func (a sessionArgument) ref() string { return a.Session }

// onSession makes a tool of a function that works on the session which its arguments name.
func onSession[In interface{ ref() string }](t terminals, run func(context.Context, client.Session, In) (any, error)) func(context.Context, In) (any, error) {
	return func(ctx context.Context, arguments In) (any, error) {
		return t.onRef(ctx, arguments.ref(), func(ctx context.Context, s client.Session) (any, error) { return run(ctx, s, arguments) })
	}
}

type runArguments struct {
	Command []string          `json:"command" doc:"The program and its arguments; none for a shell."`
	Name    string            `json:"name"`
	Note    string            `json:"note" doc:"What it is for."`
	Cwd     string            `json:"cwd"`
	Env     map[string]string `json:"env"`
}

func defaultSize() wire.Size { return wire.Size{Cols: wire.DefaultCols, Rows: wire.DefaultRows} }

func (t terminals) run(_ context.Context, a runArguments) (any, error) {
	env, err := launch.EnvEntries(a.Env)
	if err != nil {
		return nil, messages.Refuse("%v", err)
	}
	spec := launch.Spec{Name: a.Name, Argv: a.Command, Cwd: a.Cwd, Env: env, Size: defaultSize()}
	spec.Note = a.Note
	started, err := launch.Start(t.home, spec)
	return summary(wire.Status{Meta: started.Meta}), err
}
