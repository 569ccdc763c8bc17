package registry

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

func TestResolve(t *testing.T) {
	home := newHome(t)
	host(t, home, Meta{ID: "calm-oak-0001", Name: "py", Status: Running, StartedAt: 1})
	host(t, home, Meta{ID: "calm-oak-0002", Name: "py", Status: Exited, StartedAt: 2}).Release()
	host(t, home, Meta{ID: "bold-elm-0003", Name: "build", Status: Running, StartedAt: 4}).Release()
	host(t, home, Meta{ID: "keen-elm-0004", Name: "build", Status: Exited, StartedAt: 3}).Release()
	host(t, home, Meta{ID: "warm-elm-0005", Name: "keen", Status: Running})
	host(t, home, Meta{ID: "warm-elm-0006", Name: "calm-oak-0002", Status: Running})

	for ref, want := range map[string]string{
		"calm-oak-0002": "calm-oak-0002", // an id before a name
		"keen":          "warm-elm-0005", // a name before a prefix
		"keen-":         "keen-elm-0004",
		"py":            "calm-oak-0001", // the running one, though older
		"build":         "bold-elm-0003", // the last one, though lost
	} {
		if dir, err := home.Resolve(ref); err != nil || dir != home.Dir(want) {
			t.Errorf("Resolve(%q) = %q, %v, want %s", ref, dir, err, want)
		}
	}
	for _, ref := range []string{"", "oak", ".", "..", "../sessions", "calm-oak-0001/", "a\x00"} {
		if dir, err := home.Resolve(ref); !errors.Is(err, ErrNoSession) {
			t.Errorf("Resolve(%q) = %q, %v, want no session", ref, dir, err)
		}
	}
	if _, err := home.Resolve("calm"); !errors.Is(err, ErrAmbiguous) || !strings.Contains(err.Error(), "calm-oak-0001, calm-oak-0002") {
		t.Errorf("an ambiguous prefix gives %v, want its matches", err)
	}
}

func TestListOfAMissingHomeIsEmpty(t *testing.T) {
	metas, unreadable, err := Home(t.TempDir() + "/none").List()
	if len(metas) != 0 || len(unreadable) != 0 || err != nil {
		t.Errorf("got %v, %v, %v", metas, unreadable, err)
	}
}

// badRecord makes a session's folder with this content as its record.
func badRecord(t *testing.T, home Home, id, content string) {
	t.Helper()
	check(t, os.Mkdir(string(home.Dir(id)), 0o700))
	check(t, os.WriteFile(home.Dir(id).Path(metaFile), []byte(content), 0o600))
}

func TestUnreadableRecordCostsOnlyItself(t *testing.T) {
	home := newHome(t)
	host(t, home, Meta{ID: "a", Status: Running, StartedAt: 2})
	host(t, home, Meta{ID: "z", Status: Exited, StartedAt: 1}).Release()
	badRecord(t, home, "cut", `{"version":1,"sta`)
	badRecord(t, home, "foreign", `{}`)
	badRecord(t, home, "newer", `{"version":99,"status":"exited"}`)
	check(t, os.Mkdir(string(home.Dir("starting")), 0o700))
	check(t, os.WriteFile(home.Path("sessions", ".DS_Store"), nil, 0o600))

	metas, unreadable, err := home.List()
	if err != nil || len(metas) != 2 || metas[0].ID != "z" || metas[1].ID != "a" || len(unreadable) != 3 {
		t.Fatalf("got %+v, %v, %v, want z, a and three warnings", metas, unreadable, err)
	}
	for i, id := range []string{"cut", "foreign", "newer"} {
		if !strings.Contains(unreadable[i].Error(), home.Dir(id).Path(metaFile)) {
			t.Errorf("%q does not name the record of %s", unreadable[i], id)
		}
	}
}

func TestRunningSessionsAreFoundWithoutTheEndedOnes(t *testing.T) {
	home := newHome(t)
	host(t, home, Meta{ID: "early", Status: Running, StartedAt: 1})
	check(t, os.RemoveAll(home.Path(runningFolder))) // as a cleaner may, or as before there was one
	if count, err := home.CountRunning(); count != 1 || err != nil {
		t.Errorf("without the folder, %d are running (%v)", count, err)
	}
	host(t, home, Meta{ID: "late", Status: Running, StartedAt: 2})
	host(t, home, Meta{ID: "ended", Status: Running}).Release()
	host(t, home, Meta{ID: "killed", Status: Running}).lock.Close()
	ids, _ := home.MaybeRunning()
	running, err := home.Running()
	if strings.Join(ids, " ") != "early killed late" || len(running) != 2 || running[0].ID != "early" || err != nil {
		t.Errorf("got %v and %+v (%v)", ids, running, err)
	}
	check(t, os.RemoveAll(string(home.Dir("killed"))))
	home.Sweep(time.Now())
	if ids, _ := home.MaybeRunning(); len(ids) != 2 {
		t.Errorf("after a sweep: %v", ids)
	}
}
