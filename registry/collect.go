package registry

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"localterm/registry/atomicfile"
)

// How long ended sessions are kept, and how much they may hold together.
const (
	KeepEndedFor   = 24 * time.Hour
	KeepEndedBytes = 1 << 30
)

// evictedFile lists the sessions that the size limit removed although they were lost or had unread messages.
const evictedFile = "evicted"

// AwaitsRevival is true of a lost session, unless it served only one exec.
func (m Meta) AwaitsRevival() bool { return m.Reason == ReasonLost && m.Owner != OneShotOwner }

// Collect removes the ended sessions among metas that are too old, and the oldest ones beyond the size limit.
// It returns the rest. One that is lost or has unread messages is never too old, and is the last to be removed for size.
func (h Home) Collect(metas []Meta, now time.Time, hasUnread func(Dir) bool) []Meta {
	var waiting, finished []Meta
	for _, meta := range metas {
		if meta.Status != Exited {
			continue
		}
		dir := h.Dir(meta.ID)
		if meta.EndedAt == 0 {
			meta.EndedAt = dir.recordLoss(now)
		}
		if meta.AwaitsRevival() || hasUnread(dir) {
			waiting = append(waiting, meta)
		} else {
			finished = append(finished, meta)
		}
	}
	newestFirst := func(a, b Meta) int {
		return cmp.Or(cmp.Compare(b.EndedAt, a.EndedAt), cmp.Compare(b.LastByteAt, a.LastByteAt))
	}
	slices.SortFunc(waiting, newestFirst)
	slices.SortFunc(finished, newestFirst)

	removed := map[string]bool{}
	var totalBytes int64
	for _, meta := range waiting {
		dir := h.Dir(meta.ID)
		totalBytes += dir.size()
		if totalBytes <= KeepEndedBytes {
			continue
		}
		if err := dir.Remove(); err == nil {
			removed[meta.ID] = true
			h.recordEviction(meta)
		}
	}
	for _, meta := range finished {
		dir := h.Dir(meta.ID)
		totalBytes += dir.size()
		tooOld := now.Sub(time.UnixMilli(meta.EndedAt)) > KeepEndedFor
		if tooOld || totalBytes > KeepEndedBytes {
			removed[meta.ID] = dir.Remove() == nil
		}
	}
	return slices.DeleteFunc(metas, func(meta Meta) bool { return removed[meta.ID] })
}

// recordEviction notes a removal for the next `list` to report, as the process that collects may have no terminal.
func (h Home) recordEviction(meta Meta) {
	file, err := os.OpenFile(h.Path(evictedFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	fmt.Fprintf(file, "%s %q\n", meta.ID, cmp.Or(meta.Name, meta.Cmd))
}

// TakeEvicted names, once, the sessions that were lost or had unread messages when the size limit removed them.
func (h Home) TakeEvicted() []string {
	text, _ := os.ReadFile(h.Path(evictedFile)) // there is usually none
	if len(text) == 0 {
		return nil
	}
	os.Remove(h.Path(evictedFile))
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// recordLoss dates a lost session's end to now: it may have been idle for a week before its host died.
func (d Dir) recordLoss(now time.Time) (endedAt int64) {
	meta, err := d.Meta()
	if err != nil {
		return now.UnixMilli()
	}
	// A shared lock is enough to block a revival. An exclusive one would make the session look alive.
	claim := &Claim{dir: d, lock: flock.New(d.Path(lockFile))}
	if free, _ := claim.lock.TryRLock(); free {
		defer claim.Release()
		stored, err := d.storedMeta()
		isSameRun := err == nil && stored.PID == meta.PID
		if isSameRun && meta.Status == Exited {
			meta.EndedAt = now.UnixMilli()
			_ = claim.WriteLast(meta) // tried again at the next collection
		}
	}
	return now.UnixMilli()
}

func (d Dir) size() (bytes int64) {
	_ = filepath.WalkDir(string(d), func(_ string, entry fs.DirEntry, err error) error { // what cannot be read counts for nothing
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}

// CollectionIsDue is true for one caller each minute: it records the time when it returns true.
func (h Home) CollectionIsDue(now time.Time) bool {
	stamp := h.Path("collected")
	if last, err := os.Stat(stamp); err == nil && now.Sub(last.ModTime()).Abs() < time.Minute {
		return false
	}
	return os.WriteFile(stamp, []byte{'\n'}, 0o600) == nil
}

// Tidy runs Collect and Sweep as a host exits: at most once a minute, unless this session's files are large.
func (d Dir) Tidy(now time.Time, hasUnread func(Dir) bool) {
	home := d.Home()
	if !home.CollectionIsDue(now) && d.size() < 1<<20 {
		return
	}
	metas, _, _ := home.List()
	home.Collect(metas, now, hasUnread)
	home.Sweep(now)
}

// abandonedAfter is longer than any start or write takes.
const abandonedAfter = time.Minute

// Sweep removes what killed processes have left half done: drafts of files, and sessions' folders without a record.
func (h Home) Sweep(now time.Time) {
	isAbandoned := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && now.Sub(info.ModTime()) > abandonedAfter
	}
	removeDrafts := func(folder string) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			if atomicfile.IsDraft(entry.Name()) && isAbandoned(path) {
				os.Remove(path)
			}
		}
	}
	removeDrafts(string(h))
	marked, _ := h.MaybeRunning()
	for _, id := range marked {
		if _, err := os.Stat(string(h.Dir(id))); errors.Is(err, fs.ErrNotExist) {
			os.Remove(h.Dir(id).runningMark())
		}
	}
	ids, _ := h.IDs()
	for _, id := range ids {
		dir := h.Dir(id)
		if _, err := os.Stat(dir.Path(metaFile)); errors.Is(err, fs.ErrNotExist) && isAbandoned(string(dir)) {
			_ = dir.Remove() // tried again at the next sweep
		}
		removeDrafts(string(dir))
	}
}
