package agent

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"localterm/host/client"
	"localterm/registry"
)

// A launch is one start of an agent. A recipe fills in its Argv, and may add to its Env and name its Spawn.Conversation.
type launch struct {
	*client.Spec
	home   registry.Home
	mcpURL string
	args   []string // the user's
	resume bool
}

// A recipe wires the MCP server into one launch, and leaves the user's own configuration alone.
type recipe func(*launch) (warnings []string, err error)

func builtInRecipes() map[string]recipe { return map[string]recipe{} }

// Agents is the ids that can be spawned: the built-in ones and those of config.json.
func (f Fleet) Agents() []string {
	config, _ := f.Home.Config() // a damaged file is reported when one is spawned
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(builtInRecipes())), maps.Keys(config.Agents)))))
}

func (f Fleet) recipe(id string) (recipe, error) {
	config, err := f.Home.Config()
	if own, ok := config.Agents[id]; ok {
		return func(l *launch) ([]string, error) {
			if len(own.Command) == 0 {
				return nil, fmt.Errorf("agents.%s in config.json has no command", id)
			}
			if l.Argv = slices.Concat(own.Command, l.args); l.resume {
				l.Argv = append(l.Argv, own.ResumeArgs...)
			}
			return nil, nil
		}, nil
	}
	if builtIn, ok := builtInRecipes()[id]; ok {
		return builtIn, nil
	}
	if err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("there is no agent %.100q: choose one of %s, or add it under \"agents\" in config.json", id, strings.Join(f.Agents(), ", "))
}
