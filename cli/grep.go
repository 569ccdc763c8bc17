package cli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/registry"
)

func grepVerb() *verb {
	return &verb{
		Name:      "grep",
		Usage:     "search the output of all sessions, or of some",
		ArgsUsage: "PATTERN [ID...]",
		Description: "PATTERN is RE2. The number before a line is its cursor for `tail --since`. It exits with 1 if no line matches.\n\n" +
			"localterm grep -i 'error|panic'\nlocalterm grep -C 3 FAIL build py",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "ignore-case", Aliases: []string{"i"}, Usage: "match upper and lower case alike", DisableDefaultText: true},
			&cli.Int64Flag{Name: "context", Aliases: []string{"C"}, Usage: "also `N` lines before and after each match"},
			&cli.Int64Flag{
				Name: "max-count", Aliases: []string{"m"}, Value: client.DefaultGrepMatches,
				Usage: "at most `N` matches from a machine: the latest of each session",
			},
			onFlag(),
			jsonFlag(),
		},
		Remote:      &remoteRule{AfterDrop: repeat, Route: stayHere}, // its sessions may be on several machines
		Completions: completions{"ID": allSessions, "--on": remoteNames},
		Action:      grep,
	}
}

func grep(c *invocation) error {
	if c.NArg() == 0 {
		return usagef(c, "PATTERN is missing")
	}
	if err := atLeast(c, 1, "max-count"); err != nil {
		return err
	}
	query := client.GrepQuery{
		Pattern: c.Args().First(), IgnoreCase: c.Bool("ignore-case"), Context: int(c.Int64("context")), Max: int(c.Int64("max-count")),
	}
	if err := query.Check(); err != nil {
		return usagef(c, "%v", err)
	}
	matches := []client.Match{}
	machines := sessionsByMachine(c)
	for _, machine := range slices.Sorted(maps.Keys(machines)) {
		query.Sessions = machines[machine]
		more, err := grepOn(c, machine, query)
		if err != nil {
			return err
		}
		matches = append(matches, more...)
	}
	if err := printMatches(c, matches); err != nil {
		return err
	}
	if len(matches) == 0 && c.caller == nil { // a remote caller may have matches from elsewhere
		return exitStatus(1)
	}
	return nil
}

// sessionsByMachine sorts the IDs by the name of their remote, which is "" for this machine.
func sessionsByMachine(c *invocation) map[string][]string {
	machines := map[string][]string{}
	if c.NArg() == 1 {
		machines[c.String("on")] = nil
	}
	for _, ref := range c.Args().Tail() {
		machine, id, isRemote := strings.Cut(ref, ":")
		if !isRemote || c.caller != nil {
			machine, id = c.String("on"), ref
		}
		machines[machine] = append(machines[machine], id)
	}
	return machines
}

func grepOn(c *invocation, machine string, query client.GrepQuery) (matches []client.Match, err error) {
	if machine == "" || c.caller != nil {
		return grepHere(c, query)
	}
	f, err := forwardTo(c, machine, append([]string{query.Pattern}, query.Sessions...))
	if err != nil {
		return nil, err
	}
	err = f.runJSON(&matches)
	return matches, err
}

func grepHere(c *invocation, query client.GrepQuery) ([]client.Match, error) {
	home, err := registry.Locate()
	if err != nil {
		return nil, err
	}
	found, err := client.Grep(c.Context, home, query)
	if err != nil {
		return nil, err
	}
	for _, warning := range found.Warnings {
		c.note("warning: %s", c.shownID(warning)) // it begins with an id
	}
	if found.Total > len(found.Matches) {
		c.note("note: %d of %d matches are shown, the latest of each session; --max-count raises that", len(found.Matches), found.Total)
	}
	for i := range found.Matches {
		found.Matches[i].ID = c.shownID(found.Matches[i].ID)
	}
	return found.Matches, nil
}

// printMatches prints a heading for each session, and then its lines as grep -n does.
func printMatches(c *invocation, matches []client.Match) error {
	if c.Bool("json") {
		return c.printJSON(matches)
	}
	var lines []string
	var printed int64 // the number of the line after the last printed one
	for i, match := range matches {
		number, _ := strconv.ParseInt(match.Cursor, 10, 64) // a search's cursors are line numbers
		first := number - int64(len(match.Before))
		switch {
		case i == 0 || match.ID != matches[i-1].ID:
			lines = append(lines, strings.TrimSpace("== "+match.ID+" "+match.Name))
			printed = first
		case first > printed && c.Int64("context") > 0:
			lines = append(lines, "--")
		}
		for j, line := range match.Before {
			if first+int64(j) >= printed {
				lines = append(lines, fmt.Sprintf("%d-%s", first+int64(j), line))
			}
		}
		lines = append(lines, fmt.Sprintf("%d:%s", number, match.Text))
		printed = number + 1
		for _, line := range match.After {
			isNextMatch := i+1 < len(matches) && matches[i+1].ID == match.ID && matches[i+1].Cursor == client.Cursor(printed)
			if isNextMatch {
				break
			}
			lines = append(lines, fmt.Sprintf("%d-%s", printed, line))
			printed++
		}
	}
	return c.printLines(lines...)
}
