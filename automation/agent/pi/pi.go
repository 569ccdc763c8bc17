// Package pi is what localterm knows of the coding agent pi's own files: its skills, and our extension for it.
package pi

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"localterm/registry/atomicfile"
)

//go:embed localterm.ts
var extension string

// SpawnedExtension wires a spawned pi to the MCP server and to its session's host.
//
//go:embed spawned.ts
var SpawnedExtension string

// configDir is where pi keeps the user's settings.
func configDir() (string, error) {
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

// extensionPath refuses a path at which a file of the user's stands. Ours is known by its first line.
func extensionPath() (string, error) {
	dir, err := configDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "extensions", "localterm.ts")
	old, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	if header, _, _ := strings.Cut(extension, "\n"); err == nil && !strings.HasPrefix(string(old), header) {
		err = fmt.Errorf("%s was not written by localterm, so it is left as it is", path)
	}
	return path, err
}

// Install puts the extension where pi loads it, or brings it up to date.
func Install() (path string, err error) {
	if path, err = extensionPath(); err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = atomicfile.Replace(path, []byte(extension))
	}
	return path, err
}

// Remove takes the extension away, if it is there.
func Remove() (path string, err error) {
	if path, err = extensionPath(); err == nil {
		err = os.RemoveAll(path)
	}
	return path, err
}
