// Package pi is what localterm knows of the coding agent pi's own files: its skills, and our extension for it.
package pi

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"
)

//go:embed localterm.ts
var extension string

// SpawnedExtension wires a spawned pi to the MCP server and to its session's host.
//
//go:embed spawned.ts
var SpawnedExtension string

// ConfigDir is where pi keeps the user's settings.
func ConfigDir() (string, error) {
	dir := os.Getenv("PI_CODING_AGENT_DIR")
	if dir == "" {
		dir = "~/.pi/agent"
	}
	if rest, inHome := strings.CutPrefix(dir, "~/"); inHome {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return dir, nil
}

// Extension is the source of the extension for the user's own pi. program, a quoted string, is how it starts localterm.
func Extension(program string) string {
	return strings.Replace(extension, `const PROGRAM = "localterm"`, "const PROGRAM = "+program, 1)
}
