package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/wire"
)

func patternFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "text", Usage: "wait for this `TEXT` on the screen"},
		&cli.StringFlag{Name: "regex", Usage: "wait for a match of this `RE` on the screen"},
		jsonFlag(),
	}
}

func errHostLost(id string) error {
	return fmt.Errorf("the host of %s was lost (see `localterm revive %[1]s`)", id)
}

func waitVerb() *verb {
	return &verb{
		Name:        "wait",
		Usage:       "wait for sessions to exit, and exit with their code; or wait for text in them",
		ArgsUsage:   "ID...",
		Description: "localterm wait build tests --timeout-ms 600000\nlocalterm wait api web --any --regex 'error|listening'",
		Flags:       append(patternFlags(), switchFlag("any", "return for the first, not for all"), timeoutFlag()),
		Remote:      &remoteRule{AfterDrop: repeat, Route: stayHere}, // it forwards each of its IDs by itself
		Progress:    waitProgress,
		Completions: completions{"ID": allSessions},
		Action:      waitForSessions,
	}
}

func waitProgress(c *invocation) awaited {
	ids := strings.Join(c.Args().Slice(), ", ")
	limit := milliseconds(c, "timeout-ms")
	pattern := cmp.Or(c.String("text"), c.String("regex"))
	if pattern == "" {
		return awaited{ids + " to exit", limit}
	}
	return awaited{fmt.Sprintf("%q in %s", pattern, ids), limit}
}

type waitJSON struct {
	ID       string `json:"id"`
	Reason   string `json:"reason"`
	ExitCode *int   `json:"exit_code"`
	order    int
	err      error
}

func waitForSessions(c *invocation) error {
	if c.NArg() == 0 {
		return expectArgs(c, "ID")
	}
	if err := cmp.Or(exclusive(c, "text", "regex"), atLeast(c, 1, "timeout-ms")); err != nil {
		return err
	}
	pattern, err := client.Pattern(c.String("text"), c.String("regex"))
	if err != nil {
		return err
	}
	request := wire.WaitRequest{Pattern: pattern, WaitOptions: wire.WaitOptions{TimeoutMS: c.Int64("timeout-ms")}}
	wanted := wire.ReasonExited
	if pattern != "" {
		wanted = wire.ReasonMatched
	}
	var cancel context.CancelFunc
	c.Context, cancel = context.WithCancel(c.Context)
	var waiting sync.WaitGroup
	defer waiting.Wait() // for the transports to end
	defer cancel()
	waits := make([]func() waitJSON, c.NArg())
	for i, ref := range c.Args().Slice() {
		waits[i], err = waitFor(c, ref, request)
		if err != nil {
			return err
		}
	}
	arrivals := make(chan waitJSON, len(waits))
	for i, wait := range waits {
		waiting.Go(func() {
			result := wait()
			result.order = i
			arrivals <- result
		})
	}
	results, err := collectWaits(c, arrivals, wanted)
	if err != nil {
		return err
	}
	if c.caller != nil { // it may wait on other machines too, and reports on all
		return c.printJSON(results)
	}
	return reportWaits(c, results, wanted)
}

// collectWaits returns the results in the order of the arguments, or with --any the first that is as wanted.
func collectWaits(c *invocation, arrivals <-chan waitJSON, wanted string) ([]waitJSON, error) {
	var results []waitJSON
	for range c.NArg() {
		result := <-arrivals
		if result.err != nil {
			return nil, result.err
		}
		lossCountsAsExit := wanted == wire.ReasonExited && result.Reason == wire.ReasonLost
		isWanted := result.Reason == wanted || lossCountsAsExit
		if isWanted && c.Bool("any") {
			return []waitJSON{result}, nil
		}
		results = append(results, result)
	}
	slices.SortFunc(results, func(a, b waitJSON) int { return a.order - b.order })
	return results, nil
}

// waitFor prepares the wait for one session, on whichever machine it is.
func waitFor(c *invocation, ref string, request wire.WaitRequest) (func() waitJSON, error) {
	f, err := forwardingFor(c, ref)
	if err != nil {
		return nil, err
	}
	if f != nil {
		return func() waitJSON { return waitRemote(f) }, nil
	}
	session, err := c.findSession(ref)
	return func() waitJSON {
		reply, err := session.Wait(c.Context, request)
		return waitJSON{ID: c.shownID(session.ID()), Reason: reply.Reason, ExitCode: reply.ExitCode, err: err}
	}, err
}

func waitRemote(f *forwarding) waitJSON {
	var results [1]waitJSON
	results[0].err = f.runJSON(&results)
	return results[0]
}

// reportWaits ends with the first failure, in the order that the sessions were named.
func reportWaits(c *invocation, results []waitJSON, wanted string) error {
	var lines []string
	var missed, failed error
	for _, r := range results {
		line := r.ID + " " + r.Reason
		switch {
		case r.Reason == wire.ReasonTimeout:
			missed = cmp.Or(missed, fmt.Errorf("timeout: %s has not %s after %d ms; raise --timeout-ms", r.ID, wanted, c.Int64("timeout-ms")))
		case r.Reason == wire.ReasonLost && wanted == wire.ReasonMatched:
			missed = cmp.Or(missed, errHostLost(r.ID))
		case r.Reason == wire.ReasonLost:
			failed = cmp.Or(failed, errHostLost(r.ID))
		case r.Reason != wanted:
			missed = cmp.Or(missed, fmt.Errorf("%s ended without a match (see `localterm tail %s`)", r.ID, r.ID))
		case r.Reason == wire.ReasonMatched:
		case r.ExitCode == nil: // as an older version on another machine has it
			failed = cmp.Or(failed, errHostLost(r.ID))
		default:
			line += fmt.Sprint(" ", *r.ExitCode)
			if *r.ExitCode != 0 {
				failed = cmp.Or(failed, programStatus(r.ExitCode))
			}
		}
		lines = append(lines, line)
	}
	if c.Bool("json") {
		return cmp.Or(c.printJSON(results), missed, failed)
	}
	return cmp.Or(c.printLines(lines...), missed, failed)
}
