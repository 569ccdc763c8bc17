package drive_test

import (
	"testing"

	"localterm/host/wire"
)

func TestTurnGivesOnlyWhatItsCommandRewrites(t *testing.T) {
	const (
		prompt  = "\x1b]133;A\a$ \x1b]133;B\a"
		start   = "\x1b]133;C\a"
		end     = "\x1b]133;D;0\a"
		rewrite = "\x1b7\x1b[2Hnew\x1b8"
		clock   = "\x1b7\x1b[1;70H12:00\x1b8"
	)
	for _, c := range []struct{ name, output, until, want string }{
		{"a theme's clock", start + "out\n" + end + clock + prompt, "", "prompt|out"},
		{"a rewrite and a clock", start + rewrite + "out\n" + end + clock + prompt, "", "prompt|new\nout"},
		{"awaited text", start + rewrite, "new", "matched|new"},
		{"the cursor's line", start + "\x1b[2Hnew", "", "timeout|new"},
	} {
		withTerminal(t, "one\ntwo\n"+prompt, func(t *testing.T, term *terminal) {
			term.answer = func(string) { term.print(c.output) }
			reply, _ := term.driver.Turn(caller{}, wire.TurnRequest{Input: wire.Input{Text: "go"}, Until: c.until})
			equal(t, c.name, reply.Reason+"|"+reply.Output, c.want)
		})
	}
}
