package agent_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"localterm/cmd/e2e"
)

// terminalServer is our entry in an agent's settings, as a parser sees it.
func terminalServer(u *e2e.User, file string) string {
	u.Helper()
	var settings struct {
		Servers map[string]struct {
			Command string
			Args    []string
		} `json:"mcpServers" toml:"mcp_servers"`
	}
	text := []byte(strings.TrimPrefix(u.HomeFile(file), "\ufeff"))
	if filepath.Ext(file) == ".toml" {
		u.Must(toml.Unmarshal(text, &settings))
		return fmt.Sprint(settings.Servers["localterm-terminals"])
	}
	text, err := hujson.Standardize(append(text, '\n'))
	u.Must(err)
	u.Must(json.Unmarshal(text, &settings))
	return fmt.Sprint(settings.Servers["localterm-terminals"])
}

func TestIntegrateWritesWhereEachAgentReads(t *testing.T) {
	u := e2e.NewUser(t)
	skill := u.OK("skill") + "\n"
	for _, c := range []struct{ agent, variable, dir, server string }{
		{"claude", "CLAUDE_CONFIG_DIR=", ".claude", ".claude.json"},
		{"claude", "CLAUDE_CONFIG_DIR=" + u.Home + "/a b", "a b", "a b/.claude.json"},
		{"codex", "CODEX_HOME=", ".codex", ".codex/config.toml"},
		{"codex", "CODEX_HOME=" + u.Home + "/c", "c", "c/config.toml"},
		{"gemini", "GEMINI_CLI_HOME=", ".gemini", ".gemini/settings.json"},
		{"gemini", "GEMINI_CLI_HOME=" + u.Home + "/g", "g/.gemini", "g/.gemini/settings.json"},
		{"opencode", "XDG_CONFIG_HOME=", ".config/opencode", ".config/opencode/opencode.json"},
		{"opencode", "XDG_CONFIG_HOME=" + u.Home + "/o", "o/opencode", "o/opencode/opencode.json"},
		{"qwen", "QWEN_HOME=", ".qwen", ".qwen/settings.json"},
		{"qwen", "QWEN_HOME=~/q", "q", "q/settings.json"},
		{"pi", "PI_CODING_AGENT_DIR=", ".pi/agent", ".pi/agent/extensions/localterm.ts"},
		{"pi", "PI_CODING_AGENT_DIR=~/p", "p", "p/extensions/localterm.ts"},
	} {
		says := func(outcome string, files int, flags ...string) {
			said := u.With(c.variable).OK(append([]string{"integrate", c.agent}, flags...)...)
			e2e.Contains(t, c.variable, said, outcome+" "+filepath.Join(u.Home, c.server))
			e2e.Contains(t, c.variable, said, outcome+" "+filepath.Join(u.Home, c.dir, "skills/localterm/SKILL.md"))
			e2e.Equal(t, "files after "+said, len(u.Files(u.Home)), files)
		}
		says("would install", 0, "--dry-run")
		says("installed", 2)
		says("up to date", 2)
		e2e.Equal(t, "the skill", u.HomeFile(c.dir+"/skills/localterm/SKILL.md"), skill)
		if c.agent != "pi" && c.agent != "opencode" {
			e2e.Equal(t, "the server", terminalServer(u, c.server), "{localterm [mcp]}")
		}
		says("removed", 0, "--remove")
		says("not in", 0, "--remove")
	}
	u.Fails(2, "unknown verb", "integrate", "nobody")
}

// integrateSettings is the file that holds an agent's servers.
var integrateSettings = map[string]string{
	"claude": ".claude.json", "codex": ".codex/config.toml", "gemini": ".gemini/settings.json",
	"opencode": ".config/opencode/opencode.jsonc", "qwen": ".qwen/settings.json",
}

