package agentstate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"localterm/host/shell"
	"localterm/registry/plaintext"
)

// Patterns is how each agent is recognised and read, by its id. Screen text changes between an agent's
// releases, so these are data that a user can replace.
type Patterns map[string]*Agent

// Agent is one agent's patterns. All are RE2.
type Agent struct {
	// Programs is the base names that it runs under.
	Programs []string      `json:"programs"`
	Title    StatePatterns `json:"title"`
	// Screen's patterns are tried at the start of each line, after blanks and box borders, since agents quote such text.
	Screen StatePatterns `json:"screen"`
	// Restarts matches a line that it prints as it restarts itself. The dialog that it leaves above that asks no longer.
	Restarts []string `json:"restarts"`
	// ReviveQuietMS is for an agent that shows its input box while it still loads a conversation, and loses what is
	// typed then. After a revival it counts as idle only once its screen has stood still for this long.
	ReviveQuietMS int `json:"revive_quiet_ms"`

	restarts *regexp.Regexp
}

// StatePatterns is the patterns that show each state.
type StatePatterns struct {
	Blocked []string `json:"blocked"`
	Working []string `json:"working"`
	Idle    []string `json:"idle"`

	compiled map[State]*regexp.Regexp
}

// Load adds the agents of custom, a JSON object or nothing, to patterns. They replace those with the same id.
// If custom has a fault, patterns is returned unchanged with the error.
func Load(patterns Patterns, custom []byte) (Patterns, error) {
	if len(custom) == 0 {
		return patterns, nil
	}
	var own Patterns
	if err := json.Unmarshal(plaintext.Decode(custom), &own); err != nil {
		return patterns, err
	}
	for id, agent := range own {
		if agent == nil {
			return patterns, fmt.Errorf("%s is null", id)
		}
		if err := agent.compile(); err != nil {
			return patterns, fmt.Errorf("%s: %w", id, err)
		}
	}
	maps.Copy(patterns, own)
	return patterns, nil
}

// Recognise is the id of the agent that a command line runs, or "". An interpreter's script counts too.
func (p Patterns) Recognise(argv []string) string {
	names := programNames(argv)
	for _, id := range slices.Sorted(maps.Keys(p)) {
		if slices.ContainsFunc(p[id].Programs, func(program string) bool { return slices.Contains(names, program) }) {
			return id
		}
	}
	return ""
}

// programNames is the name of the program and, if that is an interpreter, of its script.
func programNames(argv []string) []string {
	if len(argv) == 0 {
		return nil
	}
	names := []string{bareName(argv[0])}
	if !isInterpreter(argv[0]) {
		return names
	}
	for _, arg := range argv[1:] {
		if !strings.HasPrefix(arg, "-") {
			return append(names, bareName(arg))
		}
	}
	return names
}

// bareName is a file's name without its folder and its extension.
func bareName(path string) string {
	name := filepath.Base(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

var interpreters = []string{"node", "bun", "deno", "python"}

func isInterpreter(path string) bool {
	unversioned := strings.TrimRight(filepath.Base(path), ".0123456789")
	return slices.Contains(interpreters, unversioned) || shell.KindOf(path) != shell.None
}

func (a *Agent) compile() error {
	if a.Title.compiled != nil {
		return nil
	}
	if err := a.Title.compile(""); err != nil {
		return err
	}
	const lineStart = `(?m)^[ │┃|]*`
	if len(a.Restarts) > 0 {
		restarts, err := compileAny(lineStart, a.Restarts)
		if err != nil {
			return err
		}
		a.restarts = restarts
	}
	return a.Screen.compile(lineStart)
}

func compileAny(prefix string, patterns []string) (*regexp.Regexp, error) {
	return regexp.Compile(prefix + "(?:" + strings.Join(patterns, "|") + ")")
}

// sinceRestart is the part of a screen that the running agent has drawn.
func (a *Agent) sinceRestart(screen string) string {
	if a.restarts == nil {
		return screen
	}
	parts := a.restarts.Split(screen, -1)
	return parts[len(parts)-1]
}

func (m *StatePatterns) compile(prefix string) error {
	m.compiled = map[State]*regexp.Regexp{}
	for state, patterns := range map[State][]string{Blocked: m.Blocked, Working: m.Working, Idle: m.Idle} {
		if len(patterns) == 0 {
			continue
		}
		pattern, err := compileAny(prefix, patterns)
		if err != nil {
			return err
		}
		m.compiled[state] = pattern
	}
	return nil
}

// find is where text first shows a state, or -1.
func (m *StatePatterns) find(state State, text string) int {
	if pattern := m.compiled[state]; pattern != nil {
		if at := pattern.FindStringIndex(text); at != nil {
			return at[0]
		}
	}
	return -1
}

// Match is what an agent's title and screen show.
type Match struct {
	State    State // Blocked, Working, Idle or ""
	Question string
}

// Read looks at a title and a screen. A block in either counts, as some titles say "ready" during one.
func (a *Agent) Read(title, screen string) Match {
	if a == nil || a.compile() != nil {
		return Match{}
	}
	screen = a.sinceRestart(screen)
	if at := a.Screen.find(Blocked, screen); at >= 0 {
		line, _, _ := strings.Cut(screen[at:], "\n")
		return blockedBy(line)
	}
	if a.Title.find(Blocked, title) >= 0 {
		return blockedBy(title)
	}
	return Match{State: cmp.Or(a.Title.workingOrIdle(title), a.Screen.workingOrIdle(screen))}
}

func blockedBy(question string) Match {
	return Match{State: Blocked, Question: OneLine(strings.Trim(question, " │┃|█"))}
}

// workingOrIdle is which of the two text shows, or "".
func (m *StatePatterns) workingOrIdle(text string) State {
	for _, state := range []State{Working, Idle} {
		if m.find(state, text) >= 0 {
			return state
		}
	}
	return ""
}

// Readable says whether the agent's state can be told from outside at all.
func (a *Agent) Readable() bool { return a != nil && len(a.Title.Idle)+len(a.Screen.Idle) > 0 }
