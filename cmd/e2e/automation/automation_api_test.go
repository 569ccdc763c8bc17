package automation_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestAutomationsAreMadeWithPlainCurl(t *testing.T) {
	u, curl := e2e.NewUser(t), testkit.Need(t, "curl")
	base, dir := u.Serve()+"/api/automations", u.JobFolder()
	call := func(method, path string, body ...string) string {
		args := []string{"-s", "-w", " %{http_code}", "-X", method, base + path}
		if body != nil {
			args = append(args, "-H", "content-type: application/json", "-d", body[0])
		}
		return u.Finish(u.Command(curl, args...)).Stdout
	}
	e2e.Equal(t, "none yet", strings.Join(strings.Fields(call("GET", "")), " "), `{"automations":[]} 200`)
	const nightly = `{"kind":"schedule","schedule":{"kind":"daily","hour":2,"minute":0}}`
	var id string
	for _, c := range [][4]string{ // trigger, runner, more fields, part of the reply
		{`{"kind":"watch","recursive":true}`, e2e.InShell("make"), `"limit":{"kind":"count","max":50}`, `"cron":null,"nextRunAt":null`},
		{`{"kind":"watch","recursive":false,"filter":"*.mov"}`, e2e.InShell(`for f in *.mov; do mv "$f" "${f%.*}.mp4"; done`), `"closeOnFinish":true`, `"trigger":{"kind":"watch","recursive":false,"filter":"*.mov"}`},
		{`{"kind":"event","events":["git-commit"]}`, e2e.InShell("git log -1"), `"enabled":true`, `"events":["git-commit"]`},
		{`{"kind":"event","events":["notification"]}`, e2e.InShell("echo 'é <b>'"), `"enabled":false`, `"enabled":false`},
		{e2e.OnWebhook, e2e.InShell("true"), `"limit":{"kind":"forever"}`, `"trigger":{"kind":"webhook","id":"`},
		{nightly, `{"kind":"agent","prompt":"Look.","sessionMode":"fresh"}`, `"enabled":false`, `"harness":{"kind":"pi","extensions":true`},
		{e2e.OnWebhook, `{"kind":"agent","prompt":"Look.","sessionMode":"thread","model":"a/b","thinking":"medium"}`, `"requestedSecrets":[]`, `"sessionMode":"thread"`},
		{`{"kind":"schedule","schedule":"15 8 * * mon-fri"}`, e2e.InShell("true"), `"enabled":false`, `"cron":"15 8 * * 1-5","nextRunAt":null`},
		{nightly, e2e.InShell("true"), `"enabled":true`, `"cron":"0 2 * * *","nextRunAt":1`},
	} {
		reply, created := strings.CutSuffix(call("POST", "", e2e.AutomationBody(dir, c[0], c[1], c[2])), " 201")
		e2e.Equal(t, "created: "+reply, created, true)
		e2e.Contains(t, "the reply", reply, c[3])
		id = "/" + e2e.Decode[struct{ Automation e2e.AutomationView }](u, reply).Automation.ID
	}
	e2e.Contains(t, "PATCH", call("PATCH", id, `{"limit": {"kind": "count", "max": 20}}`), `"max":20`)
	e2e.Contains(t, "run", call("POST", id+"/run"), `{"runId":"`)
	e2e.Contains(t, "reset", call("POST", id+"/reset"), `"runCount":0`)
	e2e.Contains(t, "clear-history", call("POST", id+"/clear-history"), `{"ok":true}`)
	e2e.Contains(t, "DELETE", call("DELETE", id), `{"ok":true}`)
	e2e.Equal(t, "left", len(e2e.Decode[struct{ Automations []e2e.AutomationView }](u, u.API(200, "GET", "/api/automations", "")).Automations), 8)
}