func TestIntegrateKeepsTheRestOfTheSettings(t *testing.T) {
	u := e2e.NewUser(t)
	for agent, texts := range map[string][]string{
		"gemini": {
			`{"z":1e400,"a":"\u00e9 é"}`,
			"\ufeff{\r\n\t\"mcpServers\": {\r\n\t\t\"mine\": {\"command\": \"x\"} // why\r\n\t}\r\n}\r\n",
			"// top\n{\n    \"mcpServers\": { /* none yet */ },\n    \"ui\": {},\n} // end",
			"{\n  \"projects\": {\"p\": {\"mcpServers\": {}}},\n  \"mcpServers\": {\"localterm\": {\"url\": \"u\"} , }\n}\n",
		},
		"codex": {
			`model = "m"`,
			"\ufeff# mine\r\n[mcp_servers.mine]\r\ncommand = 'x' # why\r\n\r\n# last\r\n\r\n",
			"mcp_servers.mine.command = 'x'\nnote = '''\n[mcp_servers.localterm-terminals]\n'''\n[[list]]\nn = nan\n",
		},
	} {
		file := integrateSettings[agent]
		for _, text := range texts {
			u.Write(file, text)
			u.OK("integrate", agent)
			e2e.Equal(t, "the server in "+text, terminalServer(u, file), "{localterm [mcp]}")
			now := u.HomeFile(file)
			if strings.Contains(text, "\r") {
				e2e.Equal(t, "line ends in "+now, strings.Count(now, "\n"), strings.Count(now, "\r\n"))
			}
			u.OK("integrate", agent, "--remove")
			e2e.Equal(t, "after --remove", u.HomeFile(file), text)
		}
	}
}

func TestIntegrateKeepsAdditionsToItsServer(t *testing.T) {
	u := e2e.NewUser(t)
	for _, c := range []struct{ agent, before, entry, after string }{
		{"claude", `{"mcpServers":{`, `"localterm-terminals":{"args":["mcp"],"env":{"A":"b"},"command":"/old/place"},`, `"z":{}}}`},
		{"opencode", `{"mcp":{`, `"localterm-terminals":{"type":"local","command":["/old/place","mcp"],"enabled":false},`, `"z":{}}}`},
		{"qwen", "{\"mcpServers\":{\"a\":{} // why\n", `,"localterm-terminals":{"command":"/old/place","args":["mcp"]}`, "}}"},
		{"codex", "a = 1", "\n[mcp_servers.\"localterm-terminals\"] # ours\nargs = [\n  'mcp',\n]\ncommand = \"/old/place\"\n\n[mcp_servers.localterm-terminals.env]\nA = 'b'", "\n\n# next\n[z]\n"},
	} {
		file, text := integrateSettings[c.agent], c.before+c.entry+c.after
		u.Write(file, text)
		u.OK("integrate", c.agent)
		e2e.Equal(t, "brought up to date", u.HomeFile(file), strings.Replace(text, "/old/place", "localterm", 1))
		u.OK("integrate", c.agent, "--remove")
		e2e.Equal(t, "after --remove", u.HomeFile(file), c.before+c.after)
	}
}

func TestIntegrateHasGeminiPassTheSSHAgent(t *testing.T) {
	u := e2e.NewUser(t)
	const passed = `"SSH_AUTH_SOCK": "${SSH_AUTH_SOCK:-}"`
	settings := func(more string) string {
		return `{"mcpServers":{"localterm-terminals":{"command":"localterm","args":["mcp"]` + more + `}}}`
	}
	for before, after := range map[string]string{
		``:                                 `, "env": { ` + passed + ` }`,
		`,"env":{}`:                        `,"env":{` + passed + `}`,
		`,"env":{"A":"b",}`:                `,"env":{"A":"b", ` + passed + `,}`,
		`,"env":{"SSH_AUTH_SOCK":"/mine"}`: `,"env":{"SSH_AUTH_SOCK":"/mine"}`,
	} {
		u.Write(".gemini/settings.json", settings(before))
		u.OK("integrate", "gemini")
		e2e.Equal(t, "the settings", u.HomeFile(".gemini/settings.json"), settings(after))
	}
}

