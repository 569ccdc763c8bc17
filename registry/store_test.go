package registry

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"localterm/registry/atomicfile"
)

type counter struct {
	atomicfile.Versioned
	Count int `json:"count"`
}

func newCounterStore(t *testing.T) Store[counter] {
	refuseNegative := func(c counter) error {
		if c.Count < 0 {
			return errors.New("negative")
		}
		return nil
	}
	return Store[counter]{Path: filepath.Join(t.TempDir(), "counter.json"), Version: 2, Lock: "counter.lock", Check: refuseNegative}
}

func increment(c *counter) error {
	c.Count++
	return nil
}

func TestStoreLosesNoConcurrentUpdate(t *testing.T) {
	store := newCounterStore(t)
	var updates sync.WaitGroup
	for range 10 {
		updates.Go(func() {
			if err := store.Update(increment); err != nil {
				t.Error(err)
			}
		})
	}
	updates.Wait()
	got, _ := os.ReadFile(store.Path)
	if want := "{\n  \"version\": 2,\n  \"count\": 10\n}\n"; string(got) != want {
		t.Errorf("the file holds %q, want %q", got, want)
	}
}

func TestStoreKeepsAFileThatItCannotUse(t *testing.T) {
	for _, content := range []string{"", `{"count": 1`, `{"version": 3, "count": 1}`, `{"version": 2, "count": -1}`} {
		store := newCounterStore(t)
		if err := os.WriteFile(store.Path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if record, err := store.Read(); err == nil || record != (counter{}) {
			t.Errorf("%q reads as %v, %v", content, record, err)
		}
		if err := store.Update(increment); !errors.As(err, &ReadError{}) {
			t.Errorf("an update of %q gives %v", content, err)
		}
		if got, _ := os.ReadFile(store.Path); string(got) != content {
			t.Errorf("%q became %q", content, got)
		}
	}
}

func TestStoreWritesNothingUnlessTheEditSucceeds(t *testing.T) {
	store := newCounterStore(t)
	refusal := errors.New("refused")
	for returned, want := range map[error]error{refusal: refusal, ErrUnchanged: nil} {
		err := store.Update(func(*counter) error { return returned })
		if !errors.Is(err, want) || store.Exists() {
			t.Errorf("after %q: error %v, file exists: %v", returned, err, store.Exists())
		}
	}
}
