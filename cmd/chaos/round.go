//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"localterm/host/remote/loopback"
	"localterm/registry"
)

const (
	// slots is how many counting sessions work at a time. The host of the first is killed only by a reboot.
	slots = 4
	// defaultTimeout is how long anything may take. It is generous, since only a round that fails waits so long.
	defaultTimeout = time.Minute
)

// A round is one run of the chaos, in a scratch folder. Only the state folder is on the small disk.
type round struct {
	dir     string
	home    registry.Home
	binary  []byte
	verbose bool
	timeout time.Duration
	disk    disk
	sshd    *loopback.Server // nil if ssh does not work here
	hasSudo bool
	deskID  string
	shell   *shellSession
	working context.Context // ends when the workers are to finish what they have begun

	// rebooting is held for the length of a reboot. No process starts meanwhile.
	rebooting sync.RWMutex
	reboots   periods

	mu       sync.Mutex
	sessions [slots]*session
	calls    map[*os.Process]bool // of the CLI, under way
	tokens   []string             // all that the round has seen
	tally    map[string]int
	findings map[check][]string
}

func newRound(binaryPath string, verbose bool) (*round, error) {
	binary, err := os.ReadFile(binaryPath)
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
		dir:      dir,
		home:     registry.Home(filepath.Join(dir, "disk", "state")),
		binary:   binary,
		verbose:  verbose,
		timeout:  defaultTimeout,
		calls:    map[*os.Process]bool{},
		tally:    map[string]int{},
		findings: map[check][]string{},
	}
	err = errors.Join(os.Mkdir(r.path("disk"), 0o700), os.Mkdir(r.path("tmp"), 0o700), r.install())
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	return r, nil
}

func (r *round) path(name string) string { return filepath.Join(r.dir, name) }

// readFile gives the text of a file in the round's folder, or "" if there is none yet.
func (r *round) readFile(name string) string {
	data, _ := os.ReadFile(r.path(name))
	return string(data)
}

// writeFile replaces a file in the round's folder at one stroke.
func (r *round) writeFile(name, text string) {
	draft := r.path(strings.ReplaceAll(name, "/", "-") + ".draft") // outside a watched folder
	r.succeeded(os.WriteFile(draft, []byte(text), 0o600))
	r.succeeded(os.Rename(draft, r.path(name)))
}

// install puts a new file in the binary's place, as an upgrade does.
func (r *round) install() error {
	syscall.ForkLock.RLock() // a child that shared the descriptor would make the file busy
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(r.path("upgrade"), r.binary, 0o700); err != nil {
		return err
	}
	return os.Rename(r.path("upgrade"), r.path("localterm"))
}

// work keeps all workers going for as long as meanwhile takes, and lets them finish.
func (r *round) work(meanwhile func()) {
	working, finish := context.WithCancel(context.Background())
	r.working = working
	r.mustCall("start")
	r.addSecret()
	r.deskID = r.startDesk()
	r.shell = r.startShell()
	jobs := []func(){r.shell.drive, r.runOneShots}
	for slot := range slots {
		r.sessions[slot] = r.startSession(slot)
		jobs = append(jobs, func() { r.driveSlot(slot) })
	}
	for _, a := range r.addAutomations() {
		jobs = append(jobs, a.drive)
	}
	for _, s := range r.addSignallers() {
		jobs = append(jobs, s.drive)
	}

	var workers sync.WaitGroup
	defer workers.Wait()
	defer finish()
	for _, job := range jobs {
		workers.Go(job)
	}
	meanwhile()
}

// pause lets a worker rest, and says whether it is to go on.
func (r *round) pause(length time.Duration) (goesOn bool) { return sleep(r.working, length) }

// sleep says whether all of the time has passed before ctx has ended.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// await asks until done says so. If that never comes, it is a finding.
func (r *round) await(c check, what string, done func() bool) bool {
	deadline := time.Now().Add(r.timeout)
	for !done() {
		if time.Now().After(deadline) {
			r.fail(c, "waited %v for %s", r.timeout, what)
			return false
		}
		time.Sleep(50 * time.Millisecond)
	}
	return true
}

// mayHaveFailed says whether a full disk or a reboot has come since then.
func (r *round) mayHaveFailed(then time.Time) bool {
	return r.disk.full.overlap(since(then)) || r.reboots.overlap(since(then))
}

func (r *round) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

// close ends whatever the round has left, and removes its folder.
func (r *round) close() {
	for range 100 {
		if r.killAll() == 0 {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	if r.sshd != nil {
		r.sshd.Close()
	}
	r.disk.unmount()
	os.RemoveAll(r.dir)
}
