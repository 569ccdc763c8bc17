package definition

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"localterm/registry"
)

func TestCodexStillRunsTheUsersNotify(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("CODEX_HOME", dir)
	settings := `notify = ["printf", "%s|%s", "it's a $token"]` + "\n[tui]\nnotifications = true\n"
	if err := os.WriteFile(filepath.Join(dir, "config.toml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	notify, err := codexNotify(Launch{Home: registry.Home(dir), Localterm: "echo"})
	if err != nil || strings.Contains(strings.Join(notify, " "), "token") {
		t.Fatalf("got %q and %v", notify, err)
	}
	output, err := exec.Command(notify[0], notify[1], `{"a": 1}`).Output()
	if want := "hook {\"a\": 1}\nit's a $token|{\"a\": 1}"; string(output) != want {
		t.Errorf("got %q and %v, want %q", output, err, want)
	}
}