func TestAutomationErrorsComeInOrder(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	refused := func(status int, code, method, path, body string) {
		t.Helper()
		e2e.Contains(t, body, u.API(status, method, path, body), `"error":"`+code+`"`)
	}
	const badCron, badSecret = `{"kind":"schedule","schedule":"61 * * * *"}`, `"requestedSecrets":["nothing"]`
	ok := e2e.InShell("true")
	for body, code := range map[string]string{
		e2e.AutomationBody("here", badCron, ok, badSecret, `"command":"x"`):                                   "invalid_body",
		e2e.AutomationBody("here", badCron, ok, badSecret):                                                    "invalid_schedule",
		e2e.AutomationBody("here", `{"kind":"schedule","schedule":"0 0 30 2 *"}`, ok):                         "invalid_schedule",
		e2e.AutomationBody("here", `{"kind":"schedule","schedule":"@daily","timezone":"Mars/Base"}`, ok):      "invalid_schedule",
		e2e.AutomationBody(".", e2e.OnWebhook, ok, badSecret):                                                 "invalid_cwd",
		e2e.AutomationBody(u.Write("file", ""), e2e.OnWebhook, ok):                                            "invalid_cwd",
		e2e.AutomationBody(u.Home, e2e.OnWebhook, ok, badSecret):                                              "invalid_secret",
		e2e.AutomationBody(u.Home, `{"kind":"schedule","schedule":{"kind":"hourly","minute":60}}`, ok):        "invalid_body",
		e2e.AutomationBody(u.Home, `{"kind":"schedule","schedule":{"kind":"daily","hour":1}}`, ok):            "invalid_body",
		e2e.AutomationBody(u.Home, `{"kind":"schedule","schedule":null}`, ok):                                 "invalid_body",
		e2e.AutomationBody(u.Home, `{"kind":"event","events":["git-push"]}`, ok):                              "invalid_body",
		e2e.AutomationBody(u.Home, `{"kind":"event","events":[]}`, ok):                                        "invalid_body",
		e2e.AutomationBody(u.Home, `{"kind":"watch","filter":""}`, ok):                                        "invalid_body",
		e2e.AutomationBody(u.Home, `{"kind":"watch","filter":"[a"}`, ok):                                      "invalid_body",
		e2e.AutomationBody(u.Home, `{"kind":"webhook","id":"mine"}`, ok):                                      "invalid_body",
		e2e.AutomationBody(u.Home, e2e.OnWebhook, e2e.InShell(strings.Repeat("x", 4097))):                     "invalid_body",
		e2e.AutomationBody(u.Home, e2e.OnWebhook, e2e.InShell("a\x00")):                                       "invalid_body",
		e2e.AutomationBody(u.Home, e2e.OnWebhook, `{"kind":"agent","prompt":"x"}`):                            "invalid_body",
		e2e.AutomationBody(u.Home, e2e.OnWebhook, `{"kind":"session","session":"a","text":"b","deliver":""}`): "invalid_body",
		e2e.AutomationBody(u.Home, e2e.OnWebhook, ok, `"limit":{"kind":"count","max":0}`):                     "invalid_body",
		e2e.AutomationBody(u.Home, e2e.OnWebhook, ok, `"runCount":3`):                                         "invalid_body",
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
		u.AutomateIn(u.Home, e2e.OnWebhook, ok)
	}
	refused(400, "invalid_body", "POST", "/api/automations", "{}")
	refused(400, "too_many_automations", "POST", "/api/automations", e2e.AutomationBody("here", badCron, ok))
}

func TestAutomationFinishesAtItsLimitUntilReset(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.InShell("true"), `"limit":{"kind":"count","max":1}`)
	made := a.View()
	e2e.Equal(t, "the token's length", len(a.Token), 22)
	e2e.Equal(t, "a manual run counts", a.AwaitRun(a.Begin()).CountsTowardLimit, false)
	e2e.Contains(t, "the reply", a.CallWebhook(202), `{"accepted":true}`)
	run, now := a.AwaitRuns(2), a.View()
	e2e.Equal(t, "the run", fmt.Sprint(run.Trigger, " ", run.CountsTowardLimit), "webhook true")
	e2e.Equal(t, "the automation", fmt.Sprint(now.Lifecycle, " ", now.Enabled, now.RunCount, now.UpdatedAt), fmt.Sprint("finished true 1 ", made.UpdatedAt))
	e2e.Equal(t, "lastRun", fmt.Sprint(now.LastRun.RunID, now.LastRun.At), fmt.Sprint(run.RunID, run.FinishedAt))
	e2e.Contains(t, "when finished", a.CallWebhook(409), "automation_not_active")
	e2e.Contains(t, "enabling", u.API(400, "PATCH", a.Path, `{"enabled":true}`), "automation_finished")
	raised := u.AutomationReply(200, "PATCH", a.Path, `{"limit":{"kind":"count","max":9},"trigger":`+e2e.OnWebhook+`}`)
	e2e.Equal(t, "after a higher limit", raised.Lifecycle+" "+raised.Trigger.ID, "finished "+a.Token)
	e2e.Equal(t, "by hand when finished", a.AwaitRun(a.Begin()).Outcome(), "completed 0")

	reset := u.AutomationReply(200, "POST", a.Path+"/reset", "")
	e2e.Equal(t, "after a reset", fmt.Sprint(reset.Lifecycle, " ", reset.RunCount, len(reset.Runs)), "active 0 3")
	a.CallWebhook(202)
	a.AwaitRuns(4)
	e2e.Equal(t, "a lower limit", u.AutomationReply(200, "PATCH", a.Path, `{"limit":{"kind":"count","max":1}}`).Lifecycle, "finished")
	u.API(200, "POST", a.Path+"/clear-history", "")
	e2e.Equal(t, "after clear-history", fmt.Sprint(len(a.View().Runs), a.View().RunCount), "0 1")
	logs, _ := os.ReadDir(filepath.Join(u.State, "runs"))
	e2e.Equal(t, "logs left", len(logs), 0)
	u.API(200, "POST", a.Path+"/reset", `{"clearHistory":true}`)
	u.API(200, "PATCH", a.Path, `{"enabled":false}`)
	a.CallWebhook(409)
	u.API(200, "DELETE", a.Path, "")
	a.CallWebhook(404)
}

