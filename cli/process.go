package cli

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/registry/secret"
)

func processVerb() *verb {
	return &verb{
		Name:        "process",
		Usage:       "choose the secrets that a program gets in sessions",
		Description: "localterm process set pi -s weather-key",
		Subverbs: []*verb{
			{
				Name:        "list",
				Usage:       "list the programs and their secrets",
				ArgsUsage:   " ",
				Description: "localterm process list",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      withVault(listProcesses),
			},
			{
				Name:        "set",
				Usage:       "replace the secrets that a program gets",
				ArgsUsage:   "PROGRAM",
				Description: "localterm process set pi -s weather-key,search-key",
				Flags: []cli.Flag{&cli.StringSliceFlag{
					Name:    "secrets",
					Aliases: []string{"s"},
					Usage:   "their `NAMES`, with commas between; without it, none",
				}},
				Completions: completions{"--secrets": secretNames},
				Action:      withVault(setProcess, "PROGRAM"),
			},
			{
				Name:        "delete",
				Usage:       "stop giving a program secrets",
				ArgsUsage:   "PROGRAM",
				Description: "localterm process delete pi",
				Action:      withVault(deleteProcess, "PROGRAM"),
			},
		},
	}
}

func secretsOf(process secret.Process) string {
	return cmp.Or(strings.Join(process.RequestedSecrets, ", "), "(none)")
}

func listProcesses(c *invocation, vault secret.Vault) error {
	processes, err := vault.Processes()
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return c.printJSON(map[string]any{"processes": processes})
	case len(processes) == 0:
		return c.printLines("no processes (`localterm process set PROGRAM -s SECRET` adds one)")
	}
	rows := [][]string{{"BINARY", "SECRETS"}}
	for _, process := range processes {
		rows = append(rows, []string{process.Name, secretsOf(process)})
	}
	return c.printTable(rows)
}

func setProcess(c *invocation, vault secret.Vault) error {
	process, err := vault.SetProcess(c.Args().First(), commaList(c, "secrets"))
	if err != nil {
		return err
	}
	return c.printLines(process.Name + " gets: " + secretsOf(process))
}

func deleteProcess(c *invocation, vault secret.Vault) error {
	if err := vault.DeleteProcess(c.Args().First()); err != nil {
		return err
	}
	return c.printLines("deleted " + c.Args().First())
}
