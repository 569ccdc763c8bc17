package scrollback

import (
	"fmt"
	"io"

	"localterm/host/vt"
	"localterm/host/wire"
)

// RecentLine is a line number that the output is known to have reached, without a replay.
func (l *Log) RecentLine() (line int64) {
	for _, r := range l.records {
		if top, ok := r.topLine(); ok {
			line = top
		}
	}
	return line
}

// Replay renders the log from early enough to cover line from, and returns the final screen.
// Rows that leave the screen go to retire, which may be nil.
func (l *Log) Replay(from int64, retire vt.RowFunc) (*vt.Terminal, error) {
	return l.ReplayWithHoles(from, retire, func(Hole) {})
}

// ReplayWithHoles is Replay that calls missing for lines that the log lacks wholly or in part, before it retires what
// it has of them. A hole may be empty. The first one covers everything before the replay's start.
func (l *Log) ReplayWithHoles(from int64, retire vt.RowFunc, missing func(Hole)) (*vt.Terminal, error) {
	first := 0
	for i, r := range l.records {
		// Strictly above, as the top line of a checkpoint may have begun before it.
		if top, ok := r.topLine(); ok && top < from {
			first = i
		}
	}
	var screen *vt.Terminal
	position, end := l.Span()
	buffer := make([]byte, 64<<10)
	feedTo := func(offset int64) error {
		if screen == nil { // no usable index: the bytes alone still give the text
			screen = vt.New(wire.DefaultCols, wire.DefaultRows)
			screen.OnRetire = retire
			if position > 0 { // what came before cannot be counted in lines
				missing(Hole{To: 1})
			}
		}
		_, err := io.CopyBuffer(screenWriter{screen}, l.Bytes(position, offset), buffer)
		position = offset
		return err
	}
	for _, r := range l.records[first:] {
		isStart := r.kind == kindCheckpoint && screen == nil
		changesScreen := isStart || r.kind == kindResize || r.kind == kindGap
		if !changesScreen {
			continue
		}
		if screen != nil {
			if err := feedTo(r.offset); err != nil {
				return nil, fmt.Errorf("read the session's log: %w", err)
			}
		}
		if r.isCheckpoint() {
			if restored := restore(r); restored != nil {
				crossGap(screen, restored, retire, missing)
				screen = restored
				position = r.offset
			}
		} else if size := resizeOf(r); screen != nil && size.Check() == nil {
			screen.Resize(size.Cols, size.Rows)
		}
	}
	if err := feedTo(end); err != nil {
		return nil, fmt.Errorf("read the session's log: %w", err)
	}
	return screen, nil
}

// restore rebuilds a checkpoint's screen, or returns nil for a damaged one.
func restore(r record) *vt.Terminal {
	_, state := cutNumber(r.payload)
	screen, err := vt.Restore(state)
	if err != nil {
		return nil
	}
	return screen
}

// crossGap takes a replay from the screen before a gap, or nil at the start, to the one after it.
// What was on the screen before, and has left it since, is retired as it last stood.
func crossGap(before, after *vt.Terminal, retire vt.RowFunc, missing func(Hole)) {
	after.OnRetire = retire
	if before == nil {
		missing(Hole{To: after.FirstLine()})
		return
	}
	missing(Hole{From: before.CursorLine(), To: after.FirstLine()})
	before.Primary(func(line int64, text []byte, last bool) {
		if retire != nil && line < after.TopLine() {
			retire(line, text, last)
		}
	})
}

func resizeOf(r record) wire.Size {
	cols, rest := cutNumber(r.payload)
	rows, _ := cutNumber(rest)
	return wire.Size{Cols: int(cols), Rows: int(rows)}
}

type screenWriter struct{ screen *vt.Terminal }

func (f screenWriter) Write(p []byte) (int, error) {
	f.screen.Feed(p)
	return len(p), nil
}
