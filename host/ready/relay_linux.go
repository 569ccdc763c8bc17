//go:build amd64 || arm64

package ready

import (
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"localterm/host/procs"
)

const (
	maxRelays   = 8  // in one chain
	maxSearched = 64 // processes, for the one that leads an inner terminal's session
)

// history is what earlier looks found, and one look alone cannot see.
type history struct {
	mu         sync.Mutex
	relays     [maxRelays]relay // by depth
	firstSleep shortSleep       // the first of the busy job's consecutive short sleeps
}

// relay is a job that copies between its terminal and the master of another PTY,
// as sudo and script do.
type relay struct {
	group  int
	master descriptor
	// plain is true when it waits for nothing else. One with timers, connections or an
	// event loop may be a program in its own right, whose state the inner job does not show.
	plain bool
}

// link is one terminal of a chain.
type link struct {
	*Prober
	*jobScan
	relay relay // that leads on from it, unless it is the last
}

// probedFacts follows the keys from the session's terminal to the job that they end up at.
func (p *Prober) probedFacts() Facts {
	chain := []link{{Prober: p, jobScan: p.probe()}}
	for depth := range maxRelays {
		outer := &chain[depth]
		inner := p.follow(outer, depth)
		if inner == nil {
			break
		}
		// While we hold the slave open, the relay cannot see that its program has ended.
		defer unix.Close(inner.slave)
		chain = append(chain, link{Prober: inner, jobScan: inner.probe()})
	}
	facts := Facts{State: chainState(chain), Pending: chainPending(chain), Line: p.Line(), Job: p.job()}
	if len(chain) > 1 {
		last := chain[len(chain)-1]
		facts.Inner = &Inner{Line: last.Line(), Job: last.job()}
	}
	return facts
}

// follow notes the relay in the foreground of outer, and opens the terminal behind it.
// It returns nil if there is none.
func (p *Prober) follow(outer *link, depth int) *Prober {
	if !outer.line.Transparent || outer.found&hidden != 0 {
		return nil
	}
	outer.relay = p.history.relayOf(outer.jobScan, depth)
	if outer.relay == (relay{}) {
		return nil
	}
	inner := openInner(outer.relay.master, outer.outside)
	if inner == nil {
		return nil
	}
	// An editor gives its PTY a part of the screen, and an agent a size of its own.
	if !outer.relay.plain && !sameSize(outer.slave, inner.slave) {
		_ = unix.Close(inner.slave)
		return nil
	}
	inner.history = p.history
	return inner
}

// relayOf returns the job as a relay, or the zero relay. One that is caught copying
// does not show what it waits for, and is known from before.
func (h *history) relayOf(s *jobScan, depth int) relay {
	h.mu.Lock()
	defer h.mu.Unlock()
	known := &h.relays[depth]
	masters := slices.Compact(s.masters)
	switch {
	case s.waitsAtBothEnds() && len(masters) == 1:
		plain := s.found&(working|sleepsBriefly|runsEventLoop|timesOut) == 0 && all(s.sockets, descriptor.isOwnSocketPair)
		*known = relay{group: s.group, master: masters[0], plain: plain}
	case known.group != s.group || s.found&working == 0:
		*known = relay{}
	}
	return *known
}

func (s *jobScan) waitsAtBothEnds() bool {
	return s.found&readsTerminal != 0 && s.found&readsMaster != 0
}

// isIdleRelay says whether a relay was found asleep, with nothing left to pass on.
func (s *jobScan) isIdleRelay() bool {
	return s.waitsAtBothEnds() && s.found&(working|sleepsBriefly) == 0
}

// openInner returns a Prober for the other end of master, if that is the controlling
// terminal of one of children or their descendants. The caller closes its slave.
func openInner(master descriptor, children []int) *Prober {
	path, ok := master.slavePath()
	if !ok {
		return nil
	}
	fromHere := "/proc/" + strconv.Itoa(master.pid) + "/root" + path
	var file unix.Stat_t
	if err := unix.Stat(fromHere, &file); err != nil {
		return nil
	}
	leader := firstOnTerminal(file.Rdev, children)
	if leader == 0 {
		return nil
	}
	slave, err := unix.Open(fromHere, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	group := func() int {
		_, foreground := procs.Terminal(leader)
		return foreground
	}
	return &Prober{slave: slave, child: leader, slavePath: path, group: group}
}

func firstOnTerminal(device uint64, pids []int) int {
	for i := 0; i < min(len(pids), maxSearched); i++ {
		if terminal, _ := procs.Terminal(pids[i]); terminal == device {
			return pids[i]
		}
		pids = slices.Concat(pids, procs.Children(pids[i]))
	}
	return 0
}

func sameSize(a, b int) bool {
	first, errFirst := unix.IoctlGetWinsize(a, unix.TIOCGWINSZ)
	second, errSecond := unix.IoctlGetWinsize(b, unix.TIOCGWINSZ)
	return errFirst == nil && errSecond == nil && first.Row == second.Row && first.Col == second.Col
}

// chainPending relies on the links having been read in the order that input takes.
func chainPending(chain []link) bool {
	for _, l := range chain[:len(chain)-1] {
		mayHoldInput := l.found&readsTerminal == 0
		if l.pending || mayHoldInput {
			return true
		}
	}
	return chain[len(chain)-1].pending
}

func chainState(chain []link) State {
	relays, last := chain[:len(chain)-1], chain[len(chain)-1]
	for _, l := range relays {
		if l.state == Busy || !l.relay.plain {
			return l.state
		}
	}
	if len(relays) > 0 && last.state == Prompt && !isQuiescent(chain) {
		return Listening
	}
	return last.state
}

// isQuiescent says whether nothing is on its way in either direction. Every queue is found
// empty, and every thread has slept from before the first was checked until after the last.
func isQuiescent(chain []link) bool {
	for _, l := range chain {
		if l.InputPending() {
			return false
		}
	}
	// Output comes second, since input that arrives is echoed.
	for _, l := range chain[:len(chain)-1] {
		if !l.isIdleRelay() || !l.relay.master.isDrained() {
			return false
		}
	}
	for _, l := range chain {
		if !l.unchanged() || l.ForegroundGroup() != l.jobScan.group {
			return false
		}
	}
	return true
}
