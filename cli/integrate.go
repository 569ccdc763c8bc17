package cli

import (
	"github.com/urfave/cli/v2"

	"localterm/automation/agent/pi"
)

// An integration puts localterm's files into an agent's configuration, and takes them out. Both say where.
type integration struct {
	agent, usage    string
	install, remove func() (path string, err error)
}

func integrations() []integration {
	return []integration{
		{"pi", "give pi the extension: images, links, no secrets in its bash tool, and a notification after a long turn", pi.Install, pi.Remove},
	}
}

func integrateCommands() []*cli.Command { return []*cli.Command{integrateCommand()} }

func integrateCommand() *cli.Command {
	command := &cli.Command{Name: "integrate", Usage: "set up a coding agent to work with localterm", Description: "localterm integrate pi"}
	for _, i := range integrations() {
		command.Subcommands = append(command.Subcommands, &cli.Command{
			Name: i.agent, Usage: i.usage, ArgsUsage: " ", Description: "localterm integrate " + i.agent,
			Flags: []cli.Flag{switchFlag("remove", "undo it")}, Action: i.apply,
		})
	}
	return command
}

func (i integration) apply(c *cli.Context) error {
	if err := positionals(c); err != nil {
		return err
	}
	change, done := i.install, "installed "
	if c.Bool("remove") {
		change, done = i.remove, "removed "
	}
	path, err := change()
	if err != nil {
		return err
	}
	return printLines(done + path)
}
