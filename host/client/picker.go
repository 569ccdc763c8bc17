package client

import (
	"math"
	"slices"

	"localterm/host/scrollback"
	"localterm/host/text"
	"localterm/host/vt"
	"localterm/host/wire"
)

type numberedLine struct {
	number int64
	text   string
}

// picker takes numbered lines in order, and keeps those that a query wants.
type picker struct {
	query TailQuery
	since text.Cursor
	from  int64 // earlier lines are not wanted
	next  int64 // the first line that the reader has not had

	lines  []numberedLine
	blanks []numberedLine // follow lines, and count only if text follows them
	full   bool           // a line had to be left for the next query
	recent []numberedLine // the last lines that the reader has, enough for any screen
	holes  []scrollback.Hole
}

func (p *picker) addHole(hole scrollback.Hole) {
	if hole.From < hole.To {
		p.holes = append(p.holes, hole)
	}
}

func (p *picker) add(number int64, line string) {
	if p.full {
		return
	}
	isNew := number >= p.next && number >= p.from
	if isNew || p.isRewritten(number, line) {
		p.full = p.query.Since != "" && p.query.Lines > 0 && len(p.lines) == p.query.Lines
		if p.full {
			return
		}
		p.pick(numberedLine{number, line})
	}
	p.next = max(p.next, number+1)
	p.recent = lastOf(append(p.recent, numberedLine{number, line}), vt.MaxSize)
}

func (p *picker) isRewritten(number int64, line string) bool {
	if number < p.since.First() || number >= p.since.Next {
		return false
	}
	// What the log has of a line in a hole is older than what the reader has.
	inHole := slices.ContainsFunc(p.holes, func(hole scrollback.Hole) bool { return hole.Overlaps(number, number+1) })
	return !inHole && text.DigestOf(line) != p.since.Seen[number-p.since.First()]
}

func (p *picker) matches(line string) bool {
	return p.query.Grep == nil || p.query.Grep.MatchString(line)
}

func (p *picker) pick(line numberedLine) {
	if !p.matches(line.text) {
		return
	}
	if line.text == "" && p.query.Since == "" {
		p.blanks = lastOf(append(p.blanks, line), p.query.Lines)
		return
	}
	p.keepBlanks()
	p.lines = lastOf(append(p.lines, line), p.query.Lines)
}

func (p *picker) keepBlanks() {
	p.lines = lastOf(append(p.lines, p.blanks...), p.query.Lines)
	p.blanks = nil
}

// addUnfinished takes those of the lines from the terminal's cursor down that the reader has had before, and returns the rest.
func (p *picker) addUnfinished(first int64, lines []string) (rest []string) {
	// Some displays leave the cursor at their top, so that their lines are never finished.
	isDisplay := p.query.following && len(lines) > 1
	for i, line := range lines {
		number := first + int64(i)
		switch {
		case number >= p.next && isDisplay:
			p.add(number, line)
		case number >= p.next:
			rest = append(rest, line)
		case line != "": // a blank one has been erased, and may be drawn again as it was
			p.add(number, line)
		}
	}
	return rest
}

// result finishes the query with the page, whose screen begins at line top.
func (p *picker) result(page wire.Page, top int64) Tail {
	for i, line := range page.Lines {
		p.add(page.First+int64(i), line)
	}
	end := page.First + int64(len(page.Lines))
	if !p.full {
		p.next = max(p.next, end)
	}
	if len(page.Partial) > 0 || page.Alt {
		p.keepBlanks()
	}
	partial := page.Partial
	if !page.Alt {
		partial = p.addUnfinished(end, partial)
	}

	cursor := p.cursor(top)
	if !p.full {
		cursor.Unfinished = text.DigestsOf(partial)
	}
	if !p.full && page.Alt {
		cursor.Clears = max(page.Clears, 1) // an older host does not count them
	}
	tail := Tail{Cursor: cursor.String(), mark: page.Mark}
	for _, line := range p.lines {
		tail.Lines = append(tail.Lines, line.text)
		if line.number < p.since.Next || line.number >= end {
			tail.redrawn = append(tail.redrawn, line)
		}
	}
	tail.scrolledOff = len(p.lines) > 0 && p.lines[0].number < top
	for _, line := range partial {
		if !p.full && p.matches(line) {
			tail.Partial = append(tail.Partial, line)
		}
	}
	tail.Dropped, tail.DroppedAt = p.missing()
	if page.Alt && p.query.Since == "" && p.query.Grep == nil {
		tail.Lines = LastOf(tail.Partial, p.query.Lines)
		tail.Partial = nil
		tail.Dropped = slices.ContainsFunc(p.holes, func(hole scrollback.Hole) bool { return hole.To == endless })
		tail.DroppedAt = len(tail.Lines)
	}
	tail.short = len(p.blanks) > 0 && p.from > 0 && len(p.lines) < p.query.Lines
	return tail
}

// cursor is where the reader stands after this query.
func (p *picker) cursor(top int64) text.Cursor {
	cursor := text.Cursor{Next: p.next}
	first := p.next
	if len(p.recent) > 0 {
		first = p.recent[0].number
	}
	if len(p.since.Seen) > 0 {
		first = min(first, p.since.First())
	}
	if p.full && len(p.since.Seen) > 0 && p.next == p.since.Next {
		top = min(top, p.recent[len(p.recent)-1].number+1) // rewritten lines are still to come, also from above the screen
	}
	first = max(first, top)
	if first >= p.next || p.next-first > vt.MaxSize {
		return cursor
	}
	cursor.Seen = make([]text.Digest, p.next-first)
	remember := func(number int64, digest text.Digest) {
		if number >= first {
			cursor.Seen[number-first] = digest
		}
	}
	for i, digest := range p.since.Seen {
		remember(p.since.First()+int64(i), digest)
	}
	for _, line := range p.recent {
		remember(line.number, text.DigestOf(line.text))
	}
	return cursor
}

// endless is the end of a hole after which the log never resumed.
const endless = math.MaxInt64

// missing says whether the query needed lines that the log lacks, and how many of the picked lines come before the last such.
func (p *picker) missing() (dropped bool, at int) {
	from, to := max(p.from, p.since.Next), int64(endless)
	hasEnough := p.query.Lines > 0 && len(p.lines) == p.query.Lines
	switch {
	case hasEnough && p.query.Since == "":
		from = p.lines[0].number
	case p.full:
		to = p.next
	}
	for _, hole := range slices.Backward(p.holes) {
		if !hole.Overlaps(from, to) {
			continue
		}
		for at < len(p.lines) && p.lines[at].number < hole.To {
			at++
		}
		return true, at
	}
	return false, 0
}

func lastOf[T any](items []T, n int) []T {
	if n > 0 && len(items) > n {
		return items[len(items)-n:]
	}
	return items
}

// LastOf is the last n lines, or all for 0.
func LastOf(lines []string, n int) []string { return lastOf(lines, n) }
