package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/remote"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/inbox"
	"localterm/viewer/share"
)

func listVerb() *verb {
	return &verb{
		Name:        "list",
		Aliases:     []string{"ls"},
		Usage:       "show running and recently ended sessions",
		ArgsUsage:   " ",
		Description: "localterm list --all\nlocalterm list --json | jq -r '.[].id'",
		Flags: []cli.Flag{
			switchFlag("all", "also those of every remote"),
			&cli.Int64Flag{Name: "timeout-ms", Value: 5000, Usage: "give up on a remote after `N` ms"},
			jsonFlag(),
		},
		Action: atHome(list),
	}
}

// listed is a row of the list.
type listed struct {
	sessionJSON
	Remote string `json:"remote,omitempty"`
	// Asks is the agent's last words to the person, while they have no answer. It is in JSON only between machines.
	Asks string `json:"asks,omitempty"`
}

// listSessions also warns of the records that cannot be read.
func listSessions(c *invocation) ([]wire.Status, error) {
	if err := positionals(c); err != nil {
		return nil, err
	}
	home, err := registry.Locate()
	if err != nil {
		return nil, err
	}
	statuses, unreadable, err := client.List(c.Context, home)
	for _, problem := range unreadable {
		c.note("warning: %v", problem)
	}
	return statuses, err
}

func list(c *invocation, home registry.Home) error {
	forPerson := !c.Bool("json") && c.caller == nil && isTerminal(os.Stdout)
	rows, err := listHere(c, home, forPerson || c.caller != nil)
	if err := cmp.Or(atLeast(c, 1, "timeout-ms"), atMost(c, wire.MaxWait.Milliseconds(), "timeout-ms"), err); err != nil {
		return err
	}
	if c.Bool("all") {
		rows = append(rows, listRemotesSessions(c, home, forPerson)...)
	}
	if c.Bool("json") {
		return c.printJSON(rows)
	}
	if len(rows) == 0 {
		c.note("no sessions (start one with `localterm run`)")
		return nil
	}
	table := [][]string{{"ID", "NAME", "STATUS", "AGE", "COMMAND"}}
	for _, s := range rows {
		table = append(table, []string{
			s.ID,
			s.name(),
			s.state(),
			age(s.StartedAt),
			fmt.Sprintf("%.80s", commandLine(s.Cmd, s.Args)),
		})
		if s.Warning != "" {
			c.note("warning: %s: %s", s.ID, s.Warning)
		}
	}
	if forPerson {
		return c.printOverview(rows)
	}
	return c.printTable(table)
}

func listHere(c *invocation, home registry.Home, withQuestions bool) ([]listed, error) {
	statuses, err := listSessions(c)
	noteKept(c, home, statuses)
	var at share.Addresses
	if c.Bool("json") {
		at = addresses(home)
	}
	rows := make([]listed, len(statuses))
	for i, status := range statuses {
		rows[i].sessionJSON = c.toSessionJSON(status, at)
		if withQuestions && status.Status == registry.Running {
			rows[i].Asks = client.Session{Dir: home.Dir(status.ID)}.OpenQuestion()
		}
	}
	return rows, err
}

// noteKept says which ended sessions stay past their day, and which of those the size cap has taken.
func noteKept(c *invocation, home registry.Home, statuses []wire.Status) {
	const capGiB = registry.KeepEndedBytes >> 30
	for _, session := range home.TakeEvicted() {
		c.note("warning: %s was lost or had unread messages, but has been removed: ended sessions held over %d GiB", plain(session), capGiB)
	}
	if c.Bool("json") {
		return
	}
	var lost, unread []string
	for _, status := range statuses {
		switch {
		case status.AwaitsRevival():
			lost = append(lost, status.ID)
		case status.Status == registry.Exited && inbox.HasUnread(home.Dir(status.ID)):
			unread = append(unread, status.ID)
		}
	}
	if len(lost) > 0 {
		c.note("note: lost sessions stay until `revive` or `rm`, and go last past %d GiB (%d now; see `localterm revive --all`)", capGiB, len(lost))
	}
	if len(unread) > 0 {
		c.note("note: ended sessions with unread messages stay until `inbox` or `rm`, and go last past %d GiB: %s", capGiB, strings.Join(unread, ", "))
	}
}

// listRemotesSessions asks all at once. One that fails is a warning.
func listRemotesSessions(c *invocation, home registry.Home, withQuestions bool) []listed {
	remotes, err := remote.Store{Home: home}.List()
	if err != nil {
		c.note("warning: %v", err)
	}
	limit := c.Int64("timeout-ms")
	ctx, cancel := context.WithTimeoutCause(c.Context, time.Duration(limit)*time.Millisecond, fmt.Errorf("no answer in %d ms (see --timeout-ms)", limit))
	defer cancel()
	answers := make([][]listed, len(remotes))
	var asking sync.WaitGroup
	for i, r := range remotes {
		asking.Go(func() {
			var printed, said bytes.Buffer
			outcome, err := r.Run(ctx, remote.Call{
				Args:     []string{"list", "--json"},
				Stdout:   &printed,
				Stderr:   &said,
				Recovery: remote.Repeat,
			})
			if err == nil && outcome.Status == 0 {
				err = decodeFrom(r, printed.Bytes(), &answers[i])
			}
			if err != nil {
				c.note("warning: %v", err)
			}
			for line := range strings.Lines(said.String()) {
				_, message, _ := strings.Cut(strings.TrimSpace(line), ": ")
				c.note("warning: %s: %s", r.Name, message)
			}
			for j := range answers[i] {
				answers[i][j].Remote = r.Name
				if !withQuestions {
					answers[i][j].Asks = ""
				}
			}
		})
	}
	asking.Wait()
	return slices.Concat(answers...)
}
