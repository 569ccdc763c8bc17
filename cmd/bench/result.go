package main

import (
	"fmt"
	"slices"
	"time"
)

// A result is one row of the report. With a peer, its target bounds the ratio to
// the peer's figure, or the difference from it; without one, the figure itself.
type result struct {
	work, unit string
	ours       float64
	peer       string
	theirs     float64
	target     target
	wrong      bool // the work gave a wrong result, so no figure will do
}

type target struct {
	bound    float64
	isFloor  bool
	isMargin bool
}

func atMost(bound float64) target  { return target{bound: bound} }
func atLeast(bound float64) target { return target{bound: bound, isFloor: true} }

// atMostMore bounds how far the figure is above the peer's.
func atMostMore(bound float64) target { return target{bound: bound, isMargin: true} }

func (r result) judged() float64 {
	if r.peer == "" {
		return r.ours
	}
	if r.target.isMargin {
		return r.ours - r.theirs
	}
	return r.ours / r.theirs
}

func (r result) holds() bool {
	if r.wrong {
		return false
	}
	if r.target.isFloor {
		return r.judged() >= r.target.bound
	}
	return r.judged() <= r.target.bound
}

const rowFormat = "%-36s %12s  %-22s %6s  %-10s %s\n"

func printHeading() { fmt.Printf(rowFormat, "work", "localterm", "peer", "ratio", "target", "holds") }

func (r result) print() {
	figure := func(value float64) string { return fmt.Sprintf("%.2f %s", value, r.unit) }
	peer, ratio, boundUnit := "", "", " "+r.unit
	if r.peer != "" {
		peer = r.peer + " " + figure(r.theirs)
		ratio = fmt.Sprintf("%.2fx", r.judged())
		boundUnit = "x"
	}
	if r.target.isMargin {
		ratio, boundUnit = fmt.Sprintf("%+.0f", r.judged()), " "+r.unit
	}
	relation, verdict := "<=", "NO"
	if r.target.isFloor {
		relation = ">="
	}
	if r.holds() {
		verdict = "yes"
	}
	fmt.Printf(rowFormat, r.work, figure(r.ours), peer, ratio, fmt.Sprintf("%s %g%s", relation, r.target.bound, boundUnit), verdict)
}

// A trial does the work once, and returns how long the part that counts took.
type trial func(round int) (time.Duration, error)

// timed makes a trial of work that counts as a whole.
func timed(work func(round int) error) trial {
	return func(round int) (time.Duration, error) {
		started := time.Now()
		err := work(round)
		return time.Since(started), err
	}
}

// race returns each trial's median. They take turns, in rotating order, so that
// noise falls on all alike. Round 0 warms up and is not counted.
func race(rounds int, trials ...trial) ([]time.Duration, error) {
	samples := make([][]time.Duration, len(trials))
	for round := range rounds + 1 {
		for offset := range trials {
			i := (round + offset) % len(trials)
			took, err := trials[i](round)
			if err != nil {
				return nil, err
			}
			if round > 0 {
				samples[i] = append(samples[i], took)
			}
		}
	}
	medians := make([]time.Duration, len(trials))
	for i := range samples {
		medians[i] = median(samples[i])
	}
	return medians, nil
}

func median[T time.Duration | float64](samples []T) T {
	slices.Sort(samples)
	return (samples[(len(samples)-1)/2] + samples[len(samples)/2]) / 2
}
