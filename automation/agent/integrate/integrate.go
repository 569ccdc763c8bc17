// Package integrate puts localterm's skill and MCP server into a coding agent's own configuration, and takes them out.
package integrate

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"localterm/automation/agent/pi"
)

// Skill teaches an agent the CLI.
//
//go:embed SKILL.md
var Skill string

// serverName is not "localterm", which `spawn` gives to the bus: Codex would merge the two entries, and pi drop one.
const serverName = "localterm-terminals"

// ownMark is in every file that is wholly ours.
const ownMark = "` writes this file, and overwrites changes to it."

// An Agent is one that can be set up.
type Agent struct {
	ID, Name string
	parts    func(home, program string) ([]part, error)
}

// A part is what we keep in one file. with and without get the file's text, which is empty if there is
// no file, and return the new one, which is empty if nothing is left.
type part struct {
	path, what    string
	with, without func(text string) (string, error)
	blank         string // what a file of settings holds when it has none
	ownFolder     bool
}

// Agents lists them all.
func Agents() []Agent {
	return []Agent{{"claude", "Claude Code", claudeParts}, {"codex", "Codex", codexParts}, {"gemini", "Gemini CLI", geminiParts}, {"pi", "pi", piParts}}
}

func claudeParts(home, program string) ([]part, error) {
	chosen := os.Getenv("CLAUDE_CONFIG_DIR")
	dir := cmp.Or(chosen, filepath.Join(home, ".claude"))
	settings := filepath.Join(dir, ".config.json") // of its early releases, and still preferred
	if _, err := os.Stat(settings); err != nil {
		settings = filepath.Join(cmp.Or(chosen, home), ".claude.json")
	}
	return []part{skillIn(dir), serverInJSON(settings, program)}, nil
}

func codexParts(home, program string) ([]part, error) {
	dir := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	return []part{skillIn(dir), serverInTOML(filepath.Join(dir, "config.toml"), program)}, nil
}

func geminiParts(home, program string) ([]part, error) {
	dir := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
	return []part{skillIn(dir), serverInJSON(filepath.Join(dir, "settings.json"), program)}, nil
}

// pi gets the server from the extension, as one from its mcp.json would inherit the secrets that are wired to pi.
func piParts(_, program string) ([]part, error) {
	dir, err := pi.ConfigDir()
	extension := ownFile(filepath.Join(dir, "extensions", "localterm.ts"), "the extension, with the MCP server "+serverName, pi.Extension(quote(program)))
	return []part{extension, skillIn(dir)}, err
}

func skillIn(dir string) part {
	skill := ownFile(filepath.Join(dir, "skills", "localterm", "SKILL.md"), "the skill", Skill)
	skill.ownFolder = true
	return skill
}

func ownFile(path, what, content string) part {
	becomes := func(next string) func(string) (string, error) {
		return func(text string) (string, error) {
			if text != "" && !strings.Contains(text, ownMark) {
				return "", fmt.Errorf("%s was not written by localterm", what)
			}
			return next, nil
		}
	}
	return part{path: path, what: what, with: becomes(content), without: becomes("")}
}

// Program is how agents start this binary. The bare name outlasts an upgrade, and suits dotfiles that machines share.
func Program() (program string, onPath bool, err error) {
	program, err = os.Executable()
	if err != nil {
		return "", false, fmt.Errorf("find the localterm binary: %w", err)
	}
	found, _ := exec.LookPath("localterm")
	this, _ := os.Stat(program)
	if that, _ := os.Stat(found); os.SameFile(this, that) {
		return "localterm", true, nil
	}
	return program, found != "", nil
}

// Plan works out every change before any is made, so that one bad file leaves all as they are.
func (a Agent) Plan(program string, remove bool) ([]Change, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	parts, err := a.parts(home, program)
	if err != nil {
		return nil, err
	}
	changes := make([]Change, len(parts))
	for i, p := range parts {
		changes[i], err = p.plan(remove)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; nothing was changed", p.path, err)
		}
	}
	return changes, nil
}
