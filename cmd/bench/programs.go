package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"localterm/cmd/internal/programs"
)

var rowPattern = flag.String("programs", "", "in the case programs, measure only the rows whose names match this `REGEXP`")

const (
	silentWork = 2500 * time.Millisecond
	// lateAfter is how long after its work a silent turn may return. The program's own time is within that.
	lateAfter = 700 * time.Millisecond
	// batchSize is how many programs run at once. More would slow each other's silent turns.
	batchSize   = 6
	quickRounds = 5
)

var probeSettings = []string{"on", "off"}

func programCases() []benchCase {
	return []benchCase{{"programs", "turns in shells, REPLs, relays and menus: right, early or late, and their time", measurePrograms}}
}

func measurePrograms(l *lab) (results []result, err error) {
	wanted, err := regexp.Compile(*rowPattern)
	if err != nil {
		return nil, fmt.Errorf("-programs: %w", err)
	}
	table := slices.DeleteFunc(programs.All(), func(p programs.Program) bool { return !wanted.MatchString(p.Name) })
	menus := slices.DeleteFunc(programs.Menus(), func(m programs.Menu) bool { return !wanted.MatchString(m.Name) })
	if len(table)+len(menus) == 0 {
		return nil, fmt.Errorf("no row's name matches %q (see cmd/internal/programs)", wanted)
	}
	var failures []error
	for batch := range slices.Chunk(table, batchSize) {
		measured, err := l.measureBatch(batch)
		results = append(results, measured...)
		failures = append(failures, err)
	}
	for _, menu := range menus {
		measured, err := l.measureMenu(menu)
		results = append(results, measured...)
		failures = append(failures, rowError(menu.Name, err))
	}
	return results, errors.Join(failures...)
}

