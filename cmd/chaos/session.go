//go:build linux

package main

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"localterm/registry"
)

const (
	linesPerInput = 40
	// maxInputs keeps a session within what its log and its inbox are sure to keep.
	maxInputs = 3000
)

// countingProgram notes each line that it reads in a ledger, off the small disk. For "input N" it prints that input's lines,
// with a silence among them that is at times long enough to be taken for waiting. It also shows tokens, for the watcher.
var countingProgram = fmt.Sprintf(`name=$1
half() { i=0; while [ $((i += 1)) -le %d ]; do echo "line $((n += 1)) of a program that counts"; done; }
while printf 'count$ '; read -r input; do
	echo "$input" >> "$name.ledger"
	case $input in "input "*[!0-9]*) continue ;; "input "?*) input=${input#input } ;; *) continue ;; esac
	n=$(((input - 1) * %d))
	half
	printf 'Working...'
	if [ $((input %% 25)) = 0 ]; then sleep 1.2; else sleep 0.02; fi
	echo
	half
	read -r tokens < "$name.tokens"
	echo "tokens $tokens"
done
`, linesPerInput/2, linesPerInput)

// The states of a session.
const (
	stateRunning    = iota
	stateClaimed    // by a fault
	stateHostKilled // by a fault
	stateRetired    // by its worker
)

// A session runs the counting program. Inputs, lines and messages count from 1.
type session struct {
	*round
	id, name   string
	relay      string
	token      string
	watchToken string
	hasPerson  bool
	state      atomic.Int32
	viewers    atomic.Pointer[viewers]

	upSince      time.Time   // when it was started, or last resumed after a reboot
	begun        []time.Time // when each input was first tried
	lastCall     []string
	acknowledged int          // the last such input
	answered     int          // the last input whose lines a turn has returned
	interrupted  map[int]bool // the inputs that were under way at a reboot
	personLines  int          // how many a person has begun
	messages     []message
}

func (r *round) startSession(slot int) *session {
	relay, argv := r.relayOf(slot)
	s := &session{
		round:       r,
		name:        fmt.Sprint(relay, "-", r.count("sessions", 1)),
		relay:       relay,
		hasPerson:   slot > 0,
		upSince:     time.Now(),
		interrupted: map[int]bool{},
	}
	r.writeFile(s.name+".sh", countingProgram)
	meta := r.start(s.name, append(argv, "sh", s.name+".sh", s.name)...)
	s.id = meta.ID
	s.token = meta.Token
	s.watchToken = meta.WatchToken
	r.writeFile(s.name+".tokens", meta.Token+" "+r.ownerToken()+"\n")
	s.awaitPrompt()
	s.startViewers()
	return s
}

func (s *session) hostPID() int {
	meta, err := s.home.Dir(s.id).Meta()
	s.succeeded(err)
	return meta.PID
}

// awaitPrompt waits out a login, which on a busy machine is silent for so long that a turn would have to guess.
func (s *session) awaitPrompt() {
	s.await(checkProgress, "the prompt of "+s.id, func() bool {
		var status struct{ Ready string }
		s.call("status", "--json", s.id).decode(&status)
		return status.Ready == "prompt" || !s.isAlive(s.id)
	})
}

// driveSlot works one session after another. The last is left running, for the audit.
func (r *round) driveSlot(slot int) {
	for {
		s := r.session(slot)
		goesOn := s.step()
		if !r.pause(40 * time.Millisecond) {
			return
		}
		if !goesOn || len(s.begun) >= maxInputs {
			s.audit()
			next := r.startSession(slot)
			r.locked(func() { r.sessions[slot] = next })
		}
	}
}

// step is a turn, a send and a turn, a message, and now and then a look at the inbox.
func (s *session) step() (goesOn bool) {
	if !s.input("turn") || !s.input("send") || !s.input("turn") {
		return false
	}
	s.postMessage()
	if len(s.messages)%3 == 0 {
		s.readInbox()
	}
	return true
}

// turnResult is the JSON of a turn.
type turnResult struct{ Earlier, Output, Reason string }

