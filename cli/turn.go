package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/wire"
)

func timeoutFlag() cli.Flag {
	return &cli.Int64Flag{Name: "timeout-ms", Value: wire.DefaultTimeout.Milliseconds(), Usage: "give up after `N` ms"}
}

func waitOptionsOf(c *invocation) (wire.WaitOptions, error) {
	options := wire.WaitOptions{TimeoutMS: c.Int64("timeout-ms")}
	if c.IsSet("quiet-ms") {
		options.QuietMS = new(c.Int64("quiet-ms"))
	}
	return options, cmp.Or(atLeast(c, 0, "quiet-ms"), atLeast(c, 1, "timeout-ms"))
}

func waitIdleVerb() *verb {
	return &verb{
		Name:        "wait-idle",
		Usage:       "wait for the prompt, for quiet, or for the exit",
		ArgsUsage:   "ID",
		Description: "localterm wait-idle py",
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "quiet-ms", Usage: "wait for `N` ms of quiet, even at a prompt", DefaultText: "a prompt, or 5000"},
			timeoutFlag(),
			jsonFlag(),
		},
		Remote:   &remoteRule{AfterDrop: repeat},
		Progress: waitIdleProgress,
		Action:   onSession(waitIdle),
	}
}

func waitIdleProgress(c *invocation) awaited {
	return awaited{c.Args().First() + " to be idle", milliseconds(c, "timeout-ms")}
}

func waitIdle(c *invocation, session client.Session) error {
	options, err := waitOptionsOf(c)
	if err != nil {
		return err
	}
	idle, err := session.WaitIdle(c.Context, options)
	if err != nil {
		return err
	}
	timedOut := idle.Reason == wire.ReasonTimeout
	switch {
	case c.Bool("json"):
		err = c.printJSON(struct {
			Type    string `json:"type"`
			Timeout bool   `json:"timeout"`
			wire.IdleReply
		}{"idle", timedOut, idle})
	case idle.Reason == wire.ReasonQuiet && idle.Ready == ready.Busy:
		c.note("idle: quiet for %d ms, but the program is still at work", idle.IdleMS)
	case idle.Reason == wire.ReasonBlocked:
		c.note("blocked: the agent asks: %s", idle.Question)
	case idle.Reason == wire.ReasonLost:
		c.note("warning: %v", lostHost(c.shownID(session.ID())))
	case !timedOut:
		c.note("idle: %s", idle.Reason)
	}
	if timedOut {
		return fmt.Errorf("timeout: not idle after %d ms (ready: %s); look with `localterm tail %s`, or raise --timeout-ms",
			options.TimeoutMS, idle.Ready, c.shownID(session.ID()))
	}
	return err
}

func turnVerb() *verb {
	return &verb{
		Name:        "turn",
		Usage:       "type, press Enter, wait until it is your turn again, and print what is new",
		ArgsUsage:   "ID TEXT",
		Description: "localterm turn py 'len(rows)'\nlocalterm turn shell 'npm run dev' --until 'listening on'\nlocalterm turn shell --continue",
		Flags: []cli.Flag{
			switchFlag("continue", "take no TEXT and type nothing: wait, and print the rest of the output"),
			&cli.StringFlag{Name: "until", Usage: "wait for this `TEXT` in the output, not for the prompt"},
			&cli.StringFlag{Name: "until-regex", Usage: "wait for a match of this `RE` in the output"},
			&cli.Int64Flag{Name: "quiet-ms", Usage: "also end after `N` ms of quiet, even if the program is at work", DefaultText: "none"},
			timeoutFlag(),
			switchFlag("interrupt", "press Ctrl-C at the timeout"),
			&cli.Int64Flag{Name: "max-bytes", Value: wire.DefaultTurnBytes, Usage: "keep the start and end of output past `N` bytes"},
			stdinFlag(),
			keyFlag(),
			jsonFlag(),
		},
		Remote:   &remoteRule{AfterDrop: repeat},
		Progress: turnProgress,
		Action:   turn,
	}
}

func turnProgress(c *invocation) awaited {
	id := c.Args().First()
	limit := milliseconds(c, "timeout-ms")
	pattern := cmp.Or(c.String("until"), c.String("until-regex"))
	if pattern == "" {
		return awaited{"the prompt of " + id, limit}
	}
	return awaited{fmt.Sprintf("%q in %s", pattern, id), limit}
}

