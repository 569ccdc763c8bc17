package mcp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"localterm/automation/agent"
	"localterm/automation/agent/messages"
	"localterm/automation/server/control"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
)

type listTerminalsArguments struct {
	Filter  string `json:"filter" doc:"Text in the name, note, command or cwd."`
	Running bool   `json:"running"`
}

func (a listTerminalsArguments) takes(s wire.Status) bool {
	words := slices.Concat([]string{s.ID, s.Name, s.Note, s.Cwd, s.Foreground, s.Cmd}, s.Args)
	hasText := strings.Contains(strings.ToLower(strings.Join(words, " ")), strings.ToLower(a.Filter))
	return hasText && (!a.Running || s.Status == registry.Running)
}

func (t terminals) list(ctx context.Context, a listTerminalsArguments) (any, error) {
	statuses, _, err := client.List(ctx, t.home)
	statuses = slices.DeleteFunc(statuses, func(s wire.Status) bool { return !a.takes(s) })
	sessions := []object{}
	for i := len(statuses) - 1; i >= 0 && len(sessions) < maxListed; i-- {
		sessions = append(sessions, summary(statuses[i]))
	}
	return object{"sessions": sessions, "total": len(statuses)}, err
}

func kill(ctx context.Context, s client.Session, _ sessionArgument) (any, error) {
	meta, err := s.Kill(ctx)
	return summary(wire.Status{Meta: meta}), err
}

type reviveArguments struct {
	sessionArgument
	Restart bool              `json:"restart" doc:"Kill it first."`
	Cwd     string            `json:"cwd"`
	Env     map[string]string `json:"env"`
}

func (t terminals) revive(ctx context.Context, s client.Session, a reviveArguments) (any, error) {
	env, err := launch.EnvEntries(a.Env)
	if err != nil {
		return nil, messages.Refuse("%v", err)
	}
	findSupervisor := func() (string, error) {
		supervisor, err := control.Ensure(ctx, t.home, control.StartTimeout)
		return supervisor.URL(), err
	}
	started, err := agent.Manager{Home: t.home}.Revive(s, launch.Revival{Cwd: a.Cwd, Env: env, Restart: a.Restart}, findSupervisor)
	return summary(wire.Status{Meta: started.Meta}), err
}

type removeArguments struct {
	Session string `json:"session"`
	Ended   bool   `json:"ended" doc:"All that have ended."`
}

func (t terminals) remove(ctx context.Context, a removeArguments) (any, error) {
	if a.Ended == (a.Session != "") {
		return nil, errors.New("give either session or ended: true")
	}
	if a.Ended {
		return client.RemoveEnded(t.home)
	}
	return t.onRef(ctx, a.Session, func(_ context.Context, s client.Session) (any, error) {
		return object{"removed": []string{s.ID()}}, s.Remove()
	})
}
