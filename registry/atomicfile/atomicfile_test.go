package atomicfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

type note struct {
	Versioned
	Text string `json:"text"`
}

func TestWrittenRecordIsPrivateAndReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "note.json")
	var got note
	if err := ReadJSON(path, &got, 1); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a missing file: %v, want ErrNotExist", err)
	}
	want := note{Versioned{1}, "<é>\n"}
	if err := WriteJSON(path, want); err != nil {
		t.Fatal(err)
	}
	if err := ReadJSON(path, &got, 1); err != nil || got != want {
		t.Errorf("read %+v, %v, want %+v", got, err, want)
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v, want mode 0600", info, err)
	}
}

func TestReadJSONNamesTheFileAndTheCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "note.json")
	for content, cause := range map[string]string{
		"":                           "not readable",
		`{"version":1,"te`:           "not readable",
		`{"version":1,"text":7}`:     "not readable",
		`{"version":2,"text":"a"}`:   "format version 2",
		`{"text":["a"],"version":2}`: "format version 2",
	} {
		if err := Replace(path, []byte(content)); err != nil {
			t.Fatal(err)
		}
		err := ReadJSON(path, &note{}, 1)
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want the path and %q", content, err, cause)
		}
	}
}

func TestReadJSONTakesAByteOrderMarkAndUnknownFields(t *testing.T) {
	path := filepath.Join(t.TempDir(), "note.json")
	if err := Replace(path, []byte("\ufeff"+`{"text":"a","other":1}`)); err != nil {
		t.Fatal(err)
	}
	var got note
	if err := ReadJSON(path, &got, 1); err != nil || got.Text != "a" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFailedReplaceLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "taken")
	if err := os.Mkdir(path, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := Replace(path, []byte("a")); err == nil {
		t.Error("a folder was replaced")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestReadersNeverSeeHalfAFile(t *testing.T) {
	const size = 64 << 10
	path := filepath.Join(t.TempDir(), "shared")
	var writers sync.WaitGroup
	for _, letter := range "abc" {
		writers.Go(func() {
			for range 20 {
				if err := Replace(path, bytes.Repeat([]byte{byte(letter)}, size)); err != nil {
					t.Error(err)
				}
				if data, err := os.ReadFile(path); err != nil || len(data) != size || bytes.Count(data, data[:1]) != size {
					t.Errorf("read a partial or mixed file of %d bytes (%v)", len(data), err)
				}
			}
		})
	}
	writers.Wait()
}
