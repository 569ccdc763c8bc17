package job

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func (r *rig) reopenWith(content string) ([]View, []string) {
	r.stop()
	r.must(os.WriteFile(r.home.Path(storeFile), []byte(content), 0o600))
	r.restart(0)
	return r.List(true)
}

func TestOlderFormatsAreUpgradedWithABackup(t *testing.T) {
	const (
		common = `"id":"one","name":"old","cwd":"/","enabled":true,"createdAt":1,"updatedAt":2,`
		daily  = `{"kind":"daily","hour":9,"minute":0}`
		runs   = `"limit":{"kind":"forever"},"runCount":1,"lifecycle":"active","runs":[{"runId":"r","trigger":"schedule","scheduledFor":60000,"status":"failed","exitCode":2,"log":"é\n"}]`
	)
	for i, record := range []string{
		`"schedule":"0 9 * * *","command":"make","lastRun":{"runId":"r","at":60000,"status":"failed","exitCode":2}`,
		`"schedule":` + daily + `,"command":"make",` + runs,
		`"trigger":{"kind":"schedule","schedule":` + daily + `},"command":"make",` + runs,
		`"trigger":{"kind":"schedule","schedule":` + daily + `},"runner":{"kind":"shell","command":"make"},` + runs,
	} {
		t.Run(fmt.Sprint("version ", i+1), func(t *testing.T) {
			withRig(t, func(r *rig) {
				original := fmt.Sprintf(`{"version":%d,"automations":[{%s%s}]}`, i+1, common, record)
				r.reopenWith(original)
				views, warnings := r.reopenWith(r.file(storeFile))
				if len(views) != 1 || warnings != nil {
					r.Fatal(views, warnings)
				}
				a := views[0]
				r.expect(a, "00:01 failed")
				if a.Trigger.Schedule.Kind != "daily" || *a.Cron != "0 9 * * *" || a.Runner.Command != "make" || *a.LastRun.ExitCode != 2 || i > 0 && a.Runs[0].Log != "é\n" {
					r.Errorf("%+v", a)
				}
				if backup := r.file(fmt.Sprintf("%s.v%d.bak", storeFile, i+1)); backup != original {
					r.Errorf("the backup is %s", backup)
				}
			})
		})
	}
}

func storedRecord(id, cron, more string) string {
	return fmt.Sprintf(`{"id":%q,"name":"named %s","cwd":"/","trigger":{%s},"runner":{"kind":"shell","command":"0s"}%s}`, id, id, every(cron), more)
}

func TestABadRecordIsSetAsideUntilItIsMended(t *testing.T) {
	withRig(t, func(r *rig) {
		views, warnings := r.reopenWith(`{"version":4,"automations":[` + strings.Join([]string{
			storedRecord("bad", "@daily", `,"limit":{"kind":"sometimes"}`), storedRecord("good", "@hourly", ""), storedRecord("good", "@daily", ""),
			storedRecord("../out", "@daily", ""), storedRecord("odd", "@daily", `,"runs":[{"runId":"r","status":"paused"}]`), "null", "7",
		}, ",") + `]}`)
		if len(views) != 1 || len(warnings) != 6 || !strings.Contains(warnings[0], `"named bad": limit.kind`) {
			r.Fatalf("%d automations, and %q", len(views), warnings)
		}
		time.Sleep(time.Hour)
		r.expect(views[0], "01:00 completed")
		views, warnings = r.reopenWith(strings.Replace(r.file(storeFile), `"sometimes"`, `"forever"`, 1))
		if len(views) != 2 || len(warnings) != 5 {
			r.Errorf("once mended: %d automations, and %q", len(views), warnings)
		}
	})
}

func TestWhatTheNodeDaemonLeftUndone(t *testing.T) {
	withRig(t, func(r *rig) {
		r.must(os.WriteFile(r.home.Path("daemon-heartbeat.json"), fmt.Appendf(nil, `{"version":1,"lastAliveAt":%d}`, time.Now().UnixMilli()), 0o600))
		time.Sleep(150 * time.Minute)
		views, _ := r.reopenWith(`{"version":4,"automations":[` + storedRecord("a", "@hourly", `,"runs":[{"runId":"r","status":"launched"},{"runId":"s","status":"running"}]`) + `]}`)
		r.expect(views[0], "00:00 missed, 00:00 missed, 01:00 skipped, 02:00 skipped")
	})
}
