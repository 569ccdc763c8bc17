package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	settleTime = 3 * time.Second // between a host's last work and a look at it
	idleTime   = 5 * time.Second // over which wake-ups are counted
	hostsTried = 3               // one after another, so that each has the binary to itself

	// Go's own tables grow over a host's first few rests, so a new host would look too small.
	restsTried, restTime = 5, 1200 * time.Millisecond
)

// memoryCases read /proc, so only Linux has them.
func memoryCases() []benchCase {
	if runtime.GOOS != "linux" {
		return nil
	}
	return []benchCase{
		{"idle", "memory and wake-ups of a lone idle host", measureIdle},
		{"onemore", "memory and wake-ups of one more idle session among 20", measureOneMore},
		{"settle", "memory of a lone host soon after a 100 MB flood", measureSettled},
	}
}

// loneHosts returns the median of what look finds in several hosts, each settled after its work.
func (l *lab) loneHosts(work func(name string) error, look func(pid int) (float64, error)) (float64, error) {
	l.env = append(l.env, "LOCALTERM_AUTOSTART=off") // a supervisor would take a share of the binary's pages
	var found []float64
	for range hostsTried {
		if err := l.startOurs("lone", "sh", "-c", floodOnEnter); err != nil {
			return 0, err
		}
		all, err := l.sessions()
		if err != nil || len(all) != 1 {
			return 0, cmp.Or(err, fmt.Errorf("%d sessions are listed, not one", len(all)))
		}
		if err := cmp.Or(work("lone"), l.pause(settleTime)); err != nil {
			return 0, err
		}
		figure, err := look(all[0].PID)
		if err := cmp.Or(err, l.remove("lone")); err != nil {
			return 0, err
		}
		found = append(found, figure)
	}
	return median(found), nil
}

func measureIdle(l *lab) ([]result, error) {
	var wakeUps []float64
	memory, err := l.loneHosts(
		func(name string) error {
			for range restsTried {
				if _, err := l.localterm("wait-idle", name); cmp.Or(err, l.pause(restTime)) != nil {
					return cmp.Or(err, l.ctx.Err())
				}
			}
			return nil
		},
		func(pid int) (float64, error) {
			count, err := l.wakeUps(pid)
			if err != nil {
				return 0, err
			}
			wakeUps = append(wakeUps, count/idleTime.Seconds())
			return pss(pid)
		})
	if err != nil {
		return nil, err
	}
	return []result{
		{work: "idle host, PSS", unit: "MB", ours: memory, target: atMost(3)},
		{work: fmt.Sprintf("idle host, wake-ups over %v", idleTime), unit: "/s", ours: median(wakeUps), target: atMost(0)},
	}, nil
}

// measureOneMore takes the mean of a few more sessions, since the sum over 20 varies by a good part of one.
func measureOneMore(l *lab) ([]result, error) {
	const crowd, more = 20, 4
	l.env = append(l.env, "LOCALTERM_AUTOSTART=off")
	var totals [2]float64
	pids := make([]int, crowd+more)
	for step, sizes := range [][2]int{{0, crowd}, {crowd, crowd + more}} {
		err := inParallel(sizes[0], sizes[1], func(i int) (err error) {
			pids[i], err = l.startShell(fmt.Sprint("s", i))
			return err
		})
		if err := cmp.Or(err, l.pause(settleTime)); err != nil {
			return nil, err
		}
		for _, pid := range pids[:sizes[1]] {
			memory, err := pss(pid)
			if err != nil {
				return nil, err
			}
			totals[step] += memory
		}
	}
	wakeUps, err := l.wakeUps(pids[0])
	if err != nil {
		return nil, err
	}
	return []result{
		{work: "one more idle host among 20, PSS", unit: "MB", ours: (totals[1] - totals[0]) / more, target: atMost(2)},
		{work: fmt.Sprintf("wake-ups of one over %v", idleTime), unit: "/s", ours: wakeUps / idleTime.Seconds(), target: atMost(0)},
	}, nil
}

// startShell returns the pid of the new session's host. A list would give it too, but leave garbage in all the others.
func (l *lab) startShell(name string) (pid int, err error) {
	if err := l.startOurs(name, "sh"); err != nil {
		return 0, err
	}
	status, err := l.localterm("status", name, "--json")
	if err != nil {
		return 0, err
	}
	var started session
	err = json.Unmarshal([]byte(status), &started)
	return started.PID, err
}

func measureSettled(l *lab) ([]result, error) {
	if err := writeBuildLog(l.path("build.log"), 100*megabyte); err != nil {
		return nil, err
	}
	memory, err := l.loneHosts(l.awaitFlood, pss)
	if err != nil {
		return nil, err
	}
	return []result{{work: fmt.Sprintf("host %v after 100 MB, PSS", settleTime), unit: "MB", ours: memory, target: atMost(12)}}, nil
}

// pss returns a process's proportional share of memory, in MB.
func pss(pid int) (float64, error) {
	kibibytes, err := sumFields(fmt.Sprintf("/proc/%d/smaps_rollup", pid), "Pss:")
	return kibibytes * 1024 / megabyte, err
}

// wakeUps counts the context switches of all of a process's threads during idleTime.
func (l *lab) wakeUps(pid int) (float64, error) {
	switches := func() (float64, error) {
		return sumFields(fmt.Sprintf("/proc/%d/task/*/status", pid), "voluntary_ctxt_switches:", "nonvoluntary_ctxt_switches:")
	}
	before, err := switches()
	if err := cmp.Or(err, l.pause(idleTime)); err != nil {
		return 0, err
	}
	after, err := switches()
	return after - before, err
}

// sumFields adds up the numbers that follow these labels in the files that match pattern.
func sumFields(pattern string, labels ...string) (sum float64, err error) {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		return 0, fmt.Errorf("nothing matches %s: the host has ended", pattern)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return 0, err
		}
		for _, label := range labels {
			_, rest, _ := strings.Cut(string(data), "\n"+label)
			number, _, _ := strings.Cut(rest, "\n")
			value, err := strconv.ParseFloat(strings.Trim(number, " \tkB"), 64)
			if err != nil {
				return 0, fmt.Errorf("%s has no %s", path, label)
			}
			sum += value
		}
	}
	return sum, nil
}
