package agentstate

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestReports(t *testing.T) {
	for reports, want := range map[string]Status{
		"state=working:app=pi":                                  {State: Working, App: "pi"},
		"state=working state=dancing nonsense":                  {State: Working},
		"state=blocked:kind=auth:msg=YQobYg==":                  {State: Blocked, Kind: "auth", Question: "a b"},
		"state=blocked:msg=!!!":                                 {State: Blocked},
		"state=blocked:id=a state=done":                         {State: Blocked},
		"state=blocked:id=a state=done state=clear:id=a":        {State: Done},
		"state=blocked:id=b:msg=Yg state=blocked:id=a:msg=YQ":   {State: Blocked, Question: "a"},
		"state=blocked:id=a state=working state=clear":          {},
		"state=working:id=task":                                 {State: Working},
		"state=idle state=working:id=task state=error:id=other": {State: Idle},
	} {
		var tracker Tracker
		for report := range strings.FieldsSeq(reports) {
			tracker.Report(report)
		}
		if got := tracker.Reported(); got != want {
			t.Errorf("%s: got %+v, want %+v", reports, got, want)
		}
	}
}

func TestAFloodOfRecordsHidesNoBlock(t *testing.T) {
	var tracker Tracker
	for i := range 10 * maxRecords {
		tracker.Report(fmt.Sprint("state=done:id=", i))
	}
	tracker.Report("state=blocked")
	if tracker.Reported().State != Blocked || len(tracker.records) > maxRecords+1 {
		t.Errorf("%d records give %+v", len(tracker.records), tracker.Reported())
	}
}

func TestWeakerEvidence(t *testing.T) {
	var tracker Tracker
	seen := Observation{Now: time.Unix(1, 0)}
	step := func(what string, later time.Duration, shown, want State) {
		t.Helper()
		seen.Now, seen.Match.State = seen.Now.Add(later), shown
		if later < maxSilence {
			seen.LastOutput, seen.LastChange = seen.Now, seen.Now
		}
		if got := tracker.Status(seen).State; got != want {
			t.Fatalf("%s: got %q, want %q", what, got, want)
		}
	}
	step("nothing is known", 0, "", "")
	step("a spinner at the start", time.Second, Working, Working)
	step("which was no turn", time.Second, Idle, Idle)
	seen.LastInput = seen.Now
	step("a turn", time.Second, Working, Working)
	step("a prompt", time.Second, Blocked, Blocked)
	step("a repaint", time.Second, "", Blocked)
	step("the end", time.Second, Idle, Done)
	tracker.Hook(Status{State: Working}, seen.Now)
	step("a hook outranks the screen", time.Second, Idle, Working)
	step("but hides no prompt", time.Second, Blocked, Blocked)
	step("silence ends work", maxSilence+time.Second, Working, Done)
	tracker.Hook(Status{State: Blocked}, seen.Now)
	step("a hook's block", time.Minute, "", Blocked)
	seen.LastInput = seen.Now
	step("its answer", time.Second, "", Working)
	tracker.Report("state=error")
	tracker.Hook(Status{State: Done}, seen.Now)
	step("a report outranks all", time.Second, Blocked, Failed)
}

func TestAScriptIsRecognisedUnderAnyShell(t *testing.T) {
	patterns := Patterns{"mine": {Programs: []string{"my-agent"}}}
	for _, shell := range []string{"/bin/sh", "/bin/dash", "zsh", "/usr/bin/fish", "ksh93"} {
		if got := patterns.Recognise([]string{shell, "/opt/my-agent.sh"}); got != "mine" {
			t.Errorf("under %s: got %q, want mine", shell, got)
		}
	}
}
