// Package definition holds all that localterm knows of each coding agent: how it is recognised, how its state is
// read, how it is started and resumed, and where its settings are. Each agent is one file, which registers itself.
package definition

import (
	"cmp"
	"slices"

	"localterm/automation/agent/integrate"
	"localterm/host/agentstate"
)

// Agent is the definition of one coding agent.
type Agent struct {
	ID   string // as in `spawn --agent` and `integrate`
	Name string
	// Patterns is how a host recognises the agent and reads its title and screen. Users can replace them.
	Patterns agentstate.Agent
	// Hooks is what its hooks send to `localterm hook`.
	Hooks agentstate.HookFormat
	// Launch starts or resumes it for `spawn` and `revive`.
	Launch LaunchFunc
	// Integration is what `integrate` keeps in its settings.
	Integration integrate.PartsFunc
}

// registered holds functions, so that no definition is built at start-up.
var registered []func() Agent

func register(define func() Agent) { registered = append(registered, define) }

// All is the built-in agents, sorted by id.
func All() []Agent {
	var agents []Agent
	for _, define := range registered {
		agents = append(agents, define())
	}
	slices.SortFunc(agents, func(a, b Agent) int { return cmp.Compare(a.ID, b.ID) })
	return agents
}

// IDs is the ids of All.
func IDs() []string {
	var ids []string
	for _, agent := range All() {
		ids = append(ids, agent.ID)
	}
	return ids
}

// Find is the built-in agent with this id.
func Find(id string) (Agent, bool) {
	for _, agent := range All() {
		if agent.ID == id {
			return agent, true
		}
	}
	return Agent{}, false
}

// Patterns is a fresh copy of every agent's patterns. A host cannot import this package, so main hands it this function.
func Patterns() agentstate.Patterns {
	patterns := agentstate.Patterns{}
	for _, agent := range All() {
		patterns[agent.ID] = &agent.Patterns
	}
	return patterns
}

// ParseHook reads a hook of any agent, since a hook does not say which agent has run it.
func ParseHook(data []byte) (agentstate.Hook, error) {
	var formats []agentstate.HookFormat
	for _, agent := range All() {
		formats = append(formats, agent.Hooks)
	}
	return agentstate.ParseHook(data, formats)
}
