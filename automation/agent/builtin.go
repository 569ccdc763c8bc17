package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"localterm/automation/agent/pi"
	"localterm/host/shell"
	"localterm/registry"
)

// mcpCallTimeout outlasts the longest call, which is a question to another agent.
const mcpCallTimeout = 15 * time.Minute

// bearerHeader is filled in by the agent from its environment, so no file holds the token.
const bearerHeader = "Bearer ${" + MCPBearerVariable + "}"

type object = map[string]any

func builtInRecipes() map[string]recipe {
	return map[string]recipe{"claude": launchClaude, "codex": launchCodex, "gemini": launchGemini, "pi": launchPi}
}

func launchPi(l *invocation) ([]string, error) {
	extension, err := l.share("pi.ts", []byte(pi.SpawnedExtension))
	l.Env = append(l.Env, "LOCALTERM_HOOK_PROGRAM="+Program())
	// --session-id also takes a conversation that was never begun.
	l.Argv = slices.Concat([]string{"pi", "-e", extension}, l.resumeWith("--session-id", "--session", "--no-session", "--fork", "--continue", "-c", "--resume", "-r"), l.args)
	return nil, err
}

func launchClaude(l *invocation) ([]string, error) {
	hooks, hook := object{}, object{"type": "command", "command": shell.None.Quote(Program()) + " hook"}
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "StopFailure"} {
		hooks[event] = []object{{"hooks": []object{hook}}}
	}
	servers, serversError := l.share("claude-mcp.json", asJSON(object{"mcpServers": object{"localterm": object{
		"type": "http", "url": "${" + MCPURLVariable + "}", "headers": object{"Authorization": bearerHeader}, "timeout": mcpCallTimeout.Milliseconds(),
	}}}))
	settings, err := l.share("claude-settings.json", asJSON(object{"hooks": hooks, "permissions": object{"allow": []string{"mcp__localterm"}}}))
	// --mcp-config takes all values up to the next flag, so it is not the last.
	l.Argv = slices.Concat([]string{"claude", "--mcp-config", servers, "--settings", settings}, l.resumeWith("--resume", "-r", "--continue", "-c", "--session-id"), l.args)
	return nil, cmp.Or(serversError, err)
}

// Codex gets notify and no hooks, as new hooks cost a dialog and an entry in the user's config.toml.
func launchCodex(l *invocation) ([]string, error) {
	const server = "mcp_servers.localterm."
	l.Argv = []string{"codex"}
	for _, setting := range []struct {
		key   string
		value any
	}{
		{server + "url", l.mcpURL},
		{server + "bearer_token_env_var", MCPBearerVariable},
		{server + "tool_timeout_sec", mcpCallTimeout.Seconds()},
		{"notify", []string{Program(), "hook"}},
	} {
		l.Argv = append(l.Argv, "-c", setting.key+"="+string(asJSON(setting.value))) // these are TOML too
	}
	if hasFlag("codex", "--no-daemon") { // a shared background server would not have this launch's environment
		l.Argv = append(l.Argv, "--no-daemon")
	}
	l.Argv = slices.Concat(l.Argv, l.args, l.resumeWith("resume", "fork"))
	return nil, nil
}

// Gemini CLI takes servers and hooks only from the user's own files.
func launchGemini(l *invocation) (warnings []string, err error) {
	dir := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), os.Getenv("HOME")), ".gemini")
	if settings, _ := os.ReadFile(filepath.Join(dir, "settings.json")); !strings.Contains(string(settings), MCPBearerVariable) {
		entry := object{"httpUrl": "${" + MCPURLVariable + "}", "headers": object{"Authorization": bearerHeader}, "timeout": mcpCallTimeout.Milliseconds()}
		warnings = []string{fmt.Sprintf(`gemini cannot reach the other agents until you add this under "mcpServers" in %s: "localterm": %s`,
			filepath.Join(dir, "settings.json"), asJSON(entry))}
	}
	conversation := l.resumeWith("--resume", "-r", "--session-id")
	// It names a conversation's file after the start of its id, and cannot resume one that has none.
	chats, _ := filepath.Glob(filepath.Join(dir, "tmp", "*", "chats", fmt.Sprintf("*%.8s*", l.Spawn.Conversation)))
	if (conversation == nil || chats == nil) && !l.hasArg("--resume", "-r", "--session-id") {
		l.Spawn.Conversation = registry.NewUUID()
		conversation = []string{"--session-id", l.Spawn.Conversation}
	}
	l.Argv = slices.Concat([]string{"gemini"}, conversation, l.args)
	return warnings, nil
}

func hasFlag(program, flag string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	help, _ := exec.CommandContext(ctx, program, "--help").Output() // a missing program is reported when it is started
	return strings.Contains(string(help), flag)
}

func asJSON(value any) []byte {
	data, _ := json.Marshal(value) // these values always encode
	return data
}
