package githubfake

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// The shapes have each field that GitHub's description requires. Those that localterm ignores hold fillers.

// fill gives o the fields with these names.
func fill(o object, value any, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name] = value
	}
	return o
}

// fillURLs gives o a field NAME_url for each name.
func fillURLs(o object, base, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = base + "/" + name
	}
	return o
}

func timeAt(tick int64) string { return time.Unix(1_700_000_000+tick, 0).UTC().Format(time.RFC3339) }

func nullUnless(present bool, value any) any {
	if present {
		return value
	}
	return nil
}

func (r *repo) owner() string { return strings.Split(r.names[0], "/")[0] }

func (i *issue) merged() bool { return i.Pull != nil && i.Pull.Merged }

func (i *issue) state() string {
	if i.Closed || i.merged() {
		return "closed"
	}
	return "open"
}

func (i *issue) sha() string { return fmt.Sprintf("%040x", i.id) }

func (c *call) repoURL(r *repo) string { return c.base + "/repos/" + r.names[0] }

func (c *call) issueURL(i *issue) string {
	return fmt.Sprintf("%s/issues/%d", c.repoURL(i.repo), i.number)
}

func (c *call) htmlURL(i *issue) string {
	kind := "issues"
	if i.Pull != nil {
		kind = "pull"
	}
	return fmt.Sprintf("http://%s/%s/%s/%d", c.request.Host, i.repo.names[0], kind, i.number)
}

func (c *call) describeUser(id int) object {
	address := fmt.Sprint(c.base, "/users/user", id)
	o := object{"id": id, "node_id": "U", "login": fmt.Sprint("user", id), "type": "User", "site_admin": false, "gravatar_id": nil, "url": address}
	return fillURLs(o, address, "avatar events followers following gists html organizations received_events repos starred subscriptions")
}

