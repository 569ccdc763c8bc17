package drive_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"localterm/host/drive"
	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/vt"
)

// A terminal stands in for the host, with a scripted program behind ssh. Its clock is synctest's.
type terminal struct {
	drive.Processes // not used by these tests
	driver          *drive.Driver
	running         context.Context

	mu      sync.Mutex
	model   *session.Model
	facts   ready.Facts
	changed chan struct{}
	typed   []keystroke
	line    string
	// answer runs for each line that is entered, in a goroutine of its own.
	answer func(line string)
	// onKeys replaces the echo and answer if it is set. It runs under the lock.
	onKeys func(keys string)
}

type keystroke struct {
	keys string
	at   time.Time
}

// withTerminal runs test at a program that has shown prompt, and that echoes what is typed.
func withTerminal(t *testing.T, prompt string, test func(*testing.T, *terminal)) {
	synctest.Test(t, func(t *testing.T) {
		term := &terminal{running: t.Context(), changed: make(chan struct{})}
		term.facts = ready.Facts{State: ready.Listening, Job: ready.Job{Group: 2, Args: []string{"ssh", "box"}}}
		term.model = session.New(vt.New(80, 24), session.Config{Child: 2, Command: term.facts.Job.Args}, time.Now())
		term.driver = drive.New(drive.Config{ID: "s", Dir: t.TempDir()}, term.model, term, term)
		term.answer = func(string) { term.print(prompt) }
		term.print(prompt)
		test(t, term)
		time.Sleep(time.Hour) // for the program's goroutines
	})
}

func (t *terminal) print(output string) { t.Locked(func() { t.output(output) }) }

func (t *terminal) output(output string) {
	t.model.Output([]byte(strings.ReplaceAll(output, "\n", "\r\n")), time.Now())
	close(t.changed)
	t.changed = make(chan struct{})
}

// works has the program away from its keyboard for a while, after which it prints. It runs under the lock.
func (t *terminal) works(duration time.Duration, output string) {
	t.facts.State = ready.Busy
	time.AfterFunc(duration, func() {
		t.Locked(func() {
			t.facts.State = ready.Listening
			t.output(output)
		})
	})
}

// keys is all that has been typed, with a bar between the writes.
func (t *terminal) keys() string {
	var all []string
	for _, stroke := range t.typed {
		all = append(all, stroke.keys)
	}
	return strings.Join(all, "|")
}

func (t *terminal) Locked(work func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	work()
}

func (t *terminal) Observe(look func(session.State)) {
	t.Locked(func() { look(t.model.Observe(session.Look{Facts: t.facts}, time.Now())) })
}

func (t *terminal) Await(ctx context.Context, done func(session.State) bool) (state session.State, err error) {
	for ; ; time.Sleep(2 * time.Millisecond) {
		finished := false
		t.Observe(func(s session.State) { state, finished = s, done(s) || s.Exited })
		if finished {
			return state, nil
		}
		if ctx.Err() != nil {
			return state, context.Cause(ctx)
		}
	}
}

func (t *terminal) Type(_ context.Context, keys []byte, from session.Typist) error {
	t.Observe(func(session.State) {
		t.model.Input(keys, from, time.Now())
		t.typed = append(t.typed, keystroke{string(keys), time.Now()})
		if t.onKeys != nil {
			t.onKeys(string(keys))
			return
		}
		for _, key := range string(keys) {
			switch {
			case key == '\r':
				t.output("\n")
				go t.answer(t.line)
				t.line = ""
			case key >= ' ':
				t.line += string(key)
				t.output(string(key))
			}
		}
	})
	return nil
}

func (t *terminal) Changed() <-chan struct{}       { return t.changed }
func (t *terminal) TypingContext() context.Context { return t.running }
func (t *terminal) Running() context.Context       { return t.running }
func (t *terminal) FlushOnInterrupt([]byte)        {}
func (t *terminal) Hide(string)                    {}
func (t *terminal) CutsLine([]byte) bool           { return false }

// A caller stays, and refuses to type with its error, if it has one.
type caller struct{ refusal error }

func (caller) Gone() bool            { return false }
func (c caller) BeforeTyping() error { return c.refusal }
func (caller) OnRetry(func())        {}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}
