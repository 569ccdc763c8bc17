package registry

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func wantFolders(t *testing.T, home Home, want ...string) {
	t.Helper()
	if got, err := home.IDs(); err != nil || !slices.Equal(got, want) {
		t.Errorf("the sessions are %q (%v), want %q", got, err, want)
	}
}

func hasUnread(dir Dir) bool { return dir.ID() == "unread" }

func collect(t *testing.T, home Home, now time.Time, want ...string) {
	t.Helper()
	metas, _, err := home.List()
	check(t, err)
	if kept := home.Collect(metas, now, hasUnread); len(kept) != len(want) {
		t.Errorf("Collect returned %+v, want %q", kept, want)
	}
	wantFolders(t, home, want...)
}

func ended(t *testing.T, home Home, id string, at time.Time) Dir {
	t.Helper()
	host(t, home, Meta{ID: id, Status: Exited, EndedAt: at.UnixMilli()}).Release()
	return home.Dir(id)
}

func TestCollectKeepsEndedSessionsForADay(t *testing.T) {
	home, now := newHome(t), time.Now()
	host(t, home, Meta{ID: "running", Status: Running, StartedAt: 1})
	host(t, home, Meta{ID: "lost", Status: Running, StartedAt: 1}).Release()
	ended(t, home, "old", now.Add(-25*time.Hour))
	ended(t, home, "recent", now.Add(-23*time.Hour))

	host(t, home, Meta{ID: "one-shot", Status: Running, Owner: OneShotOwner}).Release()
	ended(t, home, "unread", now.Add(-25*time.Hour))

	collect(t, home, now, "lost", "one-shot", "recent", "running", "unread")
	collect(t, home, now.Add(23*time.Hour), "lost", "one-shot", "running", "unread")
	collect(t, home, now.Add(1000*time.Hour), "lost", "running", "unread")
}

func TestLostAndUnreadSessionsGoLastAndLeaveWord(t *testing.T) {
	home, now := newHome(t), time.Now()
	host(t, home, Meta{ID: "lost", Status: Exited, Reason: ReasonLost, EndedAt: 2}).Release()
	ended(t, home, "unread", time.UnixMilli(1))
	ended(t, home, "newest", now)
	grow := func(id string, fifths int64) {
		check(t, os.WriteFile(home.Dir(id).Path(ScrollbackFile), nil, 0o600))
		check(t, os.Truncate(home.Dir(id).Path(ScrollbackFile), fifths*KeepEndedBytes/5))
	}
	for _, id := range []string{"lost", "unread", "newest"} {
		grow(id, 2)
	}
	collect(t, home, now, "lost", "unread")
	grow("lost", 4)
	collect(t, home, now, "lost")
	if got := home.TakeEvicted(); len(got) != 1 || !strings.HasPrefix(got[0], "unread ") || home.TakeEvicted() != nil {
		t.Errorf("the evicted are %q, and should be named once", got)
	}
}

func TestCollectDropsTheOldestOnceTheyHoldTooMuch(t *testing.T) {
	home, now := newHome(t), time.Now()
	host(t, home, Meta{ID: "running", Status: Running})
	for _, dir := range []Dir{
		home.Dir("running"),
		ended(t, home, "a", now.Add(-time.Minute)),
		ended(t, home, "b", now.Add(-time.Hour)),
		ended(t, home, "c", now),
	} {
		check(t, os.Mkdir(dir.Path("uploads"), 0o700))
		for _, name := range []string{ScrollbackFile, "uploads/film"} {
			check(t, os.WriteFile(dir.Path(name), nil, 0o600))
			check(t, os.Truncate(dir.Path(name), KeepEndedBytes/5)) // a hole, which takes no room
		}
	}
	collect(t, home, now, "a", "c", "running")
}

func TestTidyRemovesAbandonedStartsButNoUnreadableRecord(t *testing.T) {
	home, now := newHome(t), time.Now()
	leaving := ended(t, home, "leaving", now)
	ended(t, home, "old", now.Add(-25*time.Hour))
	badRecord(t, home, "newer", `{"version":99}`)
	check(t, os.Mkdir(string(home.Dir("starting")), 0o700))
	check(t, os.Mkdir(string(home.Dir("abandoned")), 0o700))
	for _, id := range []string{"newer", "abandoned"} {
		check(t, os.Chtimes(string(home.Dir(id)), now, now.Add(-2*time.Minute)))
	}
	leaving.Tidy(now, hasUnread)
	wantFolders(t, home, "leaving", "newer", "starting")
}

func TestSweepRemovesOnlyAbandonedDrafts(t *testing.T) {
	home, now := newHome(t), time.Now()
	session := ended(t, home, "a", now)
	for name, age := range map[string]time.Duration{".a.json.1.draft": time.Hour, ".a.json.2.draft": time.Second, "a.json": time.Hour, "mine.draft": time.Hour} {
		for _, path := range []string{home.Path(name), session.Path(name)} {
			check(t, os.WriteFile(path, nil, 0o600))
			check(t, os.Chtimes(path, now, now.Add(-age)))
			home.Sweep(now)
			if _, err := os.Stat(path); (err != nil) != (name == ".a.json.1.draft") {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestALostSessionIsNeverRunningWhileItsLossIsRecorded(t *testing.T) {
	home := newHome(t)
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		host(t, home, Meta{ID: id, Status: Running}).Release()
		dir, recorded := home.Dir(id), make(chan struct{})
		go func() {
			dir.recordLoss(time.Now())
			close(recorded)
		}()
		for looking := true; looking; {
			select {
			case <-recorded:
				looking = false
			default:
			}
			if meta, err := dir.Meta(); err != nil || meta.Reason != ReasonLost || !looking && meta.EndedAt == 0 {
				<-recorded
				t.Fatalf("it reads as %s, ended at %d (%v)", meta.Status, meta.EndedAt, err)
			}
		}
	}
}
