package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"localterm/automation/task/tracker"
)

// pollTimeout bounds a poll. The next one goes on from the pages that it got.
const pollTimeout = 20 * time.Minute

// A poll reads a whole repository once.
type poll struct {
	*client
	cache        *cache
	began        int64
	reserveUntil int64
	records      map[int]*tracker.Record
	linked       map[tracker.Ref]tracker.Record
}

func (p *poll) run(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	defer func() { err = errors.Join(err, p.cache.save(err == nil)) }()
	stored, err := p.store.Content(p.repo)
	if err != nil {
		return err
	}
	name, _, err := query[repoReply, string]{url: p.url(""), keep: repoReply.name}.get(ctx, p)
	if err = p.explainNoAccess(err); err == nil {
		err = p.rename(name)
	}
	if err != nil {
		return err
	}
	items, err := p.listIssues(ctx, stored)
	if err != nil {
		return err
	}
	if err := p.addLinks(ctx, items); err != nil {
		return err
	}
	if err := p.addPulls(ctx); err != nil {
		return err
	}
	return p.publish()
}

// getUnlessReserved is a GET that respects the reserve.
func (p *poll) getUnlessReserved(ctx context.Context, address, etag string) (reply, error) {
	if p.reserveUntil > time.Now().UnixMilli() {
		return reply{}, p.errReserve(p.reserveUntil)
	}
	r, err := p.send(ctx, http.MethodGet, address, etag, nil)
	if err == nil || isGone(err) {
		p.reserveUntil = r.reserveUntil()
	}
	return r, err
}

// listIssues fills p.records. Oldest first, an edit changes one page and a new issue only the last.
func (p *poll) listIssues(ctx context.Context, stored tracker.Content) ([]item, error) {
	listing := func(direction string, size int) query[[]issueReply, []item] {
		return query[[]issueReply, []item]{url: p.url("/issues?state=all&sort=created&direction=%s&per_page=%d", direction, size), keep: toItems}
	}
	items, err := list(ctx, p, listing("asc", pageSize), func(last item) (bool, error) {
		newest, _, err := listing("desc", 1).get(ctx, p)
		return len(newest) == 1 && newest[0].ID == last.ID, err
	})
	if err != nil {
		return nil, err
	}
	listed := map[int]bool{}
	for _, it := range items {
		listed[it.Task.Number] = true
	}
	for _, old := range stored.Records {
		if !listed[old.Task.Number] {
			it, err := p.lookUpMissing(ctx, old)
			if err != nil {
				return nil, err
			}
			items = append(items, it)
		}
	}
	for i := range items {
		items[i].Task.Repo = p.repo.Name
		p.records[items[i].Task.Number] = &items[i].Record
	}
	return items, nil
}

// lookUpMissing finds out why the listing lacks a record. It may only have slipped between two pages.
func (p *poll) lookUpMissing(ctx context.Context, old tracker.Record) (item, error) {
	if old.Gone() {
		return item{Record: old}, nil
	}
	gone := item{Record: tracker.Record{Task: old.Task, ID: old.ID, Kind: old.Kind, Title: old.Title, State: tracker.Deleted, UpdatedAt: p.began}}
	q := query[issueReply, item]{url: p.url("/issues/%d", old.Task.Number), keep: toItem}
	if p.cache.Pages[q.url].Stamp == tracker.Deleted { // as a poll found that was then cut short
		q.stamp = tracker.Deleted
	}
	it, _, err := q.get(ctx, p)
	if isGone(err) {
		data, err := json.Marshal(gone)
		p.cache.put(q.url, page{Data: data, Stamp: tracker.Deleted, CheckedAt: p.began})
		return gone, err
	} else if err == nil && (!p.isOurs(it.Task) || it.Task.Number != old.Task.Number) {
		gone.State = tracker.Moved
		gone.MovedTo = it.Task
		return gone, nil
	}
	return it, err
}

func (c *client) isOurs(ref tracker.Ref) bool { return strings.EqualFold(ref.Repo, c.repo.Name) }

// addLinks reads sub-issues and dependencies.
func (p *poll) addLinks(ctx context.Context, items []item) (err error) {
	for i := range items {
		it := &items[i]
		if it.Kind != tracker.Issue || it.Gone() {
			continue
		}
		it.Children, err = p.links(ctx, it, "sub_issues", it.ChildCount)
		if err != nil {
			return err
		}
		it.BlockedBy, err = p.links(ctx, it, "dependencies/blocked_by", it.BlockerCount)
		if err != nil {
			return err
		}
		for _, ref := range it.Children { // not every server names an issue's parent
			if child := p.records[ref.Number]; child != nil && p.isOurs(ref) && !child.Gone() {
				child.Parent = it.Task
			}
		}
	}
	return nil
}

func (p *poll) links(ctx context.Context, of *item, feature string, counted *count) (refs []tracker.Ref, err error) {
	issue := p.url("/issues/%d", of.Task.Number)
	q := query[[]issueReply, []item]{url: fmt.Sprintf("%s/%s?per_page=%d", issue, feature, pageSize), keep: p.toLinks, stamp: fmt.Sprint(of.UpdatedAt, counted)}
	_, known := p.cache.Pages[q.url]
	hasNone := counted != nil && counted.Total == 0
	isNewAndClosed := of.State != tracker.Open && !known
	notWorthAsking := counted == nil && (p.cache.denies(feature) || isNewAndClosed)
	if hasNone || notWorthAsking {
		return nil, nil
	}
	fitsOnePage := func(item) (bool, error) { return counted == nil || counted.Total <= pageSize, nil }
	others, err := list(ctx, p, q, fitsOnePage)
	if slices.ContainsFunc(others, p.hasMoved) { // which changes no count
		q.stamp += tracker.Moved
		others, err = list(ctx, p, q, fitsOnePage)
	}
	if isGone(err) {
		if _, err = p.getUnlessReserved(ctx, issue, ""); err == nil && counted == nil { // the issue is there, so the feature is not
			p.cache.deny(feature)
		} else if isGone(err) {
			err = nil
		}
	}
	for _, other := range others {
		refs = append(refs, other.Task)
		if !p.isOurs(other.Task) && other.UpdatedAt >= p.linked[other.Task].UpdatedAt {
			p.linked[other.Task] = other.Record
		}
	}
	return refs, err
}

func (p *poll) hasMoved(it item) bool {
	r := p.records[it.Task.Number]
	return r != nil && p.isOurs(it.Task) && r.State == tracker.Moved
}

// toLinks keeps only the names of this repository's issues, as the listing has the rest.
func (p *poll) toLinks(issues []issueReply) ([]item, error) {
	items, err := toItems(issues)
	for i, it := range items {
		if p.isOurs(it.Task) {
			items[i] = item{Record: tracker.Record{Task: it.Task}}
		}
	}
	return items, err
}
