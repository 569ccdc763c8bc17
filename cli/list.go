package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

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
			switchFlag("running", "leave out those that have ended"),
			switchFlag("all", "also those of every remote"),
			&cli.Int64Flag{Name: "timeout-ms", Value: 5000, Usage: "give up on a remote after `N` ms"},
			jsonFlag(),
		},
		Action: withHome(list),
	}
}

// A listRow is a session as `list` shows it.
type listRow struct {
	sessionJSON
	Remote string `json:"remote,omitempty"`
	// Asks is the agent's question to the person, while it has no answer. It is in JSON only between machines.
	Asks string `json:"asks,omitempty"`
}

// listSessions also warns of the records that cannot be read.
func listSessions(c *invocation) ([]wire.Status, error) {
	if err := expectArgs(c); err != nil {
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
	if err := checkTimeoutMS(c); err != nil {
		return err
	}
	forPerson := !c.Bool("json") && c.caller == nil && isTerminal(os.Stdout)
	rows, err := listHere(c, home, forPerson || c.caller != nil)
	if err != nil {
		return err
	}
	if c.Bool("all") {
		rows = append(rows, listAllRemotes(c, home, forPerson)...)
	}
	if c.Bool("running") {
		rows = slices.DeleteFunc(rows, func(row listRow) bool { return row.Status != registry.Running })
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
			s.withNote(fmt.Sprintf("%.80s", commandLine(s.Cmd, s.Args))),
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

func listHere(c *invocation, home registry.Home, withQuestions bool) ([]listRow, error) {
	statuses, err := listSessions(c)
	noteKeptSessions(c, home, statuses)
	var at share.Addresses
	if c.Bool("json") {
		at = addresses(home)
	}
	rows := make([]listRow, len(statuses))
	for i, status := range statuses {
		rows[i].sessionJSON = c.toSessionJSON(status, at)
		if withQuestions && status.Status == registry.Running {
			rows[i].Asks = client.Session{Dir: home.Dir(status.ID)}.OpenQuestion()
		}
	}
	return rows, err
}

// noteKeptSessions says which ended sessions are kept past the usual 24 hours, and which of those were removed to stay under the size cap.
func noteKeptSessions(c *invocation, home registry.Home, statuses []wire.Status) {
	const capGiB = registry.KeepEndedBytes >> 30
	for _, session := range home.TakeEvicted() {
		c.note("warning: %s was lost or had unread messages, but has been removed: ended sessions held over %d GiB", printable(session), capGiB)
	}
	if c.Bool("json") || c.Bool("running") {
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

// listAllRemotes asks all remotes at once. One that fails is a warning.
func listAllRemotes(c *invocation, home registry.Home, withQuestions bool) []listRow {
	remotes, err := remote.Store{Home: home}.List()
	if err != nil {
		c.note("warning: %v", err)
	}
	timedOut := fmt.Errorf("no answer in %d ms (see --timeout-ms)", c.Int64("timeout-ms"))
	ctx, cancel := context.WithTimeoutCause(c.Context, milliseconds(c, "timeout-ms"), timedOut)
	defer cancel()
	answers := make([][]listRow, len(remotes))
	var asking sync.WaitGroup
	for i, r := range remotes {
		asking.Go(func() { answers[i] = c.listOneRemote(ctx, r) })
	}
	asking.Wait()
	rows := slices.Concat(answers...)
	if !withQuestions {
		for i := range rows {
			rows[i].Asks = ""
		}
	}
	return rows
}

func (c *console) listOneRemote(ctx context.Context, r remote.Remote) (rows []listRow) {
	var stdout, stderr bytes.Buffer
	call := remote.Call{Args: []string{"list", "--json"}, Stdout: &stdout, Stderr: &stderr, Recovery: remote.Repeat}
	outcome, err := r.Run(ctx, call)
	if err == nil && outcome.Status == 0 {
		err = decodeFrom(r, stdout.Bytes(), &rows)
	}
	if err != nil {
		c.note("warning: %v", err)
	}
	for line := range strings.Lines(stderr.String()) {
		_, message, _ := strings.Cut(strings.TrimSpace(line), ": ") // after "warning" or "error"
		c.note("warning: %s: %s", r.Name, message)
	}
	for i := range rows {
		rows[i].Remote = r.Name
	}
	return rows
}
