package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"localterm/registry/testkit"
	"localterm/registry/watch"
)

func runFolders(t *testing.T) *watch.Watcher {
	folders := watch.New()
	var running sync.WaitGroup
	running.Go(func() { folders.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return folders
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(testkit.Timeout):
		t.Fatal("nothing arrived")
	}
	return value
}

// A step is a script, and the events that it must give, without their "git-".
type step struct{ script, want string }

const stashAndPop = "echo x >a; git stash; git stash pop"

// onTables is what a script gives where a ref that came and went leaves no trace.
var onTables = map[string]string{stashAndPop: "reset"}

// play holds the watch while each script runs, so that one look sees the whole of it. A new tag
// ends each step, which makes a step with no events as certain as the others.
func play(t *testing.T, root string, steps []step) {
	folders, looks, resume := runFolders(t), make(chan []string, 1), make(chan struct{})
	ready, stop := Watch(folders, root, func(at string, events []string) {
		if at != root {
			t.Errorf("events at %s, want %s", at, root)
		}
		looks <- events
		await(t.Context(), resume)
	}, func(problem string) { t.Error(problem) })
	defer stop()
	signs, heard := t.TempDir(), make(chan struct{}, 1)
	started, _ := folders.Add(&watch.Watch{Tree: watch.Tree{Root: signs}, Changed: func(watch.Change) { heard <- struct{}{} }})
	receive(t, started)
	receive(t, ready)
	sh(t, root, "git tag start $(git hash-object -w --stdin)")
	if got := receive(t, looks); !slices.Equal(got, []string{tagChange, tag}) {
		t.Fatalf("a tag gave %v", got)
	}
	for i, s := range steps {
		if want, differs := onTables[s.script]; differs && exists(root, ".git/reftable") {
			s.want = want
		}
		if testkit.Kqueue && s.script == stashAndPop {
			continue // whether the ref is seen before it goes again is a race
		}
		sh(t, root, fmt.Sprintf("%s\ngit tag end%d start; mkdir '%s/%[2]d'", s.script, i, signs))
		receive(t, heard) // changes arrive in order, so the watch has heard of the script's
		resume <- struct{}{}
		got := strings.Fields(strings.ReplaceAll(strings.Join(receive(t, looks), " "), "git-", ""))
		want := strings.Fields(s.want + " tag tag-change")
		slices.Sort(got)
		if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("%s\n got %v\nwant %v", s.script, got, want)
		}
	}
}

func TestCommands(t *testing.T) {
	t.Parallel()
	playAll(t)
}

// It is not parallel, as it changes the git of the whole process.
func TestCommandsOnReftables(t *testing.T) {
	path, config := os.Getenv("PATH"), filepath.Join(os.Getenv("HOME"), "git", "config")
	os.Setenv("PATH", filepath.Join(testkit.CachedTool(t, "git"), "bin")+":"+path)
	t.Cleanup(func() {
		os.Setenv("PATH", path)
		os.Remove(config)
	})
	folder(t, "mkdir -p ~/git; git config --file ~/git/config init.defaultRefFormat reftable; git init; test -d .git/reftable")
	playAll(t)
	t.Run("migration", func(t *testing.T) {
		t.Parallel()
		dir := folder(t, "git init --ref-format=files; export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; save a")
		_, heard := listen(t, runFolders(t), dir)
		sh(t, dir, "git refs migrate --ref-format=reftable")
		count := 0
		testkit.Eventually(t, "a commit", func() bool { // one that shares a look with the migration goes unheard
			count++
			sh(t, dir, fmt.Sprint("save b ", count))
			return slices.Contains(heard(), dir+" git-commit")
		})
	})
}

func playAll(t *testing.T) {
	for name, commands := range map[string]func(*testing.T){
		"everyday": playEveryday, "within one look": playWithinOneLook, "interrupted": playInterrupted, "remotes": playRemotes, "linked work tree": playLinkedWorkTree,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			commands(t)
		})
	}
}

func playEveryday(t *testing.T) {
	for _, reflogs := range []string{"true", "false"} {
		t.Run("reflogs="+reflogs, func(t *testing.T) {
			t.Parallel()
			if testkit.Kqueue && reflogs == "false" {
				t.Skip("without reflogs, commands are known by files that may be gone before kqueue's note is read")
			}
			root, picked := folder(t, "git init; git config core.logAllRefUpdates "+reflogs), "cherry-pick"
			if reflogs == "false" && exists(root, ".git/reftable") {
				picked = "commit"
			}
			play(t, root, []step{
				{"save a", "commit branch-change"},
				{"git commit --amend -m other", "commit branch-change"},
				{"echo x >>a; git add a; git status", ""},
				{"git stash", "stash stash-change"},
				{"git stash drop", "stash stash-change"},
				{"git checkout -b side", "checkout head-change branch-change"},
				{"save b", "commit branch-change"},
				{"git checkout main", "checkout head-change"},
				{"git merge side", "merge branch-change"},
				{"git reset --hard HEAD~", "reset branch-change"},
				{"save c", "commit branch-change"},
				{"git merge --no-edit side", "merge branch-change"},
				{"git reset --hard HEAD~", "reset branch-change"},
				{"git rebase side", "rebase branch-change"},
				{"git checkout --detach side", "checkout head-change"},
				{"save d", "commit head-change"},
				{"git branch picked", "branch-change"},
				{"git checkout main", "checkout head-change"},
				{"git cherry-pick picked", picked + " branch-change"},
				{"git pack-refs --all; git gc", ""},
				{"save b ours", "commit branch-change"},
				{"git checkout side", "checkout head-change"},
				{"save b theirs", "commit branch-change"},
				{"! git merge main", ""},
				{"save b both", "merge branch-change"},
				{"git branch -D picked", "branch-change"},
				{"git checkout --orphan bare", "checkout head-change"},
			})
		})
	}
}

