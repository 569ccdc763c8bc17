// Package vt is a terminal emulator: bytes go in, and a screen, its history and its modes come out.
// It follows xterm, does no I/O, and is not safe for concurrent use.
//
// Logical lines, which are rows joined at their soft wraps, are numbered from the start of the
// stream. A row that has left the primary screen is final: it never comes back or changes.
package vt

// MaxSize limits columns and rows.
const MaxSize = 1000

// A RowFunc takes one row of a logical line. The text is valid only during the call.
// The last row of a line comes without its trailing blanks. Tabs show as blanks, but see WithTabs.
type RowFunc func(line int64, text []byte, last bool)

// Terminal is one emulated terminal. Its hooks are optional, and run inside Feed.
type Terminal struct {
	Reply        func(answer []byte)            // gets the answers to the program's queries
	Forward      func(output []byte)            // gets the stream less those queries, never cut inside a sequence that matters
	OnRetire     RowFunc                        // gets each row that leaves the primary screen
	OnOSC        func(code int, payload []byte) // gets each operating system command
	OnPaste      func(on bool)                  // is called when bracketed paste is switched
	OnLineFeed   func()                         // is called for a line feed, before the cursor moves
	OnEraseBelow func()                         // is called when the screen is erased from the start of the cursor's row on
	Theme        func(own Palette) Palette      // gives the colours to use in place of the terminal's own

	// KeepsTitle holds changes of the title back from Forward, for a viewer that words its own.
	KeepsTitle bool

	cols, rows         int
	primary, alternate screen
	active             *screen
	cursor
	top, bottom, left, right int // the margins, inclusive
	tabs                     []bool
	modes                    Modes
	title                    string
	titles                   []string // pushed ones

	topLine          int64 // the number of the line that the primary screen begins in
	lowestFedRow     int   // the lowest row of the primary screen that a line feed has reached
	primaryCursorRow int   // the primary screen's cursor row while the alternate one is up
	previous         lastInput
	history          history

	parser   parser
	tables   tables
	clusters clusters
	advances int64  // see Advances
	clears   int64  // see Clears
	scrolled bool   // since the last call of Changed
	hash     uint64 // of the screen at that call
	scratch  []byte
	rowTabs  []byte   // the packed tabs of the row that a RowFunc is being given
	palette  *Palette // nil until it is needed after a Feed
}

// lastInput is what came last in the stream, for the few cases where that matters.
type lastInput uint8

const (
	afterOther lastInput = iota
	afterText            // REP repeats it
	afterHome            // ED 0 then clears the screen, as `clear` does on some systems
	afterNul             // keeps two emoji from joining
)

// screen is what the primary and the alternate screen each have of their own.
type screen struct {
	rows  []*row
	saved cursor
	kitty []int // the stack of kitty's keyboard flags
}

// New makes a blank terminal. Sizes are brought into the range from 1 to MaxSize.
func New(cols, rows int) *Terminal {
	t := &Terminal{cols: clamp(cols, 1, MaxSize), rows: clamp(rows, 1, MaxSize)}
	t.tables.reset()
	t.reset()
	t.Changed()
	return t
}

// reset is the state of a terminal that has just been switched on, but for its history.
func (t *Terminal) reset() {
	t.primary = screen{rows: blankRows(t.rows)}
	t.alternate = screen{}
	t.active = &t.primary
	t.cursor = cursor{}
	t.lowestFedRow = 0
	t.modes = Modes{AutoWrap: true, CursorVisible: true}
	t.resetMargins()
	t.tabs = defaultTabs(nil, t.cols)
}

func (t *Terminal) resetMargins() {
	t.top, t.bottom = 0, t.rows-1
	t.left, t.right = 0, t.cols-1
}

// defaultTabs extends or cuts tabs to cols, with a stop at every eighth new column.
func defaultTabs(tabs []bool, cols int) []bool {
	for len(tabs) < cols {
		tabs = append(tabs, len(tabs)%8 == 0)
	}
	return tabs[:cols]
}

// Size is the screen's size in cells.
func (t *Terminal) Size() (cols, rows int) { return t.cols, t.rows }

// Cursor is the cursor's cell, counted from 0.
func (t *Terminal) Cursor() (col, row int) { return t.x, t.y }

// Advances counts line feeds and scrolls. It shows that output has moved on where the screen looks the same.
func (t *Terminal) Advances() int64 { return t.advances }

// Clears counts how often a screen was cleared as a whole, or the alternate one came up.
func (t *Terminal) Clears() int64 { return t.clears }

// Title is the window title that the program has set.
func (t *Terminal) Title() string { return t.title }

// Changed says whether the screen has scrolled or looks different since the last call.
// Drawing the same thing again is no change.
func (t *Terminal) Changed() bool {
	if t.scrolled {
		t.scrolled = false
		t.hash = 0
		return true
	}
	before := t.hash
	t.hash = 1
	for _, r := range t.active.rows {
		t.hash = mix(t.hash, r.digest(&t.clusters))
	}
	return t.hash != before
}

// Compact frees the buffers that a burst of output has grown.
func (t *Terminal) Compact() {
	t.scratch = nil
	t.parser.out = nil
	t.history.spare = nil
	if len(t.parser.held) == 0 {
		t.parser.held = nil
	}
}

func clamp(n, low, high int) int { return max(low, min(n, high)) }
