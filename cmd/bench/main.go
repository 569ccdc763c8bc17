// Bench measures localterm beside tmux in one run, and says whether each target holds.
//
// To add cases, write a file with a function that returns them, and list it in cases.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// A benchCase measures one kind of work, in a lab of its own.
type benchCase struct {
	name, about string
	measure     func(*lab) ([]result, error)
}

func cases() []benchCase {
	return slices.Concat(
		latencyCases(), drivingCases(), programCases(), floodCases(), textCases(), memoryCases(), remoteCases(),
		supervisorCases(), automationCases(), gatewayCases(), epicCases(), githubCases(),
		phoneCases(), desktopCases(), scaleCases(), tenfoldCases(), grepCases(),
	)
}

func main() {
	binary := flag.String("binary", "bin/localterm", "the localterm `FILE` to measure")
	strict := flag.Bool("strict", false, "exit with 1 if a target is missed")
	flag.Usage = usage
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	allHold, err := runCases(ctx, *binary, chosen)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
	}
	if err != nil || *strict && !allHold {
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: scripts/bench [FLAGS] [CASE...]\n\nCases (default: all):")
	for _, c := range cases() {
		fmt.Fprintf(os.Stderr, "  %-8s %s\n", c.name, c.about)
	}
	fmt.Fprintln(os.Stderr, "\nFlags:")
	flag.PrintDefaults()
}

func choose(names []string) (chosen []benchCase, err error) {
	all := cases()
	if len(names) == 0 {
		return all, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(all, func(c benchCase) bool { return c.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no case is named %q (see `scripts/bench -h`)", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func runCases(ctx context.Context, binary string, chosen []benchCase) (allHold bool, err error) {
	fmt.Printf("%s/%s, %d cores%s; medians of interleaved runs\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), load())
	printHeading()
	allHold = true
	var failures []error
	for _, c := range chosen {
		results, err := inLab(ctx, binary, c.measure)
		if ctx.Err() != nil {
			return false, errors.New("interrupted")
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
		}
		for _, r := range results {
			r.print()
			allHold = allHold && r.holds()
		}
	}
	return allHold, errors.Join(failures...)
}

// load is printed because other work on the machine skews every figure.
func load() string {
	averages, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return ""
	}
	lastMinute, _, _ := strings.Cut(string(averages), " ")
	return ", load " + lastMinute
}
