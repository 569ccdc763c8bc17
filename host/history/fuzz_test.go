package history

import (
	"os"
	"reflect"
	"testing"

	"localterm/host/wire"
	"localterm/registry"
)

// Whatever a crash or a full disk has left in the file, the next command is stored, and comes last.
func FuzzHistoryFile(f *testing.F) {
	for _, seed := range []string{"", `{"n":1,"command":"make","from":5}` + "\n", `{"n":1,"to":9}` + "\n" + `{"n":2,"co`, `{"n":1,"comm`} {
		f.Add([]byte(seed))
	}
	dir := registry.Dir(f.TempDir())
	f.Fuzz(func(t *testing.T, stored []byte) {
		if err := os.WriteFile(dir.Path(currentFile), stored, 0o600); err != nil {
			t.Fatal(err)
		}
		w, err := Resume(dir, 90)
		if err != nil {
			t.Fatal(err)
		}
		next := wire.HistoryEntry{Command: "next", From: 90, To: 95}
		w.Store(&next)
		entries, err := Read(dir)
		if err != nil || len(entries) == 0 || !reflect.DeepEqual(entries[len(entries)-1], next) {
			t.Errorf("got %+v, %v", entries, err)
		}
	})
}