// input types the next number, and repeats the call under one key until it is acknowledged or the session is gone.
func (s *session) input(verb string) (goesOn bool) {
	s.resumeIfRebooted()
	s.begun = append(s.begun, time.Now())
	n := len(s.begun)
	flag := "--json"
	if verb == "send" {
		flag = "--enter"
	}
	s.lastCall = []string{verb, flag, "--key", fmt.Sprint(n), s.id, fmt.Sprint("input ", n)}
	var c result
	s.await(checkProgress, fmt.Sprint("input ", n, " to ", s.id), func() bool {
		c = s.call(s.lastCall...)
		return c.ok || s.rebootedSince(s.upSince) || !s.isAlive(s.id)
	})
	if s.rebootedSince(s.upSince) {
		return true
	}
	var turn turnResult
	c.decode(&turn)
	if !c.ok || turn.Reason == "exited" {
		return false
	}
	s.acknowledged = n
	s.count(verb+"s", 1)
	if verb == "turn" {
		s.count("turns: "+s.relay, 1)
		s.checkTurn(n, turn)
		s.answered = n
	}
	return true
}

// checkTurn expects all of the input's lines in the output, and in earlier those since the turn before.
func (s *session) checkTurn(input int, turn turnResult) {
	name := fmt.Sprintf("turn %d of %s (%s)", input, s.id, s.relay)
	if turn.Reason != "prompt" {
		s.fail(checkTurns, "%s has ended as %q", name, turn.Reason)
	}
	before := (input - 1) * linesPerInput
	own := sequence{first: before + 1, least: before + linesPerInput, most: before + linesPerInput}
	if problem := own.mismatch(lineNumbers(turn.Output)); problem != "" {
		s.fail(checkTurns, "the output of %s: %s: %s", name, problem, ends(turn.Output))
	}
	earlier := sequence{first: s.answered*linesPerInput + 1, least: before, most: before}
	earlier.mayLack = s.isInterruptedLine
	if problem := earlier.mismatch(lineNumbers(turn.Earlier)); problem != "" {
		s.fail(checkTurns, "what came before %s: %s: %s", name, problem, ends(turn.Earlier))
	}
}

// ends quotes the start and the end of a text, for a finding.
func ends(text string) string {
	const shown = 120
	if len(text) <= 2*shown {
		return fmt.Sprintf("%q", text)
	}
	return fmt.Sprintf("%q ... %q", text[:shown], text[len(text)-shown:])
}

func inputOf(line int) int { return (line-1)/linesPerInput + 1 }

func (s *session) isInterruptedLine(line int) bool { return s.interrupted[inputOf(line)] }

// resumeIfRebooted takes up the work in the revived session.
func (s *session) resumeIfRebooted() {
	if !s.rebootedSince(s.upSince) {
		return
	}
	s.betweenReboots(func() { s.upSince = time.Now() })
	n := len(s.begun)
	for input := s.answered + 1; input <= n; input++ {
		s.interrupted[input] = true
	}
	s.stopViewers()
	s.checkFollower(0)
	s.awaitPrompt()
	// The ledger will show if this is typed twice. A full disk keeps a key from being stored.
	if n > 0 && !s.disk.full.overlap(since(s.begun[n-1])) {
		s.call(s.lastCall...)
	}
	s.await(checkProgress, "a turn in the revived "+s.id, func() bool {
		return s.call("turn", "--continue", s.id).ok || !s.isAlive(s.id)
	})
	s.startViewers()
	s.count("sessions revived", 1)
}

// audit ends a session, checks what it has left, and removes it.
func (s *session) audit() {
	for !s.state.CompareAndSwap(stateRunning, stateRetired) && s.state.Load() != stateHostKilled {
		time.Sleep(10 * time.Millisecond) // a fault has claimed it
	}
	s.resumeIfRebooted()
	s.end()
	s.checkInputs()
	s.checkLog()
	s.checkFollower(s.answered * linesPerInput)
	s.checkMessages()
	s.checkFiles(string(s.home.Dir(s.id)))
	s.await(checkProgress, "the removal of "+s.id, func() bool {
		return s.call("rm", s.id).ok || !slices.Contains(s.ids(), s.id)
	})
}

// end kills the session, and checks that it has not ended in any other way than the round knows of.
func (s *session) end() {
	want := registry.ReasonKilled
	if s.state.Load() == stateHostKilled {
		want = registry.ReasonLost
		s.await(checkProgress, "the end of "+s.id, func() bool { return !s.isAlive(s.id) })
	} else if !s.isAlive(s.id) {
		s.fail(checkSessions, "%s has ended by itself", s.id)
	}
	began := time.Now()
	s.mustCall("kill", s.id)
	var status registry.Meta
	s.mustCall("status", "--json", s.id).decode(&status)
	isUnrecorded := status.Reason == registry.ReasonLost && s.disk.full.overlap(since(began))
	if status.Reason != want && !isUnrecorded {
		s.fail(checkSessions, "%s has ended as %q, not as %q", s.id, status.Reason, want)
	}
	s.awaitViewers()
}
