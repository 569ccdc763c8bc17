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

// A finding is a run that has reported findings.
type finding struct {
	AutomationID string `json:"automationId"`
	Automation   string `json:"automation"`
	job.RunView
}

func triage(c *invocation) error {
	hasRun := c.NArg() > 0
	if c.NArg() > 1 || hasRun && c.Bool("mark-all-read") {
		return usagef(c, "give one RUN, or --mark-all-read, or neither")
	}
	s, err := openAutomations(c)
	if err != nil {
		return err
	}
	if c.Bool("mark-all-read") {
		return markAllRead(s)
	}
	all, err := s.list()
	if err != nil {
		return err
	}
	prefix := c.Args().First()
	findings := findingsOf(all, prefix, hasRun || c.Bool("all"))
	if !hasRun {
		return listFindings(c, findings)
	}
	if len(findings) != 1 {
		return fmt.Errorf("%d runs with findings match %q, and it takes one (see `localterm triage --all`)", len(findings), prefix)
	}
	found := findings[0]
	err = showFinding(c, found)
	if err != nil || c.Bool("keep-unread") {
		return err
	}
	return s.call(http.MethodPost, "/"+found.AutomationID+"/runs/"+found.RunID+"/read", nil, nil)
}

func markAllRead(s automationClient) error {
	err := s.supervisor.Call(s.c.Context, http.MethodPost, "/api/triage/mark-all-read", nil, nil)
	if err != nil || !s.c.Bool("json") {
		return err
	}
	return s.c.printJSON(map[string]bool{"ok": true})
}

// findingsOf is the findings of the runs whose id starts with prefix, newest first.
func findingsOf(all []job.View, prefix string, includeRead bool) []finding {
	findings := []finding{}
	for _, a := range all {
		for _, run := range a.Runs {
			wanted := run.Findings != nil && (run.Unread || includeRead)
			if wanted && strings.HasPrefix(run.RunID, prefix) {
				findings = append(findings, finding{a.ID, a.Name, run})
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(b.ScheduledFor, a.ScheduledFor) })
	return findings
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
