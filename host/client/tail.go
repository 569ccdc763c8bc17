package client

import (
	"context"
	"errors"
	"math"
	"regexp"
	"strconv"

	"localterm/host/scrollback"
	"localterm/host/text"
	"localterm/host/wire"
)

// DefaultTailLines is how many lines a reader gets who gives neither a count nor a cursor.
const DefaultTailLines = 100

// TailQuery chooses lines: the last Lines, or with Since the first Lines after that cursor.
type TailQuery struct {
	Lines int // 0 is no limit
	Since string
	Grep  *regexp.Regexp
}

// Tail is rendered text.
type Tail struct {
	Lines   []string // finished lines, or a full-screen program's screen
	Partial []string // what may still change: the cursor's line and any below it
	Cursor  string   // where the next query goes on
	Dropped bool     // the log no longer has all that came after Since
	Ended   bool
	mark    wire.Mark
	short   bool // lines were dropped as blank, and earlier ones could take their place
}

// Cursor is how a count of finished lines is shown to callers, for whom it is opaque.
func Cursor(line int64) string { return strconv.FormatInt(line, 10) }

// Tail reads from the host's memory, and from the log where that does not reach or there is no host.
func (s Session) Tail(ctx context.Context, query TailQuery) (Tail, error) {
	// Blank lines at the end are dropped, so the last lines may lie further back than their number says.
	for reach := query.Lines; ; reach = 8 * (reach + 1) {
		tail, err := s.tail(ctx, query, reach)
		if err != nil || !tail.short {
			return tail, err
		}
	}
}

// tail looks at only the last reach lines, if the query is for the last ones.
func (s Session) tail(ctx context.Context, query TailQuery, reach int) (Tail, error) {
	pick := picker{query: query, reach: reach}
	request := wire.LinesRequest{Last: reach}
	if query.Since != "" {
		since, err := strconv.ParseInt(query.Since, 10, 64)
		if err != nil || since < 0 {
			return Tail{}, wire.Errorf(wire.CodeInvalid, "%q is not a cursor: take one from the JSON of `tail` or `turn`", query.Since)
		}
		pick.from, pick.next = since, since
	}
	wantsLast := query.Since == "" && query.Grep == nil && query.Lines > 0
	if !wantsLast {
		request.Since = &pick.from
	}

	var page wire.Page
	err := s.call(ctx, answerTimeout, "/lines", request, &page)
	live, ended := err == nil, errors.Is(err, errGone)
	if !live && !ended && wire.CodeOf(err) != wire.CodeUnresponsive {
		return Tail{}, err
	}
	if live && wantsLast {
		pick.from = max(page.First+int64(len(page.Lines)-reach), 0)
	}
	if !live || page.First > pick.from {
		if page, err = s.replay(&pick, wantsLast, page, live); err != nil {
			return Tail{}, err
		}
	}
	for i, line := range page.Lines {
		pick.add(page.First+int64(i), line)
	}
	tail := pick.result(page)
	tail.Ended = ended
	return tail, nil
}

// replay gives pick the log's lines that come before a live page. Without one, it makes the page too.
func (s Session) replay(pick *picker, wantsLast bool, page wire.Page, live bool) (wire.Page, error) {
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return page, err
	}
	defer log.Close()
	before := int64(math.MaxInt64)
	if live {
		before = page.First
	} else if wantsLast {
		pick.from = max(log.RecentLine()-int64(pick.reach), 0)
	}
	join := text.Join(func(number int64, line string) {
		if number < before {
			pick.add(number, line)
		} else if !live {
			page.Partial = append(page.Partial, line)
		}
	})
	screen, err := log.Replay(pick.from, join)
	if err != nil {
		return page, err
	}
	before = min(before, screen.CursorLine())
	screen.Primary(join)
	if !live {
		page.First = before
		page.Alt, page.Partial = text.Unfinished(screen, page.Partial)
	}
	return page, nil
}

// picker takes numbered lines in order, and keeps those that a query wants.
type picker struct {
	query   TailQuery
	reach   int
	from    int64
	next    int64 // the line that should come next
	lines   []string
	blanks  int // follow lines, and count only if text follows them
	dropped bool
	full    bool
}

func (p *picker) add(number int64, line string) {
	if number < p.from || number < p.next {
		return
	}
	limit := p.query.Lines
	if p.full = p.query.Since != "" && limit > 0 && len(p.lines) == limit; p.full {
		return
	}
	p.dropped = p.dropped || number > p.next
	p.next = number + 1
	if p.query.Grep != nil && !p.query.Grep.MatchString(line) {
		return
	}
	if line == "" && p.query.Since == "" {
		p.blanks++
	} else {
		p.keep(line)
	}
}

// keep adds lines after the blank ones that came before them.
func (p *picker) keep(lines ...string) {
	for ; p.blanks > 0; p.blanks-- {
		p.lines = LastOf(append(p.lines, ""), p.query.Lines)
	}
	p.lines = LastOf(append(p.lines, lines...), p.query.Lines)
}

func (p *picker) result(page wire.Page) Tail {
	if end := page.First + int64(len(page.Lines)); !p.full && end > p.next {
		p.dropped, p.next = true, end
	}
	if len(page.Partial) > 0 || page.Alt {
		p.keep()
	}
	tail := Tail{Lines: p.lines, Cursor: Cursor(p.next), Dropped: p.dropped && p.query.Since != "", mark: page.Mark}
	partial := page.Partial
	if given := p.next - page.First - int64(len(page.Lines)); given > 0 && !page.Alt { // the cursor has gone back up
		partial = partial[min(given, int64(len(partial))):]
	}
	for _, line := range partial {
		if !p.full && (p.query.Grep == nil || p.query.Grep.MatchString(line)) {
			tail.Partial = append(tail.Partial, line)
		}
	}
	if page.Alt && p.query.Since == "" && p.query.Grep == nil {
		tail.Lines, tail.Partial = LastOf(tail.Partial, p.query.Lines), nil
	}
	tail.short = p.blanks > 0 && p.from > 0 && len(p.lines) < p.query.Lines
	return tail
}

// LastOf is the last n lines, or all for 0.
func LastOf(lines []string, n int) []string {
	if n > 0 && len(lines) > n {
		return lines[len(lines)-n:]
	}
	return lines
}

// Follow gives show the query's lines, then new ones as they are finished, until the session ends.
func (s Session) Follow(ctx context.Context, query TailQuery, show func(Tail) error) error {
	if query.Since != "" {
		query.Lines = 0
	}
	for {
		tail, err := s.Tail(ctx, query)
		if err == nil {
			err = show(tail)
		}
		if err != nil || tail.Ended {
			return err
		}
		query.Lines, query.Since = 0, tail.Cursor
		if err := s.awaitOutput(ctx, &tail.mark); err != nil && !errors.Is(err, errGone) {
			return err
		}
	}
}

// awaitOutput waits until there is output past mark, and moves mark there.
func (s Session) awaitOutput(ctx context.Context, mark *wire.Mark) error {
	return s.call(ctx, 0, "/changes", wire.ChangesRequest{Output: &mark.Output}, mark)
}