func playWithinOneLook(t *testing.T) {
	play(t, folder(t, "git init; save a; git branch side"), []step{
		{"save b; git reset --hard HEAD~", "commit reset branch-change"},
		{"git checkout side; git checkout main", "checkout head-change"},
		{"git checkout side; save c; git checkout main; git merge side", "checkout head-change commit merge branch-change"},
		{stashAndPop, "stash stash-change"},
		{"git reset --hard", "reset"},
		{"echo x >a; git stash; git reset --hard", "stash stash-change reset"},
		{"git gc; save d; git gc", "commit branch-change"},
		{"git reflog expire --expire=now --all", ""},
		{"git revert --no-edit HEAD", "commit branch-change"},
		{"git branch -m trunk", "head-change branch-change"},
		{"git checkout trunk", ""},
		{"git checkout -B trunk HEAD~", "reset branch-change"},
	})
}

func playInterrupted(t *testing.T) {
	play(t, folder(t, "git init; save a; git branch side; save a ours; git checkout side; save a theirs; git branch old"), []step{
		{"! git rebase main", "head-change"},
		{"git rebase --abort", "head-change"},
		{"! git rebase main", "head-change"},
		{"echo both >a; git add a; git rebase --continue", "rebase head-change branch-change"},
		{"! git cherry-pick old", ""},
		{"save a picked", "cherry-pick branch-change"},
		{"git checkout --detach old", "checkout head-change"},
		{"git rebase -Xtheirs main", "rebase head-change"},
		{"git checkout old", "checkout head-change"},
		{"echo new >n; git add n; git rebase --autostash -Xtheirs main", "rebase branch-change"},
	})
}

func playRemotes(t *testing.T) {
	dir := folder(t, "git init up; (cd up; save a); git clone up down")
	play(t, filepath.Join(dir, "down"), []step{
		{"(cd ../up; save b); git fetch", "fetch remote-change"},
		{"git fetch", ""},
		{"(cd ../up; save c); git pull", "fetch remote-change merge branch-change"},
		{"save d; git push origin main:topic", "commit branch-change fetch remote-change"},
		{"(cd ../up; save e); git pull --rebase", "fetch remote-change rebase branch-change"},
		{"(cd ../up; save f); git pull --no-rebase --no-edit", "fetch remote-change merge branch-change"},
		{"git gc", ""},
	})
}

func playLinkedWorkTree(t *testing.T) {
	dir := folder(t, "git init main; cd main; save a; git worktree add ../linked; git pack-refs --all")
	play(t, filepath.Join(dir, "linked"), []step{
		{"save b", "commit branch-change"},
		{"(cd ../main; save c)", "branch-change"},
		{"git merge --no-edit main", "merge branch-change"},
		{"echo x >a; git stash", "stash stash-change"},
	})
}

// listen starts a watch, and gives a function that waits for an event at a root, and one with all it has heard.
func listen(t *testing.T, folders *watch.Watcher, dir string) (expect func(line string), heard func() []string) {
	var mu sync.Mutex
	var lines []string
	note := func(root string, events []string) {
		mu.Lock()
		defer mu.Unlock()
		for _, event := range events {
			lines = append(lines, root+" "+event)
		}
	}
	heard = func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(lines)
	}
	ready, stop := Watch(folders, dir, note, func(text string) { note("problem", []string{text}) })
	t.Cleanup(stop)
	receive(t, ready)
	return func(line string) {
		t.Helper()
		testkit.Eventually(t, line, func() bool { return slices.Contains(heard(), line) })
	}, heard
}

func TestRepositoriesAreFound(t *testing.T) {
	t.Parallel()
	dir := folder(t, `git init; save a; mkdir -p in/junk/.git; ln -s in link; git init in/deep/old; git init in/node_modules/dep
		git init away; cd away; export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; save a`)
	folders := runFolders(t)
	expect, heard := listen(t, folders, dir+"/link")
	expectToo, _ := listen(t, folders, dir+"/in/deep/old")
	sh(t, dir, "(cd in/node_modules/dep; save a); mv away in/moved; save b; (cd in/deep/old; save a); git init in/x/new; cd in/x/new; save a")
	expect(dir + " git-commit")
	expect(dir + "/in/deep/old git-commit")
	expectToo(dir + "/in/deep/old git-commit")
	expect(dir + "/in/x/new git-commit")

	sh(t, dir, "rm -rf in/x; git -C in/moved checkout -b topic")
	expect(dir + "/in/moved git-checkout")
	sh(t, dir, "git init in/x/new; cd in/x/new; save a; git checkout -b topic")
	expect(dir + "/in/x/new git-checkout")
	for _, line := range heard() {
		if strings.Contains(line, "node_modules") || strings.HasSuffix(line, "moved git-commit") {
			t.Errorf("heard %q", line)
		}
	}
}

func TestWatchWithoutGit(t *testing.T) {
	dir, path := folder(t, "git init"), os.Getenv("PATH")
	t.Setenv("PATH", t.TempDir())
	expect, _ := listen(t, runFolders(t), dir)
	expect("problem " + ErrNoGit.Error())
	t.Setenv("PATH", path)
	expect("problem ")
}
