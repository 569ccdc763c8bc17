package integrate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A JSONFormat is how an agent lists MCP servers in its JSON settings.
type JSONFormat struct {
	Key string // of the object that holds the servers
	// CommandIsList is set if "command" holds the arguments too, and the entry has the type "local".
	CommandIsList bool
	// PassedVariable is one that the agent withholds from a server, unless the entry's "env" names it.
	PassedVariable string
}

// MCPServers is the format that most agents have.
func MCPServers() JSONFormat { return JSONFormat{Key: "mcpServers"} }

// ServerInJSON is our MCP server, in a JSON file.
func ServerInJSON(path, program string, format JSONFormat) Part {
	return Part{
		path:    path,
		what:    fmt.Sprintf("%s.%s, which runs `%s mcp`", format.Key, ServerName, program),
		blank:   "{}\n",
		with:    func(text string) (string, error) { return format.add(text, program) },
		without: format.remove,
	}
}

// isOurs says whether a decoded entry runs `localterm mcp`, whatever the user has added to it.
func (f JSONFormat) isOurs(entry any) bool {
	if !f.CommandIsList {
		return startsTerminals(entry)
	}
	fields, _ := entry.(map[string]any)
	command, _ := fields["command"].([]any)
	return len(command) > 1 && command[1] == "mcp"
}

// newEntry is the members of an entry that runs program.
func (f JSONFormat) newEntry(program string) string {
	if f.CommandIsList {
		return fmt.Sprintf(`"type": "local", "command": [%s, "mcp"]`, quote(program))
	}
	return fmt.Sprintf(`"command": %s, "args": ["mcp"]`, quote(program))
}

// programIn is the string in one of our entries that names the program.
func (f JSONFormat) programIn(entry *hujson.Value) *hujson.Value {
	command := memberValue(entry, "command")
	if f.CommandIsList {
		return &command.Value.(*hujson.Array).Elements[0]
	}
	return command
}

// jsonSettings is our entry and the objects that hold it. What the file lacks is nil.
type jsonSettings struct{ root, servers, entry *hujson.Value }

