package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"localterm/automation/task/assign"
	"localterm/automation/task/epic"
	"localterm/host/shell"
)

const noEpics = "no epics (make one with `localterm epic add`)"

func listEpics(c *invocation, report assign.EpicReport) error {
	c.warn(report.Warnings)
	if len(report.Epics) == 0 {
		c.note(noEpics)
		return nil
	}
	rows := [][]string{{"KEY", "DONE", "READY", "BLOCKED", "NEEDS YOU", "NAME"}}
	for _, e := range report.Epics {
		rows = append(rows, []string{
			e.Key,
			fmt.Sprintf("%d/%d", e.Done, e.Total),
			fmt.Sprint(e.Ready),
			fmt.Sprint(e.Blocked),
			fmt.Sprint(e.Asking + e.Failing + e.BlockersNeedingOperator),
			shell.Summary(e.Name),
		})
	}
	return c.printTable(rows)
}

func printEpics(c *invocation, report assign.EpicReport) error {
	c.warn(report.Warnings)
	if len(report.Epics) == 0 {
		c.note(noEpics)
	}
	for i, e := range report.Epics {
		heading := fmt.Sprintf("%s: %s: %d of %d done", e.Key, shell.Summary(e.Name), e.Done, e.Total)
		if i > 0 {
			heading = "\n" + heading
		}
		names := namesOf(e.Members)
		var footer []string
		if len(e.CriticalPath) > 1 {
			footer = append(footer, "critical path: "+strings.Join(names.of(e.CriticalPath), " > "))
		}
		for _, m := range slices.Concat(e.Coordinators, e.Members) {
			name := cmp.Or(names[m.Key], m.Key)
			for _, need := range needsOf(m) {
				footer = append(footer, fmt.Sprintf("needs you: %s %s", name, shell.Summary(need)))
			}
		}
		err := cmp.Or(c.printLines(heading), c.printTable(memberTable(e.Members, names)), c.printLines(footer...))
		if err != nil {
			return err
		}
	}
	return nil
}

// memberNames has, for each member's key, its task or else that key.
type memberNames map[string]string

func namesOf(members []epic.Member) memberNames {
	names := memberNames{}
	for _, m := range members {
		names[m.Key] = *cmp.Or(m.Task, &m.Key)
	}
	return names
}

func (names memberNames) of(keys []string) (found []string) {
	for _, key := range keys {
		found = append(found, names[key])
	}
	return found
}

func memberTable(members []epic.Member, names memberNames) [][]string {
	rows := [][]string{{"WAVE", "MEMBER", "STATUS", "AFTER", "TITLE"}}
	for _, m := range members {
		blockers := append(names.of(m.BlockedBy), m.ExternalBlockers...)
		after := cmp.Or(commaSeparated(blockers...), "-")
		rows = append(rows, []string{fmt.Sprint(m.Wave), names[m.Key], m.Status, after, shell.Summary(m.Title)})
	}
	return rows
}

// needsOf is what a member wants of a person.
func needsOf(m epic.Member) (needs []string) {
	switch m.Status {
	case epic.Asking:
		needs = append(needs, fmt.Sprintf("asks (localterm attach %s): %s", m.Session, cmp.Or(m.Question, m.State)))
	case epic.Failed:
		needs = append(needs, fmt.Sprintf("has failed (localterm tail %s)", m.Session))
	}
	for _, b := range m.Blockers {
		if b.Owner == epic.Operator {
			needs = append(needs, fmt.Sprintf("(%s): %s", b.Kind, b.Reason))
		}
	}
	return needs
}

func printReady(c *invocation, report assign.ReadyReport) error {
	rows := [][]string{{"EPIC", "MEMBER", "UNBLOCKS", "TITLE"}}
	for _, e := range report.Ready {
		for _, q := range e.Queue {
			rows = append(rows, []string{e.Epic, *cmp.Or(q.Task, &q.Workspace), fmt.Sprint(q.Unblocks), shell.Summary(q.Title)})
		}
	}
	c.warn(report.Warnings)
	if len(rows) == 1 {
		c.note("nothing can start now (see `localterm epic status`)")
		return nil
	}
	return c.printTable(rows)
}
