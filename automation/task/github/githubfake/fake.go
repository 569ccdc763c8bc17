// Package githubfake is the part of GitHub's REST API that localterm uses, for tests and benchmarks.
// It refuses whatever else it is asked. Its methods panic for a repository or an issue that it lacks.
package githubfake

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"localterm/automation/task/tracker"
)

// HourlyLimit is how many counted requests a new Server allows.
const HourlyLimit = 5000

// Issue is an issue or, with Pull, a pull request.
type Issue struct {
	Title, Body string
	Closed      bool
	Labels      []string
	Parent      tracker.Ref
	BlockedBy   []tracker.Ref
	Pull        *Pull
}

// Pull is what a pull request has beyond an issue.
type Pull struct {
	Branch        string
	Draft, Merged bool
	Mergeable     *bool
	Checks        []string // each run's conclusion, or "" while it runs
	Statuses      []string // each one's state
	Reviews       []Review
}

// Review has a State such as APPROVED.
type Review struct {
	User  int
	State string
}

// Request is a line of the log. URL has no origin.
type Request struct {
	Method, URL string
	Status      int
	At          time.Time
}

// Server is an http.Handler. Set its fields before it serves.
type Server struct {
	Token  string
	Prefix string // as /api/v3 for GitHub Enterprise
	// As on older servers: NoSummaries leaves an issue's parent and counts out, and NoLinks their routes too.
	NoSummaries, NoLinks bool

	routes *http.ServeMux

	mu        sync.Mutex // guards the rest
	repos     []*repo
	ticks     int64 // the source of ids and times
	log       []Request
	remaining int
	resetAt   time.Time
	intercept func(http.ResponseWriter, *http.Request) bool
}

type repo struct {
	id     int64
	names  []string // the current one first
	issues []*issue // by number, from 1
	labels []string
}

type issue struct {
	Issue
	repo             *repo
	number           int
	id               int64
	created, updated int64
	deleted          bool
	movedTo          *issue
}

// New makes a server that takes this token, and has these repositories.
func New(token string, repos ...string) *Server {
	s := &Server{Token: token, remaining: HourlyLimit, resetAt: time.Now().Add(time.Hour)}
	s.routes = s.newRoutes()
	for _, name := range repos {
		s.repos = append(s.repos, &repo{id: s.tick(), names: []string{name}})
	}
	return s
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) tick() int64 {
	s.ticks++
	return s.ticks
}

func (s *Server) repo(name string) *repo {
	for _, r := range s.repos {
		if slices.ContainsFunc(r.names, func(other string) bool { return strings.EqualFold(other, name) }) {
			return r
		}
	}
	return nil
}

// issue follows transfers.
func (s *Server) issue(ref tracker.Ref) *issue {
	i := s.repo(ref.Repo).issues[ref.Number-1]
	for i.movedTo != nil {
		i = i.movedTo
	}
	return i
}

func (i *issue) ref() tracker.Ref { return tracker.Ref{Repo: i.repo.names[0], Number: i.number} }

func (i *issue) present() bool { return !i.deleted && i.movedTo == nil }

func (s *Server) add(r *repo, content Issue) *issue {
	const firstID = 3_000_000_000 // past 32 bits, and far from any number
	now := s.tick()
	i := &issue{Issue: content, repo: r, number: len(r.issues) + 1, id: firstID + now, created: now}
	r.issues = append(r.issues, i)
	s.touch(i)
	return i
}

func (s *Server) touch(i *issue) {
	i.updated = s.tick()
	for _, label := range i.Labels {
		if !slices.Contains(i.repo.labels, label) {
			i.repo.labels = append(i.repo.labels, label)
		}
	}
}

// Add gives an issue or pull request the repository's next number.
func (s *Server) Add(repo string, content Issue) tracker.Ref {
	defer s.lock()()
	return s.add(s.repo(repo), content).ref()
}

// Edit changes an issue or pull request, and its updated_at.
func (s *Server) Edit(ref tracker.Ref, edit func(*Issue)) {
	defer s.lock()()
	edit(&s.issue(ref).Issue)
	s.touch(s.issue(ref))
}

// Get is an issue as it stands.
func (s *Server) Get(ref tracker.Ref) Issue {
	defer s.lock()()
	content := s.issue(ref).Issue
	content.Labels, content.BlockedBy = slices.Clone(content.Labels), slices.Clone(content.BlockedBy)
	return content
}

// Count is how many numbers a repository has given out.
func (s *Server) Count(repo string) int {
	defer s.lock()()
	return len(s.repo(repo).issues)
}

// Labels is those that a repository defines, used or not.
func (s *Server) Labels(repo string) []string {
	defer s.lock()()
	return slices.Clone(s.repo(repo).labels)
}

// Delete makes an issue answer 410.
func (s *Server) Delete(ref tracker.Ref) {
	defer s.lock()()
	s.issue(ref).deleted = true
}

// Transfer moves an issue to another repository, where it keeps the time of its creation.
func (s *Server) Transfer(ref tracker.Ref, to string) tracker.Ref {
	defer s.lock()()
	old := s.issue(ref)
	old.movedTo = s.add(s.repo(to), old.Issue)
	old.movedTo.created = old.created
	return old.movedTo.ref()
}

// Rename leaves the old name as a redirect.
func (s *Server) Rename(from, to string) {
	defer s.lock()()
	r := s.repo(from)
	r.names = slices.Insert(r.names, 0, to)
}

// SetRemaining sets what is left of the hourly limit, and when it is full again. A 304 is free.
func (s *Server) SetRemaining(requests int, reset time.Duration) {
	defer s.lock()()
	s.remaining, s.resetAt = requests, time.Now().Add(reset)
}

// Intercept shows each request to answer first, which returns whether it has answered. nil ends that.
// It replaces what Throttle or FailWrite set, and may call the server's other methods.
func (s *Server) Intercept(answer func(http.ResponseWriter, *http.Request) bool) {
	defer s.lock()()
	s.intercept = answer
}

// Throttle answers the next request with a secondary rate limit. Its Retry-After is left out if "".
func (s *Server) Throttle(status int, retryAfter string) {
	s.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		s.Intercept(nil)
		if retryAfter != "" {
			w.Header().Set("Retry-After", retryAfter)
		}
		Refuse(w, status, "You have exceeded a secondary rate limit.")
		return true
	})
}

// FailWrite answers the nth write from now with status, and does not carry it out.
func (s *Server) FailWrite(n, status int) {
	s.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		defer s.lock()()
		if r.Method == http.MethodGet {
			return false
		}
		n--
		if n == 0 {
			Refuse(w, status, http.StatusText(status))
		}
		return n == 0
	})
}

// Requests is the log since the last call.
func (s *Server) Requests() []Request {
	defer s.lock()()
	log := s.log
	s.log = nil
	return log
}
