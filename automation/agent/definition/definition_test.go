package definition

import (
	"slices"
	"strings"
	"testing"

	"localterm/host/agentstate"
)

func TestHooks(t *testing.T) {
	for data, want := range map[string]agentstate.Hook{
		`{"hook_event_name":"SessionStart","source":"startup","session_id":"s"}`:      {Status: agentstate.Status{State: agentstate.Idle}},
		`{"hook_event_name":"SessionStart","source":"resume","session_id":"s"}`:       {Status: agentstate.Status{State: agentstate.Idle}, Conversation: "s"},
		`{"hook_event_name":"SessionStart","source":"compact"}`:                       {},
		`{"hook_event_name":"BeforeAgent","prompt":"p","session_id":"s"}`:             {Status: agentstate.Status{State: agentstate.Working}, Conversation: "s", Prompt: "p"},
		`{"hook_event_name":"PermissionRequest","tool_input":{"command":"a\n b"}}`:    {Status: agentstate.Status{State: agentstate.Blocked, Kind: "permission", Question: "a b"}},
		`{"hook_event_name":"Notification","notification_type":"idle_prompt"}`:        {},
		`{"type":"agent-turn-complete","thread-id":"s","last-assistant-message":"a"}`: {Status: agentstate.Status{State: agentstate.Done}, Conversation: "s", Answer: "a"},
		`{"hook_event_name":"StopFailure","prompt":7}`:                                {Status: agentstate.Status{State: agentstate.Failed}},
	} {
		if got, err := ParseHook([]byte(data)); got != want || err != nil {
			t.Errorf("%s: got %+v and %v, want %+v", data, got, err, want)
		}
	}
}

func TestBuiltInPatterns(t *testing.T) {
	patterns, err := agentstate.Load(Patterns(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		command, title, screen string
		want                   agentstate.Match
	}{
		{"/bin/claude -c", "✳ x", " Do you want to proceed?\n ❯ 1. Yes", agentstate.Match{State: agentstate.Blocked, Question: "Do you want to proceed?"}},
		{"claude", "", "● It asks: Do you want to proceed?\n❯ ", agentstate.Match{State: agentstate.Idle}},
		{"claude", "◐ x", "❯ ", agentstate.Match{State: agentstate.Working}},
		{"node --no-warnings /lib/codex.js", "[ . ] Action Required", "", agentstate.Match{State: agentstate.Blocked, Question: "[ . ] Action Required"}},
		{"codex", "", "• Working (3s • esc to interrupt)\n› ", agentstate.Match{State: agentstate.Working}},
		{"node /bin/gemini", "◇  Ready (x)", "│ Do you trust the files in this folder? │", agentstate.Match{State: agentstate.Blocked, Question: "Do you trust the files in this folder?"}},
		{"gemini", "", "│ >   Type your message or @path/to/file", agentstate.Match{State: agentstate.Idle}},
		{"gemini", "", "│ ● 1. Trust folder │\n Gemini CLI is restarting to apply...\n > hello", agentstate.Match{State: agentstate.Idle}},
		{"gemini", "", " Gemini CLI is restarting to apply...\n│ Allow execution of ls? │", agentstate.Match{State: agentstate.Blocked, Question: "Allow execution of ls?"}},
		{"node /bin/qwen", "◐\ufe0e Qwen - x", ">   Type your message or @path/to/file", agentstate.Match{State: agentstate.Working}},
		{"qwen", "Qwen - x", "  Allow execution of: 'ls'?\n  › 1. Yes", agentstate.Match{State: agentstate.Blocked, Question: "Allow execution of: 'ls'?"}},
		{"/bin/opencode.exe", "", "  ┃  △ Permission required", agentstate.Match{State: agentstate.Blocked, Question: "△ Permission required"}},
		{"opencode", "", "  ╹▀▀▀\n   ■■■⬝⬝  esc interrupt", agentstate.Match{State: agentstate.Working}},
		{"vim claude", "◐", "Do you want to proceed?", agentstate.Match{}},
	} {
		if got := patterns[patterns.Recognise(strings.Fields(c.command))].Read(c.title, c.screen); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestBadPatternsLeaveTheBuiltInOnes(t *testing.T) {
	for _, custom := range []string{"{", `{"claude":null}`, `{"claude":{"title":{"idle":["("]}}}`} {
		if patterns, err := agentstate.Load(Patterns(), []byte(custom)); err == nil || !patterns["claude"].Readable() {
			t.Errorf("%s: got %v", custom, err)
		}
	}
}

func TestUsersPatternsReplaceTheBuiltInOnes(t *testing.T) {
	patterns, err := agentstate.Load(Patterns(), []byte(`{"claude":{"programs":["wrapper"]}}`))
	if err != nil {
		t.Fatal(err)
	}
	for program, want := range map[string]string{"wrapper": "claude", "claude": "", "codex": "codex"} {
		if got := patterns.Recognise([]string{program}); got != want {
			t.Errorf("%s is recognised as %q, want %q", program, got, want)
		}
	}
}

func TestSettingsOfALaunchKeepThoseThatTheyReplace(t *testing.T) {
	ours := object{"mcp": object{"localterm": object{"url": "u"}}, "plugin": []string{"ours"}}
	const want = `{"mcp":{"localterm":{"url":"u"},"mine":{}},"model":"m","plugin":["mine","ours"]}`
	for _, theirs := range []string{`{"model":"m","mcp":{"mine":{}},"plugin":["mine",]} // why`, want} {
		if got, err := addSettings([]byte(theirs), ours); string(got) != want {
			t.Errorf("%s: got %s and %v", theirs, got, err)
		}
	}
	for _, damaged := range []string{"{", "[]"} {
		if _, err := addSettings([]byte(damaged), ours); err == nil {
			t.Errorf("%s is taken", damaged)
		}
	}
}

func TestEveryDefinitionIsComplete(t *testing.T) {
	for _, agent := range All() {
		if agent.Name == "" || agent.Launch == nil || agent.Integration == nil {
			t.Errorf("%s lacks a name, a launch or an integration", agent.ID)
		}
		if got := Patterns().Recognise(agent.Patterns.Programs); got != agent.ID {
			t.Errorf("%s is recognised as %q", agent.ID, got)
		}
		// Load compiles what a user gives, and so finds a pattern that is not valid.
		if _, err := agentstate.Load(Patterns(), asJSON(object{agent.ID: agent.Patterns})); err != nil {
			t.Error(err)
		}
	}
	if ids := IDs(); len(slices.Compact(ids)) != len(registered) {
		t.Errorf("two agents have one id: %q", IDs())
	}
}
