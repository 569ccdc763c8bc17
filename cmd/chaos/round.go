//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"localterm/registry"
)

const (
	// slots is how many sessions work at a time. The first is spared, so that one lives through the whole round.
	slots = 4
	// patience is how long anything may take. It is generous, since only a round that fails waits so long.
	patience = time.Minute
)

// A check is what a finding is about.
type check string

const (
	checkSessions    check = "sessions"
	checkLines       check = "lines"
	checkInputs      check = "inputs"
	checkMessages    check = "messages"
	checkAutomations check = "automations"
	checkFiles       check = "state files"
	checkLeftovers   check = "leftovers"
	checkProgress    check = "progress"
)

// A round is one run of the chaos, in a scratch folder. Only the state folder is on the small disk.
type round struct {
	dir      string
	home     registry.Home
	program  []byte
	verbose  bool
	patience time.Duration
	disk     disk
	desk     string          // that session's id
	working  context.Context // ends when the workers are to finish what they have begun

	mu       sync.Mutex
	sessions [slots]*session
	calls    map[*os.Process]bool // of the CLI, under way
	tally    map[string]int
	findings map[check][]string
}

func newRound(binary string, verbose bool) (*round, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, fmt.Errorf("%w (run scripts/build)", err)
	}
	dir, err := os.MkdirTemp("", "ltchaos")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	r := &round{
		dir: dir, home: registry.Home(filepath.Join(dir, "disk", "state")), program: program, verbose: verbose, patience: patience,
		calls: map[*os.Process]bool{}, tally: map[string]int{}, findings: map[check][]string{},
	}
	if err := errors.Join(os.Mkdir(r.path("disk"), 0o700), os.Mkdir(r.path("tmp"), 0o700), r.install()); err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	return r, nil
}

func (r *round) path(name string) string { return filepath.Join(r.dir, name) }

// install puts a new file in the binary's place, as an upgrade does.
func (r *round) install() error {
	syscall.ForkLock.RLock() // a child that shared the descriptor would make the file busy
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(r.path("upgrade"), r.program, 0o700); err != nil {
		return err
	}
	return os.Rename(r.path("upgrade"), r.path("localterm"))
}

// work keeps sessions, automations and errands going for as long as meanwhile takes, and lets them finish.
func (r *round) work(meanwhile func()) {
	var finish context.CancelFunc
	r.working, finish = context.WithCancel(context.Background())
	var workers sync.WaitGroup
	defer workers.Wait()
	defer finish()
	r.must("start")
	for slot := range slots {
		r.sessions[slot] = r.startSession(slot)
		workers.Go(func() { r.driveSlot(slot) })
	}
	for _, a := range r.addAutomations() {
		workers.Go(a.drive)
	}
	workers.Go(r.runErrands)
	meanwhile()
}

// rest pauses a worker, and says whether it is to go on.
func (r *round) rest(d time.Duration) bool {
	select {
	case <-r.working.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// await asks until done says so. If that never comes, it is a finding.
func (r *round) await(c check, what string, done func() bool) bool {
	for deadline := time.Now().Add(r.patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.found(c, "waited %v for %s", r.patience, what)
			return false
		}
	}
	return true
}

func (r *round) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

func (r *round) count(what string, n int) { r.locked(func() { r.tally[what] += n }) }

func (r *round) found(c check, format string, args ...any) {
	finding := fmt.Sprintf(format, args...)
	r.log("FOUND %s", finding)
	r.locked(func() { r.findings[c] = append(r.findings[c], finding) })
}

func (r *round) log(format string, args ...any) {
	if r.verbose {
		fmt.Printf("%s %.600s\n", time.Now().Format("15:04:05.000"), fmt.Sprintf(format, args...))
	}
}

// report prints the figures and the findings, and gives the exit status.
func (r *round) report() (status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, what := range slices.Sorted(maps.Keys(r.tally)) {
		fmt.Printf("%9d  %s\n", r.tally[what], what)
	}
	for _, c := range []check{checkSessions, checkLines, checkInputs, checkMessages, checkAutomations, checkFiles, checkLeftovers, checkProgress} {
		findings := r.findings[c]
		if len(findings) == 0 {
			fmt.Printf("       ok  %s\n", c)
			continue
		}
		status = 1
		fmt.Printf("   FAILED  %s, %d times\n", c, len(findings))
		for _, finding := range findings[:min(len(findings), 10)] {
			fmt.Printf("           %.2000s\n", finding)
		}
	}
	return status
}

// close ends whatever the round has left, and removes its folder.
func (r *round) close() {
	for range 100 {
		left := r.processes()
		if len(left) == 0 {
			break
		}
		for pid := range left {
			r.signal(pid, syscall.SIGKILL)
		}
		time.Sleep(20 * time.Millisecond)
	}
	r.disk.unmount()
	os.RemoveAll(r.dir)
}
