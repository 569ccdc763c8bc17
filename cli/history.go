package cli

import (
	"bytes"
	"cmp"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/text"
	"localterm/host/wire"
)

const (
	defaultHistoryRows = 50
	maxShownCommand    = 200
)

func historyVerb() *verb {
	return &verb{
		Name:      "history",
		Usage:     "list a session's commands and turns, or print the output of one",
		ArgsUsage: "ID [N]",
		Description: "N is a command's number, or counts from the end: -1 is the last one.\n\n" +
			"localterm history work\nlocalterm history work -1",
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "lines", Aliases: []string{"n"}, Usage: "list the last `N` commands", DefaultText: "50; all with --json"},
			&cli.Int64Flag{Name: "output-limit-bytes", Value: wire.DefaultExecBytes, Usage: "keep the start and end of output past `N` bytes"},
			jsonFlag(),
		},
		Remote:      &remoteRule{AfterDrop: repeat},
		Completions: completions{"ID": allSessions},
		Action:      showHistory,
	}
}

func showHistory(c *invocation) error {
	if err := atLeast(c, 1, "lines", "output-limit-bytes"); err != nil {
		return err
	}
	if c.NArg() <= 1 {
		return withSession(listCommands)(c)
	}
	n, err := strconv.ParseInt(c.Args().Get(1), 10, 64)
	if err != nil {
		return usagef(c, "N is the number of a command, and %q is none", c.Args().Get(1))
	}
	session, err := openSession(c, "N")
	if err != nil {
		return err
	}
	command, err := session.CommandOutput(c.Context, n, int(c.Int64("output-limit-bytes")))
	if err != nil {
		return err
	}
	return printCommandOutput(c, command)
}

func listCommands(c *invocation, session client.Session) error {
	all, err := session.History(c.Context)
	if err != nil {
		return err
	}
	last := func(count int) []client.Command { return all[max(len(all)-count, 0):] }
	if c.Bool("json") {
		return c.printJSON(last(cmp.Or(int(c.Int64("lines")), len(all))))
	}
	if len(all) == 0 {
		c.note("no commands yet (`localterm tail %s` has the output of the session's own program)", c.shownID(c.Args().First()))
		return nil
	}
	shown := last(cmp.Or(int(c.Int64("lines")), defaultHistoryRows))
	table := [][]string{{"N", "EXIT", "AGE", "TOOK", "SOURCE", "COMMAND"}}
	for _, command := range shown {
		line := text.Shorten(oneLine(strings.ReplaceAll(strings.TrimSpace(command.Command), "\n", " ⏎ ")), maxShownCommand)
		if command.Dropped {
			line += "  [output has rolled off the log]"
		}
		table = append(table, []string{
			strconv.FormatInt(command.N, 10), commandOutcome(command), age(command.StartedAt), took(command.DurationMS), command.Source, line,
		})
	}
	if len(shown) < len(all) && !c.IsSet("lines") {
		c.note("note: these are the last %d of %d commands; --lines shows more", len(shown), len(all))
	}
	return c.printTable(table)
}

func commandOutcome(command client.Command) string {
	switch {
	case command.Running:
		return "running"
	case command.DurationMS == nil:
		return "lost"
	case command.ExitCode == nil:
		return "-"
	}
	return strconv.Itoa(*command.ExitCode)
}

func took(ms *int64) string {
	if ms == nil {
		return "-"
	}
	duration := time.Duration(*ms) * time.Millisecond
	if duration >= time.Second {
		duration = duration.Round(100 * time.Millisecond)
	}
	return duration.String()
}

func printCommandOutput(c *invocation, command client.CommandOutput) error {
	if c.Bool("json") {
		return c.printJSON(command)
	}
	c.noteDropped(command.Dropped)
	if _, err := c.stdout.Write(command.Written); err != nil {
		return err
	}
	endsMidLine := len(command.Written) > 0 && !bytes.HasSuffix(command.Written, []byte{'\n'})
	if endsMidLine && (command.Truncated || command.Running || isTerminal(os.Stdout)) {
		c.note("")
	}
	if command.Truncated {
		c.note("note: the output was truncated at %d bytes; --output-limit-bytes raises that", c.Int64("output-limit-bytes"))
	}
	if command.Running {
		c.note("note: the command is still running")
	}
	return nil
}
