package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"localterm/automation/job"
	"localterm/automation/job/runner"
	"localterm/automation/server/api"
	"localterm/automation/server/route"
	"localterm/host/bus"
	"localterm/registry"
	"localterm/registry/secret"
	"localterm/registry/watch"
	"localterm/viewer/notify"
	"localterm/viewer/share"
)

// assembleAutomations puts the engine together with its runners, and adds its routes.
func assembleAutomations(home registry.Home, table *route.Table, events *bus.Bus, shares *share.Manager, notifier *notify.Notifier) (*job.Engine, []worker) {
	folders := watch.New()
	agent := runner.Agent{Home: home}
	engine := job.Open(job.Parts{
		Home: home, Events: events, Folders: folders, Secrets: secret.Open(home).Names,
		Executors: map[string]job.Executor{job.ShellRunner: runner.Shell{Home: home}, job.SessionRunner: runner.Session{Home: home}, job.AgentRunner: agent},
		Finished:  func(task job.Task, outcome job.Outcome) { notifyOfRun(notifier, task, outcome) },
		Changed: func() {
			shares.Refresh()
			events.Announce(bus.AutomationsChanged{})
		},
		Deleted: agent.Forget,
	})
	api.RegisterAutomations(table, engine)
	api.RegisterAgentRuns(table, engine, agent)
	webhooks := &route.Table{}
	api.RegisterWebhooks(webhooks, engine)
	shares.Mount(api.WebhookPath, webhooks, engine.WantedShare)
	return engine, []worker{folders.Run, engine.Run, engine.FollowFile}
}

// notifyOfRun notifies of a run's end where its automation asks for that. It sends none of the run's output.
func notifyOfRun(notifier *notify.Notifier, task job.Task, outcome job.Outcome) {
	onlyFailures := task.Spec.Notify == "failure"
	if task.Spec.Notify == "never" || (onlyFailures && outcome.Completed) {
		return
	}
	text := "The run has completed."
	if !outcome.Completed {
		text = "The run has failed."
		if code := cmp.Or(outcome.ExitCode, new(0)); *code != 0 {
			text = fmt.Sprintf("The run has failed with exit code %d.", *code)
		}
	}
	if err := notifier.Send(context.Background(), notify.Notice{Title: task.Spec.Name, Text: text, SessionID: task.SessionID}); err != nil {
		slog.Warn("a run's notification was not sent", "err", err)
	}
}
