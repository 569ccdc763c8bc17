package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	automationDebounce = 500 * time.Millisecond
	automationGrace    = 1200 * time.Millisecond // after which a watch listens again
	automationIdleTime = 41 * time.Second        // which has two looks at the clock in it
)

func automationCases() []benchCase {
	cases := []benchCase{{"trigger", "from a webhook's or a watch's debounce to its command, among 100 automations", measureTriggers}}
	if runtime.GOOS == "linux" {
		cases = append(cases, benchCase{"jobs", "the idle supervisor with 100 automations and 10,000 watched folders", measureIdleAutomations})
	}
	return cases
}

// automate makes an automation, and returns its webhook's token if it has one.
func (l *lab) automate(base, cwd, trigger, command string) (token string, err error) {
	body := fmt.Sprintf(`{"name":"bench","cwd":%q,"trigger":%s,"runner":{"kind":"shell","command":%q}}`, cwd, trigger, command)
	text, err := l.request(http.MethodPost, base+"/api/automations", body)
	var reply struct {
		Automation struct{ Trigger struct{ ID string } }
	}
	err = cmp.Or(expect(`"automation":`)(text, err), json.Unmarshal([]byte(text), &reply))
	return reply.Automation.Trigger.ID, err
}

// serveAutomations starts a supervisor with count automations on the folder, of all four kinds in turn.
func (l *lab) serveAutomations(count int, folder string) (base string, err error) {
	triggers := []string{`{"kind":"watch"}`, `{"kind":"schedule","schedule":"@yearly"}`, `{"kind":"event","events":["git-commit","exit"]}`, `{"kind":"webhook"}`}
	base, err = l.serve()
	err = cmp.Or(err, os.MkdirAll(folder, 0o700))
	for i := 0; i < count && err == nil; i++ {
		_, err = l.automate(base, folder, triggers[i%len(triggers)], "true")
	}
	return base, err
}

func measureTriggers(l *lab) ([]result, error) {
	l.env = append(l.env, "LOCALTERM_SHELL=bash")
	watched, mark := l.path("watched"), l.path("started")
	base, err := l.serveAutomations(98, l.path("others"))
	if err := cmp.Or(err, os.Mkdir(watched, 0o700)); err != nil {
		return nil, err
	}
	token, hookErr := l.automate(base, l.dir, `{"kind":"webhook"}`, ": > "+mark)
	if _, err := l.automate(base, watched, `{"kind":"watch"}`, ": > "+mark); cmp.Or(err, hookErr) != nil {
		return nil, cmp.Or(err, hookErr)
	}
	untilStarted := func(signal func() error) trial {
		return func(int) (time.Duration, error) {
			sent := time.Now()
			err := cmp.Or(signal(), l.pause(automationDebounce-time.Since(sent)))
			for err == nil && os.Remove(mark) != nil {
				err = l.pause(time.Millisecond)
			}
			took := time.Since(sent) - automationDebounce
			return took, cmp.Or(err, l.pause(automationGrace))
		}
	}
	medians, err := race(7,
		untilStarted(func() error { return expect("accepted")(l.request(http.MethodPost, base+"/api/webhooks/"+token, "")) }),
		untilStarted(func() error { return os.WriteFile(filepath.Join(watched, "file"), []byte("x"), 0o600) }))
	if err != nil {
		return nil, err
	}
	return []result{
		{work: "webhook to command, past debounce", unit: "ms", ours: milliseconds(medians[0]), target: atMost(100)},
		{work: "change to command, past debounce", unit: "ms", ours: milliseconds(medians[1]), target: atMost(100)},
	}, nil
}

func measureIdleAutomations(l *lab) ([]result, error) {
	for i := range 10_000 {
		if err := os.MkdirAll(l.path(fmt.Sprintf("tree/package-%d/module-%d", i/100, i%100)), 0o700); err != nil {
			return nil, err
		}
	}
	base, err := l.serveAutomations(100, l.path("tree"))
	if err := cmp.Or(err, l.pause(settleTime)); err != nil {
		return nil, err
	}
	if listed, err := l.request(http.MethodGet, base+"/api/automations", ""); err != nil || strings.Count(listed, `"problem":null`) != 100 {
		return nil, cmp.Or(err, fmt.Errorf("not every watch stands: %.1000s", listed))
	}
	pid, err := os.ReadFile(l.path("state/server.pid"))
	process := "/proc/" + string(pid)
	before, beforeErr := processorTime(process)
	if err := cmp.Or(err, beforeErr, l.pause(automationIdleTime)); err != nil {
		return nil, err
	}
	after, afterErr := processorTime(process)
	kibibytes, err := sumFields(process+"/status", "VmRSS:")
	return []result{
		{work: "idle with 100 automations, RSS", unit: "MB", ours: kibibytes * 1024 / megabyte, target: atMost(40)},
		{work: "idle with 100 automations, of a core", unit: "%", ours: 100 * (after - before).Seconds() / automationIdleTime.Seconds(), target: atMost(0.1)},
	}, cmp.Or(err, afterErr)
}

// processorTime is how long the threads of the process with this /proc folder have run.
func processorTime(process string) (total time.Duration, err error) {
	paths, _ := filepath.Glob(process + "/task/*/schedstat")
	if len(paths) == 0 {
		return 0, fmt.Errorf("%s has no schedstat", process)
	}
	for _, path := range paths {
		data, readErr := os.ReadFile(path)
		first, _, _ := strings.Cut(string(data), " ")
		nanoseconds, parseErr := strconv.ParseInt(first, 10, 64)
		total, err = total+time.Duration(nanoseconds), cmp.Or(err, readErr, parseErr)
	}
	return total, err
}
