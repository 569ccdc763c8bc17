package agent

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"localterm/automation/agent/definition"
	"localterm/host/procs"
	"localterm/registry"
)

// Program is how an agent finds localterm.
func Program() string {
	path, err := procs.Binary()
	if err != nil || strings.HasPrefix(path, "/proc/") {
		return "localterm"
	}
	return path
}

// AgentIDs is the ids that can be spawned: the built-in ones and those of config.json.
func (m Manager) AgentIDs() []string {
	config, _ := m.Home.Config() // a damaged file is reported when one is spawned
	ids := slices.AppendSeq(definition.IDs(), maps.Keys(config.Agents))
	slices.Sort(ids)
	return slices.Compact(ids)
}

// launchFunc finds how an agent is started, or resumed. An entry in config.json replaces the built-in agent with its id.
func (m Manager) launchFunc(id string, resume bool) (definition.LaunchFunc, error) {
	config, err := m.Home.Config()
	if custom, ok := config.Agents[id]; ok {
		return func(l definition.Launch) (definition.Command, error) {
			if len(custom.Command) == 0 {
				return definition.Command{}, fmt.Errorf("agents.%s in config.json has no command", id)
			}
			argv := slices.Concat(custom.Command, l.Args)
			if resume {
				argv = append(argv, custom.ResumeArgs...)
			}
			return definition.Command{Argv: argv}, nil
		}, nil
	}
	if builtIn, ok := definition.Find(id); ok {
		return builtIn.Launch, nil
	}
	if err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("there is no agent %.100q: choose one of %s, or add it under \"agents\" in config.json", id, strings.Join(m.AgentIDs(), ", "))
}

// agentCommand is how the agent of spawn is started or resumed. It stores a fresh bearer's hash in spawn, and any new conversation.
func (m Manager) agentCommand(spawn *registry.Spawn, supervisor string, resume bool) (definition.Command, error) {
	makeCommand, err := m.launchFunc(spawn.Agent, resume)
	if err != nil {
		return definition.Command{}, err
	}
	mcpURL := supervisor + MCPPath
	command, err := makeCommand(definition.Launch{
		Home:         m.Home,
		Localterm:    Program(),
		MCPURL:       mcpURL,
		Args:         spawn.Args,
		Conversation: spawn.Conversation,
	})
	if err != nil {
		return definition.Command{}, err
	}
	if command.NewConversation != "" {
		spawn.Conversation = command.NewConversation
	}
	bearer := registry.NewToken() + registry.NewToken()
	spawn.BearerHash = hashOf(bearer)
	command.Env = append(command.Env, definition.MCPURLVariable+"="+mcpURL, definition.MCPBearerVariable+"="+bearer)
	return command, nil
}
