package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent/definition"
	"localterm/automation/agent/integrate"
)

func skillVerb() *verb {
	return &verb{
		Name:        "skill",
		Usage:       "print the Agent Skill that teaches a coding agent these verbs",
		ArgsUsage:   " ",
		Description: "localterm skill > SKILL.md",
		Action:      printSkill,
	}
}

func printSkill(c *invocation) error {
	err := expectArgs(c)
	if err == nil {
		_, err = os.Stdout.WriteString(integrate.Skill)
	}
	return err
}

func integrateVerb() *verb {
	command := &verb{
		Name:        "integrate",
		Usage:       "set up a coding agent to work with localterm",
		Description: "localterm integrate claude",
	}
	for _, agent := range definition.All() {
		command.Subverbs = append(command.Subverbs, &verb{
			Name:        agent.ID,
			Usage:       "give " + agent.Name + " the skill and the MCP server",
			ArgsUsage:   " ",
			Description: "localterm integrate " + agent.ID + " --dry-run",
			Flags:       []cli.Flag{switchFlag("remove", "undo it"), switchFlag("dry-run", "only show what would change")},
			Action:      func(c *invocation) error { return integrateAgent(c, agent) },
		})
	}
	return command
}

func integrateAgent(c *invocation, agent definition.Agent) error {
	if err := expectArgs(c); err != nil {
		return err
	}
	program, onPath, err := integrate.Program()
	if err != nil {
		return err
	}
	changes, err := integrate.Plan(agent.Integration, program, c.Bool("remove"))
	if err != nil {
		return err
	}
	done := "installed"
	planned := "would install"
	unchanged := "up to date"
	if c.Bool("remove") {
		done = "removed"
		planned = "would remove"
		unchanged = "not in"
	} else if !onPath {
		c.note("warning: the skill calls `localterm`, which is not on your PATH")
	}
	for _, change := range changes {
		outcome := done
		if !change.Needed {
			outcome = unchanged
		} else if c.Bool("dry-run") {
			outcome = planned
		} else if err := change.Apply(); err != nil {
			return err
		}
		if err := c.printLines(fmt.Sprintf("%s %s: %s", outcome, change.Path, change.What)); err != nil {
			return err
		}
	}
	return nil
}
