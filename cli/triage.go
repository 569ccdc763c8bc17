package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/job"
	"localterm/host/shell"
)

func triageVerb() *verb {
	return &verb{
		Name:        "triage",
		Usage:       "list the unread findings of agent runs, or show one and mark it read",
		ArgsUsage:   "[RUN]",
		Description: "A RUN is a run's id, or a unique prefix of it.\n\nlocalterm triage\nlocalterm triage 3f2a",
		Flags: []cli.Flag{
			switchFlag("all", "list the findings that were read too"),
			switchFlag("keep-unread", "show RUN without marking it"),
			switchFlag("mark-all-read", "mark all findings as read"),
			jsonFlag(),
		},
		Action: triage,
	}
}

// A finding is a run that has something to say.
type finding struct {
	AutomationID string `json:"automationId"`
	Automation   string `json:"automation"`
	job.RunView
}

func triage(c *invocation) error {
	if c.NArg() > 1 || c.NArg() > 0 && c.Bool("mark-all-read") {
		return usagef(c, "give one RUN, or --mark-all-read, or neither")
	}
	s, err := openAutomations(c)
	if err != nil {
		return err
	}
	if c.Bool("mark-all-read") {
		if err := s.supervisor.Call(c.Context, http.MethodPost, "/api/triage/mark-all-read", nil, nil); err != nil || !c.Bool("json") {
			return err
		}
		return c.printJSON(map[string]bool{"ok": true})
	}
	all, err := s.list()
	if err != nil {
		return err
	}
	findings := []finding{}
	for _, a := range all {
		for _, run := range a.Runs {
			if run.Findings != nil && (run.Unread || c.Bool("all") || c.NArg() > 0) && strings.HasPrefix(run.RunID, c.Args().First()) {
				findings = append(findings, finding{a.ID, a.Name, run})
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(b.ScheduledFor, a.ScheduledFor) })
	switch {
	case c.NArg() == 0:
		return listFindings(c, findings)
	case len(findings) != 1:
		return fmt.Errorf("%d runs with findings match %q, and it takes one (see `localterm triage --all`)", len(findings), c.Args().First())
	}
	if err := showFinding(c, findings[0]); err != nil || c.Bool("keep-unread") {
		return err
	}
	return s.call(http.MethodPost, "/"+findings[0].AutomationID+"/runs/"+findings[0].RunID+"/read", nil, nil)
}

func listFindings(c *invocation, findings []finding) error {
	if c.Bool("json") {
		return c.printJSON(findings)
	}
	if len(findings) == 0 {
		c.note("nothing to read")
		return nil
	}
	rows := [][]string{{"RUN", "AUTOMATION", "STATUS", "AGE", "FINDINGS"}}
	for _, f := range findings {
		rows = append(rows, []string{
			shortID(f.RunID),
			shell.Summary(f.Automation),
			f.Status,
			age(f.ScheduledFor),
			shell.Summary(strings.TrimSpace(*f.Findings)),
		})
	}
	return c.printTable(rows)
}

func showFinding(c *invocation, f finding) error {
	if c.Bool("json") {
		return c.printJSON(f)
	}
	c.note("%s: %s", f.Automation, runInWords(f.Run))
	if len(f.ChangedFiles) > 0 {
		c.note("changed: %s", strings.Join(f.ChangedFiles, ", "))
	}
	return c.printLines(strings.TrimSuffix(*f.Findings, "\n"))
}