func TestIntegrateLeavesAloneWhatItCannotEdit(t *testing.T) {
	u := e2e.NewUser(t)
	for _, c := range []struct{ agent, file, text, cause string }{
		{"claude", "", "{\n\"a\": ", "not JSON: line"},
		{"claude", "", "[]", "not a JSON object"},
		{"claude", "", "\xff\xfe{\x00}\x00", "not UTF-8"},
		{"gemini", "", `{"mcpServers":[]}`, "mcpServers is not an object"},
		{"gemini", "", `{"mcpServers":{"localterm-terminals":{"url":"u"}}}`, "does not run `localterm mcp`"},
		{"opencode", "", `{"mcp":{"localterm-terminals":{"command":["other"]}}}`, "does not run `localterm mcp`"},
		{"codex", "", "a = 1\nb = ", "not TOML: line 2"},
		{"codex", "", "mcp_servers = 1", "not a table"},
		{"codex", "", "mcp_servers = { localterm-terminals = { command = 'old', args = ['mcp'] } }", "inline table"},
		{"codex", ".codex/skills/localterm/SKILL.md", "mine", "not written by localterm"},
		{"pi", ".pi/agent/extensions/localterm.ts", "// mine", "not written by localterm"},
	} {
		path := u.Write(cmp.Or(c.file, integrateSettings[c.agent]), c.text)
		before := fmt.Sprint(u.Files(u.Home))
		e2e.Contains(t, "the error", u.Fails(1, c.cause, "integrate", c.agent).Stderr, path)
		u.Fails(1, c.cause, "integrate", c.agent, "--remove")
		e2e.Equal(t, "the files", fmt.Sprint(u.Files(u.Home)), before)
		u.Must(os.Remove(path))
	}
	u.Write(".codex/config.toml", "mcp_servers = { mine = { command = 'x' } }")
	u.Fails(1, "inline table", "integrate", "codex")
	u.Must(os.Chmod(u.Write(".claude.json", "{}"), 0o444))
	u.Fails(1, "read-only", "integrate", "claude")
}

func TestIntegrateKeepsLinksAndModes(t *testing.T) {
	u := e2e.NewUser(t)
	target := u.Write("dotfiles/gemini/linked.json", "{}\n")
	u.Must(os.Chmod(target, 0o640))
	u.Must(os.Symlink("dotfiles/gemini", filepath.Join(u.Home, ".gemini")))
	u.Must(os.Symlink("../gemini/linked.json", filepath.Join(u.Home, ".gemini/settings.json")))
	u.Must(os.Symlink("dotfiles/missing.json", filepath.Join(u.Home, ".claude.json")))
	u.OK("integrate", "gemini")
	u.OK("integrate", "claude")
	e2e.Equal(t, "through two links", terminalServer(u, "dotfiles/gemini/linked.json"), "{localterm [mcp]}")
	e2e.Equal(t, "through a dangling link", terminalServer(u, "dotfiles/missing.json"), "{localterm [mcp]}")
	u.OK("integrate", "gemini", "--remove")
	e2e.Equal(t, "after --remove", u.HomeFile(".gemini/settings.json"), "{}\n")
	info, err := os.Stat(target)
	u.Must(err)
	e2e.Equal(t, "the mode", info.Mode(), 0o640)
}

func TestClaudeCodeFindsTheSkillAndTheServer(t *testing.T) {
	u := withClaude(e2e.NewUser(t))
	u.OK("integrate", "claude")
	start, _, _ := strings.Cut(u.Finish(u.Command(u.Home+"/bin/claude", "-p", "hello", "--output-format", "stream-json", "--verbose")).Stdout, "\n")
	found := e2e.Decode[struct{ Skills []string }](u, start)
	e2e.Equal(t, "the skill is in "+start, slices.Contains(found.Skills, "localterm"), true)
	e2e.Contains(t, "the servers", u.Finish(u.Command(u.Home+"/bin/claude", "mcp", "list")).Stdout, "mcp - ✔ Connected")
}
