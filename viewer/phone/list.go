package phone

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"localterm/host/client"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
)

// An entry is one session in the owner's list.
type entry struct {
	summary
	Path     string `json:"path"`
	LastLine string `json:"last_line"`
	AgeMS    int64  `json:"age_ms"` // since it last did anything
}

// An ending names the end of a session, after which its last line stays as it is.
type ending struct {
	id string
	at int64
}

func (s *Server) serveList(w http.ResponseWriter, r *http.Request) {
	statuses, _, err := client.List(r.Context(), s.home)
	if err != nil {
		refuse(w, r, err)
		return
	}
	s.mu.Lock()
	known := s.lastLines
	s.mu.Unlock()
	entries := []entry{}
	lastLines := map[ending]string{}
	now := time.Now().UnixMilli()
	for _, status := range statuses {
		if status.Owner == registry.OneShotOwner {
			continue
		}
		session := client.Session{Dir: s.home.Dir(status.ID)}
		e := entry{summary: summarizeWithCard(session, status), Path: "/view/" + status.Token, AgeMS: now - max(status.StartedAt, status.LastByteAt, status.EndedAt)}
		end := ending{status.ID, status.EndedAt}
		if status.Status == registry.Running {
			e.describeRunning(r.Context(), session, status)
		} else {
			line, cached := known[end]
			if !cached {
				line = lastLine(r.Context(), session)
			}
			e.LastLine = line
			lastLines[end] = line
		}
		entries = append(entries, e)
	}
	if r.Context().Err() == nil {
		s.mu.Lock()
		s.lastLines = lastLines
		s.mu.Unlock()
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(a.rank()-b.rank(), cmp.Compare(a.sortAge(), b.sortAge())) })
	writeJSON(w, http.StatusOK, entries)
}

func (e *entry) describeRunning(ctx context.Context, session client.Session, status wire.Status) {
	hostAnswers := status.Warning == "" || status.Activity != ""
	switch {
	case e.Question != "":
		e.LastLine = text.Shorten(e.Question, 200)
	case hostAnswers: // one that does not would hold the list up
		e.LastLine = lastLine(ctx, session)
	}
}

// rank is lower for a session that needs a person more.
func (e entry) rank() int {
	return slices.Index([]string{kindPassword, kindQuestion, kindWaiting, kindWorking, kindFailed, kindExited}, e.Kind)
}

// sortAge keeps sessions that print all the time from trading places.
func (e entry) sortAge() int64 {
	if e.Kind == kindWorking {
		return 0
	}
	return e.AgeMS
}

// lastLine prefers a line with words to a bare prompt or a rule.
func lastLine(ctx context.Context, session client.Session) (line string) {
	tail, _ := session.Tail(ctx, client.TailQuery{Lines: 10}) // the entry is of use without it
	for _, candidate := range slices.Backward(slices.Concat(tail.Lines, tail.Partial)) {
		candidate = text.Shorten(strings.TrimSpace(candidate), 200)
		if strings.ContainsFunc(candidate, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			return candidate
		}
		line = cmp.Or(line, candidate)
	}
	return line
}
