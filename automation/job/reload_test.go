package job

import (
	"os"
	"strings"
	"testing"
	"time"
)

// editByHand writes the file in place, with a time of its own, as the test's clock stands still.
func (r *rig) editByHand(content string) {
	r.Helper()
	r.must(os.WriteFile(r.home.Path(storeFile), []byte(content), 0o600))
	r.must(os.Chtimes(r.home.Path(storeFile), time.Now(), time.Now()))
}

func TestAHandEditHoldsAndKeepsTheRunsSinceTheEditorOpened(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.add(every("@hourly"), "90m", "")
		opened := r.file(storeFile)
		time.Sleep(time.Hour)
		r.expect(a, "01:00 running")
		r.editByHand(strings.Replace(opened, `"90m"`, `"1s"`, 1))
		r.add(every("@yearly"), "0s", "")
		if !strings.Contains(r.file(storeFile), `"1s"`) {
			r.Error("the edit was overwritten")
		}
		time.Sleep(2*time.Hour + time.Minute)
		r.expect(a, "01:00 completed, 02:00 skipped, 03:00 completed")
	})
}

func TestABrokenHandEditStaysUntilItIsMended(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.add(every("@hourly"), "10m", "")
		time.Sleep(time.Hour)
		r.expect(a, "01:00 running")
		good := r.file(storeFile)
		r.editByHand(good + "}")
		time.Sleep(20 * time.Minute)
		_, err := r.RunNow(a.ID)
		_, warnings := r.List(false)
		if err == nil || len(warnings) != 1 || r.file(storeFile) != good+"}" {
			r.Fatalf("a run gave %v, the warnings are %q, and the file is %s", err, warnings, r.file(storeFile))
		}
		r.editByHand(good)
		time.Sleep(time.Minute)
		r.expect(a, "01:00 completed")
	})
}

func TestAutomationsCanBeAddedAndRemovedByHand(t *testing.T) {
	withRig(t, func(r *rig) {
		hook := r.add(`"kind":"webhook"`, "0s", "")
		r.must(r.Webhook(hook.Trigger.ID))
		r.editByHand(`{"version":5,"automations":[` + storedRecord("new", "@hourly", "") + `]}`)
		time.Sleep(time.Hour + time.Minute)
		views, _ := r.List(false)
		if len(views) != 1 || views[0].ID != "new" || r.starts.Load() != 1 {
			r.Fatalf("%d runs of %+v", r.starts.Load(), views)
		}
		r.expect(views[0], "01:00 completed")
	})
}
