package definition

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"localterm/automation/agent/integrate"
	"localterm/host/agentstate"
	"localterm/host/shell"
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
	notify, err := codexNotify(l)
	if err != nil {
		return Command{}, err
	}
	argv := []string{"codex"}
	set := func(key string, value any) {
		argv = append(argv, "-c", key+"="+string(asJSON(value))) // this JSON is valid TOML too
	}
	set("mcp_servers.localterm.url", l.MCPURL)
	set("mcp_servers.localterm.bearer_token_env_var", MCPBearerVariable)
	set("mcp_servers.localterm.tool_timeout_sec", mcpCallTimeout.Seconds())
	set("mcp_servers.localterm.default_tools_approval_mode", "approve")
	set("notify", notify)
	if codexHasFlag("--no-daemon") { // a shared background server would not have this launch's environment
		argv = append(argv, "--no-daemon")
	}
	return Command{Argv: slices.Concat(argv, l.Args, l.resumeArgs("resume", "fork"))}, nil
}

// codexNotify is the one program that Codex runs after a turn: our hook, and then the user's own if there is one.
func codexNotify(l Launch) ([]string, error) {
	var theirs struct{ Notify []string }
	settings, _ := os.ReadFile(filepath.Join(codexDir(os.Getenv("HOME")), "config.toml"))
	_ = toml.Unmarshal(settings, &theirs) // Codex itself reports a damaged file
	if len(theirs.Notify) == 0 {
		return []string{l.Localterm, "hook"}, nil
	}
	script := fmt.Appendf(nil, "%s hook \"$1\"\nexec", shell.None.Quote(l.Localterm))
	for _, word := range theirs.Notify {
		script = fmt.Appendf(script, " %s", shell.None.Quote(word))
	}
	script = append(script, " \"$1\"\n"...)
	// Their arguments may hold a token, which on the command line would show in `list`.
	path, err := l.writeSharedFile(fmt.Sprintf("codex-notify-%.4x.sh", sha256.Sum256(script)), script)
	return []string{"/bin/sh", path}, err
}

func codexDir(userHome string) string {
	return cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(userHome, ".codex"))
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
	dir := codexDir(userHome)
	server := integrate.ServerInTOML(filepath.Join(dir, "config.toml"), program, passedVariables)
	return []integrate.Part{integrate.SkillIn(dir), server}, nil
}
