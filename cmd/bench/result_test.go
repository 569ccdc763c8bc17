package main

import (
	"slices"
	"testing"
	"time"
)

func TestRaceInterleavesAndLeavesOutTheWarmUp(t *testing.T) {
	var order []int
	scripted := func(id int, times ...time.Duration) trial {
		return func(round int) (time.Duration, error) {
			order = append(order, id)
			return times[round], nil
		}
	}
	medians, err := race(3, scripted(0, 900, 5, 1, 70), scripted(1, 900, 20, 30, 10))
	if err != nil || !slices.Equal(medians, []time.Duration{5, 20}) {
		t.Errorf("the medians are %v, %v", medians, err)
	}
	if want := []int{0, 1, 1, 0, 0, 1, 1, 0}; !slices.Equal(order, want) {
		t.Errorf("they ran in the order %v, want %v", order, want)
	}
}

func TestTargetBoundsTheRatioOrTheFigure(t *testing.T) {
	for r, want := range map[result]bool{
		{ours: 6, peer: "tmux", theirs: 4, target: atMost(1.5)}:        true,
		{ours: 7, peer: "tmux", theirs: 4, target: atMost(1.5)}:        false,
		{ours: 7, peer: "tmux", theirs: 4, target: atLeast(2)}:         false,
		{ours: 9, peer: "tmux", theirs: 4, target: atLeast(2)}:         true,
		{ours: 59, peer: "itself", theirs: 10, target: atMostMore(50)}: true,
		{ours: 61, peer: "itself", theirs: 10, target: atMostMore(50)}: false,
		{ours: 1, target: atMost(3), wrong: true}:                      false,
		{ours: 0, target: atMost(0)}:                                   true,
		{ours: 3.1, target: atMost(3)}:                                 false,
	} {
		if r.holds() != want {
			t.Errorf("%+v: holds() = %v", r, !want)
		}
	}
}
