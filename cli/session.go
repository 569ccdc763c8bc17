package cli

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/schema"
)

func sessionVerb() *verb {
	return &verb{
		Name:        "session",
		Usage:       "drive shells and full-screen programs: exec, capture, keys, waits, mouse",
		Description: "These are the same sessions that `run` makes.\n\nlocalterm session new --name work\nlocalterm session exec work 'make test'",
		Subverbs: []*verb{
			newSessionVerb(),
			sessionListVerb(),
			currentVerb(),
			sessionExecVerb(),
			captureVerb(),
			sendKeysVerb(),
			pressVerb(),
			screenWaitVerb(),
			mouseVerb(),
			resizeVerb(),
			renameVerb(),
			pinVerb("pin", "keep a session until it is killed", true),
			pinVerb("unpin", "let a session end once it has sat unwatched at its prompt for 30 s", false),
			browserAttachVerb(),
			killVerb(),
		},
	}
}

func shellFlags() []cli.Flag {
	return append([]cli.Flag{
		cwdFlag(),
		&cli.StringFlag{Name: "shell", Usage: "the `SHELL` to start (default: yours)"},
		envFlag(),
		onFlag(),
	}, sizeFlags()...)
}

func newSessionVerb() *verb {
	return &verb{
		Name:        "new",
		Usage:       "start a shell",
		ArgsUsage:   " ",
		Description: "localterm session new --name dev --cmd 'npm run dev'",
		Flags: append(shellFlags(),
			&cli.StringFlag{Name: "cmd", Usage: "a `COMMAND` to run first; the shell stays afterwards"},
			&cli.StringFlag{Name: "name", Usage: "its title, and a `NAME` that stands for the id"},
			noteFlag(),
			switchFlag("no-pin", "end it once it has sat unwatched at its prompt for 30 s"),
			jsonFlag(),
		),
		Remote:      &remoteRule{AfterDrop: giveUp},
		Completions: completions{"--on": remoteNames},
		Action:      newSession,
	}
}

func newSession(c *invocation) error {
	if err := expectArgs(c); err != nil {
		return err
	}
	home, spec, err := specOf(c)
	if err != nil {
		return err
	}
	spec.Label = strings.TrimSpace(c.String("name"))
	spec.Note = c.String("note")
	spec.Command = c.String("cmd")
	spec.Unpinned = c.Bool("no-pin")
	started, err := launch.Start(home, spec)
	if err != nil {
		return err
	}
	c.warn(started.Warnings)
	c.noteName(started.Meta)
	return printItem(c, client.ItemOf(wire.Status{Meta: started.Meta}))
}

func (c *console) noteName(meta registry.Meta) {
	if meta.Label != "" && meta.Label != meta.Name {
		c.note("note: %q is only the title, as it is in use or cannot be a name: call the session %s", meta.Label, c.shownID(meta.ID))
	}
}

func printItem(c *invocation, item client.Item) error {
	item.ID = c.shownID(item.ID)
	if c.Bool("json") {
		return c.printJSON(item)
	}
	return c.printTable([][]string{{item.ID, item.ShellName, item.Cwd, pinWord(item.Pinned)}})
}

func pinWord(pinned bool) string {
	if pinned {
		return "pinned"
	}
	return "unpinned"
}

func sessionListVerb() *verb {
	return &verb{
		Name:        "ls",
		Aliases:     []string{"list"},
		Usage:       "show the running sessions",
		ArgsUsage:   " ",
		Description: "localterm session ls --json",
		Flags:       []cli.Flag{onFlag(), jsonFlag()},
		Remote:      &remoteRule{AfterDrop: repeat},
		Completions: completions{"--on": remoteNames},
		Action:      listRunning,
	}
}

func listRunning(c *invocation) error {
	statuses, err := listSessions(c)
	if err != nil {
		return err
	}
	items := client.Items(statuses)
	for i := range items {
		items[i].ID = c.shownID(items[i].ID)
	}
	if c.Bool("json") {
		return c.printJSON(items)
	}
	rows := [][]string{{"ID", "NAME", "PID", "STATE", "PIN", "C", "SHELL", "CWD / TITLE"}}
	for _, s := range items {
		rows = append(rows, []string{
			s.ID,
			cmp.Or(schema.OrZero(s.Name), "-"),
			strconv.Itoa(s.PID),
			s.State,
			pinWord(s.Pinned),
			strconv.Itoa(s.Clients),
			s.ShellName,
			s.Cwd + "  " + s.Title,
		})
	}
	return c.printTable(rows)
}

func currentVerb() *verb {
	return &verb{
		Name:        "current",
		Usage:       "show the session that this command runs in",
		ArgsUsage:   " ",
		Description: "localterm session current --json | jq -r .id",
		Flags:       []cli.Flag{jsonFlag()},
		Action:      showCurrent,
	}
}

func showCurrent(c *invocation) error {
	if err := expectArgs(c); err != nil {
		return err
	}
	// With --json, a failure has an answer too.
	fail := func(err error, answer map[string]any) error {
		if c.Bool("json") {
			return errors.Join(err, c.printJSON(answer))
		}
		return err
	}
	id := os.Getenv("LOCALTERM_SESSION_ID")
	if id == "" {
		err := errors.New("not in a localterm session: LOCALTERM_SESSION_ID is not set")
		return fail(err, map[string]any{"error": "not_in_session"})
	}
	notLive := map[string]any{"id": id, "live": false}
	session, err := c.findSession(id)
	if err != nil {
		return fail(err, notLive)
	}
	status, err := session.LiveStatus(c.Context)
	if err != nil {
		return fail(err, notLive)
	}
	return printItem(c, client.ItemOf(status))
}
