package text

import (
	"strings"

	"localterm/host/vt"
)

// Rewrites finds the lines that a program changes after it has moved the cursor up into earlier text.
// The zero Rewrites finds none.
type Rewrites struct {
	end     int64
	before  map[int64]string
	retired vt.RowFunc
}

// WatchRewrites notes the lines on the screen above line end. out gets each that leaves the screen changed.
func WatchRewrites(screen *vt.Terminal, end int64, out func([]byte)) Rewrites {
	r := Rewrites{end: end, before: map[int64]string{}}
	r.retired = screen.WithTabs(Join(func(number int64, line string) {
		if r.hasChanged(number, line) {
			out([]byte(line + "\n"))
		}
	}))
	r.eachLine(screen, func(number int64, line string) { r.before[number] = line })
	// A line that has partly left the screen is not watched, as it may be as long as the log.
	screen.History(screen.TopLine(), func(number int64, _ []byte, _ bool) { delete(r.before, number) })
	return r
}

// Covers says whether a line is among those that are watched.
func (r Rewrites) Covers(number int64) bool { return r.retired != nil && number < r.end }

// Row takes a row that has left the screen.
func (r Rewrites) Row(number int64, row []byte, last bool) {
	if r.Covers(number) {
		r.retired(number, row, last)
	}
}

// ForgetUnchanged makes later changes count only in the lines that have changed already.
func (r Rewrites) ForgetUnchanged(screen *vt.Terminal) {
	r.eachLine(screen, func(number int64, line string) {
		if !r.hasChanged(number, line) {
			delete(r.before, number)
		}
	})
}

// Screen is the changed lines that are still on the screen, but for those from line prompt to the cursor.
func (r Rewrites) Screen(screen *vt.Terminal, prompt int64) string {
	var changed strings.Builder
	cursor := screen.CursorLine()
	r.eachLine(screen, func(number int64, line string) {
		inPrompt := prompt <= number && number <= cursor
		if !inPrompt && r.hasChanged(number, line) {
			changed.WriteString(line + "\n")
		}
	})
	return changed.String()
}

func (r Rewrites) hasChanged(number int64, line string) bool {
	old, found := r.before[number]
	return found && line != old && line != ""
}

// eachLine visits the watched lines on the screen.
func (r Rewrites) eachLine(screen *vt.Terminal, visit func(number int64, line string)) {
	if !r.Covers(screen.TopLine()) {
		return
	}
	join := screen.WithTabs(Join(visit))
	if _, watched := r.before[screen.TopLine()]; watched {
		screen.History(screen.TopLine(), join) // its first rows may have left since
	}
	screen.Primary(func(number int64, row []byte, last bool) {
		if r.Covers(number) {
			join(number, row, last)
		}
	})
}
