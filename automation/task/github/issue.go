package github

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"localterm/automation/task/tracker"
)

// issueReply is what we use of an issue. A pull request is listed as one too.
type issueReply struct {
	ID            int64
	Number        int
	Title, Body   string
	State         string
	StateReason   string `json:"state_reason"`
	Labels        []labelReply
	Draft         bool
	HTMLURL       string    `json:"html_url"`
	RepositoryURL string    `json:"repository_url"`
	ParentURL     string    `json:"parent_issue_url"`
	UpdatedAt     time.Time `json:"updated_at"`
	PullRequest   *struct {
		MergedAt string `json:"merged_at"`
	} `json:"pull_request"`
	SubIssues *struct {
		Total, Completed int
	} `json:"sub_issues_summary"`
	Dependencies *struct {
		Open  int `json:"blocked_by"`
		Total int `json:"total_blocked_by"`
	} `json:"issue_dependencies_summary"`
}

type labelReply struct{ Name string }

func labelNames(labels []labelReply) (names []string) {
	for _, label := range labels {
		names = append(names, label.Name)
	}
	return names
}

// An item is a record without its links, and what GitHub counts of those. A count is nil on a server that gives none.
type item struct {
	tracker.Record
	ChildCount   *count `json:"child_count,omitempty"`
	BlockerCount *count `json:"blocker_count,omitempty"`
}

type count struct {
	Total int `json:"total,omitempty"`
	Open  int `json:"open,omitempty"`
}

// remoteRef reads repo#number, unless that is malformed or would pass for a local task.
func remoteRef(repo, number string) (tracker.Ref, bool) {
	ref, err := tracker.ParseRef(repo+"#"+number, "")
	if err != nil || ref.IsLocal() {
		return tracker.Ref{}, false
	}
	return ref, true
}

// refAt reads the API's URL of an issue.
func refAt(address string) (tracker.Ref, bool) {
	parts := strings.Split(address, "/")
	if n := len(parts); n >= 4 {
		return remoteRef(parts[n-4]+"/"+parts[n-3], parts[n-1])
	}
	return tracker.Ref{}, false
}

func toItem(i issueReply) (item, error) {
	ref, ok := refAt(i.RepositoryURL + "/issues/" + strconv.Itoa(i.Number))
	if !ok || i.State != tracker.Open && i.State != tracker.Closed {
		return item{}, fmt.Errorf("the reply holds no issue of GitHub's: number %d of %.200q, in the state %.20q", i.Number, i.RepositoryURL, i.State)
	}
	it := item{Record: tracker.Record{
		Task: ref, ID: i.ID, Kind: tracker.Issue, Title: i.Title, Body: i.Body, State: i.State, StateReason: i.StateReason,
		Labels: labelNames(i.Labels), UpdatedAt: i.UpdatedAt.UnixMilli(),
	}}
	if strings.HasPrefix(i.HTMLURL, "https://") || strings.HasPrefix(i.HTMLURL, "http://") { // pages link to it
		it.URL = i.HTMLURL
	}
	it.Parent, _ = refAt(i.ParentURL)
	if i.SubIssues != nil {
		it.ChildCount = &count{i.SubIssues.Total, i.SubIssues.Total - i.SubIssues.Completed}
	}
	if i.Dependencies != nil {
		it.BlockerCount = &count{i.Dependencies.Total, i.Dependencies.Open}
	}
	if i.PullRequest != nil {
		it.Kind = tracker.PR
		it.Closes = closes(&it.Record)
		it.Draft = i.Draft && i.State == tracker.Open
		if i.PullRequest.MergedAt != "" {
			it.State = tracker.Merged
		}
	}
	return it, nil
}

func toItems(issues []issueReply) (items []item, err error) {
	items = make([]item, len(issues))
	for i := 0; i < len(issues) && err == nil; i++ {
		items[i], err = toItem(issues[i])
	}
	return items, err
}
