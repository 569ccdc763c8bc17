package text

import "localterm/host/vt"

// Rewrites finds the lines that a program changes after it has moved the cursor up into earlier text.
// The zero Rewrites finds none.
type Rewrites struct {
	end  int64
	join vt.RowFunc
}

// WatchRewrites notes the lines on the screen above line end. out gets each that is later found changed.
func WatchRewrites(screen *vt.Terminal, end int64, out func([]byte)) Rewrites {
	before := map[int64]string{}
	note := Rewrites{end, screen.WithTabs(Join(func(number int64, line string) { before[number] = line }))}
	screen.Primary(note.Row)
	return Rewrites{end, screen.WithTabs(Join(func(number int64, line string) {
		old, found := before[number]
		if found && line != old && line != "" {
			out([]byte(line + "\n"))
		}
	}))}
}

// Covers says whether a line is among those that are watched.
func (r Rewrites) Covers(number int64) bool { return r.join != nil && number < r.end }

// Row takes a row that has left the screen.
func (r Rewrites) Row(number int64, row []byte, last bool) {
	if r.Covers(number) {
		r.join(number, row, last)
	}
}

// Finish takes the rows that are still on the screen, but for those from line prompt to the cursor.
func (r Rewrites) Finish(screen *vt.Terminal, prompt int64) {
	if r.join == nil {
		return
	}
	cursor := screen.CursorLine()
	screen.Primary(func(number int64, row []byte, last bool) {
		if number < prompt || number > cursor {
			r.Row(number, row, last)
		}
	})
}