func (c *call) describeRepo() object {
	r := c.here
	o := object{
		"id": r.id, "node_id": "R", "full_name": r.names[0], "name": strings.Split(r.names[0], "/")[1], "owner": c.describeUser(1),
		"url": c.repoURL(r), "default_branch": "main", "has_issues": true,
	}
	fill(o, nil, "description homepage language license mirror_url")
	fill(o, false, "private fork archived disabled has_downloads has_projects has_wiki has_pages has_discussions")
	fill(o, 0, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count network_count subscribers_count")
	fill(o, timeAt(r.id), "created_at updated_at pushed_at")
	return fillURLs(o, c.repoURL(r), `archive assignees blobs branches clone collaborators comments commits compare contents contributors
		deployments downloads events forks git git_commits git_refs git_tags hooks html issue_comment issue_events issues keys labels languages
		merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription svn tags teams trees`)
}

func (c *call) describeLabel(name string) object {
	o := object{"id": 1, "node_id": "L", "name": name, "url": c.repoURL(c.here) + "/labels/" + url.PathEscape(name), "color": "ededed", "default": false}
	return fill(o, nil, "description archived_at archived_by")
}

// describeCommon is what an issue and a pull request share.
func (c *call) describeCommon(i *issue) object {
	return fillURLs(object{
		"id": i.id, "node_id": "I", "number": i.number, "title": i.Title, "body": nullUnless(i.Body != "", i.Body), "state": i.state(),
		"url": c.issueURL(i), "html_url": c.htmlURL(i), "labels": describeAll(i.Labels, c.describeLabel),
		"created_at": timeAt(i.created), "updated_at": timeAt(i.updated), "closed_at": nullUnless(i.state() == "closed", timeAt(i.updated)),
		"user": nil, "assignee": nil, "milestone": nil, "locked": false, "comments": 0,
	}, c.issueURL(i), "comments events labels")
}

func countOpen(issues []*issue) int {
	return len(slices.DeleteFunc(slices.Clone(issues), func(i *issue) bool { return i.Closed }))
}

func (c *call) describeIssue(i *issue) object {
	o := c.describeCommon(i)
	o["repository_url"], o["state_reason"] = c.repoURL(i.repo), nullUnless(i.Closed && i.Pull == nil, "completed")
	if i.Pull != nil {
		o["draft"] = i.Pull.Draft
		o["pull_request"] = fillURLs(object{"url": c.issueURL(i), "merged_at": nullUnless(i.merged(), timeAt(i.updated))}, c.htmlURL(i), "diff html patch")
	} else if !c.NoSummaries && !c.NoLinks {
		children, blockers := c.childrenOf(i), c.blockersOf(i)
		completed := len(children) - countOpen(children)
		o["sub_issues_summary"] = object{"total": len(children), "completed": completed, "percent_completed": 100 * completed / max(len(children), 1)}
		o["issue_dependencies_summary"] = object{"blocked_by": countOpen(blockers), "total_blocked_by": len(blockers), "blocking": 0, "total_blocking": 0}
		if parent := c.parentOf(i); parent != nil {
			o["parent_issue_url"] = c.issueURL(parent)
		}
	}
	return o
}

func (c *call) links(names string) object {
	return fill(object{}, object{"href": c.issueURL(c.subject)}, names)
}

func (c *call) describePull() object {
	i, o := c.subject, c.describeCommon(c.subject)
	branch := func(name string) object {
		return object{"label": i.repo.owner() + ":" + name, "ref": name, "sha": i.sha(), "repo": c.describeRepo(), "user": c.describeUser(1)}
	}
	o["id"] = i.created // not that of its issue
	o["head"], o["base"], o["user"], o["author_association"] = branch(i.Pull.Branch), branch("main"), c.describeUser(1), "MEMBER"
	o["draft"], o["merged"], o["merged_at"] = i.Pull.Draft, i.merged(), nullUnless(i.merged(), timeAt(i.updated))
	o["mergeable"], o["mergeable_state"], o["maintainer_can_modify"] = i.Pull.Mergeable, "unknown", false
	o["_links"] = c.links("comments commits statuses html issue review_comments review_comment self")
	fill(o, nil, "merge_commit_sha auto_merge merged_by")
	fill(o, 0, "additions deletions changed_files commits review_comments")
	return fillURLs(o, c.issueURL(i), "commits diff issue patch review_comment review_comments statuses")
}

func (c *call) describeReview(review Review) object {
	return fillURLs(object{
		"id": 1, "node_id": "V", "user": c.describeUser(review.User), "body": "", "state": review.State, "commit_id": c.subject.sha(),
		"_links": c.links("html pull_request"), "author_association": "MEMBER",
	}, c.issueURL(c.subject), "html pull_request")
}

func (c *call) describeChecks() object {
	return object{"total_count": len(c.subject.Pull.Checks), "check_runs": paged(c, c.subject.Pull.Checks, func(conclusion string) object {
		o := object{
			"id": 1, "node_id": "C", "head_sha": c.subject.sha(), "name": "test", "url": c.base, "status": "completed", "conclusion": conclusion, "pull_requests": []object{},
			"output": fill(object{"annotations_count": 0, "annotations_url": c.base}, nil, "title summary text"),
		}
		if conclusion == "" {
			o["status"], o["conclusion"] = "in_progress", nil
		}
		return fill(o, nil, "html_url details_url started_at completed_at external_id check_suite app")
	})}
}

func (c *call) describeStatus() object {
	states, state := c.subject.Pull.Statuses, "success"
	if slices.Contains(states, "failure") || slices.Contains(states, "error") {
		state = "failure"
	} else if len(states) == 0 || slices.Contains(states, "pending") {
		state = "pending"
	}
	statuses := paged(c, states, func(state string) object {
		o := object{"id": 1, "node_id": "S", "state": state, "context": "ci", "url": c.base}
		return fill(fill(o, nil, "description target_url avatar_url"), timeAt(c.subject.created), "created_at updated_at")
	})
	return object{"state": state, "sha": c.subject.sha(), "total_count": len(states), "statuses": statuses, "repository": c.describeRepo(), "commit_url": c.base, "url": c.base}
}
