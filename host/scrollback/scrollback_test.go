package scrollback

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"localterm/host/text"
	"localterm/host/vt"
	"localterm/registry"
)

// A recording is a Writer as a host uses it, with all that it was given kept beside it.
type recording struct {
	*testing.T
	*Writer
	now   time.Time
	raw   []byte
	lines map[int64]string // those that have left the screen
}

func collect(lines map[int64]string) vt.RowFunc {
	return text.Join(func(number int64, line string) { lines[number] = line })
}

func newRecording(t *testing.T, keep int64) *recording {
	t.Parallel()
	r := &recording{T: t, now: time.Unix(1e9, 0), lines: map[int64]string{}}
	screen := vt.New(20, 5)
	screen.OnRetire = collect(r.lines)
	var err error
	r.Writer, err = NewWriter(registry.Dir(t.TempDir()), screen, keep)
	r.must(err)
	t.Cleanup(r.Close)
	return r
}

func (r *recording) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *recording) print(output string) {
	r.now = r.now.Add(time.Second)
	r.Append([]byte(output), r.now)
	r.screen.Feed([]byte(output))
	r.raw = append(r.raw, output...)
}

func (r *recording) printNumbers(from, to int) {
	for n := from; n < to; n++ {
		r.print(fmt.Sprintf("%d\r\n", n))
	}
}

func (r *recording) open() *Log {
	log, err := Open(r.dir)
	r.must(err)
	r.Cleanup(log.Close)
	return log
}

func (r *recording) replay(from int64) (*vt.Terminal, map[int64]string) {
	lines := map[int64]string{}
	screen, err := r.open().Replay(from, collect(lines))
	r.must(err)
	return screen, lines
}

// checkReplay compares a replay with the live screen, and with the live lines from number from on.
func (r *recording) checkReplay(from int64) {
	r.Helper()
	screen, lines := r.replay(from)
	if got, want := screen.Snapshot(0), r.screen.Snapshot(0); !bytes.Equal(got, want) || screen.CursorLine() != r.screen.CursorLine() {
		r.Fatalf("replayed %q at line %d, want %q at %d", got, screen.CursorLine(), want, r.screen.CursorLine())
	}
	for number, want := range r.lines {
		if got, ok := lines[number]; number >= from && (!ok || got != want) {
			r.Fatalf("from %d, line %d is %q (replayed: %v), want %q", from, number, got, ok, want)
		}
	}
}

func TestReplayEqualsLive(t *testing.T) {
	pieces := []string{
		"word ", "語€", strings.Repeat("wide ", 9), "\r\n", "\r\n", "\r\n", "\r", "\t", "\x1b[31m", "\x1b[m", "\x1b[A", "\x1b[K",
		"\x1b[H\x1b[2J", "\x1b[1;3r", "\x1b[r", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?1049l", "\x1b]2;title\a",
	}
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, random := newRecording(t, DefaultKeep), rand.New(rand.NewPCG(seed, 0))
			for range 300 {
				piece := pieces[random.IntN(len(pieces))]
				cut := random.IntN(len(piece) + 1)
				r.print(piece[:cut])
				switch random.IntN(20) {
				case 0:
					cols, rows := 5+random.IntN(30), 2+random.IntN(8)
					r.Resize(cols, rows, r.now)
					r.screen.Resize(cols, rows)
				case 1:
					r.nextCheckpoint = 0
				}
				r.print(piece[cut:])
			}
			for from := int64(0); from <= r.screen.CursorLine(); from += 3 {
				r.checkReplay(from)
			}
		})
	}
}

func TestRollingKeepsTheLatest(t *testing.T) {
	const keep = 500
	r := newRecording(t, keep)
	r.print("\x1b[?2004h")
	r.printNumbers(0, 100)
	early := r.open()
	r.printNumbers(100, 1000)

	for _, log := range []*Log{early, r.open()} {
		start, end := log.Span()
		kept, err := io.ReadAll(log.Bytes(0, end))
		r.must(err)
		if !bytes.Equal(kept, r.raw[start:end]) {
			t.Errorf("from %d to %d the log has %q", start, end, kept)
		}
	}
	if start, end := r.open().Span(); end != int64(len(r.raw)) || end-start < keep || end-start > 2*keep+10 {
		t.Errorf("the log spans %d to %d of %d bytes", start, end, len(r.raw))
	}
	r.checkReplay(900)
	if _, lines := r.replay(0); lines[1] != "" {
		t.Error("the start is still there")
	}
}

func TestReadersSeeWholeLogsWhileItRolls(t *testing.T) {
	r := newRecording(t, 200)
	var want []byte
	for n := range 3000 {
		want = fmt.Appendf(want, "%d\r\n", n)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.printNumbers(0, 3000)
	}()
	defer func() { <-done }()
	for end := int64(0); end < int64(len(want)); {
		log, err := Open(r.dir)
		r.must(err)
		before := end
		var start int64
		start, end = log.Span()
		got, err := io.ReadAll(log.Bytes(start, end))
		log.Close()
		if err != nil || end < before || !bytes.Equal(got, want[start:end]) {
			t.Fatalf("from %d to %d (earlier, to %d): %q, %v", start, end, before, got, err)
		}
	}
}

func TestTornIndexStillGivesTheText(t *testing.T) {
	r := newRecording(t, DefaultKeep)
	r.printNumbers(0, 8)
	r.nextCheckpoint = 0
	r.printNumbers(8, 12)
	path := segmentPath(r.dir, 0, ".idx")
	index, err := os.ReadFile(path)
	r.must(err)
	for cut := range index {
		r.must(os.WriteFile(path, index[:cut], 0o600))
		screen, lines := r.replay(0)
		screen.Primary(collect(lines))
		if lines[0] != "0" || lines[11] != "11" {
			t.Fatalf("with %d of %d bytes of the index: %v", cut, len(index), lines)
		}
	}
	r.must(os.WriteFile(path, []byte("localterm index 2\n"), 0o600))
	if _, err := Open(r.dir); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("a newer index gives %v", err)
	}
}

func TestRecordingResumesAfterAGap(t *testing.T) {
	r := newRecording(t, DefaultKeep)
	r.printNumbers(0, 10)
	working := r.log
	readOnly, err := os.Open(working.Name())
	r.must(err)
	defer readOnly.Close()
	r.log = readOnly
	r.print(strings.Repeat("lost\r\n", 20))
	if warning := r.Warning(); !strings.Contains(warning, "stopped") || !strings.Contains(warning, "120 bytes") {
		t.Errorf("the warning is %q", warning)
	}
	r.log = working
	r.printNumbers(30, 40)
	if warning := r.Warning(); !strings.Contains(warning, "gap: 120 bytes") {
		t.Errorf("the warning is %q", warning)
	}

	r.checkReplay(26) // the top of the screen when it resumed
	_, lines := r.replay(0)
	if got := []string{lines[0], lines[9], lines[15], lines[30]}; !slices.Equal(got, []string{"0", "9", "", "30"}) {
		t.Errorf("around the gap: %v", lines)
	}
}
