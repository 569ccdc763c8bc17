package main

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"localterm/cmd/internal/programs"
	"localterm/host/ready"
)

// An event is one line of a trace.
type event struct {
	MS     float64      `json:"ms"`
	Output string       `json:"output,omitempty"`
	Input  string       `json:"input,omitempty"`
	Facts  *ready.Facts `json:"facts,omitempty"`
	Waits  bool         `json:"waits,omitempty"`
}

// A recorder notes what happens on a terminal.
type recorder struct {
	terminal   *programs.Terminal
	prober     *ready.Prober
	started    time.Time
	events     []event
	facts      ready.Facts // the last noted
	lastOutput int         // its index in events
	cutRune    []byte      // the start of a character that the last read ended in
}

func newRecorder(terminal *programs.Terminal) *recorder {
	r := &recorder{terminal: terminal, prober: terminal.Prober(), started: time.Now()}
	terminal.OnOutput = r.noteOutput
	terminal.OnIdle = r.look
	return r
}

func (r *recorder) note(e event) {
	e.MS = float64(time.Since(r.started).Microseconds()/100) / 10
	r.events = append(r.events, e)
}

// noteOutput keeps characters whole, since a JSON string cannot hold part of one.
func (r *recorder) noteOutput(output []byte) {
	output = slices.Concat(r.cutRune, output)
	whole := len(output)
	for start := max(0, len(output)-utf8.UTFMax+1); start < whole; start++ {
		if !utf8.FullRune(output[start:]) {
			whole = start
		}
	}
	r.cutRune = output[whole:]
	if whole > 0 {
		r.lastOutput = len(r.events)
		r.note(event{Output: string(output[:whole])})
	}
}

func (r *recorder) typeKeys(keys string) error {
	r.note(event{Input: keys})
	err := r.terminal.Type(keys)
	r.look()
	return err
}

// look notes facts that have changed. With output unread, they would be of a later moment than the screen.
func (r *recorder) look() {
	facts := r.prober.Look()
	if r.terminal.HasOutput(0) || reflect.DeepEqual(facts, r.facts) {
		return
	}
	r.facts = facts
	r.note(event{Facts: &facts})
}

// markWaiting says, in hindsight, that the program has waited since its last output.
func (r *recorder) markWaiting() {
	mark := event{MS: r.events[r.lastOutput].MS, Waits: true}
	r.events = slices.Insert(r.events, r.lastOutput+1, mark)
}

// encode gives the trace as lines of JSON, with neutral names in place of this machine's.
func (r *recorder) encode(home string) ([]byte, error) {
	machine, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	neutral := []string{
		strings.TrimPrefix(home, "/"), "home/user", // IPython's title has it without the first slash
		programs.ToolCache(), "/usr/local",
		"file://" + machine, "file://box",
	}
	for pair := range slices.Chunk(neutral, 2) {
		keepWhole(r.events, pair[0])
	}
	var trace bytes.Buffer
	encoder := json.NewEncoder(&trace)
	encoder.SetEscapeHTML(false)
	for _, e := range r.events {
		isEmptied := e == event{MS: e.MS}
		if isEmptied {
			continue
		}
		if err := encoder.Encode(e); err != nil {
			return nil, err
		}
	}
	return []byte(strings.NewReplacer(neutral...).Replace(trace.String())), nil
}

// keepWhole moves the end of each read that cuts name to the end of that name, so that it can be replaced.
func keepWhole(events []event, name string) {
	var all strings.Builder
	for _, e := range events {
		all.WriteString(e.Output)
	}
	output := all.String()
	read, kept := 0, 0
	for i, e := range events {
		read += len(e.Output)
		end := read
		for start := max(0, read-len(name)+1); start < read; start++ {
			if strings.HasPrefix(output[start:], name) {
				end = start + len(name)
			}
		}
		events[i].Output = output[kept:end]
		kept = end
	}
}
