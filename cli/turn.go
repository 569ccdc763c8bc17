package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/wire"
)

func timeoutFlag() cli.Flag {
	return &cli.Int64Flag{Name: "timeout-ms", Value: wire.DefaultTimeout.Milliseconds(), Usage: "give up after `N` ms"}
}

func patienceOf(c *cli.Context) (wire.WaitOptions, error) {
	patience := wire.WaitOptions{TimeoutMS: c.Int64("timeout-ms")}
	if c.IsSet("quiet-ms") {
		patience.QuietMS = new(c.Int64("quiet-ms"))
	}
	return patience, cmp.Or(atLeast(c, 0, "quiet-ms"), atLeast(c, 1, "timeout-ms"))
}

func waitIdleCommand() *cli.Command {
	return &cli.Command{
		Name: "wait-idle", Usage: "wait for the prompt, for quiet, or for the exit", ArgsUsage: "ID",
		Description: "localterm wait-idle py",
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "quiet-ms", Usage: "wait for `N` ms of quiet, even at a prompt", DefaultText: "a prompt, or 5000"},
			timeoutFlag(), jsonFlag(),
		},
		Action: onSession(waitIdle),
	}
}

func waitIdle(c *cli.Context, session client.Session) error {
	patience, err := patienceOf(c)
	if err != nil {
		return err
	}
	idle, err := session.WaitIdle(c.Context, patience)
	if err != nil {
		return err
	}
	timedOut := idle.Reason == wire.ReasonTimeout
	switch {
	case c.Bool("json"):
		err = printJSON(struct {
			Type    string `json:"type"`
			Timeout bool   `json:"timeout"`
			wire.IdleReply
		}{"idle", timedOut, idle})
	case idle.Reason == wire.ReasonQuiet && idle.Ready == ready.Busy:
		note("idle: quiet for %d ms, but the program is still at work", idle.IdleMS)
	case idle.Reason == wire.ReasonBlocked:
		note("blocked: the agent asks: %s", idle.Question)
	case idle.Reason == wire.ReasonLost:
		note("warning: %v", lostHost(session.ID()))
	case !timedOut:
		note("idle: %s", idle.Reason)
	}
	if timedOut {
		return fmt.Errorf("timeout: not idle after %d ms (ready: %s); look with `localterm tail %s`, or raise --timeout-ms",
			patience.TimeoutMS, idle.Ready, session.ID())
	}
	return err
}

func turnCommand() *cli.Command {
	return &cli.Command{
		Name: "turn", Usage: "type, press Enter, wait until it is your turn again, and print what is new", ArgsUsage: "ID TEXT",
		Description: "localterm turn py 'len(rows)'\nlocalterm turn shell 'npm run dev' --until 'listening on'\nlocalterm turn shell --continue",
		Flags: []cli.Flag{
			switchFlag("continue", "take no TEXT and type nothing: wait, and print the rest of the output"),
			&cli.StringFlag{Name: "until", Usage: "wait for this `TEXT` in the output, not for the prompt"},
			&cli.StringFlag{Name: "until-regex", Usage: "wait for a match of this `RE` in the output"},
			&cli.Int64Flag{Name: "quiet-ms", Usage: "also end after `N` ms of quiet, even if the program is at work", DefaultText: "none"},
			timeoutFlag(),
			switchFlag("interrupt", "press Ctrl-C at the timeout"),
			&cli.Int64Flag{Name: "max-bytes", Value: wire.DefaultTurnBytes, Usage: "keep the start and end of output past `N` bytes"},
			stdinFlag(), keyFlag(), jsonFlag(),
		},
		Action: turn,
	}
}