func (f JSONFormat) parse(text string) (s jsonSettings, err error) {
	root, err := hujson.Parse([]byte(text + "\n")) // the newline ends a last comment
	if err != nil {
		return s, fmt.Errorf("it is not JSON: %.200s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	s.root = &root
	if root.Value.Kind() != '{' {
		return s, errors.New("it is not a JSON object")
	}
	s.servers = memberValue(s.root, f.Key)
	if s.servers == nil {
		return s, nil
	}
	if s.servers.Value.Kind() != '{' {
		return s, errors.New("its " + f.Key + " is not an object")
	}
	s.entry = memberValue(s.servers, ServerName)
	if s.entry != nil {
		var entry any
		standard := s.entry.Clone()
		standard.Standardize()
		if json.Unmarshal(standard.Pack(), &entry) != nil || !f.isOurs(entry) {
			return s, errForeignServer
		}
	}
	return s, nil
}

func members(object *hujson.Value) []hujson.ObjectMember {
	return object.Value.(*hujson.Object).Members
}

// memberValue takes the last of two members with one name, as JavaScript does.
func memberValue(object *hujson.Value, name string) *hujson.Value {
	for i, member := range slices.Backward(members(object)) {
		if member.Name.Value.(hujson.Literal).String() == name {
			return &members(object)[i].Value
		}
	}
	return nil
}

func (f JSONFormat) add(text, program string) (string, error) {
	text, err := f.setProgram(text, program)
	if err != nil || f.PassedVariable == "" {
		return text, err
	}
	return f.passVariable(text)
}

// passVariable names the variable in our entry's env, unless it is there. The empty default is for where it is not set.
func (f JSONFormat) passVariable(text string) (string, error) {
	s, err := f.parse(text)
	if err != nil {
		return "", err
	}
	variable := fmt.Sprintf(`%q: "${%s:-}"`, f.PassedVariable, f.PassedVariable)
	env := memberValue(s.entry, "env")
	switch {
	case env == nil:
		return appendOnLine(text, s.entry, `"env": { `+variable+" }"), nil
	case env.Value.Kind() == '{' && memberValue(env, f.PassedVariable) == nil:
		return appendOnLine(text, env, variable), nil
	}
	return text, nil
}

// appendOnLine adds a member right after an object's last one.
func appendOnLine(text string, object *hujson.Value, member string) string {
	end := object.StartOffset + 1
	if all := members(object); len(all) > 0 {
		end = all[len(all)-1].Value.EndOffset
		member = ", " + member
	}
	return text[:end] + member + text[end:]
}

// setProgram makes our entry, or has the one that is there run program.
func (f JSONFormat) setProgram(text, program string) (string, error) {
	if isBlank(text) {
		text = "{}\n"
	}
	s, err := f.parse(text)
	if err != nil {
		return "", err
	}
	if s.entry != nil { // the user's additions to it stay
		command := f.programIn(s.entry)
		return text[:command.StartOffset] + quote(program) + text[command.EndOffset:], nil
	}
	step := "  "
	if all := members(s.root); len(all) > 0 {
		step = cmp.Or(indentAt(text, all[0].Name.StartOffset), step)
	}
	entry := fmt.Sprintf("%q: { %s }", ServerName, f.newEntry(program))
	if s.servers == nil {
		return appendMember(text, s.root, step, quote(f.Key)+": {", step+entry, "}"), nil
	}
	return appendMember(text, s.servers, step, entry), nil
}

func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// commaAfter is the offset of the comma that follows a value, if one does.
func commaAfter(text string, value *hujson.Value) (offset int, found bool) {
	offset = value.EndOffset + len(value.AfterExtra)
	return offset, text[offset] == ','
}

// appendMember adds the lines of a member at the end of an object, after any comments there.
func appendMember(text string, object *hujson.Value, step string, lines ...string) string {
	outer := lineBreak(text) + indentAt(text, object.StartOffset)
	end := beforeSpace(text, object.EndOffset-1)
	added := outer + step + strings.Join(lines, outer+step)
	all := members(object)
	if len(all) == 0 {
		if end == object.EndOffset-1 {
			added += outer
		}
		return text[:end] + added + text[end:]
	}
	last := &all[len(all)-1].Value
	if _, trailing := commaAfter(text, last); trailing {
		return text[:end] + added + "," + text[end:]
	}
	return text[:last.EndOffset] + "," + text[last.EndOffset:end] + added + text[end:]
}

func (f JSONFormat) remove(text string) (string, error) {
	if isBlank(text) {
		return text, nil
	}
	s, err := f.parse(text)
	if err != nil || s.entry == nil {
		return text, err
	}
	rest := cutMember(text, s.servers, s.entry)
	removed := len(text) - len(rest)
	if isEmptyObject(rest[s.servers.StartOffset : s.servers.EndOffset-removed]) {
		rest = cutMember(text, s.root, s.servers)
	}
	if isEmptyObject(rest) {
		return "", nil
	}
	return rest, nil
}

func isEmptyObject(text string) bool { return isBlank(strings.Trim(text, "{}"+whitespace)) }

// cutMember takes out the member with this value, the space before it, and one comma.
func cutMember(text string, object, value *hujson.Value) string {
	all := members(object)
	i := slices.IndexFunc(all, func(m hujson.ObjectMember) bool { return m.Value.StartOffset == value.StartOffset })
	name := all[i].Name
	before := text[:beforeSpace(text, name.StartOffset)]
	after := text[value.EndOffset:]
	if comma, found := commaAfter(text, value); found {
		after = text[value.EndOffset:comma] + text[comma+1:]
	} else if i > 0 {
		comma, _ = commaAfter(text, &all[i-1].Value)
		before = before[:comma] + before[comma+1:]
	}
	restOfLine, _, _ := strings.Cut(after, "\n")
	followsComment := strings.Contains(string(name.BeforeExtra), "//")
	if followsComment && !isBlank(restOfLine) {
		before += lineBreak(text) // or the comment would swallow it
	}
	return before + after
}
