package vt

import (
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

const (
	firstMark  = 0x300
	emojiStyle = 0xfe0f // the mark that makes a narrow character wide
)

// firstFlagLetter is the lowest character with a width that can join the emoji before it.
const firstFlagLetter = 0x1f1e6

// lineDrawing is the DEC special graphics set, from '_' to '~'.
var lineDrawing = [...]rune{
	' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼',
	'⎺', '⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

func (t *Terminal) currentStyleID() uint32 {
	t.sweepTables()
	return t.tables.styleID(&t.style)
}

// edge is the column past the last one that text can take from where the cursor stands.
func (t *Terminal) edge() int {
	if t.x > t.right {
		return t.cols
	}
	return t.right + 1
}

// printASCII is the fast path, a row at a time.
func (t *Terminal) printASCII(text []byte) {
	if t.graphics[t.shift] || t.modes.Insert {
		for _, c := range text {
			char := rune(c)
			if t.graphics[t.shift] && c >= '_' {
				char = lineDrawing[c-'_']
			}
			t.put(cell{char, t.currentStyleID()}, 1)
		}
		return
	}
	for len(text) > 0 {
		if t.wrapPending {
			t.wrap()
		}
		style := t.currentStyleID()
		n := min(len(text), t.edge()-t.x)
		t.active.rows[t.y].write(t.x, text[:n], style)
		text = text[n:]
		t.advance(n)
	}
}

func (t *Terminal) advance(width int) {
	t.previous = afterText
	if edge := t.edge(); t.x+width >= edge {
		t.x = edge - 1
		t.wrapPending = t.modes.AutoWrap
	} else {
		t.x += width
	}
}

func (t *Terminal) wrap() {
	t.wrapPending = false
	if !t.modes.AutoWrap {
		return
	}
	r := t.active.rows[t.y]
	hasNextRow := t.y == t.bottom || t.y < t.rows-1
	if t.fullWidth() && hasNextRow {
		r.wrapped = true
	} else {
		r.unwrap()
	}
	t.x = t.left
	t.lineFeed()
}

// runeWidth is the columns of a character that is not ASCII.
func runeWidth(r rune) int {
	const softHyphen, lastAccent = 0xad, 0x36f
	switch {
	case r == softHyphen: // programs count it, by wcwidth, as a column
		return 1
	case r >= firstMark && r <= lastAccent: // the commonest marks, which need no look-up
		return 0
	}
	return displaywidth.Rune(r)
}

// print takes a character that is not ASCII. It says whether printMarked may follow.
func (t *Terminal) print(r rune) (joined bool) {
	const firstEmoji = 0x2600
	width := runeWidth(r)
	isCJK := r >= 0x2e80 && r < 0x10000
	mayJoin := width == 0 || r >= firstEmoji && !isCJK
	if mayJoin && t.join(r, width) {
		return r != emojiStyle // which may have moved the character
	}
	if width != 0 {
		t.put(cell{r, t.currentStyleID()}, width)
	}
	return false
}

// markLength is the size of the mark at the start of text, or 0 if there is none or it can change a width.
func markLength(text []byte) int {
	r, size := utf8.DecodeRune(text)
	if r < firstMark || r == emojiStyle || runeWidth(r) != 0 {
		return 0
	}
	return size
}

// printMarked is a short cut for what often follows a join: more marks, and more ASCII letters with marks.
// It stops before the row's last column.
func (t *Terminal) printMarked(text []byte) (used int) {
	style := t.currentStyleID()
	for used < len(text) {
		rest := text[used:]
		if isLetter := rest[0] >= ' ' && rest[0] < del; !isLetter {
			size := markLength(rest)
			if size == 0 {
				break
			}
			t.clusters.extendLast(rest[:size])
			used += size
			continue
		}
		size := markLength(rest[1:])
		if size == 0 || t.graphics[t.shift] || t.wrapPending || t.x+1 >= t.edge() {
			break
		}
		t.put(cell{t.clusters.add(rest[:1+size]), style}, 1)
		used += 1 + size
	}
	return used
}

func (t *Terminal) put(c cell, width int) {
	if t.wrapPending {
		t.wrap()
	}
	if t.x+width > t.edge() {
		if !t.modes.AutoWrap || t.right-t.left+1 < width {
			return
		}
		if t.fullWidth() {
			t.active.rows[t.y].open(t.x, t.x+1)[0] = cell{char: wrapPad}
		}
		t.wrap()
	}
	r := t.active.rows[t.y]
	if t.modes.Insert {
		r.shift(t.x, t.edge(), width, blank)
	}
	cells := r.open(t.x, t.x+width)
	cells[0] = c
	if width == 2 {
		cells[1] = cell{wideTail, c.style}
	}
	t.advance(width)
}

// lastPrinted finds the character before the cursor. Its width is 0 if there is none.
// It goes by the screen alone, so that a terminal rebuilt from a snapshot carries on alike.
func (t *Terminal) lastPrinted() (x, width int) {
	r := t.active.rows[t.y]
	x = t.x
	if !t.wrapPending {
		x--
	}
	switch {
	case x < 0 || r.at(x).char == wrapPad:
		return 0, 0
	case r.at(x).char == wideTail:
		return x - 1, 2
	case r.at(x+1).char == wideTail:
		return x, 0
	}
	return x, 1
}

// join adds r to the character before the cursor, if they are one grapheme cluster.
func (t *Terminal) join(r rune, ownWidth int) bool {
	x, width := t.lastPrinted()
	if width == 0 {
		return false
	}
	t.sweepClusters()
	line := t.active.rows[t.y]
	c := line.at(x)
	cluster := utf8.AppendRune(t.clusters.appendChar(t.clusters.draft[:0], c.char), r)
	t.clusters.draft = cluster
	standsApart := ownWidth > 0 && (width < 2 || t.previous == afterNul || !isOneCluster(cluster))
	if standsApart || len(cluster) > maxClusterBytes {
		return false
	}
	c.char = t.clusters.add(cluster)
	becomesWide := r == emojiStyle && width == 1 && cluster[0] != ' ' && t.right > t.left
	if becomesWide {
		t.x = x
		t.wrapPending = false
		if t.modes.Insert {
			line.shift(x, t.edge(), -1, blank)
		}
		t.put(c, 2)
		return true
	}
	line.extend(x + 1)
	line.forgetTabs(x, x+1)
	t.previous = afterText
	line.cells[x] = c
	line.hash = 0
	return true
}

func isOneCluster(text []byte) bool {
	clusters := displaywidth.BytesGraphemes(text)
	return clusters.Next() && len(clusters.Value()) == len(text)
}

// repeat is REP. Viewers get its result instead, as one that has just joined would not know what to repeat.
func (t *Terminal) repeat(n int) {
	style := t.currentStyleID()
	t.parser.answered = true
	x, width := t.lastPrinted()
	if width == 0 || t.previous != afterText {
		return
	}
	c := cell{t.active.rows[t.y].at(x).char, style}
	if c.char >= clusterBase {
		return
	}
	for range min(n, 2*MaxSize) {
		t.put(c, width)
		if t.Forward == nil {
			continue
		}
		if c.char >= firstFlagLetter {
			t.parser.out = append(t.parser.out, 0) // or viewers would join what stands apart here
		}
		t.parser.out = t.clusters.appendChar(t.parser.out, c.char)
	}
}
