package agentstate

import (
	_ "embed" // the patterns
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"localterm/registry/plaintext"
)

// Screen text changes between an agent's releases, so what to look for is data that a user can replace.
//
//go:embed patterns.json
var builtIn []byte

// Patterns is how each agent is recognised and read, by its id.
type Patterns map[string]*Agent

// Agent is one agent's patterns. All are RE2.
type Agent struct {
	// Programs is the base names that it runs under.
	Programs []string      `json:"programs"`
	Title    StatePatterns `json:"title"`
	// Screen's patterns are tried at the start of each line, after blanks and box borders, since agents quote such text.
	Screen StatePatterns `json:"screen"`
}

// StatePatterns is the patterns that show each state.
type StatePatterns struct {
	Blocked []string `json:"blocked"`
	Working []string `json:"working"`
	Idle    []string `json:"idle"`

	compiled map[State]*regexp.Regexp
}

// Load is the built-in patterns, with the agents of custom (which may be empty) in place of theirs.
func Load(custom []byte) (patterns Patterns, err error) {
	if err := json.Unmarshal(builtIn, &patterns); err != nil || len(custom) == 0 {
		return patterns, err
	}
	var own Patterns
	if err := json.Unmarshal(plaintext.Decode(custom), &own); err != nil {
		return patterns, err
	}
	for id, agent := range own {
		if agent == nil {
			return patterns, fmt.Errorf("%s is null", id)
		} else if err := agent.compile(); err != nil {
			return patterns, fmt.Errorf("%s: %w", id, err)
		}
	}
	maps.Copy(patterns, own)
	return patterns, nil
}

// Recognise is the id of the agent that a command line runs, or "". An interpreter's script counts too.
func (p Patterns) Recognise(argv []string) string {
	names := []string{}
	for i, arg := range argv {
		name := filepath.Base(arg)
		if i > 0 && strings.HasPrefix(arg, "-") {
			continue
		}
		names = append(names, strings.TrimSuffix(name, filepath.Ext(name)))
		if i > 0 || !slices.Contains([]string{"node", "bun", "deno", "python", "sh", "bash"}, strings.TrimRight(name, ".0123456789")) {
			break
		}
	}
	for _, id := range slices.Sorted(maps.Keys(p)) {
		if slices.ContainsFunc(p[id].Programs, func(program string) bool { return slices.Contains(names, program) }) {
			return id
		}
	}
	return ""
}

func (a *Agent) compile() error {
	if a.Title.compiled != nil {
		return nil
	}
	if err := a.Title.compile(""); err != nil {
		return err
	}
	return a.Screen.compile(`(?m)^[ │┃|]*`)
}

func (m *StatePatterns) compile(prefix string) error {
	m.compiled = map[State]*regexp.Regexp{}
	for state, patterns := range map[State][]string{Blocked: m.Blocked, Working: m.Working, Idle: m.Idle} {
		if len(patterns) == 0 {
			continue
		}
		pattern, err := regexp.Compile(prefix + "(?:" + strings.Join(patterns, "|") + ")")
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
	if at := a.Screen.find(Blocked, screen); at >= 0 || a.Title.find(Blocked, title) >= 0 {
		question, _, _ := strings.Cut(screen[max(at, 0):], "\n")
		if at < 0 {
			question = title
		}
		return Match{Blocked, OneLine(strings.Trim(question, " │┃|"))}
	}
	for _, evidence := range []struct {
		*StatePatterns
		text string
	}{{&a.Title, title}, {&a.Screen, screen}} {
		for _, state := range []State{Working, Idle} {
			if evidence.find(state, evidence.text) >= 0 {
				return Match{State: state}
			}
		}
	}
	return Match{}
}

// Readable says whether the agent's state can be told from outside at all.
func (a *Agent) Readable() bool { return a != nil && len(a.Title.Idle)+len(a.Screen.Idle) > 0 }
