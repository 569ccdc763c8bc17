package main_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestAutomationsOfTheNodeLocaltermOpenWhole(t *testing.T) {
	original, err := os.ReadFile(filepath.Join(os.Getenv("LOCALTERM_TESTDATA"), "node-home", "automations.json"))
	if err != nil {
		t.Skip("no node-home in $LOCALTERM_TESTDATA")
	}
	u := newUser(t)
	original = bytes.ReplaceAll(original, []byte(`"/tmp"`), []byte(asJSON(u.jobFolder()))) // so that it watches only what is the test's
	u.write("state/automations.json", string(original))
	u.serve()
	type list struct{ Automations []map[string]any }
	before, after := decode[list](u, string(original)).Automations, decode[list](u, u.api(200, "GET", "/api/automations", "")).Automations
	equal(t, "automations", len(after), len(before))
	for i, record := range before {
		for field, value := range record {
			equal(t, fmt.Sprint(record["name"], ": ", field), asJSON(after[i][field]), asJSON(value))
		}
	}
	equal(t, "the backup", u.stateFile("automations.json.v4.bak"), string(original))
}

func TestAutomationsFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	u := newUser(t)
	u.stopAfterwards()
	for content, cause := range map[string]string{
		`{"version":99,"automations":{}}`: "format version 99", `{"version":4,"automations":[{"id":`: "not readable", `{}`: "lacks a version",
	} {
		u.write("state/automations.json", content)
		u.ok("restart")
		contains(t, "ls", u.try("automation", "ls").stderr, cause)
		u.fails(1, cause, "automation", "add", "x", "--webhook", "--command", "true")
		equal(t, "the rest works", u.postExec("/api", "echo yes").Output, "yes")
		u.ok("stop")
		equal(t, "the file", u.stateFile("automations.json"), content)
	}
}
