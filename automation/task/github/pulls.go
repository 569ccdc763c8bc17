package github

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"localterm/automation/task/tracker"
)

// maxOpenPulls is how many pull requests get their checks and reviews read, at four requests each.
const maxOpenPulls = 200

type pullReply struct {
	State     string `json:"state"`
	Merged    bool   `json:"merged"`
	Draft     bool   `json:"draft"`
	Mergeable *bool  `json:"mergeable"`
	Head      struct {
		Ref string `json:"ref"`
		SHA string `json:"sha"`
	} `json:"head"`
}

type checksReply struct {
	Runs []struct{ Status, Conclusion string } `json:"check_runs"`
}

type statusReply struct {
	State string `json:"state"`
	Total int    `json:"total_count"`
}

type reviewReply struct {
	State string `json:"state"`
	User  struct {
		ID int64 `json:"id"`
	} `json:"user"`
}

func keepWhole[T any](reply T) (T, error) { return reply, nil }

// addPulls completes the most recently updated of the open pull requests.
func (p *poll) addPulls(ctx context.Context) error {
	open := slices.DeleteFunc(slices.Collect(maps.Values(p.records)), func(r *tracker.Record) bool { return r.Kind != tracker.PR || r.State != tracker.Open })
	slices.SortFunc(open, func(a, b *tracker.Record) int {
		return cmp.Or(cmp.Compare(b.UpdatedAt, a.UpdatedAt), cmp.Compare(b.Task.Number, a.Task.Number))
	})
	for _, pr := range open[:min(len(open), maxOpenPulls)] {
		if err := p.ifAllowed("pulls", func() error { return p.addPull(ctx, pr) }); err != nil {
			return err
		}
	}
	return nil
}

// ifAllowed reads what a token may have no right to, or what may have just been deleted. Neither fails the poll.
func (p *poll) ifAllowed(feature string, read func() error) error {
	if p.cache.denies(feature) {
		return nil
	}
	err := read()
	if hasStatus(err, http.StatusForbidden) {
		p.cache.deny(feature)
	} else if !isGone(err) && !hasStatus(err, http.StatusUnprocessableEntity) {
		return err
	}
	return nil
}

func (p *poll) addPull(ctx context.Context, pr *tracker.Record) error {
	pull, _, err := query[pullReply, pullReply]{url: p.url("/pulls/%d", pr.Task.Number), keep: keepWhole[pullReply]}.get(ctx, p)
	if err != nil {
		return err
	}
	if pull.State == tracker.Closed { // since it was listed
		pr.State = tracker.Closed
		pr.Draft = false
		if pull.Merged {
			pr.State = tracker.Merged
		}
		return nil
	}
	pr.Branch = pull.Head.Ref
	pr.Draft = pull.Draft
	if pull.Mergeable != nil {
		pr.Conflict = new(!*pull.Mergeable)
	}
	err = p.ifAllowed("checks", func() (err error) {
		pr.CI, err = p.ci(ctx, pull.Head.SHA)
		return err
	})
	if err != nil {
		return err
	}
	reviews, err := list(ctx, p, query[[]reviewReply, []reviewReply]{
		url: p.url("/pulls/%d/reviews?per_page=%d", pr.Task.Number, pageSize), keep: keepWhole[[]reviewReply],
	}, neverKnownLast)
	pr.Review = verdict(reviews)
	return err
}

func (p *poll) ci(ctx context.Context, sha string) (string, error) {
	commit := "/commits/" + url.PathEscape(sha)
	results, err := list(ctx, p, query[checksReply, []string]{url: p.url("%s/check-runs?per_page=%d", commit, pageSize), keep: checksReply.results}, neverKnownLast)
	if err != nil {
		return "", err
	}
	status, _, err := query[statusReply, statusReply]{url: p.url("%s/status", commit), keep: keepWhole[statusReply]}.get(ctx, p)
	if err != nil {
		return "", err
	}
	if status.Total > 0 { // with none, it says pending
		results = append(results, status.State)
	}
	for _, worst := range []string{tracker.CIFailing, tracker.CIPending, tracker.CIPassing} {
		if slices.Contains(results, worst) {
			return worst, nil
		}
	}
	return tracker.CINone, nil
}

func (c checksReply) results() (results []string, _ error) {
	for _, run := range c.Runs {
		switch {
		case run.Status != "completed":
			results = append(results, tracker.CIPending)
		case run.Conclusion == "success" || run.Conclusion == "neutral" || run.Conclusion == "skipped":
			results = append(results, tracker.CIPassing)
		default:
			results = append(results, tracker.CIFailing)
		}
	}
	return results, nil
}

// verdict goes by each reviewer's latest review. Comments do not count.
func verdict(reviews []reviewReply) (result string) {
	last := map[int64]string{}
	for _, review := range reviews {
		if review.State != "COMMENTED" && review.State != "PENDING" {
			last[review.User.ID] = review.State
		}
	}
	for _, state := range last {
		switch state {
		case "CHANGES_REQUESTED":
			return tracker.ChangesRequested
		case "APPROVED":
			result = tracker.Approved
		}
	}
	return result
}
