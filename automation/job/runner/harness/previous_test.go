package harness

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEveryThreadThatIsSetAsideIsKept(t *testing.T) {
	call := Call{Thread: filepath.Join(t.TempDir(), "a.jsonl")}
	call.Cwd = t.TempDir()
	threads := []string{`{"cwd":"/first"}`, `{"cwd":"/second"}`, `{"cwd":"/third"}`}
	for _, thread := range threads {
		if err := os.WriteFile(call.Thread, []byte(thread), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := call.setAsideForeignThread(); err != nil {
			t.Fatal(err)
		}
	}
	for i, suffix := range []string{".previous", ".previous.2", ".previous.3"} {
		if kept, err := os.ReadFile(call.Thread + suffix); string(kept) != threads[i] {
			t.Errorf("%s has %q (%v), want %q", suffix, kept, err, threads[i])
		}
	}
}
