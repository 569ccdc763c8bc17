package automation_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestARunningSupervisorTakesInAHandEdit(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	u.Serve()
	job := u.Automate(e2e.OnWebhook, e2e.InShell("exit 41"))
	path := filepath.Join(u.State, "automations.json")
	stored, err := os.ReadFile(path)
	u.Must(err)
	edited := strings.NewReplacer("exit 41", "exit 7", `"auto"`, `"queue"`).Replace(string(stored))
	u.Must(os.WriteFile(path, []byte(edited), 0o600))
	testkit.Eventually(t, "the edit", func() bool { return job.View().Overlap == "queue" })
	e2e.Equal(t, "the run", job.AwaitRun(job.Begin()).Outcome(), "failed 7")
}
