package definition

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"localterm/automation/agent/integrate"
	"localterm/host/agentstate"
)

func init() { register(codex) }

func codex() Agent {
	return Agent{
		ID:   "codex",
		Name: "Codex",
		Patterns: agentstate.Agent{
			Programs: []string{"codex"},
			Title: agentstate.StatePatterns{
				Blocked: []string{`^\[ [!.] \] Action Required`},
				Working: []string{`^[\x{2800}-\x{28ff}]`},
			},
			Screen: agentstate.StatePatterns{
				Blocked: []string{`Would you like to .*\?`, `Hooks need review`, `› 1\. `, `Press enter to confirm or esc to cancel`},
				Working: []string{`(. )?Working \(.*esc to interrupt\)`},
				Idle:    []string{`›( |$)`},
			},
		},
		Hooks: agentstate.HookFormat{
			Idle:    []string{"Interrupt"},
			Working: []string{"UserPromptSubmit", "PreToolUse", "PostToolUse"},
			Blocked: []string{"PermissionRequest"},
			Done:    []string{"Stop", "agent-turn-complete"},
			// These are what its notify program gets.
			EventKey:        "type",
			ConversationKey: "thread-id",
			AnswerKey:       "last-assistant-message",
		},
		Launch:      launchCodex,
		Integration: codexParts,
	}
}

// launchCodex sets notify and no hooks, as new hooks cost a dialog and an entry in the user's config.toml.
func launchCodex(l Launch) (Command, error) {
	argv := []string{"codex"}
	set := func(key string, value any) {
		argv = append(argv, "-c", key+"="+string(asJSON(value))) // this JSON is valid TOML too
	}
	set("mcp_servers.localterm.url", l.MCPURL)
	set("mcp_servers.localterm.bearer_token_env_var", MCPBearerVariable)
	set("mcp_servers.localterm.tool_timeout_sec", mcpCallTimeout.Seconds())
	set("mcp_servers.localterm.default_tools_approval_mode", "approve")
	set("notify", []string{l.Localterm, "hook"})
	if codexHasFlag("--no-daemon") { // a shared background server would not have this launch's environment
		argv = append(argv, "--no-daemon")
	}
	return Command{Argv: slices.Concat(argv, l.Args, l.resumeArgs("resume", "fork"))}, nil
}

func codexHasFlag(flag string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	help, _ := exec.CommandContext(ctx, "codex", "--help").Output() // a missing program is reported when it is started
	return strings.Contains(string(help), flag)
}

func codexParts(userHome, program string) ([]integrate.Part, error) {
	// Codex gives a server only a few variables of its own choice, and these.
	const passedVariables = `env_vars = ["LOCALTERM_HOME", "LOCALTERM_PORT", "LOCALTERM_SHELL", "SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"]`
	dir := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(userHome, ".codex"))
	server := integrate.ServerInTOML(filepath.Join(dir, "config.toml"), program, passedVariables)
	return []integrate.Part{integrate.SkillIn(dir), server}, nil
}
