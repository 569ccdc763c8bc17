package automation_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"localterm/cmd/e2e"
)

func TestAutomationsOfTheNodeLocaltermOpenWhole(t *testing.T) {
	original, err := os.ReadFile(filepath.Join(os.Getenv("LOCALTERM_TESTDATA"), "node-home", "automations.json"))
	if err != nil {
		t.Skip("no node-home in $LOCALTERM_TESTDATA")
	}
	u := e2e.NewUser(t)
	original = bytes.ReplaceAll(original, []byte(`"/tmp"`), []byte(e2e.AsJSON(u.JobFolder()))) // so that it watches only what is the test's
	u.Write("state/automations.json", string(original))
	u.Serve()
	type list struct{ Automations []map[string]any }
	before, after := e2e.Decode[list](u, string(original)).Automations, e2e.Decode[list](u, u.API(200, "GET", "/api/automations", "")).Automations
	e2e.Equal(t, "automations", len(after), len(before))
	for i, record := range before {
		for field, value := range record {
			e2e.Equal(t, fmt.Sprint(record["name"], ": ", field), e2e.AsJSON(after[i][field]), e2e.AsJSON(value))
		}
	}
	e2e.Equal(t, "the backup", u.StateFile("automations.json.v4.bak"), string(original))
}

func TestAutomationsFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	u := e2e.NewUser(t)
	u.StopAfterwards()
	for content, cause := range map[string]string{
		`{"version":99,"automations":{}}`: "format version 99", `{"version":4,"automations":[{"id":`: "not readable", `{}`: "lacks a version",
	} {
		u.Write("state/automations.json", content)
		u.OK("restart")
		e2e.Contains(t, "ls", u.Try("automation", "ls").Stderr, cause)
		u.Fails(1, cause, "automation", "add", "x", "--webhook", "--command", "true")
		e2e.Equal(t, "the rest works", u.PostExec("/api", "echo yes").Output, "yes")
		u.OK("stop")
		e2e.Equal(t, "the file", u.StateFile("automations.json"), content)
	}
}
