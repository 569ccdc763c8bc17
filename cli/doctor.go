package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"localterm/automation/install/doctor"
	"localterm/registry"
)

func doctorVerb() *verb {
	return &verb{
		Name:        "doctor",
		Usage:       "check what commonly breaks, and say how to mend it",
		ArgsUsage:   " ",
		Description: "It changes nothing. The exit status is 1 if a check fails, and 0 with only warnings.\n\nlocalterm doctor",
		Flags:       []cli.Flag{jsonFlag()},
		Action:      withHome(runDoctor),
	}
}

func runDoctor(c *invocation, home registry.Home) (err error) {
	findings := doctor.Examine(c.Context, home)
	failed := slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Failed })
	if c.Bool("json") {
		err = c.printJSON(map[string]any{"ok": !failed, "version": registry.Version(), "checks": findings})
	} else {
		var rows [][]string
		for _, f := range findings {
			rows = append(rows, []string{string(f.Status), f.Check, f.Detail})
			if f.Remedy != "" {
				rows = append(rows, []string{"", "", "→ " + f.Remedy})
			}
		}
		err = c.printTable(rows)
	}
	if err == nil && failed {
		return exitStatus(1)
	}
	return err
}
