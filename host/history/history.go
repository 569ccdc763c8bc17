// Package history keeps a session's commands on disk, and finds their output in its log.
//
// Each line of the file is a wire.HistoryEntry. A command is written when it starts and again when it ends,
// and the last line with its number counts.
package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"localterm/host/wire"
	"localterm/registry"
)

const (
	currentFile = "history.jsonl"
	oldFile     = "history.old.jsonl"
	// maxFileBytes is where the file rolls. That is some 5,000 commands.
	maxFileBytes = 2 << 20
)

// MaxCommandBytes is how much of a command is kept.
const MaxCommandBytes = 16 << 10

// Read returns a session's commands, oldest first. A torn line costs only itself.
func Read(dir registry.Dir) ([]wire.HistoryEntry, error) {
	// In this order, a roll in between repeats lines and hides none of the latest.
	current, currentErr := readFile(dir.Path(currentFile))
	old, oldErr := readFile(dir.Path(oldFile))
	if err := cmp.Or(currentErr, oldErr); err != nil {
		return nil, fmt.Errorf("read the session's history: %w", err)
	}
	entries := map[int64]wire.HistoryEntry{}
	for _, data := range [][]byte{old, current} {
		for line := range bytes.Lines(data) {
			var entry wire.HistoryEntry
			if json.Unmarshal(line, &entry) == nil && entry.N > 0 && entries[entry.N].To == 0 {
				entries[entry.N] = entry
			}
		}
	}
	return slices.SortedFunc(maps.Values(entries), func(a, b wire.HistoryEntry) int { return cmp.Compare(a.N, b.N) }), nil
}

func readFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Writer numbers a session's commands, and stores them. It holds no file open.
type Writer struct {
	dir  registry.Dir
	last int64
	torn bool // the file may end in half a line
}

// NewWriter starts the history of a new session.
func NewWriter(dir registry.Dir) *Writer { return &Writer{dir: dir} }

// Resume goes on with an ended session's history. The output of commands that a lost host has left open ends at logEnd.
func Resume(dir registry.Dir, logEnd int64) (*Writer, error) {
	entries, err := Read(dir)
	w := &Writer{dir: dir, torn: true}
	for _, entry := range entries {
		w.last = entry.N
		if entry.To == 0 {
			entry.To = logEnd
			w.Store(&entry)
		}
	}
	return w, err
}

// Store writes an entry, and gives a new one its number. On a full disk, the entry is left out.
func (w *Writer) Store(entry *wire.HistoryEntry) {
	if entry.N == 0 {
		w.last++
		entry.N = w.last
	}
	var line bytes.Buffer
	if w.torn {
		line.WriteByte('\n')
	}
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(entry) // an entry always encodes
	w.torn = w.appendLine(line.Bytes()) != nil
}

func (w *Writer) appendLine(line []byte) error {
	path := w.dir.Path(currentFile)
	if info, err := os.Stat(path); err == nil && info.Size() >= maxFileBytes {
		if err := os.Rename(path, w.dir.Path(oldFile)); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}
