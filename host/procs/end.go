package procs

import (
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// killTimeout is how long End waits for processes to go after SIGKILL.
	killTimeout  = 3 * time.Second
	firstPause   = 100 * time.Microsecond
	longestPause = 20 * time.Millisecond
)

// End ends the session led by leaderPID and returns once its processes are
// gone or are zombies. The id must still be that session's: the caller has not
// reaped the leader, or the session has other members.
//
// It covers every process of the session, and their live descendants in other
// sessions, except the subtree of each such descendant whose arguments satisfy
// spare (which may be nil). They are asked to end at once, and killed after grace.
func End(leaderPID int, grace time.Duration, spare func(argv []string) bool) error {
	if leaderPID <= 1 {
		return fmt.Errorf("end session: %d is not the id of a session's leader", leaderPID)
	}
	f := processTree{leader: leaderPID, spare: spare, sessions: map[int]bool{leaderPID: true}}
	asked := map[identity]bool{}
	killAt := time.Now().Add(grace)
	for pause := firstPause; ; pause = min(pause+pause/2, longestPause) {
		members := f.scan()
		if len(members) == 0 {
			// One scan misses a process that forks and exits while it is under way.
			members = f.scan()
			if len(members) == 0 {
				return nil
			}
		}
		overdue := time.Since(killAt)
		switch {
		case overdue > killTimeout:
			return fmt.Errorf("end session: process %d (of %d left) outlived SIGKILL by %v: it belongs to another user or is stuck in the kernel",
				members[0].pid, len(members), killTimeout)
		case overdue >= 0:
			for _, m := range members {
				m.signal(unix.SIGKILL)
			}
			pause = min(pause, max(overdue, firstPause))
		default:
			askToEnd(members, asked)
			pause = min(pause, -overdue)
		}
		sleep(pause)
	}
}

// HasJobs says whether End would end any process but the leader: one that runs or is stopped, in front or behind.
func HasJobs(leaderPID int, spare func(argv []string) bool) bool {
	f := processTree{leader: leaderPID, spare: spare, sessions: map[int]bool{leaderPID: true}}
	return slices.ContainsFunc(f.scan(), func(m member) bool { return m.pid != leaderPID })
}

// Members returns the processes that End would end.
func Members(leaderPID int, spare func(argv []string) bool) (pids []int) {
	f := processTree{leader: leaderPID, spare: spare, sessions: map[int]bool{leaderPID: true}}
	for _, m := range f.scan() {
		pids = append(pids, m.pid)
	}
	return pids
}

// askToEnd asks everyone the first time. Later it asks only orphans: a
// newcomer with a parent may be doing the work of that parent's TERM handler.
func askToEnd(members []member, asked map[identity]bool) {
	first := len(asked) == 0
	present := make(map[int]bool, len(members))
	for _, m := range members {
		present[m.pid] = true
	}
	for _, m := range members {
		id := identity{m.pid, m.started}
		isNewChild := !first && present[m.parent]
		if asked[id] || isNewChild {
			continue
		}
		asked[id] = true
		// SIGHUP would cut a TERM handler short, so it is kept for those whom
		// SIGTERM does not end. Job-control shells, which may catch SIGTERM
		// only to drop it, are known by ignoring SIGTSTP.
		if m.ignores(unix.SIGTERM) || m.ignores(unix.SIGTSTP) {
			m.signal(unix.SIGHUP)
		}
		m.signal(unix.SIGTERM)
		m.signal(unix.SIGCONT)
	}
}

// sleep is time.Sleep without its rounding up to a millisecond.
func sleep(d time.Duration) {
	timeout := unix.NsecToTimeval(d.Nanoseconds())
	_, _ = unix.Select(0, nil, nil, nil, &timeout) // waking early is harmless
}

type identity struct {
	pid     int
	started uint64
}

type member struct {
	process
	pid, session int
}

func (m member) signal(sig unix.Signal) {
	_ = unix.Kill(m.pid, sig) // the next scan shows whether it worked
}

// processTree follows a session's processes from one scan to the next.
type processTree struct {
	leader int
	spare  func(argv []string) bool
	// sessions holds the leader's session and those that descendants made,
	// which keeps such a descendant in sight once its parent has ended.
	sessions map[int]bool
}

// scan returns the live members. The leader comes first, so that a shell is
// signalled before the end of its job lets it start the next command.
func (f *processTree) scan() []member {
	var members []member
	seen := map[int]bool{os.Getpid(): true}
	add := func(pid, session int) {
		if seen[pid] {
			return
		}
		seen[pid] = true
		if session != f.leader && f.spare != nil && f.spare(Args(pid)) {
			return
		}
		if p, alive := inspect(pid); alive {
			members = append(members, member{p, pid, session})
		}
	}
	for _, pid := range append([]int{f.leader}, allPIDs()...) {
		if session, err := unix.Getsid(pid); err == nil && f.sessions[session] {
			add(pid, session)
		}
	}
	for i := 0; i < len(members); i++ { // members grows on the way
		f.sessions[members[i].session] = true
		for _, child := range Children(members[i].pid) {
			if session, err := unix.Getsid(child); err == nil {
				add(child, session)
			}
		}
	}
	return members
}
