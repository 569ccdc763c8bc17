package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent/messages"
	"localterm/host/shell"
	"localterm/registry"
)

func snippetVerb() *verb {
	return &verb{
		Name:        "snippet",
		Usage:       "store texts that agents can send each other",
		Description: "localterm snippet add retest 'Run {{suite}} again.'",
		Subverbs: []*verb{
			{
				Name:        "add",
				Usage:       "store a snippet, in which {{name}} stands for a value",
				ArgsUsage:   "KEY TEXT",
				Description: "localterm snippet add retest 'Run {{suite}} again.'",
				Flags:       []cli.Flag{stdinFlag()},
				Action: func(c *invocation) error {
					text, err := textArgument(c, "KEY", "TEXT")
					if err != nil {
						return err
					}
					home, err := registry.Locate()
					if err != nil {
						return err
					}
					return messages.Snippets{Home: home}.Set(c.Args().First(), string(text))
				},
			},
			{
				Name:        "ls",
				Aliases:     []string{"list"},
				Usage:       "list the snippets that hold in this directory",
				ArgsUsage:   " ",
				Description: "localterm snippet ls",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      withHome(listSnippets),
			},
			{
				Name:        "rm",
				Usage:       "delete one of your snippets",
				ArgsUsage:   "KEY",
				Description: "localterm snippet rm retest",
				Action: withArguments(func(c *invocation, home registry.Home) error {
					return messages.Snippets{Home: home}.Remove(c.Args().First())
				}, "KEY"),
			},
		},
	}
}

func listSnippets(c *invocation, home registry.Home) error {
	snippets, err := messages.Snippets{Home: home}.List(".")
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(snippets)
	}
	rows := [][]string{{"KEY", "SOURCE", "TEXT"}}
	for _, s := range snippets {
		rows = append(rows, []string{s.Key, s.Source, fmt.Sprintf("%.80s", shell.Summary(s.Text))})
	}
	return c.printTable(rows)
}
