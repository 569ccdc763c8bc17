package definition

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"localterm/automation/agent/integrate"
	"localterm/host/agentstate"
)

func init() { register(claudeCode) }

func claudeCode() Agent {
	return Agent{
		ID:   "claude",
		Name: "Claude Code",
		Patterns: agentstate.Agent{
			Programs: []string{"claude"},
			Title: agentstate.StatePatterns{
				Working: []string{`^[◐◑]`},
				Idle:    []string{`^✳`},
			},
			Screen: agentstate.StatePatterns{
				Blocked: []string{`Do you want to .*\?`, `Trust this folder\?`, `❯ 1\. `},
				Working: []string{`.*esc to interrupt`},
				Idle:    []string{`❯( |\x{a0}|$)`},
			},
		},
		Hooks: agentstate.HookFormat{
			Working: []string{"UserPromptSubmit", "PreToolUse", "PostToolUse"},
			Blocked: []string{"PermissionRequest"},
			Done:    []string{"Stop"},
			Failed:  []string{"StopFailure"},
		},
		Launch:      launchClaude,
		Integration: claudeParts,
	}
}

func launchClaude(l Launch) (Command, error) {
	server := object{
		"type":    "http",
		"url":     urlPlaceholder,
		"headers": object{"Authorization": bearerPlaceholder},
		"timeout": mcpCallTimeout.Milliseconds(),
	}
	serversFile, err := l.writeSharedFile("claude-mcp.json", asJSON(object{"mcpServers": object{"localterm": server}}))
	if err != nil {
		return Command{}, err
	}

	hooks := l.hookSettings("SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "StopFailure")
	settings := object{"hooks": hooks, "permissions": object{"allow": []string{"mcp__localterm"}}}
	settingsFile, err := l.writeSharedFile("claude-settings.json", asJSON(settings))
	if err != nil {
		return Command{}, err
	}

	// --mcp-config takes all values up to the next flag, so it is not the last.
	argv := []string{"claude", "--mcp-config", serversFile, "--settings", settingsFile}
	resume := l.resumeArgs("--resume", "-r", "--continue", "-c", "--session-id")
	return Command{Argv: slices.Concat(argv, resume, l.Args)}, nil
}

func claudeParts(userHome, program string) ([]integrate.Part, error) {
	chosen := os.Getenv("CLAUDE_CONFIG_DIR")
	dir := cmp.Or(chosen, filepath.Join(userHome, ".claude"))
	settings := filepath.Join(dir, ".config.json") // its early releases wrote this file, and it still prefers it
	if _, err := os.Stat(settings); err != nil {
		settings = filepath.Join(cmp.Or(chosen, userHome), ".claude.json")
	}
	return []integrate.Part{integrate.SkillIn(dir), integrate.ServerInJSON(settings, program, integrate.MCPServers())}, nil
}
