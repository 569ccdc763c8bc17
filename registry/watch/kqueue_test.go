//go:build darwin || kqueue

package watch

import (
	"slices"
	"testing"

	"localterm/registry/testkit"
)

func (f *fixture) kqueue() *kqueue { return f.backend.(*kqueue) }

func (f *fixture) backendFolders() (dirs []string) {
	for dir := range f.kqueue().listings {
		dirs = append(dirs, dir)
	}
	return dirs
}

func (f *fixture) setBudget(descriptors int) {
	f.paused(func() {
		var err error
		f.backend, err = newBackend(f.Watcher)
		if err != nil {
			f.Error(err)
			return
		}
		f.kqueue().budget = descriptors
	})
}

func (f *fixture) usage() (descriptors, polledFolders int) {
	f.paused(func() { descriptors, polledFolders = len(f.kqueue().open), len(f.kqueue().polled) })
	return descriptors, polledFolders
}

func (f *fixture) awaitUsage(wantDescriptors, wantPolled int) {
	f.Helper()
	testkit.Eventually(f, "the expected descriptors and polls", func() bool {
		descriptors, polled := f.usage()
		return descriptors == wantDescriptors && polled == wantPolled
	})
}

const tenFolders = "for d in 0 1 2 3 4 5 6 7 8 9; do mkdir -p r/$d; touch r/$d/a r/$d/b; done"

func TestWhatTheBudgetDoesNotCoverIsPolled(t *testing.T) {
	f := newFixture(t, tenFolders)
	f.setBudget(5)
	remove := f.add("w", Tree{Root: "r", Recursive: true})
	f.expect("echo >>r/0/a; echo >>r/1/b; echo >>r/9/a; rm r/8/a; mkdir r/9/new; touch r/9/new/c; rm -r r/7",
		"w:0/a", "w:1/b", "w:9/a", "w:8/a", "w:9/new/c", "w:7/b")
	reported := f.expect("echo >>r/9/new/c", "w:9/new/c")
	if slices.ContainsFunc(reported, func(line string) bool { return line == "w:5/a" || line == "w:9" }) {
		t.Errorf("reported what has not changed: %q", reported)
	}
	if descriptors, _ := f.usage(); descriptors != 5 {
		t.Errorf("%d descriptors are open, with a budget of 5", descriptors)
	}
	f.sh("rm -r r/[1-9]")
	f.awaitUsage(4, 0)
	remove()
	f.awaitUsage(0, 0)
}

func TestTheSearchForRepositoriesOpensNoFilesAndLeavesRoom(t *testing.T) {
	f := newFixture(t, tenFolders)
	f.setBudget(32)
	ready, _ := f.Add(&Watch{
		Tree:  Tree{Root: f.dir + "/r", Recursive: true},
		Found: func(path string) { f.record("found", path) },
	})
	<-ready
	f.awaitUsage(8, 3)
	f.expect("mkdir r/0/.git; touch r/9/.git", "found:r/0/.git", "found:r/9/.git")

	remove := f.add("w", Tree{Root: "r/1"})
	if reported := f.expect("echo >>r/1/b", "w:b"); slices.Contains(reported, "w:a") {
		t.Errorf("a file that was there already is reported: %q", reported)
	}
	f.awaitUsage(10, 3)
	remove()
	f.awaitUsage(8, 3)
}

func TestFoldersThatLeaveGiveTheirDescriptorsBack(t *testing.T) {
	f := newFixture(t, tenFolders)
	f.add("w", Tree{Root: "r", Recursive: true})
	f.awaitUsage(31, 0)
	f.sh("mv r/0 away; rm -r r/1; mv r/2 r/renamed; touch r/3/c; mv r/3/c r/3/a")
	f.awaitUsage(25, 0)
}
