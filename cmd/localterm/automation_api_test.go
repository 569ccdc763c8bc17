package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"localterm/registry/testkit"
)

func TestAutomationsAreMadeWithPlainCurl(t *testing.T) {
	u, curl := newUser(t), testkit.Need(t, "curl")
	base, dir := u.serve()+"/api/automations", u.jobFolder()
	call := func(method, path string, body ...string) string {
		args := []string{"-s", "-w", " %{http_code}", "-X", method, base + path}
		if body != nil {
			args = append(args, "-H", "content-type: application/json", "-d", body[0])
		}
		return u.finish(u.command(curl, args...)).stdout
	}
	equal(t, "none yet", strings.Join(strings.Fields(call("GET", "")), " "), `{"automations":[]} 200`)
	const nightly = `{"kind":"schedule","schedule":{"kind":"daily","hour":2,"minute":0}}`
	var id string
	for _, c := range [][4]string{ // trigger, runner, more fields, part of the reply
		{`{"kind":"watch","recursive":true}`, inShell("make"), `"limit":{"kind":"count","max":50}`, `"cron":null,"nextRunAt":null`},
		{`{"kind":"watch","recursive":false,"filter":"*.mov"}`, inShell(`for f in *.mov; do mv "$f" "${f%.*}.mp4"; done`), `"closeOnFinish":true`, `"trigger":{"kind":"watch","recursive":false,"filter":"*.mov"}`},
		{`{"kind":"event","events":["git-commit"]}`, inShell("git log -1"), `"enabled":true`, `"events":["git-commit"]`},
		{`{"kind":"event","events":["notification"]}`, inShell("echo 'é <b>'"), `"enabled":false`, `"enabled":false`},
		{onWebhook, inShell("true"), `"limit":{"kind":"forever"}`, `"trigger":{"kind":"webhook","id":"`},
		{nightly, `{"kind":"agent","prompt":"Look.","sessionMode":"fresh"}`, `"enabled":false`, `"harness":{"kind":"pi","extensions":true`},
		{onWebhook, `{"kind":"agent","prompt":"Look.","sessionMode":"thread","model":"a/b","thinking":"medium"}`, `"requestedSecrets":[]`, `"sessionMode":"thread"`},
		{`{"kind":"schedule","schedule":"15 8 * * mon-fri"}`, inShell("true"), `"enabled":false`, `"cron":"15 8 * * 1-5","nextRunAt":null`},
		{nightly, inShell("true"), `"enabled":true`, `"cron":"0 2 * * *","nextRunAt":1`},
	} {
		reply, created := strings.CutSuffix(call("POST", "", automationBody(dir, c[0], c[1], c[2])), " 201")
		equal(t, "created: "+reply, created, true)
		contains(t, "the reply", reply, c[3])
		id = "/" + decode[struct{ Automation automationView }](u, reply).Automation.ID
	}
	contains(t, "PATCH", call("PATCH", id, `{"limit": {"kind": "count", "max": 20}}`), `"max":20`)
	contains(t, "run", call("POST", id+"/run"), `{"runId":"`)
	contains(t, "reset", call("POST", id+"/reset"), `"runCount":0`)
	contains(t, "clear-history", call("POST", id+"/clear-history"), `{"ok":true}`)
	contains(t, "DELETE", call("DELETE", id), `{"ok":true}`)
	equal(t, "left", len(decode[struct{ Automations []automationView }](u, u.api(200, "GET", "/api/automations", "")).Automations), 8)
}

