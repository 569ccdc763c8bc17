package definition

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"localterm/automation/agent/integrate"
	"localterm/host/agentstate"
	"localterm/registry"
)

func init() { register(geminiCLI) }

func geminiCLI() Agent {
	return Agent{
		ID:   "gemini",
		Name: "Gemini CLI",
		Patterns: agentstate.Agent{
			Programs:      []string{"gemini"},
			Restarts:      []string{`Gemini CLI is restarting`},
			ReviveQuietMS: 8000,
			Title: agentstate.StatePatterns{
				Blocked: []string{`^✋`},
				Working: []string{`^✦`},
			},
			Screen: agentstate.StatePatterns{
				Blocked: []string{`Allow execution of`, `Do you trust the files in this folder\?`, `● 1\. `},
				Working: []string{`.*\(esc to cancel, `},
				Idle:    []string{`[>*!] +Type your message or @path/to/file`, `> \S`},
			},
		},
		Hooks: agentstate.HookFormat{
			Working:   []string{"BeforeAgent", "BeforeTool", "AfterTool"},
			Done:      []string{"AfterAgent"},
			AnswerKey: "prompt_response",
		},
		Launch:      launchGemini,
		Integration: geminiParts,
	}
}

func geminiDir(userHome string) string {
	return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), userHome), ".gemini")
}

func launchGemini(l Launch) (Command, error) {
	dir := geminiDir(os.Getenv("HOME"))
	command := Command{Warnings: geminiWarnings(filepath.Join(dir, "settings.json"))}
	var conversationArgs []string
	switch {
	case l.hasArg("--resume", "-r", "--session-id"): // the user has chosen one
	case geminiCanResume(dir, l.Conversation):
		conversationArgs = []string{"--resume", l.Conversation}
	default:
		command.NewConversation = registry.NewUUID()
		conversationArgs = []string{"--session-id", command.NewConversation}
	}
	command.Argv = slices.Concat([]string{"gemini"}, conversationArgs, l.Args)
	return command, nil
}

// geminiCanResume looks for the conversation's file, which is named after the start of its id.
func geminiCanResume(dir, conversation string) bool {
	if conversation == "" {
		return false
	}
	chats, _ := filepath.Glob(filepath.Join(dir, "tmp", "*", "chats", fmt.Sprintf("*%.8s*", conversation)))
	return len(chats) > 0
}

// geminiWarnings says what the user must add, since Gemini CLI takes servers and hooks only from the user's own files.
func geminiWarnings(settingsFile string) []string {
	settings, _ := os.ReadFile(settingsFile) // a missing file lacks the entry too
	if strings.Contains(string(settings), MCPBearerVariable) {
		return nil
	}
	entry := object{
		"httpUrl": urlPlaceholder,
		"headers": object{"Authorization": bearerPlaceholder},
		"timeout": mcpCallTimeout.Milliseconds(),
	}
	return []string{fmt.Sprintf(`gemini cannot reach the other agents until you add this under "mcpServers" in %s: "localterm": %s`,
		settingsFile, asJSON(entry))}
}

func geminiParts(userHome, program string) ([]integrate.Part, error) {
	dir := geminiDir(userHome)
	format := integrate.MCPServers()
	format.PassedVariable = "SSH_AUTH_SOCK" // it takes any name with AUTH in it for a secret
	server := integrate.ServerInJSON(filepath.Join(dir, "settings.json"), program, format)
	return []integrate.Part{integrate.SkillIn(dir), server}, nil
}
