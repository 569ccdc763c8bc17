package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMistypedSettingIsNamedAndLetsNobodyIn(t *testing.T) {
	u := newUser(t)
	u.write("state/config.json", `{"require_token":true,"agent":{"max_workers":1}}`)
	base := u.serve()
	for _, verb := range []string{"start", "status", "doctor"} {
		r := u.try(verb)
		contains(t, verb, r.stdout+r.stderr, `"require_token": the nearest known one is "requireToken"`)
		contains(t, verb, r.stdout+r.stderr, `"agent.max_workers": the nearest known one is "agent.max_epic_workers"`)
	}
	contains(t, "the refusal", u.api(401, "GET", "/api/health", ""), "require_token")
	equal(t, "with the token", u.fetch("GET", base+"/api/health", "", "Authorization", "Bearer "+u.ok("token")).status, 200)

	u.write("state/config.json", `{"maxSession":1}`)
	u.api(200, "GET", "/api/health", "")
}

func TestNamesAndPathsCannotActOnTheTerminal(t *testing.T) {
	const name = "a\x1b]0;title\a\u009b2J\rb"
	u := newUser(t, fileStore)
	u.serve()
	theme := u.write(name+"/"+name+".json", `{"background":"#000"}`)
	id := u.script(`printf '\033[31mred'; read x`)
	u.awaitText(id, "red")
	for _, args := range [][]string{
		{"workspace", "add", "odd", "--dir", filepath.Dir(theme)},
		{"theme", "import", theme},
		{"theme", "import", theme + ".missing"},
		{"session", "capture", id, "--png", "-o", theme + ".png"},
		{"secret", "import", "-i", theme + ".missing", "-p", "x"},
	} {
		r := u.try(args...)
		if shown := r.stdout + r.stderr; shown == "" || strings.ContainsAny(shown, "\x1b\a\u009b\r") {
			t.Errorf("%q prints %q", args, shown)
		}
	}

	contains(t, "a capture", u.ok("session", "capture", id, "--ansi"), "\x1b[")
	u.setSecret("odd", "ODD", name)
	equal(t, "a secret", u.ok("secret", "get", "odd"), name)
}

func TestOutputFilesAreOverwrittenOnlyByForce(t *testing.T) {
	u := newUser(t, fileStore)
	notes := u.write("notes", "mine")
	u.must(os.Symlink(notes, notes+"-link"))
	id := u.start("--", "cat")
	for _, path := range []string{notes, notes + "-link"} {
		u.fails(1, path+" exists already", "secret", "export", "-p", "x", "-o", path)
		u.fails(1, path+" exists already", "session", "capture", id, "--png", "-o", path)
	}
	equal(t, "the file", u.homeFile("notes"), "mine")

	u.ok("session", "capture", id, "--png", "-o", notes, "--force")
	u.ok("session", "capture", id, "--png", "-o", notes) // a picture may replace a picture
	contains(t, "the picture", u.homeFile("notes"), "PNG")
	if os.Getenv("LOCALTERM_TEST_RACE") != "1" { // under which scrypt can take over a minute
		u.setSecret("key", "KEY", "value")
		u.ok("secret", "export", "-p", "x", "-o", notes, "--force")
		contains(t, "the export", u.homeFile("notes"), "AGE ENCRYPTED")
	}
}
