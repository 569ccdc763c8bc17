//go:build linux

// Chaos keeps localterm at work while it kills, stops and starves its parts, and then checks that nothing was lost.
// docs/chaos.md says what it does and checks.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// maxFaults keeps a round within what the inbox that its automation writes to can hold.
const maxFaults = 5000

func main() { os.Exit(run()) }

func run() int {
	binary := flag.String("binary", "bin/localterm", "the localterm `FILE` to try")
	seed := flag.Uint64("seed", 1, "the `NUMBER` that chooses the faults, their order and their pauses")
	faults := flag.Int("faults", 60, "cause `N` faults")
	limit := flag.Duration("time", 0, "cause no more faults after this `DURATION` (default: a second for each)")
	verbose := flag.Bool("verbose", false, "print each fault, and each call that fails")
	flag.Parse()
	if flag.NArg() > 0 || *faults < 0 || *faults > maxFaults || *limit < 0 {
		fmt.Fprintf(os.Stderr, "usage: scripts/chaos [--seed NUMBER] [--faults 0..%d] [--time DURATION] [--verbose]\n", maxFaults)
		return 2
	}
	if *limit == 0 {
		*limit = time.Duration(*faults) * time.Second
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if code, ok := runInOwnNamespace(ctx); ok {
		return code
	}

	r, err := newRound(*binary, *verbose)
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		return 1
	}
	defer r.close()
	if err := r.mountDisk(); err != nil {
		fmt.Printf("The full disk is left out, as no small one can be mounted: %v\n", err)
	}
	if err := r.setUpSSH(); err != nil {
		fmt.Printf("Turns through ssh are left out: %v\n", err)
	}
	if err := r.setUpSudo(); err != nil {
		fmt.Printf("Turns through sudo are left out: %v\n", err)
	}
	began := time.Now()
	r.work(func() {
		ctx, cancel := context.WithTimeout(ctx, *limit)
		defer cancel()
		r.causeFaults(ctx, *seed, *faults)
	})
	r.auditWork()
	r.tearDown()
	r.auditLeftovers()
	fmt.Printf("seed %d, %v\n", *seed, time.Since(began).Round(time.Second))
	return r.report()
}
