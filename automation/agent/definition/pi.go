package definition

import (
	"path/filepath"
	"slices"

	"localterm/automation/agent/integrate"
	"localterm/automation/agent/pi"
	"localterm/host/agentstate"
)

func init() { register(piAgent) }

// piAgent needs no patterns for its screen and no hook format: our extension reports its state.
func piAgent() Agent {
	return Agent{
		ID:          "pi",
		Name:        "pi",
		Patterns:    agentstate.Agent{Programs: []string{"pi"}},
		Launch:      launchPi,
		Integration: piParts,
	}
}

func launchPi(l Launch) (Command, error) {
	extension, err := l.writeSharedFile("pi.ts", []byte(pi.SpawnedExtension))
	if err != nil {
		return Command{}, err
	}
	// --session-id also takes a conversation that was never begun.
	resume := l.resumeArgs("--session-id", "--session", "--no-session", "--fork", "--continue", "-c", "--resume", "-r")
	return Command{
		Argv: slices.Concat([]string{"pi", "-e", extension}, resume, l.Args),
		Env:  []string{"LOCALTERM_HOOK_PROGRAM=" + l.Localterm},
	}, nil
}

// piParts puts the server in the extension, as one from pi's mcp.json would inherit the secrets that are wired to pi.
func piParts(_, program string) ([]integrate.Part, error) {
	dir, err := pi.ConfigDir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "extensions", "localterm.ts")
	source := pi.Extension(string(asJSON(program)))
	extension := integrate.OwnFile(path, "the extension, with the MCP server "+integrate.ServerName, source)
	return []integrate.Part{extension, integrate.SkillIn(dir)}, nil
}
