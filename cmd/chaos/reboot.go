//go:build linux

package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"
)

// maxShutdown is how long the signals of a reboot may take, for a host to tell it from its program's own end.
// A host allows a second. A busy machine can hold the round itself up for longer.
const maxShutdown = 500 * time.Millisecond

// betweenReboots waits for a reboot to be over, and keeps the next one from starting.
func (r *round) betweenReboots(work func()) {
	r.rebooting.RLock()
	defer r.rebooting.RUnlock()
	work()
}

// rebootedSince returns only once such a reboot is over.
func (r *round) rebootedSince(then time.Time) (rebooted bool) {
	r.betweenReboots(func() { rebooted = r.reboots.overlap(since(then)) })
	return rebooted
}

// reboot ends all of the round's processes, and expects `revive --all` to bring the sessions back.
func (r *round) reboot(random int) bool {
	ids := []string{r.deskID, r.shell.id}
	for slot := range slots {
		s := r.claim(slot, r.timeout)
		if s == nil {
			return false
		}
		defer s.state.Store(stateRunning)
		ids = append(ids, s.id)
	}
	r.rebooting.Lock()
	defer r.rebooting.Unlock()
	r.reboots.begin()
	defer r.reboots.end(0)

	isAlive := func(id string) bool { return r.home.Dir(id).Alive() }
	took := r.shutDown(random)
	time.Sleep(milliseconds(random % 300))
	r.await(checkProgress, "the end of all processes", func() bool { return r.killAll() == 0 && !slices.ContainsFunc(ids, isAlive) })

	said := r.revive("--all")
	for _, id := range ids {
		if isAlive(id) {
			continue
		}
		if took <= maxShutdown {
			meta, _ := r.home.Dir(id).Meta() // only for the message
			r.fail(checkSessions, "%s is not back after a reboot, and has ended as %q: %s", id, meta.Reason, said)
		}
		r.revive(id)
	}
	return true
}

// shutDown gives each process SIGTERM or SIGKILL, in any order.
func (r *round) shutDown(seed int) (took time.Duration) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	pids := r.processes()
	began := time.Now()
	for _, i := range random.Perm(len(pids)) {
		signal := syscall.SIGTERM
		if random.IntN(2) == 0 {
			signal = syscall.SIGKILL
		}
		r.signal(pids[i], signal)
		r.signal(pids[i], syscall.SIGCONT) // as init does, for those that are stopped
		time.Sleep(milliseconds(random.IntN(3)))
	}
	return time.Since(began)
}

// revive runs while the other calls are held up, and gives what it has printed.
func (r *round) revive(what string) string {
	ctx, cancel := context.WithTimeout(context.Background(), r.timeout)
	defer cancel()
	said, err := r.cli(ctx, "revive", what).CombinedOutput()
	if err != nil {
		r.fail(checkSessions, "revive %s: %v: %s", what, err, said)
	}
	return string(said)
}
