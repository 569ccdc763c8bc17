package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

func TestAMistypedSettingIsNamedAndLetsNobodyIn(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("state/config.json", `{"require_token":true,"agent":{"max_workers":1}}`)
	base := u.Serve()
	for _, verb := range []string{"start", "status", "doctor"} {
		r := u.Try(verb)
		e2e.Contains(t, verb, r.Stdout+r.Stderr, `"require_token": the nearest known one is "requireToken"`)
		e2e.Contains(t, verb, r.Stdout+r.Stderr, `"agent.max_workers": the nearest known one is "agent.max_epic_workers"`)
	}
	e2e.Contains(t, "the refusal", u.API(401, "GET", "/api/health", ""), "require_token")
	e2e.Equal(t, "with the token", u.Fetch("GET", base+"/api/health", "", "Authorization", "Bearer "+u.OK("token")).Status, 200)

	u.Write("state/config.json", `{"maxSession":1}`)
	u.API(200, "GET", "/api/health", "")
}

func TestNamesAndPathsCannotActOnTheTerminal(t *testing.T) {
	const name = "a\x1b]0;title\a\u009b2J\rb"
	u := e2e.NewUser(t, e2e.FileStore)
	u.Serve()
	theme := u.Write(name+"/"+name+".json", `{"background":"#000"}`)
	id := u.Script(`printf '\033[31mred'; read x`)
	u.AwaitText(id, "red")
	for _, args := range [][]string{
		{"workspace", "add", "odd", "--dir", filepath.Dir(theme)},
		{"theme", "import", theme},
		{"theme", "import", theme + ".missing"},
		{"session", "capture", id, "--png", "-o", theme + ".png"},
		{"secret", "import", "-i", theme + ".missing", "-p", "x"},
	} {
		r := u.Try(args...)
		if shown := r.Stdout + r.Stderr; shown == "" || strings.ContainsAny(shown, "\x1b\a\u009b\r") {
			t.Errorf("%q prints %q", args, shown)
		}
	}

	e2e.Contains(t, "a capture", u.OK("session", "capture", id, "--ansi"), "\x1b[")
	u.SetSecret("odd", "ODD", name)
	e2e.Equal(t, "a secret", u.OK("secret", "get", "odd"), name)
}

func TestOutputFilesAreOverwrittenOnlyByForce(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	notes := u.Write("notes", "mine")
	u.Must(os.Symlink(notes, notes+"-link"))
	id := u.Start("--", "cat")
	for _, path := range []string{notes, notes + "-link"} {
		u.Fails(1, path+" exists already", "secret", "export", "-p", "x", "-o", path)
		u.Fails(1, path+" exists already", "session", "capture", id, "--png", "-o", path)
	}
	e2e.Equal(t, "the file", u.HomeFile("notes"), "mine")

	u.OK("session", "capture", id, "--png", "-o", notes, "--force")
	u.OK("session", "capture", id, "--png", "-o", notes) // a picture may replace a picture
	e2e.Contains(t, "the picture", u.HomeFile("notes"), "PNG")
	if !e2e.WithRace { // under which scrypt can take over a minute
		u.SetSecret("key", "KEY", "value")
		u.OK("secret", "export", "-p", "x", "-o", notes, "--force")
		e2e.Contains(t, "the export", u.HomeFile("notes"), "AGE ENCRYPTED")
	}
}
