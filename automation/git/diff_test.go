package git

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func diff(t *testing.T, dir string, against Against) (files map[string]File, listing []string) {
	t.Helper()
	changes, err := Diff(t.Context(), dir, against)
	if err != nil || !changes.IsRepo {
		t.Fatalf("Diff: %+v, %v", changes, err)
	}
	files = map[string]File{}
	for _, file := range changes.Files {
		files[file.Path] = file
		listing = append(listing, fmt.Sprintf("%s %s +%d -%d", file.Status, file.Path, file.Additions, file.Deletions))
	}
	return files, listing
}

func same(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func summary(t *testing.T, dir, want string) {
	t.Helper()
	counts, err := DiffSummary(t.Context(), dir)
	if got, _ := json.Marshal(counts); err != nil || string(got) != want {
		t.Errorf("summary %s, %v\n   want %s", got, err, want)
	}
}

func TestDiff(t *testing.T) {
	t.Parallel()
	dir := folder(t, `git init; mkdir sub; seq 20 >old; printf '\0a' >bin; cp bin touched; echo skip >.gitignore
		for name in 'a b' 'né' 'new
line"' gone link; do echo "$name" >"$name"; done; git add .; git commit -m first
		git config diff.noprefix true; git config color.ui always; git config diff.relative true
		for name in a\ b né new*; do echo 'diff --git a/gone b/gone' >>"$name"; done
		git mv old 'sub/moved é'; rm gone link; ln -s bin link; printf '\0b' >bin; touch -t 200001010000 touched skip empty
		echo staged >added; git add added; printf 'one\ntwo' >sub/text; printf 'x\0' >blob; mkfifo pipe; ln -s pipe to-pipe; git init nested`)
	files, listing := diff(t, dir+"/sub", Against{})
	same(t, listing, "modified a b +1 -0", "added added +1 -0", "modified bin +0 -0", "deleted gone +0 -1", "modified link +1 -1",
		"modified new\nline\" +1 -0", "modified né +1 -0", "renamed sub/moved é +0 -0",
		"untracked blob +0 -0", "untracked empty +0 -0", "untracked sub/text +2 -0", "untracked to-pipe +1 -0")
	const noNewline = "\n\\ No newline at end of file\n"
	for path, ending := range map[string]string{
		"a b": " a b\n+diff --git a/gone b/gone\n", "né": " né\n+diff --git a/gone b/gone\n", "new\nline\"": " line\"\n+diff --git a/gone b/gone\n",
		"gone": "-gone\n", "link": "+bin" + noNewline, "sub/moved é": "rename to sub/moved é\n",
	} {
		if p := files[path].Patch; p == nil || !strings.HasPrefix(*p, "diff --git ") || !strings.HasSuffix(*p, ending) {
			t.Errorf("the patch of %q does not end in %q: %+v", path, ending, files[path])
		}
	}
	same(t, []string{*files["sub/moved é"].OldPath, *files["empty"].Patch, *files["sub/text"].Patch, *files["to-pipe"].Patch},
		"old", "", "@@ -0,0 +1,2 @@\n+one\n+two"+noNewline, "@@ -0,0 +1,1 @@\n+pipe"+noNewline)
	for _, path := range []string{"bin", "blob"} {
		if file := files[path]; !file.Binary || file.Patch != nil || file.PatchOmitted {
			t.Errorf("binary file: %+v", file)
		}
	}
	summary(t, dir, `{"isRepo":true,"files":12,"additions":8,"deletions":2,"binaries":2,"branch":"main"}`)
}

func TestDiffInOddStates(t *testing.T) {
	t.Parallel()
	dir := folder(t, "")
	summary(t, dir, `{"isRepo":false,"files":0,"additions":0,"deletions":0,"binaries":0,"branch":null}`)
	if changes, err := Diff(t.Context(), dir, Against{}); err != nil || changes.IsRepo || changes.Files == nil {
		t.Errorf("outside a repository: %+v, %v", changes, err)
	}
	const two = `{"isRepo":true,"files":2,"additions":2,"deletions":0,"binaries":0,"branch":null}`
	sh(t, dir, "git init; echo a >a; echo b >b")
	summary(t, dir, two)
	sh(t, dir, "git add a")
	summary(t, dir, two)
	sh(t, dir, "git add b; git commit -m first; git branch side; save a ours; git checkout --detach side; save a theirs; ! git merge main")
	files, listing := diff(t, dir, Against{})
	same(t, listing, "modified a +4 -0")
	if files["a"].Patch == nil {
		t.Error("a conflict has no patch")
	}
}

func TestDiffIsBounded(t *testing.T) {
	t.Parallel()
	dir := folder(t, "git init")
	write := func(name string, size int) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.Repeat("x", size)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("big", maxPatch)
	write("small", 1)
	sh(t, dir, "git add .")
	write("a-big", maxPatch)
	for i := range maxUntracked {
		write(fmt.Sprintf("b%03d", i), 1+min(1, max(0, 11-i))*1_000_000)
	}
	files, _ := diff(t, dir, Against{})
	var omitted []string
	for path, file := range files {
		if file.PatchOmitted != (file.Patch == nil) || file.Additions != 1 {
			t.Errorf("%s: %d lines, omitted %v", path, file.Additions, file.PatchOmitted)
		} else if file.PatchOmitted {
			omitted = append(omitted, path)
		}
	}
	slices.Sort(omitted)
	same(t, omitted, "a-big", "b010", "big")
	if len(files) != 2+maxUntracked {
		t.Errorf("%d files", len(files))
	}
	counts, err := DiffSummary(t.Context(), dir)
	if err != nil || counts.Files != 3+maxUntracked {
		t.Errorf("the summary counts %d files, %v", counts.Files, err)
	}
}

func TestDiffAgainstBranch(t *testing.T) {
	t.Parallel()
	dir := folder(t, "git init; save a; git branch topic; save later; git checkout topic; save b; git tag mid; save c")
	_, listing := diff(t, dir, Against{Branch: true, Base: "mid"})
	same(t, listing, "added c +1 -0")
	for _, base := range []string{"", "missing", "--output=written", "^mid", "mid..topic", "a\x00", "@{upstream}"} {
		_, listing = diff(t, dir, Against{Branch: true, Base: base})
		same(t, listing, "added b +1 -0", "added c +1 -0")
	}
	sh(t, dir, "git checkout main; touch new")
	_, listing = diff(t, dir, Against{Branch: true})
	same(t, listing, "untracked new +0 -0")
}

func TestDiffFindsTheBranchesBase(t *testing.T) {
	t.Parallel()
	const topic = "git checkout -b topic; save b; echo >c"
	for _, test := range []struct{ name, setup, wantBase, wantPaths string }{
		{"trunk", "git init -b trunk; save a; " + topic, "trunk", "b c"},
		{"any name", "git init -b prod; save first; git branch stale; save a; " + topic, "prod", "b c"},
		{"main alone", "git init; save a; echo >c", "", "c"},
		{"main beside develop", "git init; save first; git branch develop; save a; echo >c", "", "c"},
		{"main ahead of origin", "git init; save a; git update-ref refs/remotes/origin/main HEAD; save b; echo >c", "origin/main", "b c"},
		{"detached", "git init; save a; git checkout --detach; save b", "main", "b"},
		{"unrelated history", "git init; save a; git checkout --orphan pages; save b; echo >c", "", "c"},
		{"no commit", "git init; echo >c", "", "c"},
	} {
		changes, err := Diff(t.Context(), folder(t, test.setup), Against{Branch: true})
		var paths []string
		for _, file := range changes.Files {
			paths = append(paths, file.Path)
		}
		if err != nil || changes.Base != test.wantBase || strings.Join(paths, " ") != test.wantPaths {
			t.Errorf("%s: %q against %q, %v; want %s against %q", test.name, paths, changes.Base, err, test.wantPaths, test.wantBase)
		}
	}
}

func TestDiffSinceASnapshot(t *testing.T) {
	t.Parallel()
	dir := folder(t, "git init")
	unborn := Snapshot(t.Context(), dir)
	sh(t, dir, "save a")
	first := Snapshot(t.Context(), dir)
	sh(t, dir, "save b")
	_, listing := diff(t, dir, Against{Commit: true, Base: unborn.Head})
	same(t, listing, "added a +1 -0", "added b +1 -0")
	_, listing = diff(t, dir, Against{Commit: true, Base: first.Head})
	same(t, listing, "added b +1 -0")
}

func TestConfiguredProgramsDoNotRun(t *testing.T) {
	t.Parallel()
	for name, setup := range map[string]string{
		"hook":      `mkdir -p .git/hooks; cp "$spy" .git/hooks/post-index-change`,
		"fsmonitor": `git config core.fsmonitor "$spy"`,
		"external":  `git config diff.external "$spy"`,
		"driver":    `git config diff.x.command "$spy"`,
		"textconv":  `git config diff.x.textconv "$spy"`,
		"clean":     `git config filter.x.y.clean "$spy"; git config filter.x.y.required true`,
		"process":   `git config filter.x.y.process "$spy"`,
		"submodule": `git -C module config filter.x.y.clean "$spy"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := folder(t, `spy=$PWD/spy; printf '#!/bin/sh\ntouch "%s.ran"\n' "$spy" >spy; chmod +x spy
				for repo in repo/module repo; do git init $repo; (cd $repo; echo '* diff=x filter=x.y' >.gitattributes; touch a; echo b >b; git add .; git commit -m first); done
				cd repo; echo more >a; touch -t 200001010000 b module/b; `+setup)
			repo := filepath.Join(dir, "repo")
			index, _ := os.Stat(repo + "/.git/index")
			before := Snapshot(t.Context(), repo)
			_, listing := diff(t, repo, Against{})
			same(t, listing, "modified a +1 -0")
			summary(t, repo, `{"isRepo":true,"files":1,"additions":1,"deletions":0,"binaries":0,"branch":"main"}`)
			same(t, before.Changed(t.Context()))
			if after, _ := os.Stat(repo + "/.git/index"); !after.ModTime().Equal(index.ModTime()) || exists(dir, "spy.ran") {
				t.Fatalf("the index was rewritten, or the program ran (%v)", exists(dir, "spy.ran"))
			}
			sh(t, repo, "git diff HEAD || true; test -e ../spy.ran") // as a plain diff does run it
		})
	}
}

func TestDiffWithoutGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Diff(t.Context(), t.TempDir(), Against{}); !errors.Is(err, ErrNoGit) {
		t.Errorf("got %v", err)
	}
}

func TestChangedSinceSnapshot(t *testing.T) {
	t.Parallel()
	dir := folder(t, "")
	same(t, Snapshot(t.Context(), dir).Changed(t.Context()))
	sh(t, dir, "git init; echo 1 >early")
	unborn := Snapshot(t.Context(), dir)
	sh(t, dir, "save first")
	same(t, unborn.Changed(t.Context()), "first")

	sh(t, dir, `mkdir sub; for f in again clean committed idle kept moved restored; do echo $f >$f; done; git add .; git commit -m more
		for f in again idle kept restored scratch 'odd é'; do echo 1 >"$f"; done`)
	var before State
	if stored, _ := json.Marshal(Snapshot(t.Context(), dir+"/sub")); json.Unmarshal(stored, &before) != nil {
		t.Fatalf("cannot read %s", stored)
	}
	sh(t, dir, "echo 2 >again; touch clean idle sub/new; git add kept; save committed 2; git mv moved there; git checkout restored; rm scratch")
	same(t, before.Changed(t.Context()), "again", "committed", "moved", "restored", "scratch", "sub/new", "there")
}