func turn(c *invocation) error {
	options, err := waitOptionsOf(c)
	if err := cmp.Or(err, exclusive(c, "until", "until-regex"), exclusive(c, "continue", "stdin"), atLeast(c, 1, "max-bytes")); err != nil {
		return err
	}
	if (c.IsSet("until") || c.IsSet("until-regex")) && c.String("until")+c.String("until-regex") == "" {
		return usagef(c, "--until and --until-regex need something to wait for")
	}
	until, err := client.Pattern(c.String("until"), c.String("until-regex"))
	if err != nil {
		return err
	}
	session, text, err := turnArguments(c)
	if err != nil {
		return err
	}
	result, err := session.Turn(c.Context, wire.TurnRequest{
		Input:       wire.Input{Data: text, Key: c.String("key")},
		WaitOptions: options,
		Until:       until,
		Interrupt:   c.Bool("interrupt"),
		MaxBytes:    int(c.Int64("max-bytes")),
		Continue:    c.Bool("continue"),
	})
	if err != nil {
		return err
	}
	if result.Truncated {
		result.Output = c.qualifyHints(result.Output)
	}
	typedNothing := !result.Typed && !c.Bool("continue")
	if c.Bool("json") {
		err = c.printJSON(c.toTurnJSON(result))
	} else {
		err = c.printTurn(session, result)
	}
	if result.LinesLeft > 0 {
		c.note("warning: the turn ended with %d of its lines not typed", result.LinesLeft)
	}
	switch {
	case result.Reason == wire.ReasonBlocked:
		if typedNothing {
			c.note("warning: nothing was typed, as it could have answered a question")
		}
		c.note("blocked: the program asks: %s (answer with `localterm send` or `localterm session press`)", result.Question)
		return err
	case result.Reason == wire.ReasonLost:
		return session.LostWhileTyping()
	case result.Reason == wire.ReasonFailed:
		return fmt.Errorf("the command failed with exit code %d before the awaited text came", *result.CommandExitCode)
	case result.Reason == wire.ReasonQuiet && options.QuietMS == nil:
		c.note("note: the turn ended on quiet, with no prompt to go by: the program may not be done")
		return err
	case result.Reason != wire.ReasonTimeout:
		return err
	case typedNothing:
		return fmt.Errorf("timeout: nothing was typed, as the program was not free to listen within %d ms (ready: %s); "+
			"wait for it with `localterm turn %s --continue` (`send`, or --quiet-ms, types to a program that shows no prompt)", options.TimeoutMS, result.Ready, c.shownID(session.ID()))
	case c.Bool("interrupt"):
		return fmt.Errorf("timeout: the turn was not over after %d ms, and was interrupted; raise --timeout-ms", options.TimeoutMS)
	}
	return fmt.Errorf("timeout: the turn was not over after %d ms (ready: %s); go on with `localterm turn %s --continue`, or use --interrupt",
		options.TimeoutMS, result.Ready, c.shownID(session.ID()))
}

func turnArguments(c *invocation) (session client.Session, text []byte, err error) {
	if !c.Bool("continue") {
		return sessionAndText(c)
	}
	if c.NArg() > 1 {
		return session, nil, usagef(c, "--continue types nothing: leave out TEXT")
	}
	if err := positionals(c, "ID"); err != nil {
		return session, nil, err
	}
	session, err = c.findSession(c.Args().First())
	return session, nil, err
}

type turnJSON struct {
	Earlier         *string     `json:"earlier"`
	Output          string      `json:"output"`
	Prompt          string      `json:"prompt"`
	Reason          string      `json:"reason"`
	Ready           ready.State `json:"ready"`
	ExitCode        *int        `json:"exit_code"`
	CommandExitCode *int        `json:"command_exit_code"`
	Cursor          string      `json:"cursor"`
	DurationMS      int64       `json:"duration_ms"`
	PendingMessages int         `json:"pending_messages"`
	Question        string      `json:"question,omitempty"`
	Typed           bool        `json:"typed"`
	HumanInput      bool        `json:"human_input"`
	Truncated       bool        `json:"truncated"`
}

func (c *console) toTurnJSON(t client.Turn) turnJSON {
	if t.Earlier != nil {
		t.Earlier = new(c.qualifyHints(*t.Earlier))
	}
	return turnJSON{
		Earlier:         t.Earlier,
		CommandExitCode: t.CommandExitCode,
		Output:          t.Output,
		Prompt:          t.Prompt,
		Reason:          t.Reason,
		Ready:           t.Ready,
		ExitCode:        t.ExitCode,
		Cursor:          t.NextCursor(),
		DurationMS:      t.Duration.Milliseconds(),
		PendingMessages: t.PendingMessages,
		Question:        t.Question,
		Typed:           t.Typed,
		HumanInput:      t.HumanInput,
		Truncated:       t.Truncated,
	}
}

func (c *console) printTurn(session client.Session, t client.Turn) error {
	if t.Earlier != nil {
		c.printEarlier(*t.Earlier)
	}
	var lines []string
	for _, part := range []string{t.Output, t.Prompt} {
		if part != "" {
			lines = append(lines, part)
		}
	}
	err := c.printVerbatim(lines...)
	if t.Truncated {
		c.note("note: the output was cut, at its line that begins with \"[...\"")
	}
	commandFailed := t.CommandExitCode != nil && *t.CommandExitCode != 0
	if commandFailed && t.Reason != wire.ReasonFailed { // whose error says so
		c.note("note: the command exited with code %d", *t.CommandExitCode)
	}
	if t.ExitCode != nil && t.Reason != wire.ReasonLost {
		c.note("note: the program exited with code %d", *t.ExitCode)
	}
	if t.HumanInput {
		c.note("note: a person typed during this turn")
	}
	if t.PendingMessages > 0 {
		c.note("note: %d unread in `localterm inbox %s`", t.PendingMessages, c.shownID(session.ID()))
	}
	return err
}

// printEarlier shows on stderr what a session has printed since its last turn or exec.
func (c *console) printEarlier(earlier string) {
	if earlier != "" {
		fmt.Fprintf(c.stderr, "--- earlier output, since the last turn or exec ---\n%s\n--- end of earlier output ---\n", c.qualifyHints(earlier))
	}
}
