package agent

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"localterm/host/launch"
	"localterm/host/procs"
	"localterm/registry"
	"localterm/registry/atomicfile"
)

// An invocation is one start of an agent. A recipe fills in its Argv, and may add to its Env and name its Spawn.Conversation.
type invocation struct {
	*launch.Spec
	home   registry.Home
	mcpURL string
	args   []string // the user's
	resume bool
}

// A recipe wires the MCP server into one launch, and leaves the user's own configuration alone.
type recipe func(*invocation) (warnings []string, err error)

// share writes a file that all launches of an agent use.
func (l *invocation) share(name string, content []byte) (path string, err error) {
	path = l.home.Path("agents", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return path, err
	}
	return path, atomicfile.Replace(path, content)
}

func (l *invocation) hasArg(names ...string) bool {
	return slices.ContainsFunc(l.args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(names, name)
	})
}

// resumeWith is the arguments that resume the conversation. There are none if it was never
// begun, or if the user's own arguments choose one, by flag or by one of its rivals.
func (l *invocation) resumeWith(flag string, rivals ...string) []string {
	if l.Spawn.Conversation == "" || l.hasArg(append(rivals, flag)...) {
		return nil
	}
	return []string{flag, l.Spawn.Conversation}
}

// Program is how an agent finds localterm.
func Program() string {
	if path, err := procs.Binary(); err == nil && !strings.HasPrefix(path, "/proc/") {
		return path
	}
	return "localterm"
}

// AgentIDs is the ids that can be spawned: the built-in ones and those of config.json.
func (m Manager) AgentIDs() []string {
	config, _ := m.Home.Config() // a damaged file is reported when one is spawned
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(builtInRecipes())), maps.Keys(config.Agents)))))
}

func (m Manager) recipe(id string) (recipe, error) {
	config, err := m.Home.Config()
	if own, ok := config.Agents[id]; ok {
		return func(l *invocation) ([]string, error) {
			if len(own.Command) == 0 {
				return nil, fmt.Errorf("agents.%s in config.json has no command", id)
			}
			l.Argv = slices.Concat(own.Command, l.args)
			if l.resume {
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
	return nil, fmt.Errorf("there is no agent %.100q: choose one of %s, or add it under \"agents\" in config.json", id, strings.Join(m.AgentIDs(), ", "))
}
