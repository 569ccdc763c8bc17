package watch

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"localterm/registry/testkit"
)

// A fixture is a running Watcher, with a folder of its own.
type fixture struct {
	*testing.T
	*Watcher
	dir      string
	reported []string // belongs to Run
}

func newFixture(t *testing.T, script string) *fixture {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{T: t, Watcher: New(), dir: dir}
	var running sync.WaitGroup
	running.Go(func() { f.Watcher.Run(t.Context()) })
	t.Cleanup(running.Wait)
	f.sh(script)
	return f
}

func (f *fixture) sh(script string) {
	f.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = f.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		f.Errorf("%s: %v\n%s", script, err, out)
	}
}

// paused runs work while no change is handled.
func (f *fixture) paused(work func()) {
	done := make(chan struct{})
	f.enqueue(func() { work(); close(done) })
	<-done
}

func (f *fixture) record(name, text string) {
	f.reported = append(f.reported, name+":"+strings.ReplaceAll(text, f.dir+"/", ""))
}

func (f *fixture) add(name string, tree Tree) (remove func()) {
	tree.Root = filepath.Join(f.dir, tree.Root)
	ready, remove := f.Add(&Watch{
		Tree:    tree,
		Changed: func(c Change) { f.record(name, c.Path) },
		Problem: func(text string) { f.record(name, "problem "+text) },
	})
	<-ready
	return remove
}

// expect runs a script and waits until each of want is reported. It gives all that was.
func (f *fixture) expect(script string, want ...string) (reported []string) {
	f.Helper()
	f.sh(script)
	testkit.Eventually(f, strings.Join(want, ", "), func() bool {
		f.paused(func() { reported, f.reported = append(reported, f.reported...), nil })
		return !slices.ContainsFunc(want, func(line string) bool { return !slices.Contains(reported, line) })
	})
	return reported
}

// watched checks the folders that the backend has. The first of want is the root's parent, which only inotify needs.
func (f *fixture) watched(want ...string) {
	f.Helper()
	if len(want) > 0 && !onlyParentSeesDeletion {
		want = want[1:]
	}
	var got []string
	f.paused(func() {
		for _, dir := range f.backendFolders() {
			relative, _ := filepath.Rel(f.dir, dir)
			got = append(got, relative)
		}
	})
	slices.Sort(got)
	if !slices.Equal(got, want) {
		f.Errorf("watching %q, want %q", got, want)
	}
}

func TestChangesInATree(t *testing.T) {
	f := newFixture(t, "mkdir -p r/a/b; touch r/a/b/f r/doc; ln -s r link")
	f.add("deep", Tree{Root: "link", Recursive: true})
	f.add("flat", Tree{Root: "r"})
	reported := f.expect("echo >r/a/b/f; touch beside; echo >r/doc", "deep:a/b/f", "deep:doc", "flat:doc")
	if slices.ContainsFunc(reported, func(line string) bool { return line == "flat:a/b/f" || strings.Contains(line, "beside") }) {
		t.Errorf("reported %q", reported)
	}
	f.expect("rm r/a/b/f", "deep:a/b/f")
	for _, name := range []string{"one", "two"} { // as editors save
		f.expect("echo >r/tmp; mv r/tmp r/doc; touch r/"+name, "flat:doc", "flat:"+name)
	}
	f.paused(func() { f.sh("mkdir -p r/new/er; touch r/new/er/early") })
	f.expect("", "deep:new/er/early", "flat:new")
	f.expect("touch r/new/er/late", "deep:new/er/late")
}

func TestMovedFolders(t *testing.T) {
	f := newFixture(t, "mkdir -p r/a/b r/empty out/x; touch out/x/f")
	f.add("w", Tree{Root: "r", Recursive: true})
	f.expect("mv r/a r/c; touch r/1", "w:a", "w:c", "w:1")
	f.expect("touch r/c/b/f", "w:c/b/f")
	f.paused(func() { f.sh("mkdir r/new; mv r/c r/new/c; touch r/2") })
	f.expect("", "w:2")
	f.expect("touch r/new/c/b/g", "w:new/c/b/g")
	f.expect("mv out r/new/empty; mv r/new/empty r; touch r/3", "w:empty/x/f", "w:3")
	f.expect("touch r/empty/g", "w:empty/g")
	f.expect("mv r/new gone; touch r/4", "w:new", "w:4")
	f.watched(".", "r", "r/empty", "r/empty/x")
}

