package assign

import (
	"cmp"
	"time"

	"localterm/automation/task/tracker"
	"localterm/registry/schema"
)

// Limits of Issues.
const (
	DefaultIssues = 50
	MaxIssues     = 1000
)

// Summary is a record without its body and links.
type Summary struct {
	Task      string   `json:"task"`
	Repo      string   `json:"repo"`
	Number    int      `json:"number"`
	Kind      string   `json:"kind"`
	Title     string   `json:"title"`
	State     string   `json:"state"`
	URL       *string  `json:"url"`
	Labels    []string `json:"labels"`
	UpdatedAt int64    `json:"updated_at"`
	// FetchedAt is when the provider last confirmed it. A local task is always current.
	FetchedAt int64 `json:"fetched_at"`

	Branch   string `json:"branch,omitempty"`
	Draft    bool   `json:"draft,omitempty"`
	CI       string `json:"ci,omitempty"`
	Conflict *bool  `json:"conflict,omitempty"`
	Review   string `json:"review,omitempty"`
}

// Detail is a whole record.
type Detail struct {
	Summary
	Body        string        `json:"body"`
	StateReason string        `json:"state_reason,omitempty"`
	Parent      *tracker.Ref  `json:"parent"`
	BlockedBy   []tracker.Ref `json:"blocked_by"`
	Closes      []tracker.Ref `json:"closes,omitempty"`
	PR          *Summary      `json:"pr"` // that closes an issue
	Done        bool          `json:"done"`
}

// Summarize gives nil for nil.
func Summarize(index *tracker.Index, r *tracker.Record) *Summary {
	if r == nil {
		return nil
	}
	ref := index.Canonical(r.Task)
	repo := index.Repo(ref.Repo)
	fetched := r.FetchedAt
	if ref.IsLocal() {
		fetched = time.Now().UnixMilli()
	} else if repo != nil {
		fetched = max(fetched, repo.PolledAt)
	}
	return &Summary{
		Task: ref.String(), Repo: ref.Repo, Number: ref.Number, Kind: r.Kind, Title: r.Title, State: r.State, URL: schema.OrNull(r.URL),
		Labels: append([]string{}, r.Labels...), UpdatedAt: r.UpdatedAt, FetchedAt: fetched,
		Branch: r.Branch, Draft: r.Draft, CI: r.CI, Conflict: r.Conflict, Review: r.Review,
	}
}

// Describe gives nil for nil.
func Describe(index *tracker.Index, r *tracker.Record) *Detail {
	if r == nil {
		return nil
	}
	d := &Detail{
		Summary: *Summarize(index, r), Body: r.Body, StateReason: r.StateReason, Parent: schema.OrNull(r.Parent),
		BlockedBy: append([]tracker.Ref{}, r.BlockedBy...), Closes: r.Closes, Done: index.Done(r.Task),
	}
	if r.Kind == tracker.Issue {
		d.PR = Summarize(index, index.PullRequest(r.Task))
	}
	return d
}

// Found is the answer to a question about one record. A miss has a Reason in place of the Detail.
type Found struct {
	Found bool `json:"found"`
	*Detail
	Reason   string   `json:"reason,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func warningsOf(index *tracker.Index, name string) []string {
	if repo := index.Repo(name); repo != nil && repo.Warning(time.Now()) != "" {
		return []string{repo.Warning(time.Now())}
	}
	return nil
}

// Record reads one from the cache. kind is what it must be, or "".
func (m Manager) Record(ref tracker.Ref, kind string) (Found, error) {
	index, err := m.Tracker.Index()
	if err == nil {
		err = index.Readable(ref.Repo)
	}
	if err != nil {
		return Found{}, err
	}
	found := Found{Warnings: warningsOf(index, ref.Repo)}
	r, miss := index.Need(ref)
	switch {
	case miss != nil:
		found.Reason = miss.Error()
	case kind != "" && r.Kind != kind:
		found.Reason = ref.String() + " is " + map[string]string{tracker.Issue: "an issue", tracker.PR: "a pull request"}[r.Kind]
	default:
		found.Found = true
		found.Detail = Describe(index, r)
	}
	return found, nil
}

// Listing is a repository's issues. One that is not known has a Reason.
type Listing struct {
	Found    bool       `json:"found"`
	Repo     string     `json:"repo"`
	Issues   []*Summary `json:"issues"`
	Total    int        `json:"total"` // before the limit
	Reason   string     `json:"reason,omitempty"`
	Warnings []string   `json:"warnings,omitempty"`
}

// Issues lists those of a repository (all for "") in a state (open for ""), the most recently updated first.
func (m Manager) Issues(repo, state string, limit int) (Listing, error) {
	index, err := m.Tracker.Index()
	if err == nil {
		err = index.Readable(repo)
	}
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Repo: repo, Issues: []*Summary{}, Warnings: warningsOf(index, repo)}
	if repo == "" {
		listing.Warnings = index.Warnings(time.Now())
	} else if index.Repo(repo) == nil {
		listing.Reason = tracker.ErrNoRepo(repo).Error()
		return listing, nil
	}
	issues := index.Issues(repo, cmp.Or(state, tracker.Open))
	listing.Found = true
	listing.Total = len(issues)
	for _, r := range issues[:min(len(issues), limit)] {
		listing.Issues = append(listing.Issues, Summarize(index, r))
	}
	return listing, nil
}
