package definition

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"localterm/automation/agent/integrate"
	"localterm/host/agentstate"
)

func init() { register(openCode) }

//go:embed opencode.ts
var openCodePlugin string

func openCode() Agent {
	return Agent{
		ID:   "opencode",
		Name: "OpenCode",
		Patterns: agentstate.Agent{
			Programs: []string{"opencode"},
			Screen: agentstate.StatePatterns{
				Blocked: []string{`△ (Permission required|Always allow|Reject permission)`, `.*enter (submit|confirm|toggle) +esc dismiss`},
				Working: []string{`[■⬝]+ .*esc (again to )?interrupt`},
				Idle:    []string{`╹`}, // the input box's lower corner
			},
		},
		// Our plugin sends these.
		Hooks: agentstate.HookFormat{
			Idle:    []string{"Interrupt"},
			Working: []string{"UserPromptSubmit"},
			Done:    []string{"Stop"},
			Failed:  []string{"StopFailure"},
		},
		Launch:      launchOpenCode,
		Integration: openCodeParts,
	}
}

func launchOpenCode(l Launch) (Command, error) {
	const settingsVariable = "OPENCODE_CONFIG_CONTENT"
	pluginFile, err := l.writeSharedFile("opencode.ts", []byte(openCodePlugin))
	if err != nil {
		return Command{}, err
	}
	plugin := url.URL{Scheme: "file", Path: pluginFile}
	server := object{
		"type":    "remote",
		"url":     "{env:" + MCPURLVariable + "}",
		"headers": object{"Authorization": "Bearer {env:" + MCPBearerVariable + "}"},
		"oauth":   false,
		"timeout": mcpCallTimeout.Milliseconds(),
	}
	settings, err := addSettings([]byte(os.Getenv(settingsVariable)), object{
		"mcp":    object{"localterm": server},
		"plugin": []string{plugin.String()},
	})
	if err != nil {
		return Command{}, fmt.Errorf("read %s: %w", settingsVariable, err)
	}
	resume := l.resumeArgs("--session", "-s", "--continue", "-c")
	return Command{
		Argv: slices.Concat([]string{"opencode"}, resume, l.Args),
		Env:  []string{settingsVariable + "=" + string(settings), "LOCALTERM_HOOK_PROGRAM=" + l.Localterm},
	}, nil
}

// openCodeParts uses the file that OpenCode itself would write to. It reads all three.
func openCodeParts(userHome, program string) ([]integrate.Part, error) {
	dir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(userHome, ".config")), "opencode")
	settings := filepath.Join(dir, "opencode.json")
	for _, name := range []string{"opencode.jsonc", "opencode.json", "config.json"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			settings = filepath.Join(dir, name)
			break
		}
	}
	server := integrate.ServerInJSON(settings, program, integrate.JSONFormat{Key: "mcp", CommandIsList: true})
	return []integrate.Part{integrate.SkillIn(dir), server}, nil
}
