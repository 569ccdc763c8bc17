package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
)

func gatewayCases() []benchCase {
	return []benchCase{{"agents", "an agent's change of state to /v1/events, with 50 agents", measureAgentState}}
}

// reportingAgent reports each state that it reads from the FIFO "states" in its directory.
const reportingAgent = `{"agents":{"fake":{"command":["sh","-c",
	"printf '\\033]7501;state=idle\\007'; while read -r state; do printf '\\033]7501;state=%s\\007' $state; done <states"]}}}`

func (l *lab) spawnReportingAgent(name string) (states *os.File, err error) {
	fifo := l.path(name + "/states")
	if err := cmp.Or(os.Mkdir(l.path(name), 0o700), syscall.Mkfifo(fifo, 0o600)); err != nil {
		return nil, err
	}
	spawn := l.command(l.binary, "spawn", "--agent", "fake")
	spawn.Dir = l.path(name)
	if _, err := output(spawn); err != nil {
		return nil, err
	}
	return os.OpenFile(fifo, os.O_RDWR, 0) // for reading too, so that it does not wait for the agent
}

func measureAgentState(l *lab) ([]result, error) {
	const agents = 50
	base, err := l.serve()
	if err := cmp.Or(err, os.WriteFile(l.path("state/config.json"), []byte(reportingAgent), 0o600)); err != nil {
		return nil, err
	}
	states := make([]*os.File, agents)
	for i := range states {
		states[i], err = l.spawnReportingAgent(fmt.Sprint("w", i))
		if err != nil {
			return nil, err
		}
		defer states[i].Close()
	}
	request, err := http.NewRequestWithContext(l.ctx, http.MethodGet, base+"/v1/events", nil)
	if err := cmp.Or(err, l.pause(settleTime)); err != nil {
		return nil, err
	}
	reply, err := (&http.Transport{}).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	events := bufio.NewReader(reply.Body)
	if err := expect(`"Snapshot"`)(events.ReadString('\n')); err != nil {
		return nil, err
	}
	medians, err := race(6*agents, timed(func(round int) error {
		i, state := round%agents, []string{"Working", "Done"}[round/agents%2]
		_, err := io.WriteString(states[i], strings.ToLower(state)+"\n")
		for line, want := "", fmt.Sprintf(`"session_key":"w%d","state":%q`, i, state); err == nil && !strings.Contains(line, want); {
			line, err = events.ReadString('\n')
		}
		return err
	}))
	if err != nil {
		return nil, err
	}
	return []result{{work: "state to /v1/events, 50 agents", unit: "ms", ours: milliseconds(medians[0]), target: atMost(50)}}, nil
}
