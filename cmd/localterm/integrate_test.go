package main_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// files is the text of every file below dir, by its path from there.
func (u *user) files(dir string) map[string]string {
	u.Helper()
	found := map[string]string{}
	u.must(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		found[path] = string(data)
		return err
	}))
	return found
}

// terminalServer is our entry in an agent's settings, as a parser sees it.
func (u *user) terminalServer(file string) string {
	u.Helper()
	var settings struct {
		Servers map[string]struct {
			Command string
			Args    []string
		} `json:"mcpServers" toml:"mcp_servers"`
	}
	text := []byte(strings.TrimPrefix(u.homeFile(file), "\ufeff"))
	if filepath.Ext(file) == ".toml" {
		u.must(toml.Unmarshal(text, &settings))
		return fmt.Sprint(settings.Servers["localterm-terminals"])
	}
	text, err := hujson.Standardize(append(text, '\n'))
	u.must(err)
	u.must(json.Unmarshal(text, &settings))
	return fmt.Sprint(settings.Servers["localterm-terminals"])
}

func TestIntegrateWritesWhereEachAgentReads(t *testing.T) {
	u := newUser(t)
	skill := u.ok("skill") + "\n"
	for _, c := range []struct{ agent, variable, dir, server string }{
		{"claude", "CLAUDE_CONFIG_DIR=", ".claude", ".claude.json"},
		{"claude", "CLAUDE_CONFIG_DIR=" + u.home + "/a b", "a b", "a b/.claude.json"},
		{"codex", "CODEX_HOME=", ".codex", ".codex/config.toml"},
		{"codex", "CODEX_HOME=" + u.home + "/c", "c", "c/config.toml"},
		{"gemini", "GEMINI_CLI_HOME=", ".gemini", ".gemini/settings.json"},
		{"gemini", "GEMINI_CLI_HOME=" + u.home + "/g", "g/.gemini", "g/.gemini/settings.json"},
		{"pi", "PI_CODING_AGENT_DIR=", ".pi/agent", ".pi/agent/extensions/localterm.ts"},
		{"pi", "PI_CODING_AGENT_DIR=~/p", "p", "p/extensions/localterm.ts"},
	} {
		says := func(outcome string, files int, flags ...string) {
			said := u.with(c.variable).ok(append([]string{"integrate", c.agent}, flags...)...)
			contains(t, c.variable, said, outcome+" "+filepath.Join(u.home, c.server))
			contains(t, c.variable, said, outcome+" "+filepath.Join(u.home, c.dir, "skills/localterm/SKILL.md"))
			equal(t, "files after "+said, len(u.files(u.home)), files)
		}
		says("would install", 0, "--dry-run")
		says("installed", 2)
		says("up to date", 2)
		equal(t, "the skill", u.homeFile(c.dir+"/skills/localterm/SKILL.md"), skill)
		if c.agent != "pi" {
			equal(t, "the server", u.terminalServer(c.server), "{localterm [mcp]}")
		}
		says("removed", 0, "--remove")
		says("not in", 0, "--remove")
	}
	u.fails(2, "unknown verb", "integrate", "nobody")
}

// integrateSettings is the file that holds an agent's servers.
var integrateSettings = map[string]string{"claude": ".claude.json", "codex": ".codex/config.toml", "gemini": ".gemini/settings.json"}

func TestIntegrateKeepsTheRestOfTheSettings(t *testing.T) {
	u := newUser(t)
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
			u.write(file, text)
			u.ok("integrate", agent)
			equal(t, "the server in "+text, u.terminalServer(file), "{localterm [mcp]}")
			if now := u.homeFile(file); strings.Contains(text, "\r") {
				equal(t, "line ends in "+now, strings.Count(now, "\n"), strings.Count(now, "\r\n"))
			}
			u.ok("integrate", agent, "--remove")
			equal(t, "after --remove", u.homeFile(file), text)
		}
	}
}

