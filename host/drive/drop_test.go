package drive_test

import (
	"strings"
	"testing"

	"localterm/host/ready"
	"localterm/host/session"
)

func TestCtrlCIsRepeatedUntilTheLineIsGone(t *testing.T) {
	const prompt = "\x1b]133;A\a$ \x1b]133;B\a"
	for _, c := range []struct {
		name, shell string
		reactions   []string // to each Ctrl-C
	}{
		{"bash misses one", "bash", []string{"", "^C\n" + prompt}},
		{"fish misses one", "fish", []string{"", "^C\n" + prompt}},
		{"fish clears the line in place", "fish", []string{"\x1b[K"}},
	} {
		withTerminal(t, prompt, func(t *testing.T, term *terminal) {
			term.facts = ready.Facts{State: ready.Prompt, Job: ready.Job{Group: 2, Args: []string{c.shell}}}
			reactions := c.reactions
			term.onKeys = func(keys string) {
				switch {
				case keys == "ab\x1b":
					term.output("ab\b\b")
				case keys == "\x03" && len(reactions) > 0:
					term.output(reactions[0])
					reactions = reactions[1:]
				case strings.HasSuffix(keys, "\r"):
					term.output("go\n\x1b]133;C\a\x1b]133;D;0\a" + prompt)
				}
			}
			_ = term.Type(t.Context(), []byte("ab\x1b"), session.Caller)
			_, _ = term.turn("go")
			if got := strings.Count(term.keys(), "\x03"); got != len(c.reactions) {
				t.Errorf("%s: the keys are %q", c.name, term.keys())
			}
		})
	}
}
