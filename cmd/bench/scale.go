package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"
)

// scaleCases read /proc, so only Linux has them.
func scaleCases() []benchCase {
	if runtime.GOOS != "linux" {
		return nil
	}
	return []benchCase{
		{"crowd", "list, a turn, a start, the switcher and memory at 100 and at 1,000 sessions", measureCrowd},
		{"churn", "the supervisor's memory, goroutines and descriptors over 10,000 short sessions", measureChurn},
	}
}

// inParallel does work for each number from first up to end, a few at a time.
func inParallel(first, end int, work func(i int) error) error {
	const workers = 4
	var working sync.WaitGroup
	failures := make([]error, workers)
	for w := range workers {
		working.Go(func() {
			for i := first + w; i < end && failures[w] == nil; i += workers {
				failures[w] = work(i)
			}
		})
	}
	working.Wait()
	return errors.Join(failures...)
}

// growth compares figures at ten times a size with those at that size. None may grow faster than the job.
func growth(small, large []result, peer string) []result {
	for i := range large {
		large[i].peer, large[i].theirs, large[i].target = peer, small[i].ours, atMost(10)
	}
	return large
}

func (l *lab) supervisorPID() (int, error) {
	text, err := os.ReadFile(l.path("state/server.pid"))
	pid, parseErr := strconv.Atoi(string(text))
	return pid, cmp.Or(err, parseErr)
}

func measureCrowd(l *lab) ([]result, error) {
	_, err := l.serve()
	pid, pidErr := l.supervisorPID()
	if err := cmp.Or(err, pidErr, os.WriteFile(l.path("state/config.json"), []byte(`{"maxSessions":1001}`), 0o600)); err != nil {
		return nil, err
	}
	var figures [2][]result
	for step, sizes := range [][2]int{{0, 100}, {100, 1000}} {
		count := sizes[1]
		err := inParallel(sizes[0], count, func(i int) error {
			return l.startOurs(fmt.Sprint("s", i), [][]string{{"sh"}, {"cat"}, {"sleep", "1000"}}[i%3]...)
		})
		if err := cmp.Or(err, l.pause(2*settleTime)); err != nil {
			return nil, err
		}
		supervisor, err := pss(pid)
		all, listErr := l.sessions()
		var hosts float64
		for _, s := range all {
			memory, pssErr := pss(s.PID)
			hosts, err = hosts+memory, cmp.Or(err, pssErr)
		}
		medians, raceErr := race(11,
			timed(func(int) error { return expect(fmt.Sprint("s", count-1))(l.localterm("list")) }),
			timed(func(int) error { return expect("42")(l.localterm("turn", "s0", "echo $((6*7))")) }),
			func(round int) (time.Duration, error) {
				took, err := timed(func(int) error { return l.startOurs("more", "cat") })(round)
				return took, cmp.Or(err, l.remove("more"))
			},
			func(int) (time.Duration, error) { return l.openSwitcher(count) })
		if err := cmp.Or(err, listErr, raceErr); err != nil {
			return nil, err
		}
		figures[step] = []result{
			{work: "list of 1,000 sessions", unit: "ms", ours: milliseconds(medians[0])},
			{work: "a turn by name among them", unit: "ms", ours: milliseconds(medians[1])},
			{work: "one more named session", unit: "ms", ours: milliseconds(medians[2])},
			{work: "the switcher, until it lists them", unit: "ms", ours: milliseconds(medians[3])},
			{work: "their hosts together, PSS", unit: "MB", ours: hosts},
			{work: "their idle supervisor, PSS", unit: "MB", ours: supervisor},
		}
	}
	list := figures[1][0]
	list.target = atMost(150)
	return append([]result{list}, growth(figures[0], figures[1], "at 100")...), nil
}

// openSwitcher is how long `attach` takes to show that it has that many sessions.
func (l *lab) openSwitcher(sessions int) (time.Duration, error) {
	cmd := l.command(l.binary, "attach")
	began := time.Now()
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: cols, Rows: rows})
	if err != nil {
		return 0, err
	}
	defer func() {
		_ = master.Close()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}()
	count := fmt.Appendf(nil, "%d/%d", sessions, sessions)
	var drawn []byte
	for piece := make([]byte, 4096); !bytes.Contains(drawn, count); {
		n, err := master.Read(piece)
		if err != nil {
			return 0, fmt.Errorf("the switcher has shown %q: %w", drawn, err)
		}
		drawn = append(drawn, piece[:n]...)
	}
	return time.Since(began), nil
}

// supervisorLoad is what the supervisor holds once it has come to rest.
func (l *lab) supervisorLoad(base string) ([]result, error) {
	pid, err := l.supervisorPID()
	if err := cmp.Or(err, l.pause(3*settleTime)); err != nil {
		return nil, err
	}
	kibibytes, memoryErr := sumFields(fmt.Sprintf("/proc/%d/status", pid), "RssAnon:")
	descriptors, descriptorsErr := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	status, err := l.request(http.MethodGet, base+"/api/status", "")
	_, rest, _ := strings.Cut(status, `"goroutines":`)
	var goroutines float64
	_, scanErr := fmt.Sscanf(rest, "%g", &goroutines)
	return []result{
		{work: "after 10,000 sessions: own memory", unit: "MB", ours: kibibytes * 1024 / megabyte},
		{work: "after 10,000 sessions: goroutines", ours: goroutines},
		{work: "after 10,000 sessions: descriptors", ours: float64(len(descriptors))},
	}, cmp.Or(memoryErr, descriptorsErr, err, scanErr)
}

func measureChurn(l *lab) ([]result, error) {
	base, err := l.serve()
	if err != nil {
		return nil, err
	}
	short := func(int) error {
		return expect(`"id"`)(l.request(http.MethodPost, base+"/pty", `{"command":"true"}`))
	}
	var figures [2][]result
	for step, sizes := range [][2]int{{0, 2000}, {2000, 10_000}} { // by 2,000 the bus's bounded history is full
		if err := inParallel(sizes[0], sizes[1], short); err != nil {
			return nil, err
		}
		figures[step], err = l.supervisorLoad(base)
		if err != nil {
			return nil, err
		}
	}
	results := growth(figures[0], figures[1], "at 2,000")
	for i := range results {
		results[i].target = atMost(1.2)
	}
	_, err = l.localterm("stop")
	return results, cmp.Or(err, os.RemoveAll(l.path("state/sessions"))) // quicker than one by one
}
