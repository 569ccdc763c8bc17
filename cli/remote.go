package cli

import (
	"github.com/urfave/cli/v2"

	"localterm/host/remote"
	"localterm/registry"
)

func remoteVerb() *verb {
	return &verb{
		Name:        "remote",
		Usage:       "name other machines, whose sessions are then NAME:ID",
		Description: "localterm remote add box -- ssh box\nlocalterm run --on box --name py -- python3\nlocalterm turn box:py '6 * 7'",
		Subverbs: []*verb{
			{
				Name:        "add",
				Usage:       "add a machine, by a command that runs the words after it there",
				ArgsUsage:   "NAME -- COMMAND...",
				Description: "localterm remote add box -- ssh box\nlocalterm remote add pod --bin /opt/localterm -- kubectl exec -i agents --",
				Flags:       []cli.Flag{&cli.StringFlag{Name: "bin", Usage: "localterm's `PATH` there, if the name alone is not found"}},
				Action:      addRemote,
			},
			{
				Name:        "ls",
				Aliases:     []string{"list"},
				Usage:       "show the machines",
				ArgsUsage:   " ",
				Description: "localterm remote ls --json",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      withHome(listRemotes),
			},
			{
				Name:        "rm",
				Usage:       "forget a machine; its sessions go on",
				ArgsUsage:   "NAME",
				Description: "localterm remote rm box",
				Completions: completions{"NAME": remoteNames},
				Action: withArguments(func(c *invocation, home registry.Home) error {
					return remote.Store{Home: home}.Remove(c.Args().First())
				}, "NAME"),
			},
		},
	}
}

func addRemote(c *invocation) error {
	if c.NArg() < 2 {
		return expectArgs(c, "NAME", "COMMAND")
	}
	home, err := registry.Locate()
	if err != nil {
		return err
	}
	added, err := remote.Store{Home: home}.Add(remote.Remote{
		Name:    c.Args().First(),
		Command: c.Args().Tail(),
		Bin:     c.String("bin"),
	})
	if err != nil {
		return err
	}
	cancelNote := c.noteIfSlow(added)
	defer cancelNote()
	if version, err := added.Probe(c.Context); err != nil {
		c.note("warning: the remote is added, but %v", err)
	} else {
		c.note("%s has localterm %s", added.Name, version)
	}
	return nil
}

func listRemotes(c *invocation, home registry.Home) error {
	remotes, err := remote.Store{Home: home}.List()
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return c.printJSON(append([]remote.Remote{}, remotes...))
	case len(remotes) == 0:
		c.note("no remotes (add one with `localterm remote add NAME -- ssh HOST`)")
		return nil
	}
	rows := [][]string{{"NAME", "COMMAND"}}
	for _, r := range remotes {
		argv := r.Argv()
		rows = append(rows, []string{r.Name, commandLine(argv[0], argv[1:])})
	}
	return c.printTable(rows)
}
