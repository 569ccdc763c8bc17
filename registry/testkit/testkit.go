// Package testkit holds the few helpers that tests in every folder share.
package testkit

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"
)

// Timeout is how long a test waits for something that should happen. It is
// generous because only a failing test waits that long.
const Timeout = 30 * time.Second

// Need returns the path of a program, or ends the test as Missing does.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// Missing skips a test for want of something that is not installed. With
// CI=true it fails the test, so that no coverage is lost unnoticed.
// That holds on Linux only, since macOS lacks some of the programs.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" && runtime.GOOS == "linux" {
		t.Fatalf("%s is not installed, and CI=true allows no skips (scripts/test installs it when run as root)", what)
	}
	t.Skipf("%s is not installed", what)
}

// NeedLinux skips a test that rests on something which only Linux has.
func NeedLinux(t testing.TB, what string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skipf("only Linux has %s", what)
	}
}

// Eventually waits until done returns true, and fails the test after Timeout.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(Timeout)
	for pause := 200 * time.Microsecond; !done(); pause = min(2*pause, 20*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s", Timeout, what)
		}
		time.Sleep(pause)
	}
}
