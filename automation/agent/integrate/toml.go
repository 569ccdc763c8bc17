package integrate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const tomlServers = "mcp_servers"

var errInline = errors.New("it has " + tomlServers + " or our server as an inline table: give each server a [" + tomlServers + ".NAME] section")

// ServerInTOML is our MCP server, as a section of a TOML file. A new section also gets extraLines.
func ServerInTOML(path, program string, extraLines ...string) Part {
	return Part{
		path:    path,
		what:    fmt.Sprintf("[%s.%s], which runs `%s mcp`", tomlServers, ServerName, program),
		blank:   "\n",
		with:    func(text string) (string, error) { return addToTOML(text, program, extraLines) },
		without: removeFromTOML,
	}
}

// tomlEntry is our entry, or nil.
func tomlEntry(text string) (map[string]any, error) {
	var settings map[string]any
	if err := toml.Unmarshal([]byte(text), &settings); err != nil {
		cause := strings.TrimPrefix(err.Error(), "toml: ")
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := fault.Position()
			cause = fmt.Sprintf("line %d, column %d: %s", line, column, cause)
		}
		return nil, fmt.Errorf("it is not TOML: %.200s", cause)
	}
	servers, isTable := settings[tomlServers].(map[string]any)
	if !isTable && settings[tomlServers] != nil {
		return nil, errors.New("its " + tomlServers + " is not a table")
	}
	if servers[ServerName] != nil && !startsTerminals(servers[ServerName]) {
		return nil, errForeignServer
	}
	entry, _ := servers[ServerName].(map[string]any)
	return entry, nil
}

// A statement is a section's header, a setting or a comment. It starts with the space before it.
type statement struct {
	key        []string // from the top of the file; none for a comment
	start, end int
	value      unstable.Range // of a setting that is a string
}

// statements splits a text that is known to parse.
func statements(text string) (all []statement) {
	parser := unstable.Parser{KeepComments: true}
	var section []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		offset := node.Raw.Offset
		var s statement
		if node.Kind != unstable.Comment {
			for words := node.Key(); words.Next(); {
				s.key = append(s.key, string(words.Node().Data))
				offset = words.Node().Raw.Offset
			}
			if node.Kind == unstable.KeyValue {
				s.key = slices.Concat(section, s.key)
				s.value = node.Value().Raw
			} else {
				section = s.key
			}
		}
		lineStart := strings.LastIndexByte(text[:offset], '\n') + 1
		s.start = beforeSpace(text, lineStart)
		s.end = beforeSpace(text, len(text))
		if len(all) > 0 {
			all[len(all)-1].end = s.start
		}
		all = append(all, s)
	}
	return all
}

func addToTOML(text, program string, extraLines []string) (string, error) {
	entry, err := tomlEntry(text)
	if err != nil || entry["command"] == program {
		return text, err
	}
	if entry != nil { // the user's additions to it stay
		for _, s := range statements(text) {
			if slices.Equal(s.key, []string{tomlServers, ServerName, "command"}) {
				return text[:s.value.Offset] + quote(program) + text[s.value.Offset+s.value.Length:], nil
			}
		}
		return "", errInline
	}
	newline := lineBreak(text)
	lines := []string{"[" + tomlServers + "." + ServerName + "]", "command = " + quote(program), `args = ["mcp"]`}
	section := strings.Join(append(lines, extraLines...), newline)
	end := beforeSpace(text, len(text))
	if end == 0 {
		return section + newline, nil
	}
	text = text[:end] + newline + newline + section + text[end:]
	if _, err := tomlEntry(text); err != nil {
		return "", errInline
	}
	return text, nil
}

func removeFromTOML(text string) (string, error) {
	if entry, err := tomlEntry(text); err != nil || entry == nil {
		return text, err
	}
	for _, s := range slices.Backward(statements(text)) {
		if len(s.key) >= 2 && s.key[0] == tomlServers && s.key[1] == ServerName {
			text = text[:s.start] + text[s.end:]
			if s.start == 0 {
				text = strings.TrimLeft(text, "\r\n")
			}
		}
	}
	if entry, err := tomlEntry(text); err != nil || entry != nil {
		return "", errInline
	}
	if isBlank(text) {
		return "", nil
	}
	return text, nil
}
