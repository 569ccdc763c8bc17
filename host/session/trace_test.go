package session_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/vt"
)

// An event is a line of a trace. testdata/traces/README.md has the format.
type event struct {
	MS            float64
	Output, Input string
	Facts         *ready.Facts
	Waits         bool
}

func readTrace(t *testing.T, path string) (events []event) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var e event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		events = append(events, e)
	}
	return events
}

// blind is the trace as a system without the probe has it.
func blind(events []event) []event {
	events = slices.Clone(events)
	for i, e := range events {
		if e.Facts != nil {
			events[i].Facts = &ready.Facts{State: ready.Unknown, Line: e.Facts.Line, Job: e.Facts.Job, Pending: e.Facts.Pending && e.Facts.Inner == nil}
		}
	}
	return events
}

// behindLink is the trace as it comes through ssh: the kernel shows only the relay, and output is
// cut at other places, with pauses of up to stall between the pieces.
func behindLink(events []event, random *rand.Rand, stall float64) []event {
	relay := ready.Facts{State: ready.Listening, Job: ready.Job{Group: 2, Args: []string{"ssh", "box"}}}
	moved, delay := []event{{Facts: &relay}}, 0.0
	for _, e := range events {
		for rest := e.Output; rest != ""; {
			cut := min(1+random.IntN(2*len(e.Output)), len(rest))
			if random.IntN(3) == 0 {
				delay += random.Float64() * stall
			}
			moved = append(moved, event{MS: e.MS + delay, Output: rest[:cut]})
			rest = rest[cut:]
		}
		if e.Input != "" || e.Waits {
			e.MS += delay
			moved = append(moved, e)
		}
	}
	return moved
}

// configOf is what the host would know of the program that a trace begins with.
func configOf(name string, events []event) (config session.Config) {
	for _, e := range events {
		if e.Facts != nil && len(e.Facts.Job.Args) > 0 {
			config = session.Config{Child: e.Facts.Job.Group, Command: e.Facts.Job.Args, Shell: shell.Interactive(e.Facts.Job.Args)}
			break
		}
	}
	config.Hooked = config.Shell != shell.None && slices.Contains([]string{"bash", "zsh", "fish"}, name)
	return config
}

// A verdict is when and why the model has ended a turn.
type verdict struct {
	evidence session.Evidence
	afterMS  float64 // the moment when the program began to wait
	screen   string
	state    session.State
}

// replay looks every 2 ms, and returns the first verdict of the start and of each turn.
func replay(name string, events []event) (verdicts []verdict) {
	at := func(ms float64) time.Time { return time.UnixMicro(int64(ms * 1000)) }
	model := session.New(vt.New(120, 32), configOf(name, events), at(0))
	var facts ready.Facts
	now, decided, waitsAt := 0.0, false, -1.0
	missed := false // the recorder's last look was before Enter
	lookUntil := func(end float64) {
		for ; now < end; now += 2 {
			look := session.Look{Facts: facts}
			if missed && facts.State == ready.Prompt {
				look.Facts.State = ready.Busy
			}
			state := model.Observe(look, at(now))
			if state.Waits() && !decided {
				decided = true
				verdicts = append(verdicts, verdict{state.Evidence, now - waitsAt, model.Screen.ScreenText(), state})
			}
		}
	}
	for i, e := range events {
		if i == 0 || waitsAt < 0 {
			waitsAt = events[i+max(slices.IndexFunc(events[i:], func(e event) bool { return e.Waits }), 0)].MS
		}
		lookUntil(e.MS)
		switch {
		case e.Facts != nil:
			facts, missed = *e.Facts, false
		case e.Waits:
			missed = false
		case e.Output != "":
			model.Output([]byte(e.Output), at(e.MS))
		case e.Input != "":
			model.Input([]byte(e.Input), session.Caller, at(e.MS))
			if e.Input == "\r" {
				decided, waitsAt, missed = false, -1, true
			}
		}
	}
	lookUntil(now + 2000)
	return verdicts
}

// check wants each turn ended by more than a guess, with its answer and its prompt on the screen, and soon.
func check(t *testing.T, verdicts []verdict, withinMS float64) {
	t.Helper()
	const turns = 4
	if len(verdicts) != 1+turns {
		t.Fatalf("%d verdicts for the start and %d turns", len(verdicts), turns)
	}
	for turn, v := range verdicts[1:] {
		answer := fmt.Sprint(42001 + turn)
		switch {
		case !strings.Contains(v.screen, answer):
			t.Errorf("turn %d ended early, on %v:\n%s", turn+1, v.evidence, v.screen)
		case !v.state.AtPrompt() || v.state.Prompt.Kind != session.Command:
			t.Errorf("turn %d ended on %v, at %+v", turn+1, v.evidence, v.state.Prompt)
		case v.afterMS > withinMS:
			t.Errorf("turn %d ended %.0f ms late, on %v", turn+1, v.afterMS, v.evidence)
		}
	}
}

func TestTracesOfRealPrograms(t *testing.T) {
	paths, _ := filepath.Glob("testdata/traces/*.jsonl")
	if len(paths) == 0 {
		t.Fatal("there are no traces")
	}
	for _, path := range paths {
		name, events := strings.TrimSuffix(filepath.Base(path), ".jsonl"), readTrace(t, path)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Run("as recorded", func(t *testing.T) { check(t, replay(name, events), 50) })
			t.Run("without the probe", func(t *testing.T) { check(t, replay(name, blind(events)), 50) })
			for seed := range uint64(6) {
				stall := []float64{0, 20, 80}[seed%3]
				t.Run(fmt.Sprintf("behind a link, seed %d", seed), func(t *testing.T) {
					check(t, replay(name, behindLink(events, rand.New(rand.NewPCG(seed, 1)), stall)), 50)
				})
			}
		})
	}
}
