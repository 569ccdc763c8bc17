package vt

// cursor is what DECSC saves, but for the pending wrap and the link.
type cursor struct {
	x, y        int
	wrapPending bool // the last column is written, and the next character wraps
	origin      bool
	style       Style
	graphics    [2]bool // whether G0 and G1 are the line-drawing set
	shift       int     // which of them is in use
}

// moveTo places the cursor, within the margins in origin mode.
func (t *Terminal) moveTo(x, y int) {
	if t.origin {
		x = clamp(x, t.left, t.right)
		y = clamp(y, t.top, t.bottom)
	}
	t.x = clamp(x, 0, t.cols-1)
	t.y = clamp(y, 0, t.rows-1)
	t.wrapPending = false
}

// home is the cell that absolute positions count from.
func (t *Terminal) home() (x, y int) {
	if t.origin {
		return t.left, t.top
	}
	return 0, 0
}

// moveBy stops at a margin, unless the cursor is beyond it already.
func (t *Terminal) moveBy(dx, dy int) {
	step := func(at, by, low, high int) int {
		if at >= low {
			by = max(by, low-at)
		}
		if at <= high {
			by = min(by, high-at)
		}
		return at + by
	}
	t.moveTo(step(t.x, dx, t.left, t.right), step(t.y, dy, t.top, t.bottom))
}

func (t *Terminal) carriageReturn() {
	t.wrapPending = false
	if t.x >= t.left {
		t.x = t.left
	} else {
		t.x = 0
	}
}

func (t *Terminal) lineFeed() {
	t.advances++
	t.wrapPending = false
	switch {
	case t.y == t.bottom:
		if t.insideColumns() {
			t.scrollOff(1)
		}
	case t.y < t.rows-1:
		t.y++
	}
	if t.active == &t.primary {
		t.lowestFedRow = max(t.lowestFedRow, t.y)
	}
}

func (t *Terminal) reverseIndex() {
	if t.y != t.top {
		t.moveBy(0, -1)
		return
	}
	t.wrapPending = false
	if t.insideColumns() {
		t.scroll(t.top, -1)
	}
}

// tab moves by n stops, backwards if n is negative.
func (t *Terminal) tab(n int) {
	last := t.edge() - 1
	for n > 0 && t.x < last {
		t.x++
		if t.tabs[t.x] {
			n--
		}
	}
	first, _ := t.home()
	for n < 0 && t.x > first {
		t.x--
		t.wrapPending = false
		if t.tabs[t.x] {
			n++
		}
	}
}

func (t *Terminal) saveCursor() {
	t.active.saved = t.cursor
	t.active.saved.wrapPending = false
	t.active.saved.style.Link = ""
}

func (t *Terminal) restoreCursor() {
	saved := t.active.saved
	saved.style.Link = t.style.Link
	t.cursor = saved
	t.moveTo(saved.x, saved.y)
}

func (t *Terminal) setRowMargins(top, bottom int) {
	bottom = min(bottom, t.rows)
	if top < bottom {
		t.top, t.bottom = top-1, bottom-1
		t.moveTo(t.home())
	}
}

func (t *Terminal) setColumnMargins(left, right int) {
	right = min(right, t.cols)
	if left < right {
		t.left, t.right = left-1, right-1
		t.moveTo(t.home())
	}
}

// LosesText says whether margins or a lack of wrapping would keep text that is printed now from reaching history.
func (t *Terminal) LosesText() bool {
	return t.top > 0 || t.y > t.bottom || !t.fullWidth() || !t.Modes().AutoWrap
}

func (t *Terminal) fullWidth() bool     { return t.left == 0 && t.right == t.cols-1 }
func (t *Terminal) insideColumns() bool { return t.x >= t.left && t.x <= t.right }
func (t *Terminal) insideMargins() bool { return t.insideColumns() && t.y >= t.top && t.y <= t.bottom }
