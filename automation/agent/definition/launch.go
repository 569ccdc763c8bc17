package definition

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"localterm/host/shell"
	"localterm/registry"
	"localterm/registry/atomicfile"
)

// What a spawned agent finds in its environment.
const (
	MCPURLVariable    = "LOCALTERM_MCP_URL"
	MCPBearerVariable = "LOCALTERM_MCP_TOKEN"
)

// Agents fill these in from their environment, so no file holds the token.
const (
	urlPlaceholder    = "${" + MCPURLVariable + "}"
	bearerPlaceholder = "Bearer ${" + MCPBearerVariable + "}"
)

// mcpCallTimeout outlasts the longest call, which is a question to another agent.
const mcpCallTimeout = 15 * time.Minute

// Launch is what is known about one start of an agent.
type Launch struct {
	Home         registry.Home
	Localterm    string // the program that the agent's hooks run
	MCPURL       string
	Args         []string // the user's
	Conversation string   // the id of the one to resume, or ""
}

// Command is how an agent is started.
type Command struct {
	Argv []string
	Env  []string // added to the session's
	// NewConversation is set if Argv chooses the id of a new conversation. Otherwise a hook reports it.
	NewConversation string
	Warnings        []string
}

// A LaunchFunc connects the MCP server and the hooks for one launch, and leaves the user's own configuration alone.
type LaunchFunc func(Launch) (Command, error)

// writeSharedFile writes a file that all launches of an agent use.
func (l Launch) writeSharedFile(name string, content []byte) (path string, err error) {
	path = l.Home.Path("agents", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, atomicfile.Replace(path, content)
}

func (l Launch) hasArg(names ...string) bool {
	return slices.ContainsFunc(l.Args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(names, name)
	})
}

// resumeArgs is flag followed by the conversation's id. It is nil if no conversation was begun, or if the
// user's own arguments choose one with flag or with one of the conflicting flags.
func (l Launch) resumeArgs(flag string, conflicting ...string) []string {
	if l.Conversation == "" || l.hasArg(flag) || l.hasArg(conflicting...) {
		return nil
	}
	return []string{flag, l.Conversation}
}

// hookSettings has each of these events run `localterm hook`, in Claude Code's format.
func (l Launch) hookSettings(events ...string) object {
	hook := object{"type": "command", "command": shell.None.Quote(l.Localterm) + " hook"}
	hooks := object{}
	for _, event := range events {
		hooks[event] = []object{{"hooks": []object{hook}}}
	}
	return hooks
}

type object = map[string]any

func asJSON(value any) []byte {
	data, _ := json.Marshal(value) // these values always encode
	return data
}
