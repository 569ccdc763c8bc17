package cli

import (
	"net/http"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/job"
)

func automationVerb() *verb {
	add := &verb{
		Name:      "add",
		Usage:     "make an automation, with one trigger and one runner",
		ArgsUsage: "NAME",
		Description: "localterm automation add nightly --schedule 'daily at 2:00' --command 'make test'\n" +
			"localterm automation add rebuild --watch --filter '*.go' --command 'go build ./...'\n" +
			"localterm automation add review --event git-commit --session claude --text 'Review the last commit.'",
		Flags:  append(automationFlags(), jsonFlag()),
		Action: addAutomation,
	}
	list := &verb{
		Name:        "ls",
		Aliases:     []string{"list"},
		Usage:       "list the automations",
		ArgsUsage:   " ",
		Description: "localterm automation ls",
		Flags:       []cli.Flag{jsonFlag()},
		Action:      withHome(listAutomations),
	}
	edit := automationSubverb("edit", "change what the flags name, and keep the rest",
		"--schedule 'weekdays at 6:00'", editAutomation, automationFlags()...)
	for _, v := range []*verb{add, edit} {
		v.Completions = completions{"--secret": secretNames, "--session": runningSessions}
		v.SingleFlags = map[string]string{
			"filter":   "one glob can name several, as '*.{go,ts}' does",
			"schedule": "an automation has one schedule",
			"cron":     "an automation has one schedule",
		}
	}
	logs := automationSubverb("logs", "print a run's log", "", printRunLog,
		&cli.StringFlag{Name: "run", Usage: "the run's `ID`, or a prefix of it", DefaultText: "the latest"})
	logs.Completions = completions{"--run": noValues} // its ID is not a session's
	return &verb{
		Name:        "automation",
		Usage:       "run jobs unattended: on a schedule, a file change, an event or a webhook",
		Description: "An AUTOMATION is a name, an id or a unique prefix of an id.\n\nlocalterm automation add nightly --schedule 'daily at 2:00' --command 'make test'",
		Subverbs: []*verb{
			add,
			list,
			automationSubverb("show", "show an automation and its runs", "", showAutomation),
			edit,
			automationSubverb("run", "run an automation now", "--wait", runAutomation,
				switchFlag("wait", "print the run's log when it ends, and exit with its code")),
			logs,
			automationSubverb("enable", "let an automation's trigger fire", "", setEnabled(true)),
			automationSubverb("disable", "keep an automation's trigger from firing", "", setEnabled(false)),
			automationSubverb("reset", "start an automation's count again, and enable it", "", resetAutomation,
				switchFlag("clear-history", "forget its runs too, except those under way or unread")),
			automationSubverb("rm", "delete an automation", "", deleteAutomation),
		},
	}
}

// automationSubverb makes a verb whose one argument is an AUTOMATION.
func automationSubverb(name, usage, exampleFlags string, run func(automationClient, job.View) error, flags ...cli.Flag) *verb {
	return &verb{
		Name:        name,
		Usage:       usage,
		ArgsUsage:   "AUTOMATION",
		Description: strings.TrimSpace("localterm automation " + name + " nightly " + exampleFlags),
		Flags:       append(flags, jsonFlag()),
		Action:      withAutomation(run),
	}
}

func showAutomation(s automationClient, a job.View) error {
	return s.callAndPrint(http.MethodGet, "/"+a.ID, nil, true)
}

func setEnabled(enabled bool) func(automationClient, job.View) error {
	return func(s automationClient, a job.View) error {
		return s.change(http.MethodPatch, "/"+a.ID, map[string]bool{"enabled": enabled})
	}
}

func resetAutomation(s automationClient, a job.View) error {
	body := map[string]bool{"clearHistory": s.c.Bool("clear-history")}
	return s.change(http.MethodPost, "/"+a.ID+"/reset", body)
}

func addAutomation(c *invocation) error {
	name := c.String("name")
	if name == "" || c.NArg() > 0 {
		if err := expectArgs(c, "NAME"); err != nil {
			return err
		}
		name = c.Args().First()
	}
	body, err := automationBody(c, job.Spec{})
	switch {
	case err != nil:
		return err
	case body["trigger"] == nil:
		return usagef(c, "give a trigger: --schedule, --watch, --event or --webhook")
	case body["runner"] == nil:
		return usagef(c, "give something to run: --command, --prompt, or --session with --text")
	}
	body["name"] = name
	s, err := openAutomations(c)
	if err != nil {
		return err
	}
	if err := s.warnOfTwin(name); err != nil {
		return err
	}
	return s.change(http.MethodPost, "", body)
}

func editAutomation(s automationClient, a job.View) error {
	body, err := automationBody(s.c, a.Spec)
	if err != nil {
		return err
	}
	if len(body) == 0 {
		return usagef(s.c, "give a flag for what should change")
	}
	if name := s.c.String("name"); name != "" && name != a.Name {
		if err := s.warnOfTwin(name); err != nil {
			return err
		}
	}
	body["base"] = a.Spec
	return s.change(http.MethodPatch, "/"+a.ID, body)
}

func deleteAutomation(s automationClient, a job.View) error {
	if err := s.call(http.MethodDelete, "/"+a.ID, nil, nil); err != nil {
		return err
	}
	if s.c.Bool("json") {
		return s.c.printJSON(map[string]bool{"ok": true})
	}
	return s.c.printLines("deleted " + a.Name)
}
