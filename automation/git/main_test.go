package git

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"localterm/registry/testkit"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "git-home-")
	if err == nil {
		err = os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname=T\nemail=t@example.com\n[init]\ndefaultBranch=main\n[core]\neditor=true\nfsync=none\n[maintenance]\nauto=false\n"), 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	os.Setenv("HOME", home)
	os.Setenv("XDG_CONFIG_HOME", home)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

// sh runs a script in dir. In it, `save NAME [TEXT]` commits a file.
func sh(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", `save() { echo "${2:-$1}" >"$1"; git add "$1"; git commit -qm "$1"; }`+"\n"+script)
	cmd.Dir, cmd.Env = dir, append(environment(), "GIT_ALLOW_PROTOCOL=file", "GIT_OPTIONAL_LOCKS=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// folder makes a folder, without links in its path, and runs a script in it.
func folder(t *testing.T, script string) string {
	t.Helper()
	testkit.Need(t, "git")
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	sh(t, dir, script)
	return dir
}
