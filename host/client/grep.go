package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"localterm/host/scrollback"
	"localterm/host/search"
	"localterm/host/wire"
	"localterm/registry"
)

// Limits and defaults of a search.
const (
	DefaultGrepMatches = 100
	MaxGrepMatches     = 10_000
	MaxGrepContext     = 100
	// maxGrepWorkers bounds the memory, as each has an emulator.
	maxGrepWorkers = 4
)

// GrepQuery is a search of the sessions' output.
type GrepQuery struct {
	Pattern    string // RE2
	IgnoreCase bool
	Context    int
	Max        int      // 0 is the default
	Sessions   []string // ids or names; none for all
}

// Match is a line that a search has found.
type Match struct {
	ID     string   `json:"id"`
	Name   string   `json:"name"`
	Text   string   `json:"text"`
	Cursor string   `json:"cursor" doc:"A tail since this cursor begins with the line."`
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
}

// Found is the result of a search.
type Found struct {
	Matches  []Match  `json:"matches" doc:"By session, oldest first. Past the limit, the latest of each session."`
	Total    int      `json:"total" doc:"How many lines match."`
	Warnings []string `json:"warnings,omitempty" doc:"Sessions that could not be searched whole."`
}

// A rankedMatch knows its place, so that the latest matches of every session outlast the limit.
type rankedMatch struct {
	Match
	startedAt int64 // of its session
	later     int   // how many matches follow it there
}

// Grep searches the logs, so it needs no host and wakes none.
func Grep(ctx context.Context, home registry.Home, query GrepQuery) (Found, error) {
	compiled, err := query.compile()
	if err != nil {
		return Found{}, err
	}
	ids, err := query.ids(home)
	if err != nil {
		return Found{}, err
	}
	found := Found{Matches: []Match{}}
	var ranked []rankedMatch
	var merging sync.Mutex
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxGrepWorkers) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < len(ids) && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				matches, total, problem := Session{home.Dir(ids[i])}.grep(compiled)
				merging.Lock()
				found.Total += total
				if len(matches) > 0 {
					ranked = keepLatest(append(ranked, matches...), compiled.Max)
				}
				if problem != nil {
					found.Warnings = append(found.Warnings, fmt.Sprintf("%s: %v", ids[i], problem))
				}
				merging.Unlock()
			}
		})
	}
	workers.Wait()
	slices.Sort(found.Warnings)
	slices.SortFunc(ranked, func(a, b rankedMatch) int {
		return cmp.Or(cmp.Compare(a.startedAt, b.startedAt), cmp.Compare(a.ID, b.ID), cmp.Compare(b.later, a.later))
	})
	for _, match := range ranked {
		found.Matches = append(found.Matches, match.Match)
	}
	return found, ctx.Err()
}

// Check refuses a query past the limits, or with a bad pattern.
func (q GrepQuery) Check() error {
	_, err := q.compile()
	return err
}

func (q GrepQuery) compile() (search.Query, error) {
	switch {
	case q.Pattern == "":
		return search.Query{}, wire.Errorf(wire.CodeInvalid, "the pattern is empty")
	case q.Context < 0 || q.Context > MaxGrepContext:
		return search.Query{}, wire.Errorf(wire.CodeInvalid, "a context of %d lines is out of range: it goes from 0 to %d", q.Context, MaxGrepContext)
	case q.Max < 0 || q.Max > MaxGrepMatches:
		return search.Query{}, wire.Errorf(wire.CodeInvalid, "a limit of %d matches is out of range: it goes up to %d", q.Max, MaxGrepMatches)
	}
	pattern, err := CompileRegex(q.Pattern)
	if err == nil && q.IgnoreCase {
		pattern, err = CompileRegex("(?i)" + q.Pattern)
	}
	return search.Query{Pattern: pattern, Context: q.Context, Max: cmp.Or(q.Max, DefaultGrepMatches)}, err
}

func (q GrepQuery) ids(home registry.Home) (ids []string, err error) {
	if len(q.Sessions) == 0 {
		return home.IDs()
	}
	for _, ref := range q.Sessions {
		session, err := Open(home, ref)
		if err != nil {
			return nil, err
		}
		ids = append(ids, session.ID())
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

func keepLatest(matches []rankedMatch, limit int) []rankedMatch {
	if len(matches) <= limit {
		return matches
	}
	slices.SortFunc(matches, func(a, b rankedMatch) int {
		return cmp.Or(cmp.Compare(a.later, b.later), cmp.Compare(b.startedAt, a.startedAt), cmp.Compare(a.ID, b.ID))
	})
	return slices.Delete(matches, limit, len(matches))
}

// grep may have matches beside its error.
func (s Session) grep(query search.Query) (matches []rankedMatch, total int, err error) {
	meta, err := s.Dir.Meta()
	if errors.Is(err, fs.ErrNotExist) { // it is starting, or being removed
		return nil, 0, nil
	}
	log, err := scrollback.Open(s.Dir) // the log can be read without the record
	if err != nil {
		return nil, 0, err
	}
	defer log.Close()
	result, err := search.Log(log, query)
	for i, m := range result.Matches {
		match := Match{ID: s.ID(), Name: meta.Name, Text: m.Text, Cursor: Cursor(m.Line), Before: slices.Clone(m.Before), After: slices.Clone(m.After)}
		matches = append(matches, rankedMatch{match, meta.StartedAt, len(result.Matches) - 1 - i})
	}
	if err == nil && (result.Dropped || scrollback.HasStopped(meta.Warning)) {
		err = errors.New("some output was not searched, as the log has rolled or the disk was full")
	}
	return matches, result.Total, err
}
