package registry

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHome(t *testing.T) Home {
	t.Helper()
	home := Home(filepath.Join(t.TempDir(), "state"))
	check(t, home.Create())
	return home
}

// host records a session, and holds its lock until the claim is released or the test ends.
func host(t *testing.T, home Home, meta Meta) *Claim {
	t.Helper()
	check(t, os.Mkdir(string(home.Dir(meta.ID)), 0o700))
	claim, err := home.Dir(meta.ID).Claim()
	check(t, err)
	t.Cleanup(claim.Release)
	check(t, claim.Write(meta))
	return claim
}

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	for setting, want := range map[string]string{"": ".localterm", "relative": "relative"} {
		t.Setenv("LOCALTERM_HOME", setting)
		if got, err := Locate(); err != nil || string(got) != filepath.Join(dir, want) {
			t.Errorf("LOCALTERM_HOME=%q: got %q, %v", setting, got, err)
		}
	}
}

func TestNewSessionHasAnIDAndPrivateFiles(t *testing.T) {
	home := newHome(t)
	dir, err := home.NewDir()
	check(t, err)
	if !regexp.MustCompile(`^[a-z]+-[a-z]+-[0-9a-f]{4}$`).MatchString(dir.ID()) || dir.Home() != home {
		t.Errorf("the id is %q, in %q", dir.ID(), dir.Home())
	}
	claim, err := dir.Claim()
	check(t, err)
	defer claim.Release()
	check(t, claim.Write(Meta{Status: Running}))
	for _, path := range []string{string(home), string(dir), dir.Path(lockFile), dir.Path(metaFile)} {
		info, err := os.Stat(path)
		check(t, err)
		if info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestCheckName(t *testing.T) {
	for name, ok := range map[string]bool{
		"py": true, "my build/é": true, strings.Repeat("a", MaxNameBytes): true,
		"a:b": false, "a\nb": false, "\x1b[m": false, "\xff": false, strings.Repeat("a", MaxNameBytes+1): false,
	} {
		if err := CheckName(name); (err == nil) != ok {
			t.Errorf("CheckName(%.20q) = %v", name, err)
		}
	}
}

func TestAliveMeansThatTheLockIsHeld(t *testing.T) {
	home := newHome(t)
	claim := host(t, home, Meta{ID: "a", Status: Running, PID: os.Getpid()})
	dir := home.Dir("a")
	if meta, err := dir.Meta(); err != nil || meta.Status != Running {
		t.Errorf("with the lock held: %+v, %v", meta, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := dir.AwaitEnd(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("AwaitEnd of a running session: %v", err)
	}

	go claim.Release()
	check(t, dir.AwaitEnd(t.Context()))
	if meta, err := dir.Meta(); err != nil || meta.Status != Exited || meta.Reason != ReasonLost || meta.ExitCode != nil {
		t.Errorf("with the lock free and the pid alive: %+v, %v, want it lost", meta, err)
	}
}

func TestRemoveTakesOnlyEndedSessions(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	claim := host(t, home, Meta{ID: "a", Status: Running})
	dir := home.Dir("a")
	if err := dir.Remove(); !errors.Is(err, ErrClaimed) {
		t.Errorf("removing a running session: %v", err)
	}
	check(t, claim.Reserve())
	check(t, claim.WriteLast(Meta{Status: Exited, Reason: ReasonExit, ExitCode: new(3)}))
	claim.Release()
	if meta, err := dir.Meta(); err != nil || meta.Reason != ReasonExit || *meta.ExitCode != 3 {
		t.Errorf("the outcome reads as %+v, %v", meta, err)
	}
	check(t, dir.Remove())
	wantFolders(t, home)
}
