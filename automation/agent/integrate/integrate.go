// Package integrate puts localterm's skill and MCP server into a coding agent's own configuration, and takes them out.
package integrate

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Skill teaches an agent the CLI.
//
//go:embed SKILL.md
var Skill string

// ServerName is not "localterm", which `spawn` uses for its own server: Codex would merge the two entries, and pi drop one.
const ServerName = "localterm-terminals"

// ownMark is in every file that is wholly ours.
const ownMark = "` writes this file, and overwrites changes to it."

// A PartsFunc lists what we keep in one agent's settings. program is how the agent starts localterm.
type PartsFunc func(userHome, program string) ([]Part, error)

// A Part is what we keep in one file. with and without get the file's text, which is empty if there is
// no file, and return the new one, which is empty if nothing is left.
type Part struct {
	path, what    string
	with, without func(text string) (string, error)
	blank         string // what a file of settings holds when it has none
	ownFolder     bool
}

// SkillIn is the skill, for an agent whose settings are in dir.
func SkillIn(dir string) Part {
	skill := OwnFile(filepath.Join(dir, "skills", "localterm", "SKILL.md"), "the skill", Skill)
	skill.ownFolder = true
	return skill
}

// OwnFile is a file that is wholly ours. One that localterm has not written is never replaced or removed.
func OwnFile(path, what, content string) Part {
	becomes := func(next string) func(string) (string, error) {
		return func(text string) (string, error) {
			if text != "" && !strings.Contains(text, ownMark) {
				return "", fmt.Errorf("%s was not written by localterm", what)
			}
			return next, nil
		}
	}
	return Part{path: path, what: what, with: becomes(content), without: becomes("")}
}

// Program is how agents start this binary. The bare name outlasts an upgrade, and suits dotfiles that machines share.
func Program() (program string, onPath bool, err error) {
	program, err = os.Executable()
	if err != nil {
		return "", false, fmt.Errorf("find the localterm binary: %w", err)
	}
	found, _ := exec.LookPath("localterm")
	running, _ := os.Stat(program)
	installed, _ := os.Stat(found)
	if os.SameFile(running, installed) {
		return "localterm", true, nil
	}
	return program, found != "", nil
}

// Plan works out every change before any is made, so that one bad file leaves all as they are.
func Plan(partsOf PartsFunc, program string, remove bool) ([]Change, error) {
	userHome, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	parts, err := partsOf(userHome, program)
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
