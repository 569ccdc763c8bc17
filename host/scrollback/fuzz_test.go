package scrollback

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/host/vt"
)

// FuzzIndex puts any index beside a log. Whatever it says, the log can be replayed and exported.
func FuzzIndex(f *testing.F) {
	output := strings.Repeat("some text, é and 漢字\r\n", 12) + "\x1b[31mthe end"
	screen := vt.New(20, 5)
	index := record{kindCheckpoint, 0, 1000, append([]byte{0}, screen.Checkpoint()...)}.appendTo(nil)
	index = record{kindResize, 24, 1010, []byte{10, 3}}.appendTo(record{kindTime, 12, 1005, nil}.appendTo(index))
	f.Add(index, uint8(0))
	screen.Feed([]byte(output[:200]))
	f.Add(record{kindGap, 100, 2000, append(binary.AppendUvarint(nil, uint64(screen.TopLine())), screen.Checkpoint()...)}.appendTo(index), uint8(9))
	f.Add(record{kindTime, 5, 1, nil}.appendTo(nil), uint8(0))

	file, err := os.Create(filepath.Join(f.TempDir(), "log"))
	if err == nil {
		defer file.Close()
		_, err = file.WriteString(output)
	}
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, index []byte, from uint8) {
		log := &Log{segments: []segment{{file, 0, int64(len(output))}}}
		if err := log.addIndex(append([]byte(indexHeader), index...), 0, int64(len(output))); err != nil {
			t.Fatal(err)
		}
		for i, r := range log.records {
			if r.offset < 0 || i > 0 && r.offset < log.records[i-1].offset {
				t.Fatalf("record %d is at %d", i, r.offset)
			}
		}
		screen, err := log.Replay(int64(from), func(line int64, _ []byte, _ bool) {
			if line < 0 {
				t.Fatalf("line %d", line)
			}
		})
		if err != nil || log.RecentLine() < 0 || screen.CursorLine() < 0 {
			t.Fatalf("%v, with a checkpoint at line %d", err, log.RecentLine())
		}
		screen.Feed(screen.Snapshot(5))

		var cast bytes.Buffer
		if err := log.WriteCast(&cast, CastHeader{}); err != nil && len(log.records) > 0 {
			t.Fatal(err)
		}
		for line := range bytes.Lines(cast.Bytes()) {
			if !json.Valid(line) {
				t.Fatalf("the recording has %q", line)
			}
		}
	})
}
