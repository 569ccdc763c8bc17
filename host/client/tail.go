package client

import (
	"cmp"
	"context"
	"errors"
	"regexp"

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

	following bool // the reader is shown no Partial until the end
}

func (q TailQuery) wantsLast() bool { return q.Since == "" && q.Grep == nil && q.Lines > 0 }

// Tail is rendered text.
type Tail struct {
	Lines     []string // finished lines, rewritten ones first, or a full-screen program's screen
	Partial   []string // what may still change: the cursor's line and any below it
	Cursor    string   // where the next query goes on
	Dropped   bool     // the log lacks output that the query needed
	DroppedAt int      // how many of Lines come before the last such place
	Ended     bool

	mark        wire.Mark
	short       bool           // lines were dropped as blank, and earlier ones could take their place
	redrawn     []numberedLine // those of Lines that belong to a display, and may well change again
	scrolledOff bool           // some of Lines have left the screen
	hasDisplay  bool           // Partial has lines that a follower's next query would take
}

// DroppedNote is what a reader is told who needed output that the log lacks.
const DroppedNote = "some output is missing here, as the log has rolled or the disk was full"

// Cursor is the cursor for the lines from this number on.
func Cursor(line int64) string { return text.Cursor{Next: line}.String() }

// NextCursor is where a tail goes on after the turn. It stores that place in the session's folder.
func (t Turn) NextCursor() string {
	return cmp.Or(shortenCursor(t.dir, t.TailCursor), Cursor(t.Cursor))
}

// Tail reads from the host's memory, and from the log where that does not reach or there is no host.
func (s Session) Tail(ctx context.Context, query TailQuery) (Tail, error) {
	tail, err := s.tailWithFullCursor(ctx, query)
	tail.Cursor = shortenCursor(s.Dir, tail.Cursor)
	return tail, err
}

// tailWithFullCursor stores nothing, which suits a follower's many reads.
func (s Session) tailWithFullCursor(ctx context.Context, query TailQuery) (Tail, error) {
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
	pick := picker{query: query}
	if query.Since != "" {
		since, err := resolveCursor(s.Dir, query.Since)
		if err != nil {
			return Tail{}, err
		}
		pick.since = since
		pick.from = since.First()
		pick.next = since.Next
	}
	request := wire.LinesRequest{Last: reach}
	if !query.wantsLast() {
		request.Since = &pick.from
	}

	var page wire.Page
	err := s.call(ctx, answerTimeout, "/lines", request, &page)
	ended := errors.Is(err, errGone)
	switch {
	case err == nil:
		if query.wantsLast() {
			pick.from = max(page.First+int64(len(page.Lines)-reach), 0)
		}
		if page.First > pick.from {
			err = s.replayBefore(&pick, page.First)
		}
	case ended || wire.CodeOf(err) == wire.CodeUnresponsive:
		page, err = s.replayAll(&pick, reach)
	}
	if err != nil {
		return Tail{}, err
	}
	tail := pick.result(page, s.topLine(page))
	tail.Ended = ended
	tail.hasDisplay = !query.following && !page.Alt && len(page.Partial) > 1
	return tail, nil
}

// topLine is the first line that the program can still rewrite. Where the host does not say, it is a screen's height up.
func (s Session) topLine(page wire.Page) int64 {
	if page.Top != nil {
		return *page.Top
	}
	meta, _ := s.Record() // without it, no line is watched
	return page.First + int64(len(page.Lines)-meta.Rows)
}

// replayBefore gives pick the log's lines up to line first, where the host's memory begins.
func (s Session) replayBefore(pick *picker, first int64) error {
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return err
	}
	defer log.Close()
	join := text.Join(func(number int64, line string) {
		if number < first {
			pick.add(number, line)
		}
	})
	addHole := func(hole scrollback.Hole) {
		hole.To = min(hole.To, first)
		pick.addHole(hole)
	}
	screen, err := log.ReplayWithHoles(pick.from, join, addHole)
	if err != nil {
		return err
	}
	addHole(scrollback.Hole{From: screen.CursorLine(), To: endless}) // if the log has stopped
	first = min(first, screen.CursorLine())
	screen.Primary(join)
	return nil
}

// replayAll gives pick the log's finished lines, and makes the page that a host would have.
func (s Session) replayAll(pick *picker, reach int) (page wire.Page, err error) {
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return page, err
	}
	defer log.Close()
	if pick.query.wantsLast() {
		pick.from = max(log.RecentLine()-int64(reach), 0)
	}
	page.First = endless
	join := text.Join(func(number int64, line string) {
		if number < page.First {
			pick.add(number, line)
		} else {
			page.Partial = append(page.Partial, line)
		}
	})
	// The next cursor needs the screen's top line whole, whatever the query is for.
	screen, err := log.ReplayWithHoles(min(pick.from, log.RecentLine()), join, pick.addHole)
	if err != nil {
		return page, err
	}
	page.First = screen.CursorLine()
	page.Top = new(screen.TopLine())
	if s.logEndsEarly() {
		pick.addHole(scrollback.Hole{From: page.First, To: endless})
	}
	screen.Primary(join)
	page.Alt, page.Partial = text.Unfinished(screen, page.Partial)
	page.Clears = screen.Clears()
	return page, nil
}

// logEndsEarly says whether the session's record warns that the last output could not be stored.
func (s Session) logEndsEarly() bool {
	meta, _ := s.Record() // the log can be read without it
	return scrollback.HasStopped(meta.Warning)
}

// logHasStopped is logEndsEarly for a session that may be running. Its host is asked, as a full disk keeps the record old.
func (s Session) logHasStopped(ctx context.Context) bool {
	status, _ := s.Status(ctx) // the log can be read without it
	return scrollback.HasStopped(status.Warning)
}
