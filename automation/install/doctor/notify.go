package doctor

import (
	"context"

	"localterm/automation/server/control"
	"localterm/registry"
	"localterm/viewer/notify"
)

func checkNotifications(_ context.Context, home registry.Home) (findings []Finding) {
	config, _ := home.Config() // the check of the files names a damaged one
	if config.Notify == nil {
		return passed("they are not set up")
	}
	if _, running := control.Find(home); !running {
		findings = warning("none are sent while the supervisor is not running", "run `localterm start`, or `localterm install` to keep it running")
	}
	for _, problem := range notify.Problems(home) {
		findings = append(findings, warning(problem, "`localterm notify test` tries one, and clears failures if it arrives; "+
			"`localterm notify setup` takes fewer events (--on), a larger allowance (--daily-limit) or another server")...)
	}
	if findings == nil {
		return passed("none has failed")
	}
	return findings
}
