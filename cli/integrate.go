package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent/integrate"
)

func integrateCommands() []*cli.Command { return []*cli.Command{integrateCommand(), skillCommand()} }

func skillCommand() *cli.Command {
	return &cli.Command{
		Name: "skill", Usage: "print the Agent Skill that teaches a coding agent these verbs", ArgsUsage: " ", Description: "localterm skill > SKILL.md",
		Action: func(c *cli.Context) error {
			err := positionals(c)
			if err == nil {
				_, err = os.Stdout.WriteString(integrate.Skill)
			}
			return err
		},
	}
}

func integrateCommand() *cli.Command {
	command := &cli.Command{Name: "integrate", Usage: "set up a coding agent to work with localterm", Description: "localterm integrate claude"}
	for _, agent := range integrate.Agents() {
		command.Subcommands = append(command.Subcommands, &cli.Command{
			Name: agent.ID, Usage: "give " + agent.Name + " the skill and the MCP server", ArgsUsage: " ", Description: "localterm integrate " + agent.ID + " --dry-run",
			Flags:  []cli.Flag{switchFlag("remove", "undo it"), switchFlag("dry-run", "only show what would change")},
			Action: func(c *cli.Context) error { return integrateAgent(c, agent) },
		})
	}
	return command
}

func integrateAgent(c *cli.Context, agent integrate.Agent) error {
	if err := positionals(c); err != nil {
		return err
	}
	program, onPath, err := integrate.Program()
	if err != nil {
		return err
	}
	changes, err := agent.Plan(program, c.Bool("remove"))
	if err != nil {
		return err
	}
	done, planned, needless := "installed", "would install", "up to date"
	if c.Bool("remove") {
		done = "removed"
		planned = "would remove"
		needless = "not in"
	} else if !onPath {
		note("warning: the skill calls `localterm`, which is not on your PATH")
	}
	for _, change := range changes {
		outcome := done
		if !change.Needed {
			outcome = needless
		} else if c.Bool("dry-run") {
			outcome = planned
		} else if err := change.Apply(); err != nil {
			return err
		}
		if err := printLines(fmt.Sprintf("%s %s: %s", outcome, change.Path, change.What)); err != nil {
			return err
		}
	}
	return nil
}
