//go:build linux

package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"localterm/automation/job"
	"localterm/host/scrollback"
	"localterm/registry"
	"localterm/registry/atomicfile"
)

// auditWork checks the state as the workers have left it, and ends their sessions.
func (r *round) auditWork() {
	r.auditFiles(string(r.home))
	if _, unreadable, err := r.home.List(); err != nil || len(unreadable) > 0 {
		r.found(checkFiles, "the sessions' records: %v %v", err, unreadable)
	}
	if c := r.must("automation", "ls"); strings.Contains(c.stderr, "warning") {
		r.found(checkFiles, "the automations: %s", c.stderr)
	}
	for _, s := range r.sessions {
		s.audit()
	}
	if !r.home.Dir(r.desk).Alive() {
		r.found(checkSessions, "%s has ended by itself", desk)
	}
	r.must("kill", r.desk)
}

// auditFiles opens what lies in and below dir. Others may be removing it meanwhile.
func (r *round) auditFiles(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		data, err := os.ReadFile(path)
		var stored atomicfile.Versioned
		switch name := entry.Name(); {
		case err != nil:
		case name == "host.log" || name == "server.log" || name == "run.log":
			r.refuseCrash(path, string(data))
		case strings.HasSuffix(name, ".json") && name[0] != '.':
			if err = json.Unmarshal(data, &stored); err == nil && stored.Version == 0 {
				r.found(checkFiles, "%s has no version", path)
			}
			r.count("state files opened", 1)
		case name == registry.ScrollbackFile:
			var log *scrollback.Log
			log, err = scrollback.Open(registry.Dir(filepath.Dir(path)))
			if err == nil {
				_, err = log.Replay(0, nil)
				log.Close()
			}
			r.count("state files opened", 1)
		}
		if _, gone := os.Stat(path); err != nil && gone == nil {
			r.found(checkFiles, "%s: %v", path, err)
		}
		return nil
	})
}

func (r *round) ids() []string {
	ids, _ := r.home.IDs()
	return ids
}

// takeDown deletes the automations and the records of the user's ended sessions. It ends no session.
func (r *round) takeDown() {
	var listed []job.View
	r.must("automation", "ls", "--json").into(&listed)
	for _, a := range listed {
		r.must("automation", "rm", a.ID)
	}
	// A one-shot session whose caller was killed waits 20 s for it, and a run may have begun just before its deletion.
	r.await(checkLeftovers, "all sessions to end", func() bool {
		running, _ := r.home.CountRunning()
		runs, _ := os.ReadDir(r.home.Path("runs"))
		return running+len(runs) == 0
	})
	metas, _, _ := r.home.List()
	for _, meta := range metas {
		if meta.Owner == "" && meta.Status == registry.Exited {
			r.must("rm", meta.ID)
		}
	}

	// A supervisor's start sweeps what was abandoned over a minute ago. That minute is not waited out.
	longAgo := time.Now().Add(-2 * time.Minute)
	for _, path := range r.glob("disk/state/.*", "disk/state/sessions/*") {
		_ = os.Chtimes(path, longAgo, longAgo) // it may be gone
	}
	r.must("restart")
	r.must("stop")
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
		for pid, args := range r.processes() {
			r.found(checkLeftovers, "process %d: %.100q", pid, args)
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
		r.found(checkLeftovers, "%s %v", path, inside)
	}
}
