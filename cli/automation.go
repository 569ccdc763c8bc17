package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/job"
	"localterm/automation/server/api"
	"localterm/automation/server/control"
	"localterm/registry"
)

func automationCommand() *cli.Command {
	on := func(name, usage, example string, action func(automations, job.View) error, flags ...cli.Flag) *cli.Command {
		return &cli.Command{
			Name: name, Usage: usage, ArgsUsage: "AUTOMATION", Description: strings.TrimSpace("localterm automation " + name + " nightly " + example),
			Flags: append(flags, jsonFlag()), Action: onAutomation(action),
		}
	}
	send := func(method, path string, body any) func(automations, job.View) error {
		return func(s automations, a job.View) error { return s.change(method, "/"+a.ID+path, body) }
	}
	return &cli.Command{
		Name: "automation", Usage: "run jobs unattended: on a schedule, a file change, an event or a webhook",
		Description: "An AUTOMATION is a name, an id or a unique prefix of an id.\n\nlocalterm automation add nightly --schedule 'daily at 2:00' --command 'make test'",
		Subcommands: []*cli.Command{
			{
				Name: "add", Usage: "make an automation, with one trigger and one runner", ArgsUsage: "NAME",
				Description: "localterm automation add nightly --schedule 'daily at 2:00' --command 'make test'\n" +
					"localterm automation add rebuild --watch --filter '*.go' --command 'go build ./...'\n" +
					"localterm automation add review --event git-commit --session claude --text 'Review the last commit.'",
				Flags: append(automationFlags(), jsonFlag()), Action: addAutomation,
			},
			{
				Name: "ls", Aliases: []string{"list"}, Usage: "list the automations", ArgsUsage: " ", Description: "localterm automation ls",
				Flags: []cli.Flag{jsonFlag()}, Action: atHome(listAutomations),
			},
			on("show", "show an automation and its runs", "", send(http.MethodGet, "", nil)),
			on("edit", "change what the flags name, and keep the rest", "--schedule 'weekdays at 6:00'", editAutomation, automationFlags()...),
			on("run", "run an automation now", "--wait", runAutomation, switchFlag("wait", "print the run's log when it ends, and exit with its code")),
			on("logs", "print a run's log", "", printRunLog, &cli.StringFlag{Name: "run", Usage: "the run's `ID`, or a prefix of it", DefaultText: "the latest"}),
			on("enable", "let an automation's trigger fire", "", send(http.MethodPatch, "", map[string]bool{"enabled": true})),
			on("disable", "keep an automation's trigger from firing", "", send(http.MethodPatch, "", map[string]bool{"enabled": false})),
			on("reset", "start an automation's count again, and enable it", "", func(s automations, a job.View) error {
				return s.change(http.MethodPost, "/"+a.ID+"/reset", map[string]bool{"clearHistory": s.c.Bool("clear-history")})
			}, switchFlag("clear-history", "forget its runs too, except those under way or unread")),
			on("rm", "delete an automation", "", deleteAutomation),
		},
	}
}

// automations is the supervisor's routes for them, as one command line uses those.
type automations struct {
	c          *cli.Context
	home       registry.Home
	supervisor control.Supervisor
}

func openAutomations(c *cli.Context) (s automations, err error) {
	s.c = c
	s.home, err = registry.Locate()
	if err == nil {
		s.supervisor, err = control.Ensure(c.Context, s.home, control.StartTimeout)
	}
	return s, err
}

func (s automations) call(method, path string, body, reply any) error {
	return s.supervisor.Call(s.c.Context, method, "/api/automations"+path, body, reply)
}

func (s automations) list() ([]job.View, error) {
	var reply api.AutomationsReply
	err := s.call(http.MethodGet, "?logs=false", nil, &reply)
	warn(reply.Warnings)
	return reply.Automations, err
}

func (s automations) get(id string) (job.View, error) {
	var reply api.AutomationReply
	err := s.call(http.MethodGet, "/"+id, nil, &reply)
	return reply.Automation, err
}

// change makes a call that answers with an automation, and prints that.
func (s automations) change(method, path string, body any) error {
	var reply api.AutomationReply
	if err := s.call(method, path, body, &reply); err != nil {
		return err
	}
	if asksForURL := s.c.Command.Name == "show" || s.c.Bool("webhook") || s.c.IsSet("share"); !asksForURL {
		reply.Automation.Trigger.ID = ""
	}
	if s.c.Bool("json") {
		return printJSON(reply.Automation)
	}
	return s.printAutomation(reply.Automation)
}

func onAutomation(action func(automations, job.View) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := positionals(c, "AUTOMATION"); err != nil {
			return err
		}
		s, err := openAutomations(c)
		if err != nil {
			return err
		}
		all, err := s.list()
		if err != nil {
			return err
		}
		found, err := pickAutomation(all, c.Args().First())
		if err != nil {
			return err
		}
		return action(s, found)
	}
}

func pickAutomation(all []job.View, ref string) (job.View, error) {
	matches := slices.DeleteFunc(slices.Clone(all), func(a job.View) bool { return a.ID != ref && a.Name != ref })
	if len(matches) == 0 && ref != "" {
		matches = slices.DeleteFunc(all, func(a job.View) bool { return !strings.HasPrefix(a.ID, ref) })
	}
	var ids []string
	for _, a := range matches {
		ids = append(ids, a.ID)
	}
	switch len(matches) {
	case 0:
		return job.View{}, fmt.Errorf("there is no automation %q (see `localterm automation ls`)", ref)
	case 1:
		return matches[0], nil
	}
	return job.View{}, fmt.Errorf("more than one automation matches %q: %s (use one of these ids)", ref, strings.Join(ids, ", "))
}

func addAutomation(c *cli.Context) error {
	name := c.String("name")
	if name == "" || c.NArg() > 0 {
		if err := positionals(c, "NAME"); err != nil {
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
	return s.change(http.MethodPost, "", body)
}

func editAutomation(s automations, a job.View) error {
	body, err := automationBody(s.c, a.Spec)
	if err != nil {
		return err
	}
	if len(body) == 0 {
		return usagef(s.c, "give a flag for what should change")
	}
	body["base"] = a.Spec
	return s.change(http.MethodPatch, "/"+a.ID, body)
}

func deleteAutomation(s automations, a job.View) error {
	if err := s.call(http.MethodDelete, "/"+a.ID, nil, nil); err != nil {
		return err
	}
	if s.c.Bool("json") {
		return printJSON(map[string]bool{"ok": true})
	}
	return printLines("deleted " + a.Name)
}
