package realagent_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// A realAgent is what a test must know of one program.
type realAgent struct {
	id string
	// setUp writes settings that choose the model at url, ask before a command, and turn off telemetry and updates.
	setUp func(u *e2e.User, url string) (env []string)
	// runs is the reply that has it ask to run a command, and calls is one that has it call an MCP server's tool.
	runs  func(command string) reply
	calls func(server, tool string, arguments object) reply

	trustChoice string // how the dialog at its start is answered, if it has one
	// What it asks before a command, and how the labels of two of the choices begin.
	question, approval, refusal string
}

var codex = realAgent{
	id: "codex",
	setUp: func(u *e2e.User, url string) []string {
		u.Write(".codex/config.toml", fmt.Sprintf(`model = "scripted"
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "%s/v1", wire_api = "responses" }
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }
`, url))
		return nil
	},
	runs: func(command string) reply {
		return reply{tool: "exec_command", arguments: object{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "It writes."}}
	},
	calls: func(server, tool string, arguments object) reply {
		return reply{namespace: "mcp__" + strings.ReplaceAll(server, "-", "_"), tool: tool, arguments: arguments}
	},
	question: "Would you like to run",
	approval: "Yes, proceed",
	refusal:  "No, and tell Codex",
}

var gemini = realAgent{
	id: "gemini",
	setUp: func(u *e2e.User, url string) []string {
		// The server is the one that spawn tells its user to add.
		u.Write(".gemini/settings.json", `{
  "model": { "name": "scripted" },
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
  "privacy": { "usageStatisticsEnabled": false },
  "telemetry": { "enabled": false },
  "mcpServers": { "localterm": { "httpUrl": "${LOCALTERM_MCP_URL}", "headers": { "Authorization": "Bearer ${LOCALTERM_MCP_TOKEN}" } } }
}`)
		return []string{"GEMINI_API_KEY=made-up", "GOOGLE_GEMINI_BASE_URL=" + url}
	},
	runs: func(command string) reply {
		return reply{tool: "run_shell_command", arguments: object{"command": command}}
	},
	calls: func(server, tool string, arguments object) reply {
		return reply{tool: "mcp_" + server + "_" + tool, arguments: arguments}
	},
	trustChoice: "Trust folder",
	question:    "Allow execution of",
	approval:    "Allow once",
	refusal:     "No, suggest changes",
}

var openCode = realAgent{
	id: "opencode",
	setUp: func(u *e2e.User, url string) []string {
		u.Write(".config/opencode/opencode.json", `{
  "autoupdate": false,
  "share": "disabled",
  "permission": { "bash": "ask" },
  "model": "scripted/scripted",
  "enabled_providers": ["scripted"],
  "provider": {
    "scripted": { "npm": "@ai-sdk/openai-compatible", "options": { "baseURL": "`+url+`/v1", "apiKey": "made-up" }, "models": { "scripted": {} } }
  }
}`)
		return []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true"}
	},
	runs: func(command string) reply {
		return reply{tool: "bash", arguments: object{"command": command, "description": "Makes a file"}}
	},
	calls: func(server, tool string, arguments object) reply {
		return reply{tool: server + "_" + tool, arguments: arguments}
	},
	question: "Permission required",
	approval: "Allow once",
	refusal:  "Reject",
}

var qwen = realAgent{
	id: "qwen",
	setUp: func(u *e2e.User, url string) []string {
		u.Write(".qwen/settings.json", `{
  "security": { "auth": { "selectedType": "openai" } },
  "general": { "enableAutoUpdate": false },
  "privacy": { "usageStatisticsEnabled": false },
  "telemetry": { "enabled": false },
  "tools": { "approvalMode": "default", "toolSearch": { "enabled": false } },
  "ui": { "enableFollowupSuggestions": false },
  "memory": { "enableManagedAutoMemory": false, "enableManagedAutoDream": false }
}`)
		return []string{"OPENAI_API_KEY=made-up", "OPENAI_BASE_URL=" + url + "/v1", "OPENAI_MODEL=scripted"}
	},
	runs: func(command string) reply {
		return reply{tool: "run_shell_command", arguments: object{"command": command}}
	},
	calls: func(server, tool string, arguments object) reply {
		return reply{tool: "mcp__" + server + "__" + tool, arguments: arguments}
	},
	question: "Allow execution of",
	approval: "Yes, allow once",
	refusal:  "No, suggest changes",
}

// install gives a new user the agent. The model is its proxy too, and refuses, so that nothing leaves the machine.
func (a realAgent) install(t *testing.T) *session {
	u := e2e.NewUser(t)
	s := &session{agent: a, model: &model{}}
	server := httptest.NewServer(s.model)
	u.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	u.Write("project/file", "")
	bin := filepath.Dir(u.Write("bin/"+a.id, "#!/bin/sh\nexec '"+testkit.CachedTool(u, a.id)+"' \"$@\"\n"))
	s.User = u.With(a.setUp(u, server.URL)...).With(
		"PATH="+bin+":"+filepath.Dir(e2e.Binary)+":"+os.Getenv("PATH"),
		"HTTPS_PROXY="+server.URL, "HTTP_PROXY="+server.URL, "NO_PROXY=127.0.0.1,localhost", "NODE_USE_ENV_PROXY=1",
		"NODE_COMPILE_CACHE="+filepath.Join(filepath.Dir(e2e.Binary), "node-cache"),
	)
	return s
}
