package ready_test

import (
	"testing"

	"localterm/host/ready"
	"localterm/registry/testkit"
)

func TestProbeOffIsUnknown(t *testing.T) {
	t.Setenv("LOCALTERM_PROBE", "off")
	term := start(t, "sh", "-c", "echo asking; read answer")
	term.awaitOutput("asking")
	if got := term.Probe(); got != ready.Unknown {
		t.Errorf("Probe() = %s, want unknown", got)
	}
	if !term.Line().Canonical {
		t.Error("the terminal's settings need no probe, yet Line() does not report line mode")
	}
}

func TestLineTellsHowTypingIsTreated(t *testing.T) {
	t.Parallel()
	type mode struct{ canonical, password, editor bool }
	for name, c := range map[string]struct {
		script string
		want   mode
	}{
		"line":     {`read -p asking`, mode{canonical: true}},
		"password": {`read -s -p asking`, mode{canonical: true, password: true}},
		"readline": {`read -e -p asking`, mode{editor: true}},
		"raw":      {`stty raw; echo asking; cat`, mode{}},
		"cbreak":   {`stty -icanon; echo asking; cat`, mode{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			term := start(t, "bash", "-c", c.script)
			term.awaitOutput("asking")
			line := term.Line()
			if got := (mode{line.Canonical, line.Password(), line.Editor}); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			if line.EOF != 4 || line.Interrupt != 3 {
				t.Errorf("EOF and Interrupt are %d and %d, want Ctrl-D and Ctrl-C", line.EOF, line.Interrupt)
			}
		})
	}
}

func TestInputPendingCountsOnlyWhatCanBeRead(t *testing.T) {
	t.Parallel()
	term := start(t, "sleep", "600")
	for _, step := range []struct {
		typed string
		want  bool
	}{{"", false}, {"half a line", false}, {"a line\r", true}, {"\x04", true}} {
		term.send(step.typed)
		if got := term.InputPending(); got != step.want {
			t.Errorf("after %q, InputPending() = %v", step.typed, got)
		}
		term.FlushInput()
		if term.InputPending() {
			t.Errorf("%q is still pending after FlushInput", step.typed)
		}
	}
}

func TestForegroundNamesAJobWhoseLeaderIsGone(t *testing.T) {
	t.Parallel()
	term := start(t, "bash", "--norc")
	term.send("true | sleep 600\r")
	testkit.Eventually(t, "sleep in the foreground", func() bool {
		group, command := term.Foreground()
		return command == "sleep 600" && group != term.pid
	})
}
