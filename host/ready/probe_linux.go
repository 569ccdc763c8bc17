//go:build amd64 || arm64

package ready

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"localterm/host/procs"
)

// maxThreads bounds the cost of one probe. A larger job is never at a Prompt.
const maxThreads = 1024

func probedPath(slaveFd int) string {
	if unix.Access("/proc/self/syscall", unix.F_OK) != nil {
		return "" // some sandboxes have a /proc without it
	}
	path, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(slaveFd))
	return path
}

// probe looks at every thread of the foreground job.
//
// Threads are read one after another, so work that passes from one to the next
// could be missed in both. Prompt therefore needs a second look which shows that
// none of them has run since the first: then they were all asleep at one moment.
func (p *Prober) probe() *jobScan {
	// The queue must be empty first: only then has a reader that is found
	// asleep dealt with everything typed so far.
	pending := p.InputPending()
	s := p.stableScan()
	s.pending = pending || p.InputPending()
	polls := s.state == Busy && p.history.recordPolling(s)
	switch {
	case polls, s.state == Busy && s.mayBeHandedOver():
		s.state = Unknown
	case s.state != Unknown && s.pending:
		s.state = Busy
	}
	return s
}

func (p *Prober) ownState() State {
	return p.probe().state
}

func (p *Prober) stableScan() *jobScan {
	var s *jobScan
	for range 3 {
		s = &jobScan{terminal: p.slavePath, line: p.Line(), group: p.ForegroundGroup(), state: Busy}
		if s.group == 0 {
			return s
		}
		s.walk(p.child)
		s.state = s.found.state()
		if s.state != Prompt {
			return s
		}
		if s.unchanged() && p.ForegroundGroup() == s.group {
			return s
		}
	}
	s.state = Listening // it keeps waking up
	return s
}

// jobScan is one look at the foreground job.
type jobScan struct {
	terminal string
	line     Line
	group    int

	found      activity
	sleepers   []thread     // the threads that must stay asleep for a Prompt
	outside    []int        // the job's children that are not in it
	masters    []descriptor // of other PTYs, which it waits to read
	sockets    []descriptor // which it waits to read
	shortSleep shortSleep

	state   State
	pending bool
}

// mayBeHandedOver says whether a job that does not read the terminal may have handed it to a
// server, which the probe does not see. The client of a multiplexer or of a shared ssh
// connection then only waits for that server's message, on a local socket or as a signal.
func (s *jobScan) mayBeHandedOver() bool {
	onlyWaits := s.found&(readsTerminal|working|sleepsBriefly|readsMaster) == 0 && s.found&(readsSocket|paused) != 0
	return s.line.takesKeys() && onlyWaits && all(s.sockets, descriptor.isLocalSocket)
}

// walk finds the job among the descendants of root, a generation at a time. It
// stops descending into other jobs as soon as it has met this one.
func (s *jobScan) walk(root int) {
	if s.isMember(root) {
		s.addMember(root)
		return
	}
	for generation := []int{root}; len(generation) > 0; {
		var next []int
		for _, pid := range generation {
			// The parent is read before its children, so that a fork in
			// between shows on the second look.
			parent := s.readProcess(pid, (*thread).classifyParent)
			if s.addMembers(parent.children) {
				s.record(parent)
				return
			}
			next = append(next, parent.children...)
		}
		generation = next
	}
	s.addMembers(procs.Group(s.group)) // orphans, if anything
}

func (s *jobScan) isMember(pid int) bool {
	group, err := unix.Getpgid(pid)
	return err == nil && group == s.group
}

// addMembers adds those of pids that belong to the job, and reports whether any did.
func (s *jobScan) addMembers(pids []int) (found bool) {
	for _, pid := range pids {
		if s.isMember(pid) {
			s.addMember(pid)
			found = true
		}
	}
	return found
}

// addMember adds a process with its descendants in the job, and reports
// whether it is alive.
func (s *jobScan) addMember(pid int) bool {
	if len(s.sleepers) > maxThreads {
		s.found |= working
		return true
	}
	p := s.readProcess(pid, (*thread).classifyMember)
	s.record(p)
	for _, child := range p.children {
		member := s.isMember(child)
		if !member {
			s.outside = append(s.outside, child)
		}
		scanned := member && s.addMember(child)
		if !scanned && p.found&waitsForChild != 0 {
			s.found |= waitsForOtherJob // it is about to wake, or waits for work that is out of sight
		}
	}
	return p.alive
}

// process is what one process's threads were found doing.
type process struct {
	alive    bool
	found    activity
	sleepers []thread
	children []int
}

func (s *jobScan) record(p process) {
	s.found |= p.found
	s.sleepers = append(s.sleepers, p.sleepers...)
}

// readProcess reads each thread of pid, and has classify say what the sleeping ones wait for.
func (s *jobScan) readProcess(pid int, classify func(*thread, *jobScan) activity) process {
	var p process
	listed := true
	tids := []int{pid}
	for i := 0; i < len(tids); i++ { // the first thread tells whether there are more
		t, err := openThread(pid, tids[i])
		if err != nil {
			p.found |= failure(err)
			continue
		}
		state, threads := t.readState()
		if i == 0 && threads > 1 {
			for _, tid := range procs.Threads(pid) {
				if tid != pid {
					tids = append(tids, tid)
				}
			}
		}
		switch state {
		case 'Z':
		case 'S':
			p.alive = true
			p.found |= classify(&t, s)
			p.sleepers = append(p.sleepers, t)
		default: // running, stopped, waiting for a disk, or just gone
			p.alive = true
			p.found |= working
		}
		p.children, err = t.appendChildren(p.children)
		if err != nil {
			listed = false
		}
		t.close()
	}
	if !listed {
		p.children = procs.Children(pid)
	}
	return p
}

func (s *jobScan) unchanged() bool {
	for i := range s.sleepers {
		if !s.sleepers[i].stillAsleep() {
			return false
		}
	}
	return true
}