func TestRootVanishesAndReturns(t *testing.T) {
	const gone = "w:problem the folder r is gone; the watch resumes when it is back"
	f := newFixture(t, "")
	f.add("w", Tree{Root: "r", Recursive: true})
	f.expect("", gone)
	f.expect("mkdir -p new/a; touch new/a/f; mv new r", "w:problem ", "w:a/f")
	held, err := os.Open(f.dir + "/r") // like a shell that stands in it
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	f.paused(func() { f.sh("rm -r r; mkdir r; touch r/again") })
	f.expect("", gone, "w:problem ", "w:again")
	f.expect("mv r elsewhere", gone)
	f.watched()
}

func TestALinkToTheRootIsRepointed(t *testing.T) {
	f := newFixture(t, "mkdir -p one/src two/src; ln -s one current")
	f.add("w", Tree{Root: "current/src"})
	f.expect("ln -sfn two current", "w:")
	f.expect("touch current/src/a", "w:a")
	f.watched("two", "two/src")
}

func TestRootIsAFile(t *testing.T) {
	f := newFixture(t, "touch r")
	f.add("w", Tree{Root: "r"})
	f.expect("", "w:problem cannot watch r: not a directory")
}

func TestWatchesAreSparedAndShared(t *testing.T) {
	f := newFixture(t, "mkdir -p r/a r/.git/refs r/node_modules/x r/dist/y")
	tree := Tree{Root: "r", Recursive: true, Ignore: []string{"dist"}}
	removeOne, removeTwo := f.add("one", tree), f.add("two", tree)
	reported := f.expect("mkdir -p r/a/node_modules/z r/a/dist; touch r/dist/f r/.git/f r/a/f", "one:a/f", "two:a/f")
	if others := slices.DeleteFunc(reported, func(line string) bool { return strings.HasSuffix(line, ":a/f") }); len(others) > 0 {
		t.Errorf("reported %q", others)
	}
	f.watched(".", "r", "r/a")
	removeOne()
	f.expect("touch r/a/g", "two:a/g")
	removeTwo()
	f.watched()
}

func TestOddEntriesHideNothing(t *testing.T) {
	f := newFixture(t, "mkdir r; cd r; ln -s nowhere .#old; ln -s loop loop; mkfifo pipe; ln -s pipe to-pipe; touch closed; chmod 0 closed")
	f.add("w", Tree{Root: "r", Recursive: true})
	f.expect("touch r/x", "w:x")
	f.expect("ln -s nowhere r/.#new; touch r/y", "w:.#new", "w:y")
	if reported := f.expect("touch r/z", "w:z"); slices.Contains(reported, "w:.#new") {
		t.Errorf("the dangling link is reported again: %q", reported)
	}
	f.expect("rm r/.#new", "w:.#new")
}

func TestFilesAreFollowedAfterTheyAreReplaced(t *testing.T) {
	f := newFixture(t, "mkdir -p r/a; touch r/doc r/a/f")
	f.add("w", Tree{Root: "r", Recursive: true})
	f.expect("touch new; mv new r/doc", "w:doc")
	f.expect("echo >>r/doc", "w:doc")
	f.paused(func() { f.sh("rm -r r/a; mkdir r/a; touch r/a/g") })
	f.expect("", "w:a/f", "w:a/g")
	f.expect("touch r/a/h", "w:a/h")
}

func TestFollow(t *testing.T) {
	f := newFixture(t, "mkdir -p state/session")
	changed := func(name string) { f.paused(func() { f.record("state", name) }) }
	ctx, stop := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() { Follow(ctx, []string{f.dir + "/state"}, changed) })
	defer following.Wait()
	defer stop()

	f.expect("", "state:")
	f.expect("touch draft; mv draft state/a.json", "state:a.json")
	f.expect("touch draft; mv draft state/a.json", "state:a.json")
	if err := Touch(f.dir + "/state/session"); err != nil {
		t.Fatal(err)
	}
	f.expect("", "state:session")
	f.expect("rm -r state", "state:")
	f.expect("", "state:") // it is polled while it cannot be watched
	f.expect("mkdir state; touch state/b.json", "state:b.json")
}
