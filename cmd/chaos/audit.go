//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"localterm/automation/job"
	"localterm/host/procs"
	"localterm/host/scrollback"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/atomicfile"
)

// auditWork checks the state as the workers have left it, and ends their sessions.
func (r *round) auditWork() {
	r.checkFiles(string(r.home))
	_, unreadable, err := r.home.List()
	if err != nil || len(unreadable) > 0 {
		r.fail(checkFiles, "the sessions' records: %v %v", err, unreadable)
	}
	if c := r.mustCall("automation", "ls"); strings.Contains(c.stderr, "warning") {
		r.fail(checkFiles, "the automations: %s", c.stderr)
	}
	for _, s := range r.sessions {
		s.audit()
	}
	r.shell.audit()
	r.killSurvivor(r.deskID)
}

// killSurvivor ends a session that must have lasted the whole round.
func (r *round) killSurvivor(id string) {
	if !r.isAlive(id) {
		r.fail(checkSessions, "%s has ended by itself", id)
	}
	r.mustCall("kill", id)
}

// checkFiles opens what lies in and below dir. Others may be removing it meanwhile.
func (r *round) checkFiles(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		err := r.checkFile(path)
		_, gone := os.Stat(path)
		if err != nil && gone == nil && !errors.Is(err, fs.ErrNotExist) {
			r.fail(checkFiles, "%s: %v", path, err)
		}
		return nil
	})
}

func (r *round) checkFile(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	r.count("state files opened", 1)
	r.checkForSecret(path, data)
	name := filepath.Base(path)
	isDraft := name[0] == '.'
	switch {
	case slices.Contains([]string{"host.log", "server.log", "run.log", wire.EventsFile}, name):
		r.checkForCrash(path, string(data))
		r.checkForTokens(path, data)
	case strings.HasSuffix(name, ".json") && !isDraft:
		return checkVersion(data)
	case name == registry.ScrollbackFile:
		return replayLog(registry.Dir(filepath.Dir(path)))
	}
	return nil
}

func checkVersion(data []byte) error {
	var stored atomicfile.Versioned
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if stored.Version == 0 {
		return errors.New("it has no version")
	}
	return nil
}

func replayLog(dir registry.Dir) error {
	log, err := scrollback.Open(dir)
	if err != nil {
		return err
	}
	defer log.Close()
	_, err = log.Replay(0, nil)
	return err
}

func (r *round) ids() []string {
	ids, _ := r.home.IDs()
	return ids
}

// tearDown deletes the automations and the records of the user's ended sessions. It ends no session.
func (r *round) tearDown() {
	var listed []job.View
	r.mustCall("automation", "ls", "--json").decode(&listed)
	for _, a := range listed {
		r.mustCall("automation", "rm", a.ID)
	}
	// A one-shot session whose caller was killed waits 20 s for it, and a run may have begun just before its deletion.
	r.await(checkLeftovers, "all sessions to end", func() bool {
		running, _ := r.home.CountRunning()
		runs, _ := os.ReadDir(r.home.Path("runs"))
		return running+len(runs) == 0
	})
	metas, _, _ := r.home.List()
	for _, meta := range metas {
		isLostOneShot := meta.Owner == registry.OneShotOwner && meta.Reason == registry.ReasonLost
		if isLostOneShot && r.reboots.overlap(since(time.UnixMilli(meta.StartedAt))) { // it would go after a day
			r.count("one-shot sessions that a reboot left as lost", 1)
			r.mustCall("rm", meta.ID)
		}
		if meta.Owner == "" && meta.Status == registry.Exited {
			r.mustCall("rm", meta.ID)
		}
	}

	// A supervisor's start sweeps what was abandoned over a minute ago. That minute is not waited out.
	longAgo := time.Now().Add(-2 * time.Minute)
	for _, path := range r.glob("disk/state/.*", "disk/state/sessions/*") {
		_ = os.Chtimes(path, longAgo, longAgo) // it may be gone
	}
	r.mustCall("restart")
	r.mustCall("stop")
}

func (r *round) glob(patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(r.path(pattern))
		paths = append(paths, matches...)
	}
	return paths
}

func (r *round) auditLeftovers() {
	if !r.await(checkLeftovers, "all processes to end", func() bool { return len(r.processes()) == 0 }) {
		for _, pid := range r.processes() {
			r.fail(checkLeftovers, "process %d: %.100q", pid, procs.Args(pid))
		}
	}
	left := r.glob("disk/state/.*", "disk/state/sessions/*", "disk/state/runs/*", "tmp/*")
	_ = filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type() == fs.ModeSocket && !slices.Contains(left, path) {
			left = append(left, path)
		}
		return nil
	})
	for _, path := range left {
		inside, _ := os.ReadDir(path)
		meta, _ := registry.Dir(path).Meta() // only a session has one
		r.fail(checkLeftovers, "%s %v %s %s", path, inside, meta.Owner, meta.Reason)
	}
}
