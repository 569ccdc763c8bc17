package cli

import (
	"slices"
	"strings"
	"testing"
	"time"

	"localterm/host/remote"
)

// eachVerb visits the verbs and all below them, with paths such as "session exec".
func eachVerb(group string, verbs []*verb, visit func(path string, v *verb)) {
	for _, v := range verbs {
		visit(group+v.Name, v)
		eachVerb(group+v.Name+" ", v.Subverbs, visit)
	}
}

// parse is the invocation that a command line would run.
func parse(t *testing.T, line string) (parsed *invocation) {
	t.Helper()
	root := rootVerb()
	args, err := flagsFirst(root, strings.Fields(line))
	if err != nil {
		t.Fatal(err)
	}
	v, _ := root.descend(args)
	original := *v
	*v = verb{Name: v.Name, Aliases: v.Aliases, Flags: v.Flags}
	v.Action = func(c *invocation) error {
		parsed = c
		parsed.verb = &original
		return nil
	}
	if err := newApp(root, &console{}).RunContext(t.Context(), append([]string{"localterm"}, args...)); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestTableHasEachVerbOnceUnderItsNames(t *testing.T) {
	seen := map[string]bool{}
	for _, group := range verbTable() {
		for _, row := range group.rows {
			names := strings.Fields(row.name + " " + row.alias)
			if built := row.build().names(); !slices.Equal(built, names) {
				t.Errorf("the row %q builds %q", names, built)
			}
			for _, name := range names {
				if seen[name] {
					t.Errorf("%s has two rows", name)
				}
				seen[name] = true
			}
		}
	}
}

func TestCallBuildsOnlyItsVerb(t *testing.T) {
	all := len(allVerbs())
	for line, want := range map[string]int{"--version": 0, "turn py 1": 1, "ls": 1, "session exec": 1, "trun": all, "help turn": all} {
		if got := len(verbsFor(strings.Fields(line))); got != want {
			t.Errorf("%s: built %d verbs, want %d", line, got, want)
		}
	}
}

func TestTraitsFitTheirVerb(t *testing.T) {
	eachVerb("", allVerbs(), func(path string, v *verb) {
		if (v.Action == nil) == (len(v.Subverbs) == 0) {
			t.Errorf("%s needs either an action or subverbs", path)
		}
		takesSession := argumentAt(v, 0) == "ID"
		if takesSession && v.Remote == nil {
			t.Errorf("%s takes an ID, but has no rule for NAME:ID", path)
		}
		if v.Remote != nil && v.Remote.AfterDrop == nil {
			t.Errorf("%s does not say what it does after a drop", path)
		}
		for name := range v.SingleFlags {
			if v.flag(name) == nil {
				t.Errorf("%s has no flag --%s", path, name)
			}
		}
		for name := range v.Completions {
			flag, isFlag := strings.CutPrefix(name, "--")
			exists := strings.Contains(v.ArgsUsage, name)
			if isFlag {
				exists = v.flag(flag) != nil
			}
			if !exists {
				t.Errorf("%s completes %s, which it does not take", path, name)
			}
		}
	})
}

func TestOnlySafeCallsRepeatAfterADrop(t *testing.T) {
	for want, lines := range map[remote.Recovery][]string{
		remote.Repeat: {"status a", "tail a", "turn a b", "send a b", "session exec a b", "session pin a", "inbox a --all"},
		remote.Resume: {"tail a -f", "inbox a --watch"},
		remote.GiveUp: {"run", "exec a", "inbox a", "message a b", "session press a b", "session mouse click a"},
	} {
		for _, line := range lines {
			c := parse(t, line)
			if got := c.verb.Remote.AfterDrop(c); got != want {
				t.Errorf("%s: got recovery %d, want %d", line, got, want)
			}
		}
	}
}

func TestProgressSaysWhatIsAwaited(t *testing.T) {
	for line, want := range map[string]awaited{
		"turn py 1":                    {"the prompt of py", 2 * time.Minute},
		"turn py 1 --until up":         {`"up" in py`, 2 * time.Minute},
		"wait a b --timeout-ms 3000":   {"a, b to exit", 3 * time.Second},
		"session wait a":               {"the output of a to stop", 30 * time.Second},
		"session exec a b --timeout 5": {"the command in a to end", 5 * time.Second},
		"ask a b --wait":               {"a person's answer in a", 10 * time.Minute},
		"ask a b":                      {},
		"tell a b":                     {},
	} {
		c := parse(t, line)
		if got := c.verb.Progress(c); got != want {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}

func TestForwardedLineKeepsFlagsAndArguments(t *testing.T) {
	for _, test := range []struct {
		line    string
		changes []string
		want    string
	}{
		{"run --on box --env A=1,2 --env B=3 ls -l", nil, "run --env=A=1,2 --env=B=3 -- ls -l"},
		{"session list --on box", nil, "session ls --"},
		{"urls a --qr --rotate", []string{"qr", "json=true"}, "urls --json=true --rotate=true -- a"},
		{"send a b --key k", nil, "send --key=k -- a b"},
	} {
		c := parse(t, test.line)
		f := forwarding{c: c, arguments: c.Args().Slice()}
		if got := strings.Join(f.args(test.changes...), " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.line, got, test.want)
		}
	}
	withoutKey := forwarding{c: parse(t, "send a b")}
	if args := withoutKey.args(); !strings.HasPrefix(args[1], "--key=") {
		t.Errorf("a send that may be repeated has no key: %q", args)
	}
}

func TestHelpHasEveryVerbAndTheEverydayOnesFirst(t *testing.T) {
	help := groupedVerbs()
	if !strings.HasPrefix(help, "   Everyday:\n     run ") {
		t.Errorf("the list begins otherwise:\n%s", help)
	}
	for _, v := range allVerbs() {
		listed := strings.Contains(help, "\n     "+strings.Join(v.names(), ", ")+"  ")
		if listed == v.Hidden {
			t.Errorf("%s: hidden is %v, and listed is %v", v.Name, v.Hidden, listed)
		}
	}
}
