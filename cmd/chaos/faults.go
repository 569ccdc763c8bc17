//go:build linux

package main

import (
	"context"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"time"

	"localterm/automation/server/control"
	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
)

// A fault is one kind of harm. cause makes its choices by a random number, and says whether it found a victim.
type fault struct {
	name   string
	weight int
	cause  func(random int) (hit bool)
}

func (r *round) faults() []fault {
	return []fault{
		{"supervisor killed", 10, r.killSupervisor},
		{"CLI killed in a call", 14, r.killCall},
		{"host killed", 3, r.killHost},
		{"host stopped", 3, r.stopHost},
		{"viewer stopped", 5, r.stopViewer},
		{"socket deleted", 2, r.deleteFile(registry.SocketFile)},
		{"lock deleted", 2, r.deleteFile("host.lock")},
		{"log deleted", 2, r.deleteFile(registry.ScrollbackFile)},
		{"binary replaced", 2, r.replaceBinary},
		{"disk filled", 2, r.fillDisk},
		{"reboot", 1, r.reboot},
	}
}

// causeFaults causes count faults, or as many as there is time for.
func (r *round) causeFaults(ctx context.Context, seed uint64, count int) {
	var deck []fault // dealt whole before it is shuffled again, so that even a short round has every kind
	for _, f := range r.faults() {
		deck = append(deck, slices.Repeat([]fault{f}, f.weight)...)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	caused := 0
	for dealt := 0; caused < count && ctx.Err() == nil; dealt++ {
		if dealt%len(deck) == 0 {
			random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		f := deck[dealt%len(deck)]
		time.Sleep(milliseconds(random.IntN(600)))
		if f.cause(random.IntN(1 << 20)) {
			r.log("fault: %s", f.name)
			r.count("faults: "+f.name, 1)
			caused = r.count("faults", 1)
		}
	}
}

func milliseconds(n int) time.Duration { return time.Duration(n) * time.Millisecond }

// tryFor repeats try until it has found a victim, or the time is up.
func tryFor(length time.Duration, try func() (hit bool)) bool {
	deadline := time.Now().Add(length)
	for time.Now().Before(deadline) {
		if try() {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

// killSupervisor starts the next one itself every other time. Otherwise the verbs that need one race to do so.
func (r *round) killSupervisor(random int) bool {
	hit := tryFor(time.Second, func() bool {
		s, ok := control.Find(r.home)
		return ok && slices.Contains(procs.Args(s.PID), wire.SupervisorArg) && r.signal(s.PID, syscall.SIGKILL)
	})
	if hit && random%2 == 0 {
		r.call("start")
	}
	return hit
}

// killCall gives a call up to 15 ms more, since most are over by then, and would else be hit only as they start.
func (r *round) killCall(random int) bool {
	return tryFor(time.Second, func() bool {
		time.Sleep(time.Duration(random%15000) * time.Microsecond)
		r.mu.Lock()
		defer r.mu.Unlock()
		for process := range r.calls { // in an order that Go leaves to chance
			if procs.Args(process.Pid) != nil && process.Kill() == nil {
				return true
			}
		}
		return false
	})
}

func (r *round) session(slot int) *session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sessions[slot]
}

// claim keeps a slot's session from being retired, until its state is set again. It gives nil if none runs in time.
func (r *round) claim(slot int, wait time.Duration) (claimed *session) {
	tryFor(wait, func() bool {
		s := r.session(slot)
		if s.state.CompareAndSwap(stateRunning, stateClaimed) {
			claimed = s
		}
		return claimed != nil
	})
	return claimed
}

// harm does something that a session is to survive.
func (r *round) harm(random int, do func(*session) (hit bool)) bool {
	s := r.claim(random%slots, time.Second)
	if s == nil {
		return false
	}
	defer s.state.Store(stateRunning)
	return do(s)
}

func (r *round) killHost(random int) bool {
	s := r.claim(1+random%(slots-1), time.Second)
	if s == nil {
		return false
	}
	s.state.Store(stateHostKilled)
	return r.signal(s.hostPID(), syscall.SIGKILL)
}

// stopHost goes on to other faults while the host is stopped.
func (r *round) stopHost(random int) bool {
	return r.harm(random, func(s *session) bool {
		pid := s.hostPID()
		hit := r.signal(pid, syscall.SIGSTOP)
		time.AfterFunc(milliseconds(random%3000), func() { r.signal(pid, syscall.SIGCONT) })
		return hit
	})
}

func (r *round) stopViewer(random int) bool {
	return r.harm(random, func(s *session) bool {
		viewers := s.viewers.Load().all
		return viewers[random/slots%len(viewers)].stop(milliseconds(random % 4000))
	})
}

// deleteFile waits until the host has put the file back, since one that is killed before that takes its log with it.
func (r *round) deleteFile(name string) func(int) bool {
	return func(random int) bool {
		return r.harm(random, func(s *session) bool {
			path := r.home.Dir(s.id).Path(name)
			if os.Remove(path) != nil {
				return false
			}
			r.awaitFile(path)
			r.mustCall("session", "capture", s.id) // the host answers only once the copy is whole
			return true
		})
	}
}

func (r *round) awaitFile(path string) {
	r.await(checkFiles, "the return of "+path, func() bool {
		_, err := os.Lstat(path)
		return err == nil
	})
}

func (r *round) replaceBinary(int) bool { return r.succeeded(r.install()) }

func (r *round) fillDisk(random int) bool {
	return r.disk.path != "" && r.succeeded(r.disk.fill(milliseconds(100+random%900)))
}
