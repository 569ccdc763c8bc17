package watch

import "testing"

func TestFilters(t *testing.T) {
	for _, c := range []struct {
		filter, path string
		want         bool
	}{
		{"*.mov", "a.mov", true}, {"*.mov", "clips/deep/a.mov", true}, {"*.mov", "a.MOV", false}, {"*.mov", "a.mov/x", false},
		{"*.mov", ".a.mov", false}, {"?env", ".env", false}, {".env*", "app/.env.local", true}, {"{.env,*.go}", ".env", true},
		{"{.env,*.go}", ".a.go", false}, {"{*.go,.env}", "a.go", true},
		{"src/*.go", "src/a.go", true}, {"src/*.go", "src/x/a.go", false}, {"src/*.go", "x/src/a.go", false}, {"./src/*.go", "src/a.go", true},
		{"src/**/*.go", "src/a.go", true}, {"src/**", "src/x/y", true}, {"**/*.go", ".cache/a.go", false}, {".github/**", ".github/ci.yml", true},
		{".config/*", ".config/.config", false}, {"{.github/*,docs/*}", ".github/a", true}, {"{docs/*,.github/*}", ".github/a", true},
		{"**/.env", "a/b/.env", true}, {"[ab]?.{js,ts}", "x/b1.ts", true}, {`\{a,b\}`, "{a,b}", true},
		{"!*.log", "x/a.log", false}, {"!*.log", "a.go", true},
		{"*.txt, *.md", "a.txt", true}, {"*.txt, *.md", "x/a.md", true}, {"*.txt,*.md,", "a.go", false}, {" *.{c,h} , src/*.go", "src/a.go", true},
		{"*.go, !*_test.go", "a_test.go", false}, {"*.go, !*_test.go", "a.go", true}, {"!*.log, !*.tmp", "a.tmp", false}, {"!*.log, !*.tmp", "a.go", true},
		{`a\,b`, "a,b", true}, {"a[,]b", "a,b", true}, {"docs/, *.md", "x/docs/y/a.png", true}, {"docs/", "a.png", false},
	} {
		if got := Matches(c.filter, c.path); got != c.want || !ValidGlob(c.filter) {
			t.Errorf("%q on %q: %v, valid %v", c.filter, c.path, got, ValidGlob(c.filter))
		}
	}
	for _, bad := range []string{"[a", "!{a,b"} {
		if ValidGlob(bad) {
			t.Errorf("%q is taken as valid", bad)
		}
	}
}

func TestIgnores(t *testing.T) {
	tree := Tree{Ignore: []string{"dist/", "*.tmp", "/top", "a/b"}}
	for path, want := range map[string]bool{
		".git": true, "x/.git/HEAD": true, "x/node_modules/y": true, "x/dist/y": true, "x/y.tmp": true, "top/x": true, "a/b/c": true,
		".github": false, "x/top": false, "x/a/b": false, "distant": false, "a": false,
	} {
		if tree.ignores(path) != want {
			t.Errorf("%q: ignored is not %v", path, want)
		}
	}
}

func TestWithin(t *testing.T) {
	for pair, want := range map[[2]string]bool{{"/a", "/a"}: true, {"/a", "/a/b"}: true, {"/", "/a"}: true, {"/a", "/ab"}: false, {"/a/b", "/a"}: false, {"", "/a"}: false} {
		if Within(pair[0], pair[1]) != want {
			t.Errorf("%q: not %v", pair, want)
		}
	}
}
