package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"
)

func grepCases() []benchCase {
	return []benchCase{{"grep", "searching 100 sessions of 1 MB, and the history of 2,000 commands; each beside a tenth of that", measureGrep}}
}

// buildLog is 1 MB of a build's coloured output, with one failure.
func buildLog() []byte {
	var log []byte
	for i := 0; len(log) < 1e6; i++ {
		log = fmt.Appendf(log, "\x1b[32m ok \x1b[m src/package%d/module%d.test.js passed %d checks in %d ms\n", i%97, i, i%41, i%733)
	}
	return append(log, "Error: the needle is missing\n"...)
}

// A callCost is what one call has cost.
type callCost struct {
	wall, cpu time.Duration
	peakMB    float64
}

// costOf gives the medians of a few calls that must print want.
func (l *lab) costOf(want string, args ...string) (callCost, error) {
	var walls, cpus []time.Duration
	var peaks []float64
	for range 3 {
		if err := resetOwnPeak(); err != nil {
			return callCost{}, err
		}
		cmd := l.command(l.binary, args...)
		began := time.Now()
		if err := expect(want)(output(cmd)); err != nil {
			return callCost{}, err
		}
		walls = append(walls, time.Since(began))
		cpus = append(cpus, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		peaks = append(peaks, peakMB(cmd))
	}
	return callCost{median(walls), median(cpus), median(peaks)}, nil
}

func measureGrep(l *lab) ([]result, error) {
	l.env = append(l.env, "LOCALTERM_AUTOSTART=off")
	if err := cmp.Or(os.WriteFile(l.path("build.log"), buildLog(), 0o600), l.startOurs("work", "bash")); err != nil {
		return nil, err
	}
	var search, history [2]callCost
	for step, sizes := range [][2]int{{0, 10}, {10, 100}} {
		err := cmp.Or(inParallel(sizes[0], sizes[1], l.printBuildLog), l.typeCommands(20*sizes[0], 20*sizes[1]))
		if err != nil {
			return nil, err
		}
		var searchErr, historyErr error
		search[step], searchErr = l.costOf("needle", "grep", "-i", "error|panic")
		history[step], historyErr = l.costOf(fmt.Sprintf(`"true %d"`, 20*sizes[1]-1), "history", "work", "--json")
		if err := cmp.Or(searchErr, historyErr); err != nil {
			return nil, err
		}
	}
	times := func(step int) []result {
		return []result{
			{work: "its processor time", unit: "ms", ours: milliseconds(search[step].cpu)},
			{work: "history of 2,000 commands, processor", unit: "ms", ours: milliseconds(history[step].cpu)},
		}
	}
	return append([]result{
		{work: "grep -i in 100 sessions of 1 MB", unit: "ms", ours: milliseconds(search[1].wall), target: atMost(2000)},
		{work: "its peak memory", unit: "MB", ours: search[1].peakMB, target: atMost(100)},
	}, growth(times(0), times(1), "a tenth")...), nil
}

func (l *lab) printBuildLog(i int) error {
	name := fmt.Sprint("build", i)
	if err := l.startOurs(name, "cat", l.path("build.log")); err != nil {
		return err
	}
	_, err := l.localterm("wait", name)
	return err
}

// typeCommands gives the shell numbered commands, all at once.
func (l *lab) typeCommands(from, to int) error {
	var commands strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintln(&commands, "true", i)
	}
	if _, err := l.localterm("wait-idle", "work"); err != nil {
		return err
	}
	if _, err := l.localterm("send", "work", commands.String()); err != nil {
		return err
	}
	_, err := l.localterm("wait-idle", "work")
	return err
}
