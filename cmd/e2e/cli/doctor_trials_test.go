package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

func statusOfCheck(u *e2e.User, check string) string {
	for _, finding := range u.Findings(u.Try("doctor", "--json")) {
		if finding.Check == check {
			return finding.Status + ": " + finding.Detail
		}
	}
	return "missing"
}

func TestDoctorTriesTheUsersShellAndLeavesNothing(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		for _, rc := range []string{".profile", ".bashrc", ".zshrc", ".config/fish/config.fish"} {
			u.Write(rc, "exit\n")
		}
		temporary := filepath.Join(u.Home, "tmp")
		u.Must(os.Mkdir(temporary, 0o700))
		e2e.Contains(u, "the check", statusOfCheck(u.With("TMPDIR="+temporary), "session"), "ok: a turn and an exec work")
		left, err := os.ReadDir(temporary)
		u.Must(err)
		e2e.Equal(u, "temporary files", len(left), 0)
	})
}

func TestDoctorNamesAShellThatDoesNotWork(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("bin/broken", "#!/bin/sh\nexit 3\n")
	got := statusOfCheck(u.With("LOCALTERM_SHELL="+u.Home+"/bin/broken"), "session")
	if !strings.HasPrefix(got, "fail: ") || !strings.Contains(got, "broken") {
		t.Error(got)
	}
}
