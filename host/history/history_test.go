package history

import (
	"os"
	"strings"
	"testing"

	"localterm/host/wire"
	"localterm/registry"
)

func TestHistoryIsBoundedAndKeepsTheLatest(t *testing.T) {
	dir := registry.Dir(t.TempDir())
	w := NewWriter(dir)
	long := &wire.HistoryEntry{Command: "a server"}
	w.Store(long)
	const count = 500
	for range count {
		w.Store(&wire.HistoryEntry{Command: strings.Repeat("x", MaxCommandBytes), To: 1})
	}
	long.To = 2
	w.Store(long)
	entries, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	perFile := maxFileBytes / MaxCommandBytes
	if len(entries) < perFile || len(entries) > 2*perFile+1 || entries[len(entries)-1].N != count+1 || entries[0].Command != long.Command {
		t.Errorf("%d entries, from %d to %d", len(entries), entries[0].N, entries[len(entries)-1].N)
	}
}

func TestResumeClosesOpenCommandsAfterATornLine(t *testing.T) {
	dir := registry.Dir(t.TempDir())
	if err := os.WriteFile(dir.Path(currentFile), []byte(`{"n":1,"command":"make","from":5}`+"\n"+`{"n":2,"comm`), 0o600); err != nil {
		t.Fatal(err)
	}
	w, err := Resume(dir, 90)
	if err != nil {
		t.Fatal(err)
	}
	w.Store(&wire.HistoryEntry{Command: "next"})
	entries, err := Read(dir)
	if err != nil || len(entries) != 2 || entries[0].To != 90 || entries[1].Command != "next" {
		t.Errorf("got %+v, %v", entries, err)
	}
}
