package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"localterm/automation/job"
	"localterm/automation/server/api"
	"localterm/host/shell"
	"localterm/registry"
	"localterm/viewer/share"
)

const (
	firingLayout  = "Mon 2006-01-02 15:04 MST"
	tunnelTimeout = 30 * time.Second
)

func listAutomations(c *invocation, _ registry.Home) error {
	s, err := openAutomations(c)
	if err != nil {
		return err
	}
	all, err := s.list()
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		for i := range all {
			all[i].Trigger.ID = "" // a webhook's token comes only when asked for
		}
		return c.printJSON(all)
	case len(all) == 0:
		c.note("no automations (make one with `localterm automation add`)")
		return nil
	}
	rows := [][]string{{"ID", "NAME", "STATE", "TRIGGER", "NEXT", "LAST RUN"}}
	for _, a := range all {
		next := "-"
		last := "-"
		if a.NextRunAt != nil {
			next = firingTime(a.Trigger, *a.NextRunAt).Format("Mon 01-02 15:04 MST")
		}
		if a.LastRun != nil {
			last = fmt.Sprintf("%s %s ago", a.LastRun.Status, age(a.LastRun.At))
		}
		rows = append(rows, []string{
			shortID(a.ID),
			shell.Summary(a.Name),
			automationState(a),
			triggerInWords(a.Trigger),
			next,
			last,
		})
		if a.Problem != nil {
			c.note("warning: %s: %s", a.Name, *a.Problem)
		}
	}
	return c.printTable(rows)
}

// firingTime puts a time that the supervisor has computed in the schedule's zone, or else in the caller's.
func firingTime(t job.Trigger, ms int64) time.Time {
	zone, err := time.LoadLocation(t.Timezone)
	if t.Timezone == "" || err != nil {
		zone = time.Local
	}
	return time.UnixMilli(ms).In(zone)
}

func automationState(a job.View) string {
	switch {
	case a.Lifecycle != "active":
		return a.Lifecycle
	case !a.Enabled:
		return "disabled"
	}
	return "enabled"
}

func triggerInWords(t job.Trigger) string {
	switch t.Kind {
	case job.BySchedule:
		return strings.TrimSpace(t.Schedule.String() + " " + t.Timezone)
	case job.ByWatch:
		return "a change to " + cmp.Or(t.Filter, "any file")
	case job.ByEvent:
		return strings.Join(t.Events, ", ")
	}
	return "a webhook"
}

func runnerInWords(r job.Runner) string {
	switch r.Kind {
	case job.SessionRunner:
		return fmt.Sprintf("%s to session %s: %s", r.Deliver, r.Session, r.Text)
	case job.AgentRunner:
		return fmt.Sprintf("agent (%s, %s): %s", r.Harness.Kind, r.SessionMode, r.Prompt)
	}
	return r.Command
}

func (s automationClient) printAutomation(a job.View) error {
	runs := fmt.Sprint(a.RunCount)
	if a.Limit.Max > 0 {
		runs += fmt.Sprint(" of ", a.Limit.Max)
	}
	fields := [][]string{
		{"id:", a.ID},
		{"name:", shell.Summary(a.Name)},
		{"state:", automationState(a)},
		{"trigger:", triggerInWords(a.Trigger)},
		{"runner:", shell.Summary(runnerInWords(a.Runner))},
		{"cwd:", a.Cwd},
		{"secrets:", strings.Join(a.RequestedSecrets, ", ")},
		{"count:", runs},
	}
	if a.Problem != nil {
		fields = append(fields, []string{"problem:", *a.Problem})
	}
	if a.Trigger.Kind == job.ByWebhook && a.Trigger.ID == "" {
		fields = append(fields, []string{"URL:", "see `localterm automation show " + shortID(a.ID) + "`"})
	} else if a.Trigger.Kind == job.ByWebhook {
		if automationState(a) != "enabled" {
			a.Trigger.Share = "" // only an enabled webhook is shared
		}
		for _, origin := range s.webhookOrigins(a.Trigger) {
			fields = append(fields, []string{"POST to:", origin + api.WebhookPath + a.Trigger.ID})
		}
	}
	label := "next:"
	for _, at := range a.NextRuns {
		fields = append(fields, []string{label, firingTime(a.Trigger, at).Format(firingLayout)})
		label = ""
	}
	for _, run := range a.Runs {
		fields = append(fields, []string{"run " + shortID(run.RunID) + ":", runInWords(run.Run)})
	}
	return s.c.printFields(fields)
}

// webhookOrigins is where a webhook can be reached. It waits for a shared one's address to come up.
func (s automationClient) webhookOrigins(t job.Trigger) []string {
	origins := []string{s.supervisor.URL()}
	deadline := time.Now().Add(tunnelTimeout)
	for {
		at := share.ReadAddresses(s.home, s.supervisor.PID, s.supervisor.Port)
		origin := at.Tunnel
		warning := at.TunnelWarning
		if t.Share == "lan" {
			origin = at.LAN
			warning = at.LANWarning
		}
		switch {
		case origin != "":
			return append(origins, origin)
		case t.Share != "" && warning != "":
			s.c.note("warning: %s", warning)
			return origins
		case t.Share == "" || time.Now().After(deadline):
			return origins
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func runInWords(run job.Run) string {
	words := fmt.Sprintf("%s  %s  %s", time.UnixMilli(run.ScheduledFor).Format(time.DateTime), run.Trigger, run.Status)
	if run.ExitCode != nil && *run.ExitCode != 0 {
		words += fmt.Sprintf(" (exit code %d)", *run.ExitCode)
	}
	if run.SessionID != "" {
		words += " in " + run.SessionID
	}
	if run.Reason != "" {
		words += ": " + shell.Summary(run.Reason)
	}
	return words
}
