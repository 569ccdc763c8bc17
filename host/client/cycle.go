package client

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"localterm/registry"
)

// showsPrefix begins the name of a file "shows.ID.PID", which a process locks in a session's folder while it shows session ID there.
const showsPrefix = "shows."

// ShowHere records that this process prints the session's live output on its own terminal, until stop is called.
// It refuses if that output would come back into the session, since the loop would soon push all history out of the log.
func (s Session) ShowHere() (stop func(), err error) {
	outer, found := enclosingSession(s.Dir.Home())
	if !found || !s.Dir.Alive() {
		return func() {}, nil
	}
	if outer == s.Dir {
		return nil, fmt.Errorf("this is session %s itself, and showing it inside itself would loop: use another terminal", s.ID())
	}
	// The record comes first, so that two who start at once do not both pass.
	record := flock.New(outer.Path(showsPrefix + s.ID() + "." + strconv.Itoa(os.Getpid())))
	if err := record.Lock(); err != nil {
		return nil, err
	}
	stop = func() {
		os.Remove(record.Path())
		record.Close()
	}
	if shows(s.Dir, outer, map[registry.Dir]bool{}) {
		stop()
		return nil, fmt.Errorf("session %s shows this one, %s, and each inside the other would loop: detach there first", s.ID(), outer.ID())
	}
	return stop, nil
}

// enclosingSession is the running session that this process runs in.
func enclosingSession(home registry.Home) (dir registry.Dir, found bool) {
	leader, _ := unix.Getsid(0)
	running, _ := home.Running() // one that cannot be read cannot be attached either
	for _, meta := range running {
		if meta.ChildPID == leader {
			return home.Dir(meta.ID), true
		}
		if meta.ID == os.Getenv("LOCALTERM_SESSION_ID") { // as in a tmux inside it
			dir, found = home.Dir(meta.ID), true
		}
	}
	return dir, found
}

// shows says whether the output of inner reaches the terminal of outer, through any number of sessions.
func shows(outer, inner registry.Dir, seen map[registry.Dir]bool) bool {
	seen[outer] = true
	entries, _ := os.ReadDir(string(outer)) // one that is gone shows nothing
	for _, entry := range entries {
		name, isRecord := strings.CutPrefix(entry.Name(), showsPrefix)
		if !isRecord || !registry.IsLocked(outer.Path(entry.Name())) {
			continue
		}
		shown := outer.Home().Dir(strings.TrimSuffix(name, filepath.Ext(name)))
		if shown == inner {
			return true
		}
		if !seen[shown] && shows(shown, inner, seen) {
			return true
		}
	}
	return false
}
