package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
)

func sessionCommand() *cli.Command {
	return &cli.Command{
		Name: "session", Usage: "drive shells and full-screen programs: exec, capture, keys, waits, mouse",
		Description: "These are the same sessions that `run` makes.\n\nlocalterm session new --name work\nlocalterm session exec work 'make test'",
		Subcommands: slices.Concat(
			[]*cli.Command{newCommand(), sessionListCommand(), currentCommand(), sessionExecCommand(), captureCommand()},
			keyCommands(), []*cli.Command{screenWaitCommand(), mouseCommand()}, updateCommands(), []*cli.Command{browserAttachCommand(), killCommand()},
		),
	}
}

func shellFlags() []cli.Flag {
	return append([]cli.Flag{
		cwdFlag(), &cli.StringFlag{Name: "shell", Usage: "the `SHELL` to start (default: yours)"}, envFlag(), onFlag(),
	}, sizeFlags()...)
}

func newCommand() *cli.Command {
	return &cli.Command{
		Name: "new", Usage: "start a shell", ArgsUsage: " ",
		Description: "localterm session new --name dev --cmd 'npm run dev'",
		Flags: append(shellFlags(),
			&cli.StringFlag{Name: "cmd", Usage: "a `COMMAND` to run first; the shell stays afterwards"},
			&cli.StringFlag{Name: "name", Usage: "its title, and a `NAME` that stands for the id"},
			switchFlag("no-pin", "end it once it has sat unwatched at its prompt for 30 s"), jsonFlag(),
		),
		Action: newSession,
	}
}

func newSession(c *cli.Context) error {
	if err := positionals(c); err != nil {
		return err
	}
	home, spec, err := specOf(c)
	if err != nil {
		return err
	}
	spec.Label, spec.Command, spec.Unpinned = strings.TrimSpace(c.String("name")), c.String("cmd"), c.Bool("no-pin")
	started, err := launch.Start(home, spec)
	if err != nil {
		return err
	}
	warn(started.Warnings)
	noteName(started.Meta)
	return printItem(c, client.ItemOf(wire.Status{Meta: started.Meta}))
}

func noteName(meta registry.Meta) {
	if meta.Label != "" && meta.Label != meta.Name {
		note("note: %q is only the title, as it is in use or cannot be a name: call the session %s", meta.Label, shownID(meta.ID))
	}
}

func printItem(c *cli.Context, item client.Item) error {
	item.ID = shownID(item.ID)
	if c.Bool("json") {
		return printJSON(item)
	}
	return printTable([][]string{{item.ID, item.ShellName, item.Cwd, pinWord(item.Pinned)}})
}

func pinWord(pinned bool) string {
	if pinned {
		return "pinned"
	}
	return "unpinned"
}

func sessionListCommand() *cli.Command {
	return &cli.Command{
		Name: "ls", Aliases: []string{"list"}, Usage: "show the running sessions", ArgsUsage: " ",
		Description: "localterm session ls --json", Flags: []cli.Flag{onFlag(), jsonFlag()},
		Action: func(c *cli.Context) error {
			statuses, err := listSessions(c)
			if err != nil {
				return err
			}
			items := client.Items(statuses)
			for i := range items {
				items[i].ID = shownID(items[i].ID)
			}
			if c.Bool("json") {
				return printJSON(items)
			}
			rows := [][]string{{"ID", "PID", "STATE", "PIN", "C", "SHELL", "CWD / TITLE"}}
			for _, s := range items {
				rows = append(rows, []string{s.ID, strconv.Itoa(s.PID), s.State, pinWord(s.Pinned), strconv.Itoa(s.Clients), s.ShellName, s.Cwd + "  " + s.Title})
			}
			return printTable(rows)
		},
	}
}

func currentCommand() *cli.Command {
	return &cli.Command{
		Name: "current", Usage: "show the session that this command runs in", ArgsUsage: " ",
		Description: "localterm session current --json | jq -r .id", Flags: []cli.Flag{jsonFlag()},
		Action: current,
	}
}

func current(c *cli.Context) error {
	if err := positionals(c); err != nil {
		return err
	}
	id := os.Getenv("LOCALTERM_SESSION_ID")
	var answer any = map[string]string{"error": "not_in_session"}
	err := errors.New("not in a localterm session: LOCALTERM_SESSION_ID is not set")
	if id != "" {
		var session client.Session
		var status wire.Status
		session, err = find(id)
		if err == nil {
			status, err = session.LiveStatus(c.Context)
		}
		if err == nil {
			return printItem(c, client.ItemOf(status))
		}
		answer = map[string]any{"id": id, "live": false}
	}
	if c.Bool("json") {
		return errors.Join(err, printJSON(answer))
	}
	return err
}

func updateCommands() []*cli.Command {
	pin := func(name, usage string, pinned bool) *cli.Command {
		return &cli.Command{
			Name: name, Usage: usage, ArgsUsage: "ID", Description: "localterm session " + name + " work",
			Action: onSession(func(c *cli.Context, session client.Session) error {
				return update(c, session, wire.UpdateRequest{Pinned: &pinned}, "is "+pinWord(pinned))
			}),
		}
	}
	return []*cli.Command{
		{
			Name: "resize", Usage: "change the terminal's size", ArgsUsage: "ID",
			Description: "localterm session resize work --cols 80 --rows 24", Flags: sizeFlags(),
			Action: onSession(func(c *cli.Context, session client.Session) error {
				if err := required(c, "cols", "rows"); err != nil {
					return err
				}
				size := sizeOf(c)
				return update(c, session, wire.UpdateRequest{Size: &size}, fmt.Sprintf("is %dx%d", size.Cols, size.Rows))
			}),
		},
		{
			Name: "rename", Usage: "give a session a title, which stands for its id too", ArgsUsage: "ID NAME",
			Description: "localterm session rename work build",
			Action: func(c *cli.Context) error {
				session, err := openSession(c, "NAME")
				if err != nil {
					return err
				}
				name := strings.TrimSpace(c.Args().Get(1))
				if name == "" {
					return usagef(c, "NAME is blank")
				}
				return update(c, session, wire.UpdateRequest{Label: &name}, fmt.Sprintf("is called %q", name))
			},
		},
		pin("pin", "keep a session until it is killed", true),
		pin("unpin", "let a session end once it has sat unwatched at its prompt for 30 s", false),
	}
}

func update(c *cli.Context, session client.Session, request wire.UpdateRequest, outcome string) error {
	status, err := session.Update(c.Context, request)
	if err != nil {
		return err
	}
	if request.Label != nil {
		noteName(status.Meta)
	}
	return printLines(shownID(session.ID()) + " " + outcome)
}
