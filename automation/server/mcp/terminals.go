package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"localterm/automation/agent/messages"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/inbox"
	"localterm/registry/schema"
)

const (
	// DefaultPatience is well below the minute after which clients commonly give up on a call.
	DefaultPatience = 25 * time.Second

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
func ServeTerminals(ctx context.Context, home registry.Home, patience time.Duration) error {
	life, end := context.WithCancel(ctx)
	t := terminals{home, &slowCalls{life: life, patience: patience, calls: map[string]*slowCall{}}, &receipts{waiting: map[string]func(bool){}}}
	defer t.slow.running.Wait()
	defer end()
	server := newServer("Terminal sessions that outlive you. Use exec for a command, and run with turn for a REPL or anything else that keeps state.")
	addTool(server, "run", "Start a program, or a shell, in a new session.", t.run)
	addTool(server, "turn", "Type text and Enter, wait until the program wants more, and give what is new.", onSession(t, t.turn))
	addTool(server, "exec", "Run a shell command, and give its output and exit code.", t.exec)
	addTool(server, "read", "A session's latest output, and its state.", onSession(t, read))
	addTool(server, "screenshot", "A picture of a session's screen.", onSession(t, screenshot))
	addTool(server, "press", "Press keys, and give the screen.", onSession(t, press))
	addTool(server, "wait", "Go on with a call that is still running, or wait in a session for a text or else the prompt.", t.wait)
	addTool(server, "inbox", "The new messages from the person who watches a session.", onSession(t, t.readInbox))
	addTool(server, "reply", "Answer a message from the inbox.", onSession(t, func(ctx context.Context, s client.Session, a replyToPerson) (any, error) {
		return s.Reply(ctx, a.MessageID, a.Text)
	}))
	addTool(server, "list", "The sessions, newest first.", t.list)
	addTool(server, "kill", "End a session.", onSession(t, func(ctx context.Context, s client.Session, _ inSession) (any, error) {
		meta, err := s.Kill(ctx)
		return summary(wire.Status{Meta: meta}), err
	}))
	if err := server.Run(ctx, stdio(t.receipts)); ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

type inSession struct {
	Session string `json:"session" is:"required" doc:"An id or a name."`
}

func (a inSession) ref() string { return a.Session }

func onSession[In interface{ ref() string }](t terminals, run func(context.Context, client.Session, In) (any, error)) func(context.Context, In) (any, error) {
	return func(ctx context.Context, arguments In) (any, error) {
		session, err := client.Open(t.home, arguments.ref())
		if err != nil {
			return nil, err
		}
		return run(ctx, session, arguments)
	}
}

type timed struct {
	Seconds int64 `json:"timeout_s" is:"min=1,max=86400" doc:"600 by default."`
}

func (a timed) ms() int64 { return 1000 * cmp.Or(a.Seconds, defaultSeconds) }

type runArguments struct {
	Command []string `json:"command" doc:"The program and its arguments; none for a shell."`
	Name    string   `json:"name"`
	Cwd     string   `json:"cwd"`
}

type turnArguments struct {
	inSession
	Text     *string `json:"text"`
	Continue bool    `json:"continue" doc:"In place of text: type nothing, and get the rest, as after a timeout."`
	Until    string  `json:"until" doc:"Wait for this text in place of the prompt."`
	timed
}

type execArguments struct {
	Command string `json:"command" is:"required"`
	Session string `json:"session" doc:"A shell's session; none for a new shell."`
	Cwd     string `json:"cwd" doc:"Of that new shell."`
	Nested  bool   `json:"nested" doc:"The session shows a shell behind ssh or docker."`
	timed
}

type readSessionArguments struct {
	inSession
	Lines int    `json:"lines" is:"min=1,max=10000"`
	Since string `json:"since" doc:"A cursor from read or turn."`
}

type pressArguments struct {
	inSession
	Keys string `json:"keys" is:"required" doc:"Such as: Escape : w q Enter, Ctrl-C, Up, F2. Other words are typed."`
}

type waitArguments struct {
	Handle  string `json:"handle"`
	Session string `json:"session"`
	Text    string `json:"text"`
	timed
}

type replyToPerson struct {
	inSession
	MessageID string `json:"message_id" is:"required"`
	Text      string `json:"text" is:"required"`
}

func defaultSize() wire.Size { return wire.Size{Cols: wire.DefaultCols, Rows: wire.DefaultRows} }

// bounded keeps the start and the end of a long text.
func bounded(output string) string { return clipped(output, maxResultBytes) }

func clipped(output string, limit int) string {
	clip := text.NewClip(limit)
	clip.Add([]byte(output))
	output, _ = clip.Text()
	return output
}

// summary is a session in the few fields that say something at present.
func summary(s wire.Status) object {
	result := object{"session": s.ID, "status": s.Status, "command": clipped(strings.Join(append([]string{s.Cmd}, s.Args...), " "), maxCommandText), "cwd": s.Cwd}
	agent := cmp.Or(s.Agent, &wire.Agent{})
	for name, value := range map[string]string{"name": s.Name, "ready": string(s.Ready), "agent_state": string(agent.State), "question": agent.Question} {
		if value != "" && (s.Status == registry.Running || name == "name") {
			result[name] = value
		}
	}
	if s.Warning != "" {
		result["warning"] = s.Warning
	}
	if s.Status != registry.Running {
		result["exit_code"] = s.ExitCode
	} else if s.Password {
		result["password"] = true
	} else if s.WaitingForInput {
		result["waiting_for_input"] = true
	}
	return result
}

func (t terminals) run(_ context.Context, a runArguments) (any, error) {
	started, err := launch.Start(t.home, launch.Spec{Name: a.Name, Argv: a.Command, Cwd: a.Cwd, Size: defaultSize()})
	return summary(wire.Status{Meta: started.Meta}), err
}

func (t terminals) turn(ctx context.Context, s client.Session, a turnArguments) (any, error) {
	if a.Text == nil && !a.Continue {
		return nil, errors.New("text is missing: give it, or continue: true")
	}
	until, _ := client.Pattern(a.Until, "") // any text makes one
	request := wire.TurnRequest{
		Input: wire.Input{Data: []byte(*cmp.Or(a.Text, new("")))}, WaitOptions: wire.WaitOptions{TimeoutMS: a.ms()},
		Until: until, MaxBytes: maxResultBytes, Continue: a.Continue,
	}
	return t.slow.start(ctx, func(ctx context.Context) (any, error) {
		turn, err := s.Turn(ctx, request)
		result := object{
			"earlier": turn.Earlier, "output": turn.Output, "prompt": turn.Prompt, "reason": turn.Reason,
			"command_exit_code": turn.CommandExitCode, "cursor": turn.NextCursor(),
		}
		for name, notable := range map[string]struct {
			is    bool
			value any
		}{
			"exit_code": {turn.ExitCode != nil, turn.ExitCode}, "question": {turn.Question != "", turn.Question}, "typed": {!turn.Typed && !a.Continue, false},
			"pending_messages": {turn.PendingMessages > 0, turn.PendingMessages}, "human_input": {turn.HumanInput, true},
			"hint": {turn.Reason == wire.ReasonTimeout, "The program is still at work: call turn with continue: true."},
		} {
			if notable.is {
				result[name] = notable.value
			}
		}
		return result, err
	})
}

func (t terminals) exec(ctx context.Context, a execArguments) (any, error) {
	if a.Session != "" && a.Cwd != "" {
		return nil, errors.New("cwd is for a one-shot shell: in a session, put a cd in the command")
	}
	request := wire.ExecRequest{Command: []byte(a.Command), TimeoutMS: a.ms(), OutputLimit: maxResultBytes, Nested: a.Nested}
	return t.slow.start(ctx, func(ctx context.Context) (_ any, err error) {
		var result client.Exec
		var session client.Session
		if a.Session == "" {
			result, _, err = launch.ExecOnce(ctx, t.home, launch.Spec{Cwd: a.Cwd, Size: defaultSize()}, request)
		} else if session, err = client.Open(t.home, a.Session); err == nil {
			result, err = session.Exec(ctx, request)
		}
		return execResult(result), err
	})
}

// execResult leaves out the fields that say nothing.
func execResult(exec client.Exec) object {
	result := object{"exit_code": exec.ExitCode, "output": exec.Output, "timed_out": exec.TimedOut, "truncated": exec.Truncated}
	if exec.Earlier != "" {
		result["earlier"] = exec.Earlier
	}
	if exec.Binary {
		result["binary"] = true
	}
	if exec.WaitingForInput {
		result["waiting_for_input"], result["session"] = true, exec.SessionID
	}
	return result
}

func read(ctx context.Context, s client.Session, a readSessionArguments) (any, error) {
	tail, err := s.Tail(ctx, client.TailQuery{Lines: cmp.Or(a.Lines, client.DefaultTailLines), Since: a.Since})
	if err != nil {
		return nil, err
	}
	status, err := s.Status(ctx)
	result := summary(status)
	result["text"], result["cursor"] = bounded(strings.Join(append(tail.Lines, tail.Partial...), "\n")), tail.Cursor
	if tail.Dropped {
		result["dropped"] = true
	}
	return result, err
}

func screenshot(ctx context.Context, s client.Session, _ inSession) (any, error) {
	captured, err := s.Capture(ctx, 0, false)
	if err != nil {
		return nil, err
	}
	png, err := captured.PNG()
	return image(png), err
}

func press(ctx context.Context, s client.Session, a pressArguments) (any, error) {
	if _, err := s.Press(ctx, a.Keys); err != nil {
		return nil, err
	}
	settled, err := s.WaitOnScreen(ctx, client.ScreenWait{IdleMS: 150, TimeoutMS: 1500})
	return object{"screen": bounded(settled.Snapshot)}, err
}

func (t terminals) wait(ctx context.Context, a waitArguments) (any, error) {
	if a.Handle != "" {
		return t.slow.resume(ctx, a.Handle)
	}
	if a.Session == "" {
		return nil, messages.Refuse("give a handle or a session")
	}
	s, err := client.Open(t.home, a.Session)
	if err != nil {
		return nil, err
	}
	return t.slow.start(ctx, func(ctx context.Context) (any, error) {
		if a.Text != "" {
			waited, err := s.WaitOnScreen(ctx, client.ScreenWait{Text: a.Text, TimeoutMS: a.ms()})
			result := object{"matched": waited.Matched, "screen": bounded(waited.Snapshot)}
			if waited.Ended != "" {
				result["ended"] = waited.Ended
			}
			return result, err
		}
		idle, err := s.WaitIdle(ctx, wire.WaitOptions{TimeoutMS: a.ms()})
		screen, _, _ := s.Pane(ctx, 0, false) // the wait's own error says more
		return object{"reason": idle.Reason, "ready": idle.Ready, "exit_code": idle.ExitCode, "question": schema.OrNull(idle.Question), "screen": bounded(screen)}, err
	})
}

func (t terminals) readInbox(ctx context.Context, s client.Session, _ inSession) (any, error) {
	delivery, err := s.TakeInbox(inbox.Limit{Count: maxListed, Bytes: maxResultBytes})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		delivery.Close()
		return nil, err
	}
	result := object{"messages": delivery.Messages}
	if len(delivery.Messages) == 0 {
		return result, nil
	}
	var notes []string
	if first := &delivery.Messages[0]; len(first.Text) > maxResultBytes { // then it is the only one
		first.Text = clipped(first.Text, maxResultBytes)
		notes = append(notes, fmt.Sprintf("`localterm inbox %s --all` has this message in full", s.ID()))
	}
	if delivery.Left > 0 {
		notes = append(notes, fmt.Sprintf("%d more are unread: call inbox again", delivery.Left))
	}
	if notes != nil {
		result["truncated"] = strings.Join(notes, "; ")
	}
	t.receipts.expect(result, func(written bool) {
		_ = s.SettleInbox(ctx, delivery, written) // at worst they come again
	})
	return result, nil
}

func (t terminals) list(ctx context.Context, _ none) (any, error) {
	statuses, _, err := client.List(ctx, t.home)
	sessions := []object{}
	for i := len(statuses) - 1; i >= 0 && len(sessions) < maxListed; i-- {
		sessions = append(sessions, summary(statuses[i]))
	}
	return object{"sessions": sessions, "total": len(statuses)}, err
}
