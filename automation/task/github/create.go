package github

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"localterm/automation/task/tracker"
)

const maxSubIssues = 100

// CreateIssue makes an issue with its links, and puts it in the cache. If it exists but something
// failed after that, it is returned with an error that names it. Otherwise the record is zero.
func CreateIssue(ctx context.Context, store *tracker.Store, repo string, draft tracker.Draft) (tracker.Record, error) {
	c, err := open(store, repo)
	if err != nil {
		return tracker.Record{}, err
	}
	parent, blockers, err := c.checkDraft(draft)
	if err != nil {
		return tracker.Record{}, err
	}
	r, err := c.postIssue(ctx, draft)
	if err != nil {
		return tracker.Record{}, err
	}
	r.Task.Repo = c.repo.Name // if the repository has a new name, the next poll takes it
	r.FetchedAt = time.Now().UnixMilli()
	storeRecord := func() error { return c.storeRecord(r, func(stored *tracker.Record) { *stored = r }) }
	err = storeRecord()
	if parent != nil || len(blockers) > 0 {
		err = c.link(ctx, &r, parent, blockers)
		err = errors.Join(err, storeRecord())
	}
	if err != nil {
		return r, fmt.Errorf("%s was created, but: %w", r.Task, err)
	}
	return r, nil
}

// checkDraft finds the issues that a draft links to, and refuses those that GitHub would.
func (c *client) checkDraft(draft tracker.Draft) (parent *tracker.Record, blockers []*tracker.Record, err error) {
	x, err := c.store.Index()
	if err == nil {
		err = errors.Join(x.Readable(c.repo.Name), draft.Check(x))
	}
	if err != nil {
		return nil, nil, err
	}
	for _, ref := range draft.BlockedBy {
		if r := x.Get(ref); !slices.Contains(blockers, r) {
			blockers = append(blockers, r)
		}
	}
	parent = x.Get(draft.Parent)
	for _, r := range append([]*tracker.Record{parent}, blockers...) {
		switch {
		case r == nil:
		case r.Task.IsLocal():
			return nil, nil, fmt.Errorf("an issue on GitHub cannot link to %s, which is a local task", r.Task)
		case x.Repo(r.Task.Repo).APIURL != c.repo.APIURL:
			return nil, nil, fmt.Errorf("an issue of %s cannot link to %s, which is on another server", c.repo.Name, r.Task)
		case r.Kind != tracker.Issue:
			return nil, nil, fmt.Errorf("an issue on GitHub cannot link to %s, which is a pull request", r.Task)
		case r == parent && !strings.EqualFold(ownerOf(x.Canonical(r.Task).Repo), ownerOf(c.repo.Name)):
			return nil, nil, fmt.Errorf("an issue of %s cannot be a part of %s, which has another owner", c.repo.Name, r.Task)
		case r == parent && len(r.Children) >= maxSubIssues:
			return nil, nil, fmt.Errorf("%s has %d sub-issues, which is GitHub's limit", r.Task, maxSubIssues)
		}
	}
	return parent, blockers, nil
}

func ownerOf(repo string) string {
	owner, _, _ := strings.Cut(repo, "/")
	return owner
}

func (c *client) postIssue(ctx context.Context, draft tracker.Draft) (tracker.Record, error) {
	var created issueReply
	var it item
	err := c.call(ctx, http.MethodPost, c.url("/issues"), map[string]string{"title": strings.TrimSpace(draft.Title), "body": draft.Body}, &created)
	unknown := mayHaveHappened(err)
	if err == nil {
		it, err = toItem(created)
		unknown = err != nil
	}
	if unknown {
		err = fmt.Errorf("the issue may have been created, so look for it after `localterm repo sync %s` before you try again: %w", c.repo.Name, err)
	}
	return it.Record, err
}

func mayHaveHappened(err error) bool {
	if refused, ok := errors.AsType[*statusError](err); ok {
		return refused.status >= http.StatusInternalServerError
	} else if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return false
	}
	return errors.Is(err, errUnanswered)
}

// link stops at the first failure, and names all that is then missing. GitHub takes ids here, not numbers.
func (c *client) link(ctx context.Context, r, parent *tracker.Record, blockers []*tracker.Record) (err error) {
	var missing []string
	if parent != nil {
		err = c.call(ctx, http.MethodPost, c.urlIn(parent.Task.Repo, "/issues/%d/sub_issues", parent.Task.Number), map[string]int64{"sub_issue_id": r.ID}, nil)
		if err == nil {
			r.Parent = parent.Task
		} else {
			missing = append(missing, "its parent "+parent.Task.String())
		}
	}
	for _, blocker := range blockers {
		if err == nil {
			err = c.call(ctx, http.MethodPost, c.url("/issues/%d/dependencies/blocked_by", r.Task.Number), map[string]int64{"issue_id": blocker.ID}, nil)
		}
		if err == nil {
			r.BlockedBy = append(r.BlockedBy, blocker.Task)
		} else {
			missing = append(missing, "its blocker "+blocker.Task.String())
		}
	}
	if err != nil {
		return fmt.Errorf("it lacks %s: %w", strings.Join(missing, ", "), err)
	}
	return nil
}