func TestAutomationVerbs(t *testing.T) {
	u := e2e.NewUser(t, "TZ=UTC")
	u.StopAfterwards()
	do := func(args ...string) string { t.Helper(); return u.OK(append([]string{"automation"}, args...)...) }
	view := func(args ...string) e2e.AutomationView {
		t.Helper()
		return e2e.Decode[e2e.AutomationView](u, do(append(args, "--json")...))
	}
	fails := func(code int, cause string, args ...string) {
		t.Helper()
		e2e.Equal(t, "stdout", u.Fails(code, cause, append([]string{"automation"}, args...)...).Stdout, "")
	}
	e2e.Equal(t, "none", do("ls", "--json"), "[]")
	added := do("add", "nightly", "--schedule", "every tue at 9:30am", "--timezone", "Asia/Tokyo", "--command", "echo built; exit 4")
	e2e.Contains(t, "add", added, "every Tuesday at 09:30 Asia/Tokyo")
	e2e.Equal(t, "firings in "+added, strings.Count(added, " 09:30 JST"), 3)
	made := view("show", "nightly")
	e2e.Equal(t, "next", time.UnixMilli(made.NextRunAt).UTC().Format("Mon 15:04"), "Tue 00:30")
	e2e.Equal(t, "cwd", made.Cwd, u.Home)
	e2e.Contains(t, "ls", do("ls"), made.ID[:8]+"  nightly")

	fails(1, "has no run", "logs", "nightly")
	waited := u.Try("automation", "run", "nightly", "--wait")
	e2e.Equal(t, "run --wait", waited.Code, 4)
	e2e.Contains(t, "its output", waited.Stdout, "\nbuilt")
	edited := view("edit", made.ID[:8], "--schedule", "@yearly", "--command", "echo mended", "--limit", "5")
	e2e.Equal(t, "edit", edited.Cron+" "+edited.Trigger.Timezone, "@yearly Asia/Tokyo")
	e2e.Equal(t, "run --wait --json", e2e.Decode[e2e.AutomationRun](u, do("run", "nightly", "--wait", "--json")).Outcome(), "completed 0")
	e2e.Equal(t, "logs", do("logs", "nightly"), "+ echo mended\nmended")
	e2e.Contains(t, "logs --run", do("logs", "nightly", "--run", edited.Runs[0].RunID[:8]), "\nbuilt")
	e2e.Contains(t, "show", do("show", "nightly"), "failed (exit code 4)")
	runID := do("run", "nightly")
	e2e.Equal(t, "run", runID, view("show", "nightly").Runs[0].RunID)
	e2e.Automated{User: u, Path: "/api/automations/" + made.ID}.AwaitRun(runID)
	e2e.Equal(t, "disable", view("disable", "nightly").NextRunAt, 0)
	e2e.Equal(t, "enable", view("enable", "nightly").Enabled, true)
	e2e.Equal(t, "reset", len(view("reset", "nightly", "--clear-history").Runs), 0)

	watch := view("add", "w", "--watch", "--cwd", u.JobFolder(), "--filter", "*.{c,h}", "--ignore", "{out,tmp}", "--command", "true", "--overlap", "queue")
	e2e.Equal(t, "a watch", fmt.Sprintf("%s %q %s", watch.Trigger.Filter, watch.Trigger.Ignore, watch.Overlap), `*.{c,h} ["{out,tmp}"] queue`)
	twin := u.Try("automation", "edit", "w", "--webhook", "--name", "nightly", "--json")
	e2e.Contains(t, "a name in use", twin.Stderr, "is also named")
	hook := view("show", watch.ID)
	e2e.Contains(t, "a webhook", do("edit", hook.ID, "--webhook"), u.Base()+"/api/webhooks/"+hook.Trigger.ID)
	fails(1, "more than one", "rm", "nightly")
	e2e.Equal(t, "rm", do("rm", hook.ID), "deleted nightly")
	fails(1, "no automation", "show", hook.ID)
	fails(2, "give a trigger", "add", "x", "--command", "true")
	fails(2, "not both", "add", "x", "--watch", "--webhook", "--command", "true")
	fails(2, "goes with --watch", "edit", "nightly", "--filter", "*.c")
	fails(2, "what should change", "edit", "nightly")
	fails(2, "is no schedule", "edit", "nightly", "--schedule", "every 0 minutes")
	fails(1, "git-commit", "edit", "nightly", "--event", "git-push")
}

func TestAutomationFlagsDropNothingUnasked(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	u.Fails(2, "{go,ts}", "automation", "add", "w", "--watch", "--filter", "*.go", "--filter=*.ts", "--command", "true")
	u.Fails(2, "one schedule", "automation", "add", "s", "--schedule", "@daily", "--schedule", "@hourly", "--command", "true")
	a := u.Automate(e2e.OnWebhook, e2e.ByAgent("thread", "p", e2e.CustomHarness("old", `"compactCommand":"shorten"`)))
	u.OK("automation", "edit", a.View().ID, "--harness", "new")
	e2e.Contains(t, "the harness", u.API(200, "GET", a.Path, ""), `"command":"new","compactCommand":"shorten"`)
}
