package github

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"time"

	"localterm/automation/task/tracker"
	"localterm/registry"
	"localterm/registry/atomicfile"
)

const (
	cacheVersion = 1
	pageSize     = 100
	maxPages     = tracker.MaxRecords / pageSize
	// recheckGap is how long a poll believes a page whose stamp is unchanged, or that a feature is denied.
	recheckGap = time.Hour
)

// A cache is the replies that a repository's records are rebuilt from. Whoever holds the repository's lock may write it.
type cache struct {
	atomicfile.Versioned
	Pages map[string]page `json:"pages"` // by URL
	// Denied is when the server last refused a feature that a poll can do without.
	Denied map[string]int64 `json:"denied"`

	path    string
	changed bool
	used    map[string]bool
}

type page struct {
	ETag string          `json:"etag,omitempty"`
	Next string          `json:"next,omitempty"`
	Data json.RawMessage `json:"data"` // what we use of the reply
	// Stamp is the state of the issue whose links these are, as of CheckedAt.
	Stamp     string `json:"stamp,omitempty"`
	CheckedAt int64  `json:"checked_at,omitempty"`
}

func (c *client) cachePath() string {
	return c.store.Home.Path(tracker.Folder, c.repo.Key+".replies.json")
}

func loadCache(path string) (*cache, error) {
	c := &cache{path: path, used: map[string]bool{}}
	file := registry.Store[cache]{Path: path, Version: cacheVersion}
	if _, err := file.ReadInto(c); err != nil {
		return nil, fmt.Errorf("%w (it is only a cache: once it is deleted, a poll fills it again)", err)
	}
	c.Version = cacheVersion
	if c.Pages == nil || c.Denied == nil {
		c.Pages, c.Denied = map[string]page{}, map[string]int64{}
	}
	return c, nil
}

func (c *cache) put(address string, p page) {
	c.Pages[address] = p
	c.changed = true
}

func (c *cache) deny(feature string) {
	c.Denied[feature] = time.Now().UnixMilli()
	c.changed = true
}

func (c *cache) denies(feature string) bool { return isRecent(c.Denied[feature]) }

func isRecent(epochMS int64) bool { return time.Since(time.UnixMilli(epochMS)).Abs() < recheckGap }

// save drops, after a whole poll, the pages that it had no use for.
func (c *cache) save(whole bool) error {
	before := len(c.Pages)
	maps.DeleteFunc(c.Pages, func(address string, _ page) bool { return whole && !c.used[address] })
	if !c.changed && len(c.Pages) == before {
		return nil
	}
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return atomicfile.Replace(c.path, data)
}

// A query is a GET whose reply, an R, is kept as a T.
type query[R, T any] struct {
	url  string
	keep func(R) (T, error)
	// While stamp stays the same, the cache answers. Without one, the server is always asked.
	stamp    string
	skipETag bool // without the ETag
}

// get reads one page. fresh is false if it came from the cache.
func (q query[R, T]) get(ctx context.Context, p *poll) (data T, fresh bool, err error) {
	known := p.cache.Pages[q.url]
	p.cache.used[q.url] = true
	if q.skipETag {
		known = page{}
	}
	if q.stamp != "" && q.stamp == known.Stamp && isRecent(known.CheckedAt) {
		return data, false, json.Unmarshal(known.Data, &data)
	}
	r, err := p.getUnlessReserved(ctx, q.url, known.ETag)
	if err != nil {
		return data, false, err
	}
	fresh = r.status != http.StatusNotModified
	if fresh {
		var whole R
		if err = r.decode(q.url, &whole); err == nil {
			data, err = q.keep(whole)
		}
		known = page{ETag: r.header.Get("ETag"), Next: r.next()}
		if err == nil {
			known.Data, err = json.Marshal(data)
		}
	} else {
		err = json.Unmarshal(known.Data, &data)
	}
	if q.stamp != "" {
		known.Stamp = q.stamp
		known.CheckedAt = time.Now().UnixMilli()
	}
	if err == nil && (fresh || q.stamp != "") {
		p.cache.put(q.url, known)
	}
	return data, fresh, err
}

// list reads all pages. A full last page stays the same when another is added after it, so it
// is read without its ETag unless isKnownLast confirms that its last entry ends the list.
func list[R, T any](ctx context.Context, p *poll, q query[R, []T], isKnownLast func(T) (bool, error)) (all []T, err error) {
	seen := map[string]bool{}
	for q.url != "" {
		if len(seen) >= maxPages || seen[q.url] {
			return nil, fmt.Errorf("the list at %s goes past the limit of %d entries", q.url, tracker.MaxRecords)
		}
		entries, fresh, err := q.get(ctx, p)
		if err != nil {
			return nil, err
		}
		next := p.cache.Pages[q.url].Next
		if next == "" && len(entries) >= pageSize { // asked of a fresh page too, so that the next poll gets a 304 for that
			isLast, err := isKnownLast(entries[len(entries)-1])
			if err != nil {
				return nil, err
			}
			if !isLast && !fresh {
				q.skipETag = true
				continue
			}
		}
		all = append(all, entries...)
		seen[q.url] = true
		q.url = next
		q.skipETag = false
	}
	return all, nil
}

// neverKnownLast is an isKnownLast for lists that seldom fill a page.
func neverKnownLast[T any](T) (bool, error) { return false, nil }
