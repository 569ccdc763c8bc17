// Package e2e is the harness of the end-to-end tests, which run the real binary against real programs.
// The tests are in the folders below, one for each area.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"localterm/registry/testkit"
)

// Project is the top of the source tree, as seen from an area's folder.
const Project = "../../.."

// Binary is the real localterm.
var Binary string

// RunDir is a folder that all areas share during one run of scripts/test, or "" under a plain `go test`.
var RunDir = os.Getenv("LOCALTERM_TEST_RUN")

// SuiteProbe is the LOCALTERM_PROBE that the tests were started with. If it is set, their sessions get it.
var SuiteProbe = os.Getenv("LOCALTERM_PROBE")

// WithRace is true if the binary has the race detector.
var WithRace = os.Getenv("LOCALTERM_TEST_RACE") == "1"

// AtOnce is how many tests run side by side. They mostly wait, so it is more than a small machine has processors.
var AtOnce = 6

// Main is each area's TestMain.
func Main(m *testing.M) {
	if err := runArea(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runArea(m *testing.M) error {
	dir := RunDir
	if dir == "" {
		own, err := os.MkdirTemp("", "localterm")
		if err != nil {
			return err
		}
		defer os.RemoveAll(own)
		dir = own
	}
	binDir := "bin"
	if testkit.Kqueue {
		binDir = "bin-kqueue"
	}
	if err := build(filepath.Join(dir, binDir)); err != nil {
		return fmt.Errorf("build localterm: %w", err)
	}
	_ = flag.Set("test.parallel", fmt.Sprint(max(AtOnce, runtime.NumCPU()))) // the command line, parsed later, overrides it
	m.Run()
	return saveTriedOperations(dir)
}

// build makes the binary, unless an earlier area has.
func build(dir string) error {
	Binary = filepath.Join(dir, "localterm")
	if _, err := os.Stat(Binary); err == nil {
		return nil
	}
	tags := "urfave_cli_no_docs" // as scripts/build has it, since the tests start the binary many thousand times
	if testkit.Kqueue {
		tags += ",kqueue"
	}
	args := []string{"build", "-buildvcs=false", "-tags", tags, "-o", Binary}
	env := os.Environ()
	if WithRace {
		args = append(args, "-race")
	} else {
		env = append(env, "CGO_ENABLED=0")
	}
	compiler := exec.Command("go", append(args, "localterm/cmd/localterm")...)
	compiler.Env = env
	if out, err := compiler.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	for _, path := range []string{Binary, dir, filepath.Dir(dir)} {
		if err := os.Chmod(path, 0o755); err != nil { // other users run it too
			return err
		}
	}
	return nil
}