func TestIntegrateKeepsAdditionsToItsServer(t *testing.T) {
	u := newUser(t)
	for _, c := range []struct{ agent, before, entry, after string }{
		{"claude", `{"mcpServers":{`, `"localterm-terminals":{"args":["mcp"],"env":{"A":"b"},"command":"/old/place"},`, `"z":{}}}`},
		{"gemini", "{\"mcpServers\":{\"a\":{} // why\n", `,"localterm-terminals":{"command":"/old/place","args":["mcp"]}`, "}}"},
		{"codex", "a = 1", "\n[mcp_servers.\"localterm-terminals\"] # ours\nargs = [\n  'mcp',\n]\ncommand = \"/old/place\"\n\n[mcp_servers.localterm-terminals.env]\nA = 'b'", "\n\n# next\n[z]\n"},
	} {
		file, text := integrateSettings[c.agent], c.before+c.entry+c.after
		u.write(file, text)
		u.ok("integrate", c.agent)
		equal(t, "brought up to date", u.homeFile(file), strings.Replace(text, "/old/place", "localterm", 1))
		u.ok("integrate", c.agent, "--remove")
		equal(t, "after --remove", u.homeFile(file), c.before+c.after)
	}
}

func TestIntegrateLeavesAloneWhatItCannotEdit(t *testing.T) {
	u := newUser(t)
	for _, c := range []struct{ agent, file, text, cause string }{
		{"claude", "", "{\n\"a\": ", "not JSON: line"},
		{"claude", "", "[]", "not a JSON object"},
		{"claude", "", "\xff\xfe{\x00}\x00", "not UTF-8"},
		{"gemini", "", `{"mcpServers":[]}`, "mcpServers is not an object"},
		{"gemini", "", `{"mcpServers":{"localterm-terminals":{"url":"u"}}}`, "does not run `localterm mcp`"},
		{"codex", "", "a = 1\nb = ", "not TOML: line 2"},
		{"codex", "", "mcp_servers = 1", "not a table"},
		{"codex", "", "mcp_servers = { localterm-terminals = { command = 'old', args = ['mcp'] } }", "inline table"},
		{"codex", ".codex/skills/localterm/SKILL.md", "mine", "not written by localterm"},
		{"pi", ".pi/agent/extensions/localterm.ts", "// mine", "not written by localterm"},
	} {
		path := u.write(cmp.Or(c.file, integrateSettings[c.agent]), c.text)
		before := fmt.Sprint(u.files(u.home))
		contains(t, "the error", u.fails(1, c.cause, "integrate", c.agent).stderr, path)
		u.fails(1, c.cause, "integrate", c.agent, "--remove")
		equal(t, "the files", fmt.Sprint(u.files(u.home)), before)
		u.must(os.Remove(path))
	}
	u.write(".codex/config.toml", "mcp_servers = { mine = { command = 'x' } }")
	u.fails(1, "inline table", "integrate", "codex")
	u.must(os.Chmod(u.write(".claude.json", "{}"), 0o444))
	u.fails(1, "read-only", "integrate", "claude")
}

func TestIntegrateKeepsLinksAndModes(t *testing.T) {
	u := newUser(t)
	target := u.write("dotfiles/gemini/linked.json", "{}\n")
	u.must(os.Chmod(target, 0o640))
	u.must(os.Symlink("dotfiles/gemini", filepath.Join(u.home, ".gemini")))
	u.must(os.Symlink("../gemini/linked.json", filepath.Join(u.home, ".gemini/settings.json")))
	u.must(os.Symlink("dotfiles/missing.json", filepath.Join(u.home, ".claude.json")))
	u.ok("integrate", "gemini")
	u.ok("integrate", "claude")
	equal(t, "through two links", u.terminalServer("dotfiles/gemini/linked.json"), "{localterm [mcp]}")
	equal(t, "through a dangling link", u.terminalServer("dotfiles/missing.json"), "{localterm [mcp]}")
	u.ok("integrate", "gemini", "--remove")
	equal(t, "after --remove", u.homeFile(".gemini/settings.json"), "{}\n")
	info, err := os.Stat(target)
	u.must(err)
	equal(t, "the mode", info.Mode(), 0o640)
}

func TestClaudeCodeFindsTheSkillAndTheServer(t *testing.T) {
	u := newUser(t).withClaude()
	u.ok("integrate", "claude")
	start, _, _ := strings.Cut(u.finish(u.command(u.home+"/bin/claude", "-p", "hello", "--output-format", "stream-json", "--verbose")).stdout, "\n")
	found := decode[struct{ Skills []string }](u, start)
	equal(t, "the skill is in "+start, slices.Contains(found.Skills, "localterm"), true)
	contains(t, "the servers", u.finish(u.command(u.home+"/bin/claude", "mcp", "list")).stdout, "mcp - ✔ Connected")
}
