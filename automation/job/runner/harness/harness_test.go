package harness

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func threadFile(t *testing.T, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "thread.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEachLineLosesNothing(t *testing.T) {
	const limit = 100_000
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		var lines, want, got []string
		for range 6 {
			line := strings.Repeat("x", []int{0, 9, 64<<10 - 1, 64 << 10, limit - 1, limit, 3 * limit}[random.IntN(7)]) + "\n"
			lines = append(lines, line)
			if len(line) <= limit {
				want = append(want, line)
			}
		}
		text, all := strings.Join(lines, "")+"end", ""
		err := eachLine(strings.NewReader(text), limit, func(line []byte, whole bool) {
			all += string(line)
			if whole {
				got = append(got, string(line))
			}
		})
		if err != nil || all != text || !slices.Equal(got, append(want, "end")) {
			t.Fatalf("%d of %d bytes and %d of %d whole lines, error %v", len(all), len(text), len(got), len(want)+1, err)
		}
	}
}

// Redaction shortens the text, which brings the place of the cut into what is shown.
func TestOutputThatIsCutKeepsNoPartOfAValue(t *testing.T) {
	value := "<" + strings.Repeat("v", 997) + ">"
	out := &capture{}
	_, _ = out.Write([]byte(strings.Repeat(value, 1000)))
	if text := out.text(NewRedactor([]string{"KEY=" + value})); strings.ContainsAny(text, "<v") {
		t.Errorf("the output ends in %q", lastOf(text, 50))
	}
}

func TestThreadIsRedactedAndKeepsItsStructure(t *testing.T) {
	untouched := `{"z": 1e400, "a":"nothing"}` + "\nnot JSON\n"
	path := threadFile(t, untouched+`{"message":{"content":[{"thinking":"the \u0075ser","thinkingSignature":"s"}],"role":"user"},"n":12345678901234567890}`)
	if err := NewRedactor([]string{"NAME=user"}).file(path); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(path)
	if want := untouched + `{"message":{"content":[{"thinking":"the *"}],"role":"user"},"n":12345678901234567890}` + "\n"; string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTranscript(t *testing.T) {
	message := func(role, rest string) string {
		return `{"type":"message","timestamp":"2026-01-01T00:00:00.000Z","message":{"role":"` + role + `",` + rest + `}}`
	}
	path := threadFile(t, `{"type":"session"}`, "", "{broken", message("system", `"content":"long"`), message("user", `"content":"hello hunter2"`),
		message("user", `"content":"`+strings.Repeat("x", maxTranscriptLine)+`"`),
		message("assistant", `"content":[{"type":"thinking","thinking":"hm"},{"type":"tool_use","id":"a","name":"grep","input":{"pattern":"x","path":"src"}},`+
			`{"type":"toolCall","id":"b","name":"other","arguments":{"n":1}}]`),
		message("user", `"content":[{"type":"tool_result","tool_use_id":"a","content":"found"}]`),
		message("toolResult", `"toolCallId":"b","content":[{"type":"text","text":"`+strings.Repeat(`\n`, 3000)+`"}]`),
		`{"type":"compaction","summary":"short","tokensBefore":5}`,
		`{"type":"compaction","timestamp":"2026-01-02T00:00:00Z","summary":"too late"}`)
	entries, err := Transcript(path, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), NewRedactor([]string{"KEY=hunter2"}))
	want := `[{"type":"user","text":"hello *"},{"type":"assistant","text":"","thinking":"hm"},{"type":"tool","name":"grep","input":"x · src","text":"found"},` +
		`{"type":"tool","name":"other","input":"{\"n\":1}","text":"` + strings.Repeat(`\n`, 2000) + `…[output truncated]"},{"type":"compaction","summary":"short","tokensBefore":5}]`
	if got := asJSON(entries); err != nil || got != want {
		t.Errorf("error %v, got\n%s\nwant\n%s", err, got, want)
	}
}

func TestJournalKeepsTheNewest(t *testing.T) {
	j := entryLog{maxEntries: 3, maxText: 20}
	for i := range 5 {
		j.addText("user", fmt.Sprint(i))
	}
	if len(j.entries) != 3 || *j.entries[0].Text != "2" {
		t.Errorf("by count: %s", asJSON(j.entries))
	}
	j.addText("user", strings.Repeat("x", 19))
	if len(j.entries) != 2 || *j.entries[0].Text != "4" {
		t.Errorf("by size: %s", asJSON(j.entries))
	}
}