func TestAutomationErrorsComeInOrder(t *testing.T) {
	u := newUser(t)
	u.serve()
	refused := func(status int, code, method, path, body string) {
		t.Helper()
		contains(t, body, u.api(status, method, path, body), `"error":"`+code+`"`)
	}
	const badCron, badSecret = `{"kind":"schedule","schedule":"61 * * * *"}`, `"requestedSecrets":["nothing"]`
	ok := inShell("true")
	for body, code := range map[string]string{
		automationBody("here", badCron, ok, badSecret, `"command":"x"`):                               "invalid_body",
		automationBody("here", badCron, ok, badSecret):                                                "invalid_schedule",
		automationBody("here", `{"kind":"schedule","schedule":"0 0 30 2 *"}`, ok):                     "invalid_schedule",
		automationBody("here", `{"kind":"schedule","schedule":"@daily","timezone":"Mars/Base"}`, ok):  "invalid_schedule",
		automationBody(".", onWebhook, ok, badSecret):                                                 "invalid_cwd",
		automationBody(u.write("file", ""), onWebhook, ok):                                            "invalid_cwd",
		automationBody(u.home, onWebhook, ok, badSecret):                                              "invalid_secret",
		automationBody(u.home, `{"kind":"schedule","schedule":{"kind":"hourly","minute":60}}`, ok):    "invalid_body",
		automationBody(u.home, `{"kind":"schedule","schedule":{"kind":"daily","hour":1}}`, ok):        "invalid_body",
		automationBody(u.home, `{"kind":"schedule","schedule":null}`, ok):                             "invalid_body",
		automationBody(u.home, `{"kind":"event","events":["git-push"]}`, ok):                          "invalid_body",
		automationBody(u.home, `{"kind":"event","events":[]}`, ok):                                    "invalid_body",
		automationBody(u.home, `{"kind":"watch","filter":""}`, ok):                                    "invalid_body",
		automationBody(u.home, `{"kind":"watch","filter":"[a"}`, ok):                                  "invalid_body",
		automationBody(u.home, `{"kind":"webhook","id":"mine"}`, ok):                                  "invalid_body",
		automationBody(u.home, onWebhook, inShell(strings.Repeat("x", 4097))):                         "invalid_body",
		automationBody(u.home, onWebhook, inShell("a\x00")):                                           "invalid_body",
		automationBody(u.home, onWebhook, `{"kind":"agent","prompt":"x"}`):                            "invalid_body",
		automationBody(u.home, onWebhook, `{"kind":"session","session":"a","text":"b","deliver":""}`): "invalid_body",
		automationBody(u.home, onWebhook, ok, `"limit":{"kind":"count","max":0}`):                     "invalid_body",
		automationBody(u.home, onWebhook, ok, `"runCount":3`):                                         "invalid_body",
	} {
		refused(400, code, "POST", "/api/automations", body)
		refused(400, code, "PATCH", "/api/automations/none", body)
	}
	for _, route := range []string{"GET ", "PATCH ", "DELETE ", "POST /run", "POST /reset", "POST /clear-history"} {
		method, path, _ := strings.Cut(route, " ")
		refused(404, "not_found", method, "/api/automations/none"+path, "{}")
	}
	refused(400, "invalid_body", "POST", "/api/automations/none/reset", `{"clearHistory":1}`)
	refused(404, "not_found", "POST", "/api/webhooks/none", "")

	for range 100 {
		u.automateIn(u.home, onWebhook, ok)
	}
	refused(400, "invalid_body", "POST", "/api/automations", "{}")
	refused(400, "too_many_automations", "POST", "/api/automations", automationBody("here", badCron, ok))
}

func TestAutomationFinishesAtItsLimitUntilReset(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(onWebhook, inShell("true"), `"limit":{"kind":"count","max":1}`)
	made := a.view()
	equal(t, "the token's length", len(a.token), 22)
	equal(t, "a manual run counts", a.awaitRun(a.begin()).CountsTowardLimit, false)
	contains(t, "the reply", a.callWebhook(202), `{"accepted":true}`)
	run, now := a.awaitRuns(2), a.view()
	equal(t, "the run", fmt.Sprint(run.Trigger, " ", run.CountsTowardLimit), "webhook true")
	equal(t, "the automation", fmt.Sprint(now.Lifecycle, " ", now.Enabled, now.RunCount, now.UpdatedAt), fmt.Sprint("finished true 1 ", made.UpdatedAt))
	equal(t, "lastRun", fmt.Sprint(now.LastRun.RunID, now.LastRun.At), fmt.Sprint(run.RunID, run.FinishedAt))
	contains(t, "when finished", a.callWebhook(409), "automation_not_active")
	contains(t, "enabling", u.api(400, "PATCH", a.path, `{"enabled":true}`), "automation_finished")
	raised := u.automationReply(200, "PATCH", a.path, `{"limit":{"kind":"count","max":9},"trigger":`+onWebhook+`}`)
	equal(t, "after a higher limit", raised.Lifecycle+" "+raised.Trigger.ID, "finished "+a.token)
	equal(t, "by hand when finished", a.awaitRun(a.begin()).outcome(), "completed 0")

	reset := u.automationReply(200, "POST", a.path+"/reset", "")
	equal(t, "after a reset", fmt.Sprint(reset.Lifecycle, " ", reset.RunCount, len(reset.Runs)), "active 0 3")
	a.callWebhook(202)
	a.awaitRuns(4)
	equal(t, "a lower limit", u.automationReply(200, "PATCH", a.path, `{"limit":{"kind":"count","max":1}}`).Lifecycle, "finished")
	u.api(200, "POST", a.path+"/clear-history", "")
	equal(t, "after clear-history", fmt.Sprint(len(a.view().Runs), a.view().RunCount), "0 1")
	logs, _ := os.ReadDir(filepath.Join(u.state, "runs"))
	equal(t, "logs left", len(logs), 0)
	u.api(200, "POST", a.path+"/reset", `{"clearHistory":true}`)
	u.api(200, "PATCH", a.path, `{"enabled":false}`)
	a.callWebhook(409)
	u.api(200, "DELETE", a.path, "")
	a.callWebhook(404)
}

