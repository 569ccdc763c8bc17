package definition

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"localterm/automation/agent/integrate"
	"localterm/host/agentstate"
)

func init() { register(qwenCode) }

func qwenCode() Agent {
	return Agent{
		ID:   "qwen",
		Name: "Qwen Code",
		Patterns: agentstate.Agent{
			Programs: []string{"qwen"},
			Title: agentstate.StatePatterns{
				Blocked: []string{`^✳`},
				Working: []string{`^◐`},
			},
			Screen: agentstate.StatePatterns{
				Blocked: []string{`Allow execution of`, `Do you trust this folder\?`, `› 1\. `},
				Working: []string{`.*esc to cancel\)`, `.*⏳ \d+ queued$`},
				Idle:    []string{`[>*!] +Type your message or @path/to/file`, `[>*] \S`},
			},
		},
		Hooks: agentstate.HookFormat{
			Working: []string{"UserPromptSubmit"},
			Done:    []string{"Stop"},
			Failed:  []string{"StopFailure"},
		},
		Launch:      launchQwen,
		Integration: qwenParts,
	}
}

const qwenDefaultsVariable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"

// launchQwen adds to the lowest layer of its settings. --mcp-config would need the token written out, and takes no hooks.
func launchQwen(l Launch) (Command, error) {
	systemFile := qwenSystemDefaults()
	system, err := os.ReadFile(systemFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Command{}, err
	}
	server := object{
		"httpUrl": urlPlaceholder,
		"headers": object{"Authorization": bearerPlaceholder},
		"timeout": mcpCallTimeout.Milliseconds(),
		"trust":   true,
	}
	settings, err := addSettings(system, object{
		"mcpServers": object{"localterm": server},
		"hooks":      l.hookSettings("UserPromptSubmit", "Stop", "StopFailure"),
	})
	if err != nil {
		return Command{}, fmt.Errorf("read Qwen Code's defaults in %s: %w", systemFile, err)
	}
	// The name follows the content, as launches may differ in their system's defaults.
	settingsFile, err := l.writeSharedFile(fmt.Sprintf("qwen-%.4x.json", sha256.Sum256(settings)), settings)
	if err != nil {
		return Command{}, err
	}
	resume := l.resumeArgs("--resume", "-r", "--continue", "-c", "--session-id")
	return Command{
		Argv: slices.Concat([]string{"qwen"}, resume, l.Args),
		Env:  []string{qwenDefaultsVariable + "=" + settingsFile},
	}, nil
}

// qwenSystemDefaults is the file that it would read without ours.
func qwenSystemDefaults() string {
	usual := "/etc/qwen-code/settings.json"
	if runtime.GOOS == "darwin" {
		usual = "/Library/Application Support/QwenCode/settings.json"
	}
	dir := filepath.Dir(cmp.Or(os.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), usual))
	return cmp.Or(os.Getenv(qwenDefaultsVariable), filepath.Join(dir, "system-defaults.json"))
}

func qwenParts(userHome, program string) ([]integrate.Part, error) {
	dir := cmp.Or(os.Getenv("QWEN_HOME"), "~/.qwen")
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		dir = filepath.Join(userHome, dir[1:])
	}
	server := integrate.ServerInJSON(filepath.Join(dir, "settings.json"), program, integrate.MCPServers())
	return []integrate.Part{integrate.SkillIn(dir), server}, nil
}
