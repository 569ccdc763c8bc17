package cli

import (
	"fmt"
	"net/http"
	"strings"

	"localterm/automation/job"
	"localterm/automation/server/api"
	"localterm/automation/server/control"
	"localterm/registry"
)

// An automationClient calls the supervisor's /api/automations routes for one invocation.
type automationClient struct {
	c          *invocation
	home       registry.Home
	supervisor control.Supervisor
}

// openAutomations starts the supervisor if it is not running.
func openAutomations(c *invocation) (automationClient, error) {
	home, err := registry.Locate()
	if err != nil {
		return automationClient{}, err
	}
	supervisor, err := control.Ensure(c.Context, home, control.StartTimeout)
	return automationClient{c: c, home: home, supervisor: supervisor}, err
}

func (s automationClient) call(method, path string, body, reply any) error {
	return s.supervisor.Call(s.c.Context, method, "/api/automations"+path, body, reply)
}

func (s automationClient) list() ([]job.View, error) {
	var reply api.AutomationsReply
	err := s.call(http.MethodGet, "?logs=false", nil, &reply)
	s.c.warn(reply.Warnings)
	return reply.Automations, err
}

func (s automationClient) get(id string) (job.View, error) {
	var reply api.AutomationReply
	err := s.call(http.MethodGet, "/"+id, nil, &reply)
	return reply.Automation, err
}

// warnOfTwin tells a repeated `add` that the job would run twice, under a name that then addresses neither.
func (s automationClient) warnOfTwin(name string) error {
	all, err := s.list()
	if err != nil {
		return err
	}
	for _, a := range all {
		if a.Name == strings.TrimSpace(name) {
			s.c.note("warning: automation %s is also named %q: use their ids, or rename one with `localterm automation edit`", a.ID, a.Name)
		}
	}
	return nil
}

// change prints the changed automation, with its webhook's token only if the flags have changed the webhook.
func (s automationClient) change(method, path string, body any) error {
	changesWebhook := s.c.Bool("webhook") || s.c.IsSet("share")
	return s.callAndPrint(method, path, body, changesWebhook)
}

// callAndPrint makes a call that answers with an automation, and prints that.
func (s automationClient) callAndPrint(method, path string, body any, withToken bool) error {
	var reply api.AutomationReply
	if err := s.call(method, path, body, &reply); err != nil {
		return err
	}
	if !withToken {
		reply.Automation.Trigger.ID = ""
	}
	if s.c.Bool("json") {
		return s.c.printJSON(reply.Automation)
	}
	return s.printAutomation(reply.Automation)
}

func withAutomation(run func(automationClient, job.View) error) action {
	return func(c *invocation) error {
		if err := expectArgs(c, "AUTOMATION"); err != nil {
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
		return run(s, found)
	}
}

// pickAutomation takes a name or a whole id before a prefix of an id.
func pickAutomation(all []job.View, ref string) (job.View, error) {
	var matches, byPrefix []job.View
	for _, a := range all {
		if a.ID == ref || a.Name == ref {
			matches = append(matches, a)
		} else if ref != "" && strings.HasPrefix(a.ID, ref) {
			byPrefix = append(byPrefix, a)
		}
	}
	if len(matches) == 0 {
		matches = byPrefix
	}
	switch len(matches) {
	case 0:
		return job.View{}, fmt.Errorf("there is no automation %q (see `localterm automation ls`)", ref)
	case 1:
		return matches[0], nil
	}
	var ids []string
	for _, a := range matches {
		ids = append(ids, a.ID)
	}
	return job.View{}, fmt.Errorf("more than one automation matches %q: %s (use one of these ids)", ref, strings.Join(ids, ", "))
}