// rowError names the row in an error. A row that cannot run here is only reported as left out.
func rowError(name string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, programs.ErrMissing) || errors.Is(err, programs.ErrNeedsRoot) {
		fmt.Fprintf(os.Stderr, "%s is left out: %v\n", name, err)
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

// measureBatch starts programs and runs their silent turns side by side. It times quick turns one at a time.
func (l *lab) measureBatch(batch []programs.Program) (results []result, err error) {
	failures := make([]error, len(batch))
	trios := make([]*trio, len(batch))
	var running sync.WaitGroup
	for i, p := range batch {
		running.Go(func() { trios[i], failures[i] = l.startTrio(p) })
	}
	running.Wait()
	for i, t := range trios {
		if failures[i] == nil {
			failures[i] = t.timeQuickTurns()
		}
	}
	for i, t := range trios {
		if failures[i] == nil {
			for _, s := range t.sessions {
				running.Go(s.judgeSilentTurn)
			}
		}
	}
	running.Wait()
	for i, t := range trios {
		if failures[i] == nil {
			for _, s := range t.sessions {
				results = append(results, s.result(t.itself, atMostMore(50)))
			}
		}
		failures[i] = rowError(t.program.Name, failures[i])
		running.Go(t.close)
	}
	running.Wait()
	return results, errors.Join(failures...)
}

// A trio is one program three times: on a bare PTY, and in sessions with the probe on and off.
type trio struct {
	lab      *lab
	program  programs.Program
	bare     *programs.Terminal
	sessions []*programSession
	itself   time.Duration // what the program takes, and one call of the CLI
	cleanUp  []func()
}

// startTrio returns when all three have answered a line. The trio must be closed even after an error.
func (l *lab) startTrio(p programs.Program) (*trio, error) {
	t := &trio{lab: l, program: p}
	if err := t.startBare(); err != nil {
		return t, err
	}
	for _, probe := range probeSettings {
		if err := t.startSession(probe); err != nil {
			return t, err
		}
	}
	return t, nil
}

func (t *trio) close() {
	for _, step := range slices.Backward(t.cleanUp) {
		step()
	}
}

func (t *trio) prepare() (*programs.Instance, error) {
	in, err := t.program.Prepare()
	if err == nil {
		t.cleanUp = append(t.cleanUp, in.Close)
	}
	return in, err
}

func (t *trio) startBare() error {
	in, err := t.prepare()
	if err != nil {
		return err
	}
	t.bare, err = t.program.Start(in)
	if err != nil {
		return err
	}
	t.cleanUp = append(t.cleanUp, t.bare.Close)
	if err := t.bare.AwaitPrompt(""); err != nil {
		return err
	}
	_, err = t.bareTurn(firstLine)
	return err
}

// The numbers of the lines that are not among the rounds.
const (
	firstLine  = 100
	silentLine = 200
)

func (t *trio) startSession(probe string) error {
	in, err := t.prepare()
	if err != nil {
		return err
	}
	run := t.lab.command(t.lab.binary, append([]string{"run", "--"}, in.Argv...)...)
	run.Dir = in.Home
	run.Env = slices.Concat(run.Env, in.Env, []string{"LOCALTERM_PROBE=" + probe})
	id, err := output(run)
	if err != nil {
		return err
	}
	s := &programSession{lab: t.lab, program: t.program, id: strings.TrimSpace(id), probe: probe}
	t.sessions = append(t.sessions, s)
	t.cleanUp = append(t.cleanUp, func() { _ = t.lab.remove(s.id) }) // the lab tries again, and reports it
	_, err = t.lab.localterm("session", "wait", s.id, "--regex", t.program.PromptPattern(), "--timeout", "60")
	if err != nil {
		return err
	}
	// A first turn may pay for what is not known yet, and here it competes with the start of the others.
	line := t.program.Quick(firstLine)
	if _, err := s.turn(line.Text); err != nil {
		return err
	}
	_, err = t.lab.localterm("session", "wait", s.id, "--text", line.Answer)
	return err
}

func (t *trio) bareTurn(number int) (time.Duration, error) {
	line := t.program.Quick(number)
	started := time.Now()
	if err := t.bare.Type(line.Text + "\r"); err != nil {
		return 0, err
	}
	if err := t.bare.AwaitPrompt(line.Answer); err != nil {
		return 0, err
	}
	took := time.Since(started)
	_, err := t.bare.Settle(10 * time.Millisecond) // it may still ask the terminal something
	return took, err
}

// callCLI is the least that a verb costs: a process, and one request to a host.
func (t *trio) callCLI(int) error {
	_, err := t.lab.localterm("status", t.sessions[0].id)
	return err
}

func (t *trio) timeQuickTurns() error {
	on, off := t.sessions[0], t.sessions[1]
	medians, err := race(quickRounds, on.quickTurn, off.quickTurn, t.bareTurn, timed(t.callCLI))
	if err != nil {
		return err
	}
	on.took, off.took = medians[0], medians[1]
	t.itself = medians[2] + medians[3]
	return nil
}

// A programSession is a program in a session, and how its turns have gone.
type programSession struct {
	lab       *lab
	program   programs.Program
	id, probe string
	took      time.Duration
	fault     string // the first; empty while all is right
}

type turnReply struct {
	Output, Reason string
	took           time.Duration
}

func (s *programSession) turn(text string) (reply turnReply, err error) {
	cmd := s.lab.command(s.lab.binary, "turn", "--json", "--timeout-ms", "6000", "--", s.id, text)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	started := time.Now()
	printed, err := cmd.Output() // a turn that has timed out fails, but has a reply
	reply.took = time.Since(started)
	if json.Unmarshal(printed, &reply) != nil || reply.Reason == "" {
		return reply, fmt.Errorf("turn %q with the probe %s: %w: %s%s", text, s.probe, err, printed, &stderr)
	}
	return reply, nil
}

// judge notes what is wrong with a turn, if anything is.
func (s *programSession) judge(reply turnReply, isComplete bool) {
	switch {
	case s.fault != "":
	case reply.Reason == "timeout":
		s.fault = "late"
	case !isComplete:
		s.fault = "early"
	case reply.Reason != "prompt":
		s.fault = reply.Reason
	}
}

func (s *programSession) quickTurn(round int) (time.Duration, error) {
	line := s.program.Quick(round)
	reply, err := s.turn(line.Text)
	s.judge(reply, strings.Contains(reply.Output, line.Answer))
	return reply.took, err
}

// judgeSilentTurn gives the row its verdict. Only after a right turn does a fault of the quick ones show.
func (s *programSession) judgeSilentTurn() {
	quickFault := s.fault
	s.fault = ""
	line := s.program.Silent(silentLine, silentWork)
	reply, err := s.turn(line.Text)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", s.program.Name, err)
		s.fault = "failed"
	}
	s.judge(reply, strings.Contains(reply.Output, line.Answer))
	switch {
	case s.fault != "":
	case reply.took > silentWork+lateAfter:
		s.fault = "late"
	case quickFault != "":
		s.fault = "quick " + quickFault
	}
}

func (s *programSession) result(itself time.Duration, margin target) result {
	return result{
		work: fmt.Sprintf("%-16s probe %-3s %s", s.program.Name, s.probe, cmp.Or(s.fault, "right")), wrong: s.fault != "",
		unit: "ms", ours: milliseconds(s.took), peer: "itself", theirs: milliseconds(itself), target: margin,
	}
}
