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
	"localterm/registry/schema"
)

func patternFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "text", Usage: "wait for this `TEXT` on the screen"},
		&cli.StringFlag{Name: "regex", Usage: "wait for a match of this `RE` on the screen"},
		&cli.StringFlag{Name: "since", Usage: "match only what came after this `CURSOR`, from the JSON of wait, tail or turn"},
		switchFlag("new", "match only what comes from now on"),
		jsonFlag(),
	}
}

// checkLaterFlags checks --since and --new.
func checkLaterFlags(c *invocation) error {
	hasPattern := cmp.Or(c.String("text"), c.String("regex")) != ""
	switch {
	case (c.IsSet("since") || c.Bool("new")) && !hasPattern:
		return usagef(c, "--since and --new need --text or --regex")
	case c.IsSet("since") && c.String("since") == "":
		return usagef(c, "--since is empty: give a cursor from the JSON of wait, tail or turn")
	case c.IsSet("since") && c.NArg() > 1:
		return usagef(c, "a cursor belongs to one session: give one ID, or --new")
	}
	return exclusive(c, "since", "new")
}

func errHostLost(id string) error {
	return fmt.Errorf("the host of %s was lost (see `localterm revive %[1]s`)", id)
}

func waitVerb() *verb {
	return &verb{
		Name:      "wait",
		Usage:     "wait for sessions to exit, and exit with their code; or wait for text, a port or a question in them",
		ArgsUsage: "ID...",
		Description: "localterm wait build tests --timeout-ms 600000\nlocalterm wait api web --any --regex 'error|listening'\n" +
			"localterm wait tests --since \"$CURSOR\" --regex 'PASS|FAIL' --json\nlocalterm wait web --listening\nlocalterm wait build deploy --any --needs-input",
		Flags: append(patternFlags(),
			switchFlag("listening", "wait until one of its processes listens on a TCP port"),
			switchFlag("needs-input", "wait until it asks something, or ends"),
			switchFlag("any", "return for the first, not for all"),
			timeoutFlag(),
		),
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
	if c.Bool("listening") {
		return awaited{ids + " to listen on a port", limit}
	}
	if c.Bool("needs-input") {
		return awaited{ids + " to ask something", limit}
	}
	if pattern == "" {
		return awaited{ids + " to exit", limit}
	}
	return awaited{fmt.Sprintf("%q in %s", pattern, ids), limit}
}

type waitJSON struct {
	ID             string        `json:"id"`
	Name           *string       `json:"name"`
	Reason         string        `json:"reason"`
	ExitCode       *int          `json:"exit_code"`
	Match          *string       `json:"match"`
	Cursor         *string       `json:"cursor"`
	ListeningPorts []int         `json:"listening_ports,omitempty"`
	Question       string        `json:"question,omitempty"`
	Choices        []wire.Choice `json:"choices,omitempty"`
	order          int
	err            error
}

func waitForSessions(c *invocation) error {
	if c.NArg() == 0 {
		return expectArgs(c, "ID")
	}
	conflict := cmp.Or(exclusive(c, "text", "regex"), exclusive(c, "text", "listening"), exclusive(c, "regex", "listening"),
		exclusive(c, "text", "needs-input"), exclusive(c, "regex", "needs-input"), exclusive(c, "listening", "needs-input"))
	if err := cmp.Or(conflict, checkLaterFlags(c), atLeast(c, 1, "timeout-ms")); err != nil {
		return err
	}
	pattern, err := client.Pattern(c.String("text"), c.String("regex"))
	if err != nil {
		return err
	}
	request := wire.WaitRequest{
		Pattern: pattern, Since: c.String("since"), New: c.Bool("new"), Listening: c.Bool("listening"),
		WaitOptions: wire.WaitOptions{TimeoutMS: c.Int64("timeout-ms")},
	}
	wanted := wire.ReasonExited
	if pattern != "" {
		wanted = wire.ReasonMatched
	}
	if request.Listening {
		wanted = wire.ReasonListening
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
		isWanted := result.Reason == wanted || lossCountsAsExit || result.Reason == wire.ReasonBlocked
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
		if c.Bool("needs-input") {
			return waitForInput(c, session, request.WaitOptions)
		}
		reply, err := session.Wait(c.Context, request)
		meta, _ := session.Record() // the wait's own error says more
		result := waitJSON{
			ID: c.shownID(session.ID()), Name: schema.OrNull(meta.Name), Reason: reply.Reason, ExitCode: reply.ExitCode,
			Cursor: schema.OrNull(reply.Cursor), ListeningPorts: reply.Ports, err: err,
		}
		if reply.Reason == wire.ReasonMatched {
			result.Match = &reply.Match
		}
		return result
	}, err
}

func waitRemote(f *forwarding) waitJSON {
	var results [1]waitJSON
	results[0].err = f.runJSON(&results)
	return results[0]
}

// calledBy is the session's name if the command line has used that, and else its id.
func (r waitJSON) calledBy(c *invocation) string {
	given := c.Args().Get(r.order)
	if strings.HasPrefix(r.ID, given) {
		return r.ID
	}
	return given
}

// reportWaits ends with the first failure, in the order that the sessions were named.
func reportWaits(c *invocation, results []waitJSON, wanted string) error {
	var lines []string
	var missed, failed error
	for _, r := range results {
		id := r.calledBy(c)
		line := id + " " + r.Reason
		switch {
		case r.Reason == wire.ReasonBlocked:
			line += ": " + r.Question
			if r.Choices != nil {
				line += "; choices: " + choiceList(r.Choices)
			}
		case r.Reason == wire.ReasonTimeout && c.Bool("needs-input"):
			missed = cmp.Or(missed, fmt.Errorf("timeout: %s has asked nothing after %d ms; raise --timeout-ms", id, c.Int64("timeout-ms")))
		case r.Reason == wire.ReasonTimeout && wanted == wire.ReasonListening:
			missed = cmp.Or(missed, fmt.Errorf("timeout: %s listens on no TCP port after %d ms; raise --timeout-ms", id, c.Int64("timeout-ms")))
		case r.Reason == wire.ReasonTimeout:
			missed = cmp.Or(missed, fmt.Errorf("timeout: %s has not %s after %d ms; raise --timeout-ms", id, wanted, c.Int64("timeout-ms")))
		case r.Reason == wire.ReasonLost && wanted != wire.ReasonExited:
			missed = cmp.Or(missed, errHostLost(id))
		case r.Reason == wire.ReasonLost:
			failed = cmp.Or(failed, errHostLost(id))
		case r.Reason != wanted && wanted == wire.ReasonListening:
			missed = cmp.Or(missed, fmt.Errorf("%s has ended, and listens on no port (see `localterm tail %[1]s`)", id))
		case r.Reason != wanted:
			missed = cmp.Or(missed, fmt.Errorf("%s ended without a match (see `localterm tail %[1]s`)", id))
		case r.Reason == wire.ReasonListening:
			line += ": " + portList(r.ListeningPorts)
		case r.Reason == wire.ReasonMatched:
			if match := schema.OrZero(r.Match); match != "" { // an older version may not say
				line += ": " + match
			}
		case r.ExitCode == nil: // as an older version on another machine has it
			failed = cmp.Or(failed, errHostLost(id))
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
