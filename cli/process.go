package cli

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/registry/secret"
)

func processCommand() *cli.Command {
	return &cli.Command{
		Name: "process", Usage: "choose the secrets that a program gets in sessions", Description: "localterm process set pi -s weather-key",
		Subcommands: []*cli.Command{
			{
				Name: "list", Usage: "list the programs and their secrets", ArgsUsage: " ", Description: "localterm process list",
				Flags: []cli.Flag{jsonFlag()}, Action: onVault(listProcesses),
			},
			{
				Name: "set", Usage: "replace the secrets that a program gets", ArgsUsage: "PROGRAM",
				Description: "localterm process set pi -s weather-key,search-key",
				Flags:       []cli.Flag{&cli.StringSliceFlag{Name: "secrets", Aliases: []string{"s"}, Usage: "their `NAMES`, with commas between; without it, none"}},
				Action:      onVault(setProcess, "PROGRAM"),
			},
			{
				Name: "delete", Usage: "stop giving a program secrets", ArgsUsage: "PROGRAM",
				Description: "localterm process delete pi", Action: onVault(deleteProcess, "PROGRAM"),
			},
		},
	}
}

func secretsOf(process secret.Process) string {
	return cmp.Or(strings.Join(process.RequestedSecrets, ", "), "(none)")
}

func listProcesses(c *cli.Context, vault secret.Vault) error {
	processes, err := vault.Processes()
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return printJSON(map[string]any{"processes": processes})
	case len(processes) == 0:
		return printLines("no processes (`localterm process set PROGRAM -s SECRET` adds one)")
	}
	rows := [][]string{{"BINARY", "SECRETS"}}
	for _, process := range processes {
		rows = append(rows, []string{process.Name, secretsOf(process)})
	}
	return printTable(rows)
}

func setProcess(c *cli.Context, vault secret.Vault) error {
	process, err := vault.SetProcess(c.Args().First(), commaList(c, "secrets"))
	if err != nil {
		return err
	}
	return printLines(process.Name + " gets: " + secretsOf(process))
}

func deleteProcess(c *cli.Context, vault secret.Vault) error {
	if err := vault.DeleteProcess(c.Args().First()); err != nil {
		return err
	}
	return printLines("deleted " + c.Args().First())
}