func TestAutomationVerbs(t *testing.T) {
	u := newUser(t, "TZ=UTC")
	u.stopAfterwards()
	do := func(args ...string) string { t.Helper(); return u.ok(append([]string{"automation"}, args...)...) }
	view := func(args ...string) automationView {
		t.Helper()
		return decode[automationView](u, do(append(args, "--json")...))
	}
	fails := func(code int, cause string, args ...string) {
		t.Helper()
		equal(t, "stdout", u.fails(code, cause, append([]string{"automation"}, args...)...).stdout, "")
	}
	equal(t, "none", do("ls", "--json"), "[]")
	added := do("add", "nightly", "--schedule", "every tue at 9:30am", "--timezone", "Asia/Tokyo", "--command", "echo built; exit 4")
	contains(t, "add", added, "every Tuesday at 09:30 Asia/Tokyo")
	equal(t, "firings in "+added, strings.Count(added, " 09:30 JST"), 3)
	made := view("show", "nightly")
	equal(t, "next", time.UnixMilli(made.NextRunAt).UTC().Format("Mon 15:04"), "Tue 00:30")
	equal(t, "cwd", made.Cwd, u.home)
	contains(t, "ls", do("ls"), made.ID[:8]+"  nightly")

	fails(1, "has no run", "logs", "nightly")
	waited := u.try("automation", "run", "nightly", "--wait")
	equal(t, "run --wait", waited.code, 4)
	contains(t, "its output", waited.stdout, "\nbuilt")
	edited := view("edit", made.ID[:8], "--schedule", "@yearly", "--command", "echo mended", "--limit", "5")
	equal(t, "edit", edited.Cron+" "+edited.Trigger.Timezone, "@yearly Asia/Tokyo")
	equal(t, "run --wait --json", decode[automationRun](u, do("run", "nightly", "--wait", "--json")).outcome(), "completed 0")
	equal(t, "logs", do("logs", "nightly"), "+ echo mended\nmended")
	contains(t, "logs --run", do("logs", "nightly", "--run", edited.Runs[0].RunID[:8]), "\nbuilt")
	contains(t, "show", do("show", "nightly"), "failed (exit code 4)")
	runID := do("run", "nightly")
	equal(t, "run", runID, view("show", "nightly").Runs[0].RunID)
	automated{user: u, path: "/api/automations/" + made.ID}.awaitRun(runID)
	equal(t, "disable", view("disable", "nightly").NextRunAt, 0)
	equal(t, "enable", view("enable", "nightly").Enabled, true)
	equal(t, "reset", len(view("reset", "nightly", "--clear-history").Runs), 0)

	watch := view("add", "w", "--watch", "--cwd", u.jobFolder(), "--filter", "*.{c,h}", "--ignore", "{out,tmp}", "--command", "true", "--overlap", "queue")
	equal(t, "a watch", fmt.Sprintf("%s %q %s", watch.Trigger.Filter, watch.Trigger.Ignore, watch.Overlap), `*.{c,h} ["{out,tmp}"] queue`)
	hook := view("edit", "w", "--webhook", "--name", "nightly")
	contains(t, "a webhook", do("edit", hook.ID, "--webhook"), u.base()+"/api/webhooks/"+hook.Trigger.ID)
	fails(1, "more than one", "rm", "nightly")
	equal(t, "rm", do("rm", hook.ID), "deleted nightly")
	fails(1, "no automation", "show", hook.ID)
	fails(2, "give a trigger", "add", "x", "--command", "true")
	fails(2, "not both", "add", "x", "--watch", "--webhook", "--command", "true")
	fails(2, "goes with --watch", "edit", "nightly", "--filter", "*.c")
	fails(2, "what should change", "edit", "nightly")
	fails(2, "is no schedule", "edit", "nightly", "--schedule", "every 0 minutes")
	fails(1, "git-commit", "edit", "nightly", "--event", "git-push")
}

func TestAutomationFlagsDropNothingUnasked(t *testing.T) {
	u := newUser(t)
	u.serve()
	u.fails(2, "{go,ts}", "automation", "add", "w", "--watch", "--filter", "*.go", "--filter=*.ts", "--command", "true")
	u.fails(2, "one schedule", "automation", "add", "s", "--schedule", "@daily", "--schedule", "@hourly", "--command", "true")
	a := u.automate(onWebhook, byAgent("thread", "p", customHarness("old", `"compactCommand":"shorten"`)))
	u.ok("automation", "edit", a.view().ID, "--harness", "new")
	contains(t, "the harness", u.api(200, "GET", a.path, ""), `"command":"new","compactCommand":"shorten"`)
}
