package shell

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheLocaleIsOneThatTheSystemHas(t *testing.T) {
	without, with := t.TempDir(), t.TempDir()
	if err := os.Mkdir(filepath.Join(with, "C.UTF-8"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ system, dir, want string }{
		{"darwin", without, "en_US.UTF-8"}, {"darwin", with, "C.UTF-8"}, {"linux", without, "C.UTF-8"},
	} {
		if got := utf8Locale(c.system, c.dir); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
