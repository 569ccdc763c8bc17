package trigger

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"localterm/registry/testkit"
)

// A scene is a running Folders, with a folder to play in.
type scene struct {
	*testing.T
	*Folders
	dir   string
	heard []string // belongs to Run
}

func newScene(t *testing.T, script string) *scene {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &scene{T: t, Folders: NewFolders(), dir: dir}
	var running sync.WaitGroup
	running.Go(func() { s.Folders.Run(t.Context()) })
	t.Cleanup(running.Wait)
	s.sh(script)
	return s
}

func (s *scene) sh(script string) {
	s.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = s.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Errorf("%s: %v\n%s", script, err, out)
	}
}

// paused runs work while no change is handled.
func (s *scene) paused(work func()) {
	done := make(chan struct{})
	s.later(func() { work(); close(done) })
	<-done
}

func (s *scene) add(name string, tree Tree) (remove func()) {
	note := func(text string) { s.heard = append(s.heard, name+":"+strings.ReplaceAll(text, s.dir+"/", "")) }
	tree.Root = filepath.Join(s.dir, tree.Root)
	ready, remove := s.Add(&Watch{
		Tree:    tree,
		Changed: func(c Change) { note(c.Path) },
		Problem: func(text string) { note("problem " + text) },
	})
	<-ready
	return remove
}

// expect runs a script and waits until each of want is heard. It gives all that was.
func (s *scene) expect(script string, want ...string) (heard []string) {
	s.Helper()
	s.sh(script)
	testkit.Eventually(s, strings.Join(want, ", "), func() bool {
		s.paused(func() { heard, s.heard = append(heard, s.heard...), nil })
		return !slices.ContainsFunc(want, func(line string) bool { return !slices.Contains(heard, line) })
	})
	return heard
}

func (s *scene) watched(want ...string) {
	s.Helper()
	var got []string
	s.paused(func() {
		for _, dir := range s.watcher.WatchList() {
			relative, _ := filepath.Rel(s.dir, dir)
			got = append(got, relative)
		}
	})
	slices.Sort(got)
	if !slices.Equal(got, want) {
		s.Errorf("watching %q, want %q", got, want)
	}
}

func TestChangesInATree(t *testing.T) {
	s := newScene(t, "mkdir -p r/a/b; touch r/a/b/f r/doc; ln -s r link")
	s.add("deep", Tree{Root: "link", Recursive: true})
	s.add("flat", Tree{Root: "r"})
	heard := s.expect("echo >r/a/b/f; touch beside; echo >r/doc", "deep:a/b/f", "deep:doc", "flat:doc")
	if slices.ContainsFunc(heard, func(line string) bool { return line == "flat:a/b/f" || strings.Contains(line, "beside") }) {
		t.Errorf("heard %q", heard)
	}
	s.expect("rm r/a/b/f", "deep:a/b/f")
	for _, name := range []string{"one", "two"} { // as editors save
		s.expect("echo >r/tmp; mv r/tmp r/doc; touch r/"+name, "flat:doc", "flat:"+name)
	}
	s.paused(func() { s.sh("mkdir -p r/new/er; touch r/new/er/early") })
	s.expect("", "deep:new/er/early", "flat:new")
	s.expect("touch r/new/er/late", "deep:new/er/late")
}

func TestMovedFolders(t *testing.T) {
	s := newScene(t, "mkdir -p r/a/b r/empty out/x; touch out/x/f")
	s.add("w", Tree{Root: "r", Recursive: true})
	s.expect("mv r/a r/c; touch r/1", "w:a", "w:c", "w:1")
	s.expect("touch r/c/b/f", "w:c/b/f")
	s.paused(func() { s.sh("mkdir r/new; mv r/c r/new/c; touch r/2") })
	s.expect("", "w:2")
	s.expect("touch r/new/c/b/g", "w:new/c/b/g")
	s.expect("mv out r/new/empty; mv r/new/empty r; touch r/3", "w:empty/x/f", "w:3")
	s.expect("touch r/empty/g", "w:empty/g")
	s.expect("mv r/new gone; touch r/4", "w:new", "w:4")
	s.watched(".", "r", "r/empty", "r/empty/x")
}

func TestRootVanishesAndReturns(t *testing.T) {
	const gone = "w:problem the folder r is gone; the watch resumes when it is back"
	s := newScene(t, "")
	s.add("w", Tree{Root: "r", Recursive: true})
	s.expect("", gone)
	s.expect("mkdir -p new/a; touch new/a/f; mv new r", "w:problem ", "w:a/f")
	held, err := os.Open(s.dir + "/r") // like a shell that stands in it
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	s.paused(func() { s.sh("rm -r r; mkdir r; touch r/again") })
	s.expect("", gone, "w:problem ", "w:again")
	s.expect("mv r elsewhere", gone)
	s.watched()
}

func TestALinkToTheRootIsRepointed(t *testing.T) {
	s := newScene(t, "mkdir -p one/src two/src; ln -s one current")
	s.add("w", Tree{Root: "current/src"})
	s.expect("ln -sfn two current", "w:")
	s.expect("touch current/src/a", "w:a")
	s.watched("two", "two/src")
}

func TestRootIsAFile(t *testing.T) {
	s := newScene(t, "touch r")
	s.add("w", Tree{Root: "r"})
	s.expect("", "w:problem cannot watch r: not a directory")
}

func TestWatchesAreSparedAndShared(t *testing.T) {
	s := newScene(t, "mkdir -p r/a r/.git/refs r/node_modules/x r/dist/y")
	tree := Tree{Root: "r", Recursive: true, Ignore: []string{"dist"}}
	removeOne, removeTwo := s.add("one", tree), s.add("two", tree)
	heard := s.expect("mkdir -p r/a/node_modules/z r/a/dist; touch r/dist/f r/.git/f r/a/f", "one:a/f", "two:a/f")
	if others := slices.DeleteFunc(heard, func(line string) bool { return strings.HasSuffix(line, ":a/f") }); len(others) > 0 {
		t.Errorf("heard %q", others)
	}
	s.watched(".", "r", "r/a")
	removeOne()
	s.expect("touch r/a/g", "two:a/g")
	removeTwo()
	s.watched()
}

func TestLostChanges(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the queue is inotify's")
	}
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	room, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if room == 0 || room > 100_000 {
		t.Skip("inotify's queue is too long to fill")
	}
	s := newScene(t, "mkdir -p r/a")
	s.add("w", Tree{Root: "r", Recursive: true})
	s.paused(func() {
		s.sh("exec 3>r/x 4>r/y; for i in $(seq " + strconv.Itoa(room) + "); do echo >&3; echo >&4; done; rmdir r/a; mkdir r/a")
	})
	s.expect("", "w:")
	s.expect("touch r/a/f", "w:a/f")
}
