package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

func supervisorCases() []benchCase {
	return []benchCase{
		{"api", "exec of echo hi over HTTP, against tmux ls", measureAPIExec},
		{"echo", "a keystroke's echo over /pty, against ttyd", measureEcho},
		{"stream", "30 MB of coloured output over /pty, against ttyd", measureStream},
		{"start", "the supervisor's start and memory with 100 sessions", measureSupervisor},
	}
}

// serve starts the supervisor, and returns its URL.
func (l *lab) serve() (string, error) {
	_, startErr := l.localterm("start")
	port, err := os.ReadFile(l.path("state/server.port"))
	return "http://127.0.0.1:" + string(port), cmp.Or(startErr, err)
}

// request makes a connection of its own, as curl does.
func (l *lab) request(method, url, body string) (string, error) {
	request, err := http.NewRequestWithContext(l.ctx, method, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	return string(text), err
}

func measureAPIExec(l *lab) ([]result, error) {
	base, err := l.serve()
	if err := cmp.Or(err, l.startOurs("work", "bash"), l.startTmux("work", "cat", "-")); err != nil {
		return nil, err
	}
	return raceTmux("exec over HTTP", atMost(2), 300,
		timed(func(int) error {
			return expect(`"output":"hi"`)(l.request(http.MethodPost, base+"/api/sessions/work/exec", `{"command":"echo hi"}`))
		}),
		timed(func(int) error { return expect("work")(l.tmux("ls")) }))
}

func measureSupervisor(l *lab) ([]result, error) {
	const sessions = 100
	for i := range sessions {
		if err := l.startOurs(fmt.Sprint("s", i), "cat"); err != nil {
			return nil, err
		}
	}
	medians, err := race(15, func(round int) (time.Duration, error) {
		if _, err := l.localterm("stop"); cmp.Or(err, l.pause(200*time.Millisecond)) != nil { // in which the hosts see it go
			return 0, cmp.Or(err, l.ctx.Err())
		}
		return timed(func(int) error {
			base, err := l.serve()
			return cmp.Or(err, expect(fmt.Sprintf(`"sessions":%d}`, sessions))(l.request(http.MethodGet, base+"/api/health", "")))
		})(round)
	})
	if err != nil {
		return nil, err
	}
	results := []result{{work: "start with 100 sessions", unit: "ms", ours: milliseconds(medians[0]), target: atMost(100)}}
	if runtime.GOOS != "linux" {
		return results, nil
	}
	text, err := os.ReadFile(l.path("state/server.pid"))
	if err := cmp.Or(err, l.pause(settleTime)); err != nil {
		return nil, err
	}
	pid, _ := strconv.Atoi(string(text)) // pss fails on a wrong one
	memory, err := pss(pid)
	return append(results, result{work: "idle supervisor of 100 sessions, PSS", unit: "MB", ours: memory, target: atMost(20)}), err
}
