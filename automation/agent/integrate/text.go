package integrate

import (
	"encoding/json"
	"errors"
	"strings"
)

// Settings are edited as text, at the places that a parser has found, so that all else stays byte for byte.

const whitespace = " \t\r\n"

var errForeignServer = errors.New("its server " + ServerName + " does not run `localterm mcp`: rename or remove that")

// quote makes a string of JSON, which is one of TOML and of TypeScript too.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

func lineBreak(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// beforeSpace is where the whitespace that ends at offset starts.
func beforeSpace(text string, offset int) int {
	return len(strings.TrimRight(text[:offset], whitespace))
}

func isBlank(text string) bool { return beforeSpace(text, len(text)) == 0 }

// startsTerminals says whether a decoded entry is one of ours, whatever the user has added to it.
func startsTerminals(entry any) bool {
	fields, _ := entry.(map[string]any)
	_, hasCommand := fields["command"].(string)
	args, _ := fields["args"].([]any)
	return hasCommand && len(args) > 0 && args[0] == "mcp"
}
