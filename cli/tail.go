package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/remote"
)

func tailVerb() *verb {
	return &verb{
		Name:        "tail",
		Usage:       "print the output as text",
		ArgsUsage:   "ID",
		Description: "localterm tail py --lines 2\nlocalterm tail build --grep 'error|warning'",
		Flags: []cli.Flag{
			&cli.Int64Flag{
				Name:        "lines",
				Aliases:     []string{"n"},
				Usage:       "the last `N` lines, or the first N after --since",
				DefaultText: "100; all with --since",
			},
			&cli.StringFlag{Name: "since", Usage: "only what came or was rewritten after this `CURSOR`, from the JSON of tail or turn"},
			&cli.StringFlag{Name: "grep", Usage: "only lines that match `RE`"},
			&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "go on printing until the session ends", DisableDefaultText: true},
			switchFlag("raw", "the bytes as the program wrote them"),
			jsonFlag(),
		},
		Remote:      &remoteRule{AfterDrop: tailAfterDrop},
		Completions: completions{"ID": allSessions},
		Action:      withSession(tail),
	}
}

func tailAfterDrop(c *invocation) remote.Recovery {
	if c.Bool("follow") {
		return remote.Resume
	}
	return remote.Repeat
}

func tail(c *invocation, session client.Session) (err error) {
	if err := cmp.Or(atLeast(c, 1, "lines"), exclusive(c, "raw", "grep")); err != nil {
		return err
	}
	query := client.TailQuery{Lines: int(c.Int64("lines")), Since: c.String("since")}
	if c.caller != nil {
		query.Since = cmp.Or(c.caller.Since, query.Since)
	}
	if query.Since == "" && query.Lines == 0 {
		query.Lines = client.DefaultTailLines
	}
	if c.IsSet("grep") {
		query.Grep, err = client.CompileRegex(c.String("grep"))
		if err != nil {
			return err
		}
	}
	if c.Bool("follow") && outputReachesTerminal() {
		stopShowing, err := session.ShowHere()
		if err != nil {
			return err
		}
		defer stopShowing()
	}
	switch {
	case c.Bool("raw"):
		return tailRaw(c, session, query)
	case c.Bool("follow"):
		return follow(c, session, query)
	}
	text, err := session.Tail(c.Context, query)
	if err != nil {
		return err
	}
	if query.Since != "" {
		return printTail(c, text, 0)
	}
	return printTail(c, text, query.Lines)
}

func follow(c *invocation, session client.Session, query client.TailQuery) error {
	return session.Follow(c.Context, query, func(text client.Tail) error {
		if !text.Ended {
			text.Partial = nil // an unfinished line is printed once it is finished
		}
		hasNews := len(text.Lines) > 0 || len(text.Partial) > 0 || text.Dropped
		if hasNews {
			if err := printTail(c, text, 0); err != nil {
				return err
			}
		}
		if text.Ended { // no mark, as the cursor does not cover an unfinished last line
			return nil
		}
		return c.markForCaller(text.Cursor)
	})
}

func printTail(c *invocation, text client.Tail, limit int) error {
	c.noteDropped(text.Dropped)
	if c.Bool("json") {
		return c.printTailJSON(tailJSON{
			Text:    text.Lines,
			Lines:   len(text.Lines),
			Partial: text.Partial,
			Cursor:  text.Cursor,
			Dropped: text.Dropped,
		})
	}
	return c.printVerbatim(client.LastOf(append(text.Lines, text.Partial...), limit)...)
}

func tailRaw(c *invocation, session client.Session, query client.TailQuery) error {
	show := func(raw client.Raw) error {
		c.noteDropped(raw.Dropped)
		if c.Bool("json") {
			return c.printTailJSON(tailJSON{
				Text:    []string{string(raw.Data)},
				Lines:   strings.Count(string(raw.Data), "\n"),
				Cursor:  raw.Cursor,
				Dropped: raw.Dropped,
			})
		}
		_, err := c.stdout.Write(raw.Data)
		return err
	}
	if c.Bool("follow") {
		return session.FollowRaw(c.Context, query, func(raw client.Raw) error {
			return cmp.Or(show(raw), c.markForCaller(raw.Cursor))
		})
	}
	raw, err := session.Raw(c.Context, query)
	if err != nil {
		return err
	}
	return show(raw)
}

// outputReachesTerminal says whether stdout is a terminal, or the pipe of a pipeline that was typed at one, as in `tail -f ID | grep x`.
func outputReachesTerminal() bool {
	info, err := os.Stdout.Stat()
	isPipe := err == nil && info.Mode().Type() == os.ModeNamedPipe
	return isTerminal(os.Stdout) || (isPipe && isTerminal(os.Stderr))
}
