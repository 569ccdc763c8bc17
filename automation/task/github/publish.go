package github

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"localterm/automation/task/tracker"
)

func byTask(a, b tracker.Record) int {
	return cmp.Or(cmp.Compare(a.Task.Number, b.Task.Number), cmp.Compare(a.Task.Repo, b.Task.Repo))
}

// publish stores a whole poll's records, unless they are the stored ones.
func (p *poll) publish() error {
	stored, err := p.store.Content(p.repo)
	if err != nil || reflect.DeepEqual(stored, p.merge(stored)) {
		return err
	}
	return p.store.UpdateContent(p.repo, func(c *tracker.Content) error {
		*c = p.merge(*c)
		return nil
	})
}

// merge keeps the stored records that are unchanged, and those that a write has made newer than this poll.
func (p *poll) merge(stored tracker.Content) tracker.Content {
	now := time.Now().UnixMilli()
	records := make(map[int]tracker.Record, len(p.records))
	for number, r := range p.records {
		fetched := *r
		fetched.FetchedAt = p.began
		records[number] = fetched
	}
	for _, old := range stored.Records {
		r := records[old.Task.Number]
		r.FetchedAt = old.FetchedAt
		writtenSince := old.FetchedAt > p.began && old.FetchedAt <= now
		if writtenSince || reflect.DeepEqual(r, old) {
			records[old.Task.Number] = old
		}
	}
	return tracker.Content{Records: slices.SortedFunc(maps.Values(records), byTask), Linked: slices.SortedFunc(maps.Values(p.linked), byTask)}
}

// storeRecord puts what a write has done into the cache. edit gets the stored record, or fresh if there is none.
func (c *client) storeRecord(fresh tracker.Record, edit func(*tracker.Record)) error {
	return c.store.UpdateContent(c.repo, func(content *tracker.Content) error {
		i, found := slices.BinarySearchFunc(content.Records, fresh.Task.Number, func(r tracker.Record, number int) int { return cmp.Compare(r.Task.Number, number) })
		if !found {
			content.Records = slices.Insert(content.Records, i, fresh)
		}
		edit(&content.Records[i])
		content.Records[i].FetchedAt = time.Now().UnixMilli()
		return nil
	})
}
