package githubfake

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

func routes() []route {
	const get, post, remove, pages = http.MethodGet, http.MethodPost, http.MethodDelete, "per_page page"
	return []route{
		{get, "", "", func(c *call) answer { return ok(c.describeRepo()) }},
		{get, "/issues", "state sort direction " + pages, (*call).listIssues},
		{post, "/issues", "", (*call).createIssue},
		{get, "/issues/{number}", "", func(c *call) answer { return ok(c.describeIssue(c.subject)) }},
		{get, "/issues/{number}/sub_issues", pages, ofLinks(func(c *call) answer { return ok(paged(c, c.childrenOf(c.subject), c.describeIssue)) })},
		{post, "/issues/{number}/sub_issues", "", ofLinks((*call).addSubIssue)},
		{get, "/issues/{number}/dependencies/blocked_by", pages, ofLinks(func(c *call) answer { return ok(paged(c, c.blockersOf(c.subject), c.describeIssue)) })},
		{post, "/issues/{number}/dependencies/blocked_by", "", ofLinks((*call).addBlocker)},
		{post, "/issues/{number}/labels", "", (*call).addLabels},
		{remove, "/issues/{number}/labels/{name}", "", (*call).removeLabel},
		{remove, "/labels/{name}", "", (*call).deleteLabel},
		{get, "/pulls/{number}", "", ofPull((*call).describePull)},
		{get, "/pulls/{number}/reviews", pages, ofPull(func(c *call) []object { return paged(c, c.subject.Pull.Reviews, c.describeReview) })},
		{get, "/commits/{sha}/check-runs", pages, ofPull((*call).describeChecks)},
		{get, "/commits/{sha}/status", pages, ofPull((*call).describeStatus)},
	}
}

func ok(body any) answer { return answer{http.StatusOK, body} }

func ofLinks(handle func(*call) answer) func(*call) answer {
	return func(c *call) answer {
		if c.NoLinks || c.subject.Pull != nil {
			return notFound()
		}
		return handle(c)
	}
}

// ofPull serves a route that names a pull request, or its head.
func ofPull[T any](describe func(*call) T) func(*call) answer {
	return func(c *call) answer {
		if c.subject == nil {
			c.subject = c.find(func(i *issue) bool { return i.Pull != nil && i.repo == c.here && i.sha() == c.request.PathValue("sha") })
		}
		if c.subject == nil || c.subject.Pull == nil {
			return notFound()
		}
		return ok(describe(c))
	}
}

func (s *Server) all(yield func(*issue) bool) {
	for _, r := range s.repos {
		for _, i := range r.issues {
			if i.present() && !yield(i) {
				return
			}
		}
	}
}

func (s *Server) find(matches func(*issue) bool) *issue {
	for i := range s.all {
		if matches(i) {
			return i
		}
	}
	return nil
}

func (c *call) parentOf(i *issue) *issue {
	if i.Parent.Repo == "" || c.issue(i.Parent).deleted {
		return nil
	}
	return c.issue(i.Parent)
}

func (c *call) childrenOf(parent *issue) []*issue {
	if c.children == nil {
		c.children = map[*issue][]*issue{}
		for i := range c.all {
			if p := c.parentOf(i); p != nil {
				c.children[p] = append(c.children[p], i)
			}
		}
	}
	return c.children[parent]
}

func (c *call) blockersOf(i *issue) (blockers []*issue) {
	for _, ref := range i.BlockedBy {
		if blocker := c.issue(ref); !blocker.deleted {
			blockers = append(blockers, blocker)
		}
	}
	return blockers
}

func (c *call) listIssues() answer {
	query := c.request.URL.Query()
	state, sort, direction := cmp.Or(query.Get("state"), "open"), cmp.Or(query.Get("sort"), "created"), cmp.Or(query.Get("direction"), "desc")
	if !slices.Contains([]string{"open", "closed", "all"}, state) || sort != "created" || direction != "asc" && direction != "desc" {
		return invalid("Invalid state, sort or direction")
	}
	issues := slices.DeleteFunc(slices.Clone(c.here.issues), func(i *issue) bool { return !i.present() || state != "all" && state != i.state() })
	slices.SortFunc(issues, func(a, b *issue) int { return cmp.Compare(a.created, b.created) })
	if direction == "desc" {
		slices.Reverse(issues)
	}
	return ok(paged(c, issues, c.describeIssue))
}

func (c *call) createIssue() answer {
	var body struct{ Title, Body string }
	if !c.read(&body) || strings.TrimSpace(body.Title) == "" {
		return invalid("An issue needs a title")
	}
	return answer{http.StatusCreated, c.describeIssue(c.add(c.here, Issue{Title: body.Title, Body: body.Body}))}
}

// linked is the other issue whose id is the body's one field, or nil.
func (c *call) linked(field string) *issue {
	var body map[string]int64
	if !c.read(&body) || len(body) != 1 {
		return nil
	}
	return c.find(func(i *issue) bool { return i.id == body[field] && i.Pull == nil && i != c.subject })
}

func (c *call) addSubIssue() answer {
	switch child := c.linked("sub_issue_id"); {
	case child == nil:
		return invalid("sub_issue_id is not the id of another issue")
	case c.parentOf(child) != nil || child.repo.owner() != c.here.owner() || len(c.childrenOf(c.subject)) >= 100:
		return invalid("The issue has a parent or another owner, or the parent is full")
	default:
		child.Parent, c.children = c.subject.ref(), nil
		return answer{http.StatusCreated, c.describeIssue(c.subject)}
	}
}

func (c *call) addBlocker() answer {
	blocker := c.linked("issue_id")
	if blocker == nil || slices.Contains(c.blockersOf(c.subject), blocker) {
		return invalid("issue_id is not the id of a new blocker")
	}
	c.subject.BlockedBy = append(slices.Clone(c.subject.BlockedBy), blocker.ref())
	return answer{http.StatusCreated, c.describeIssue(c.subject)}
}

func (c *call) addLabels() answer {
	var body struct{ Labels []string }
	if !c.read(&body) || len(body.Labels) == 0 || slices.ContainsFunc(body.Labels, func(name string) bool { return utf8.RuneCountInString(name) > 50 }) {
		return invalid("labels must be names of up to 50 characters")
	}
	for _, label := range body.Labels {
		if !slices.Contains(c.subject.Labels, label) {
			c.subject.Labels = append(slices.Clone(c.subject.Labels), label)
		}
	}
	c.touch(c.subject)
	return ok(describeAll(c.subject.Labels, c.describeLabel))
}

// drop takes the request's label out of labels, and says whether it was there.
func (c *call) drop(labels *[]string) bool {
	i := slices.Index(*labels, c.request.PathValue("name"))
	if i >= 0 {
		*labels = slices.Delete(slices.Clone(*labels), i, i+1)
	}
	return i >= 0
}

func (c *call) removeLabel() answer {
	if !c.drop(&c.subject.Labels) {
		return refusal(http.StatusNotFound, "Label does not exist")
	}
	c.touch(c.subject)
	return ok(describeAll(c.subject.Labels, c.describeLabel))
}

func (c *call) deleteLabel() answer {
	if !c.drop(&c.here.labels) {
		return notFound()
	}
	for _, i := range c.here.issues {
		c.drop(&i.Labels)
	}
	return answer{status: http.StatusNoContent}
}