func turn(c *cli.Context) error {
	patience, err := patienceOf(c)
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
		Input: wire.Input{Data: text, Key: c.String("key")}, WaitOptions: patience,
		Until: until, Interrupt: c.Bool("interrupt"), MaxBytes: int(c.Int64("max-bytes")), Continue: c.Bool("continue"),
	})
	if err != nil {
		return err
	}
	if result.Truncated {
		result.Output = shownHint(result.Output)
	}
	typedNothing := !result.Typed && !c.Bool("continue")
	if c.Bool("json") {
		err = printJSON(toTurnJSON(result))
	} else {
		err = printTurn(session, result)
	}
	if result.LinesLeft > 0 {
		note("warning: the turn ended with %d of its lines not typed", result.LinesLeft)
	}
	switch {
	case result.Reason == wire.ReasonBlocked:
		if typedNothing {
			note("warning: nothing was typed, as it could have answered a question")
		}
		note("blocked: the program asks: %s (answer with `localterm send` or `localterm session press`)", result.Question)
		return err
	case result.Reason == wire.ReasonLost:
		return session.LostWhileTyping()
	case result.Reason == wire.ReasonFailed:
		return fmt.Errorf("the command failed with exit code %d before the awaited text came", *result.CommandExitCode)
	case result.Reason == wire.ReasonQuiet && patience.QuietMS == nil:
		note("note: the turn ended on quiet, with no prompt to go by: the program may not be done")
		return err
	case result.Reason != wire.ReasonTimeout:
		return err
	case typedNothing:
		return fmt.Errorf("timeout: nothing was typed, as the program was not free to listen within %d ms (ready: %s); "+
			"wait for it with `localterm turn %s --continue` (`send`, or --quiet-ms, types to a program that shows no prompt)", patience.TimeoutMS, result.Ready, session.ID())
	case c.Bool("interrupt"):
		return fmt.Errorf("timeout: the turn was not over after %d ms, and was interrupted; raise --timeout-ms", patience.TimeoutMS)
	}
	return fmt.Errorf("timeout: the turn was not over after %d ms (ready: %s); go on with `localterm turn %s --continue`, or use --interrupt",
		patience.TimeoutMS, result.Ready, session.ID())
}

func turnArguments(c *cli.Context) (session client.Session, text []byte, err error) {
	if !c.Bool("continue") {
		return sessionAndText(c)
	}
	if c.NArg() > 1 {
		return session, nil, usagef(c, "--continue types nothing: leave out TEXT")
	}
	if err := positionals(c, "ID"); err != nil {
		return session, nil, err
	}
	session, err = find(c.Args().First())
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

func toTurnJSON(t client.Turn) turnJSON {
	if t.Earlier != nil {
		t.Earlier = new(shownHint(*t.Earlier))
	}
	return turnJSON{
		Earlier: t.Earlier, CommandExitCode: t.CommandExitCode,
		Output: t.Output, Prompt: t.Prompt, Reason: t.Reason, Ready: t.Ready, ExitCode: t.ExitCode, Cursor: t.NextCursor(),
		DurationMS: t.Duration.Milliseconds(), PendingMessages: t.PendingMessages, Question: t.Question, Typed: t.Typed, HumanInput: t.HumanInput, Truncated: t.Truncated,
	}
}

func printTurn(session client.Session, t client.Turn) error {
	if t.Earlier != nil {
		printEarlier(*t.Earlier)
	}
	var lines []string
	for _, part := range []string{t.Output, t.Prompt} {
		if part != "" {
			lines = append(lines, part)
		}
	}
	err := printVerbatim(lines...)
	if t.Truncated {
		note("note: the output was cut, at its line that begins with \"[...\"")
	}
	commandFailed := t.CommandExitCode != nil && *t.CommandExitCode != 0
	if commandFailed && t.Reason != wire.ReasonFailed { // whose error says so
		note("note: the command exited with code %d", *t.CommandExitCode)
	}
	if t.ExitCode != nil && t.Reason != wire.ReasonLost {
		note("note: the program exited with code %d", *t.ExitCode)
	}
	if t.HumanInput {
		note("note: a person typed during this turn")
	}
	if t.PendingMessages > 0 {
		note("note: %d unread in `localterm inbox %s`", t.PendingMessages, session.ID())
	}
	return err
}

// printEarlier shows on stderr what a session has printed since its last turn or exec.
func printEarlier(earlier string) {
	if earlier != "" {
		fmt.Fprintf(stderr, "--- earlier output, since the last turn or exec ---\n%s\n--- end of earlier output ---\n", shownHint(earlier))
	}
}

// shownHint has a note on left-out lines name the session as the caller does. The program's own text stays as it is.
func shownHint(output string) string {
	if caller == nil {
		return output
	}
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "[... ") && strings.HasSuffix(line, " ...]") {
			lines[i] = shownAdvice(line)
		}
	}
	return strings.Join(lines, "\n")
}
