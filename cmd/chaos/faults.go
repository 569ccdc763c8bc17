//go:build linux

package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"localterm/automation/server/control"
	"localterm/host/procs"
	"localterm/host/wire"
)

// A fault is one kind of harm. cause makes its choices by roll, and says whether it found a victim.
type fault struct {
	name   string
	weight int
	cause  func(roll int) (hit bool)
}

// strike causes count faults, or as many as there is time for.
func (r *round) strike(ctx context.Context, seed uint64, count int) {
	faults := []fault{
		{"supervisor killed", 5, r.killSupervisor}, {"CLI killed in a call", 7, r.killCall}, {"host killed", 2, r.killHost},
		{"viewer stopped", 3, r.stopViewer}, {"binary replaced", 1, r.replaceBinary}, {"disk filled", 1, r.fillDisk},
	}
	var lots []fault
	for _, f := range faults {
		for range f.weight {
			lots = append(lots, f)
		}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	var deck []int // dealt whole before it is shuffled again, so that even a short round has every kind
	for caused := 0; caused < count && ctx.Err() == nil; deck = deck[1:] {
		if len(deck) == 0 {
			deck = random.Perm(len(lots))
		}
		f, roll := lots[deck[0]], random.IntN(1<<20)
		time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond)
		if f.cause(roll) {
			r.log("fault: %s", f.name)
			r.count("faults", 1)
			r.count("faults: "+f.name, 1)
			caused++
		}
	}
}

// soon tries for a second to find a victim.
func soon(try func() (hit bool)) bool {
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if try() {
			return true
		}
	}
	return false
}

// killSupervisor starts the next one itself every other time. Otherwise the verbs that need one race to do so.
func (r *round) killSupervisor(roll int) bool {
	hit := soon(func() bool {
		s, ok := control.Find(r.home)
		return ok && slices.Contains(procs.Args(s.PID), wire.SupervisorArg) && r.signal(s.PID, syscall.SIGKILL)
	})
	if hit && roll%2 == 0 {
		r.call("start")
	}
	return hit
}

// killCall gives a call up to 15 ms more, since most are over by then, and would else be hit only as they start.
func (r *round) killCall(roll int) bool {
	return soon(func() (hit bool) {
		time.Sleep(time.Duration(roll%15000) * time.Microsecond)
		r.locked(func() {
			for process := range r.calls { // in an order that Go leaves to chance
				hit = hit || procs.Args(process.Pid) != nil && process.Kill() == nil
			}
		})
		return hit
	})
}

func (r *round) session(slot int) (s *session) {
	r.locked(func() { s = r.sessions[slot] })
	return s
}

func (r *round) killHost(roll int) bool {
	return soon(func() bool {
		s := r.session(1 + roll%(slots-1))
		return s.fate.CompareAndSwap(living, struck) && r.signal(s.hostPID, syscall.SIGKILL)
	})
}

func (r *round) stopViewer(roll int) bool {
	return soon(func() bool {
		s := r.session(roll % slots)
		viewer := s.viewers[roll/slots%len(s.viewers)]
		return s.fate.Load() == living && viewer.stop(time.Duration(roll%4000)*time.Millisecond)
	})
}

func (r *round) replaceBinary(int) bool { return r.manages(r.install()) }

func (r *round) fillDisk(roll int) bool {
	return r.disk.path != "" && r.manages(r.disk.fill(time.Duration(100+roll%900)*time.Millisecond))
}

func (r *round) manages(err error) bool {
	if err != nil {
		r.found(checkProgress, "a fault could not be caused: %v", err)
	}
	return err == nil
}
