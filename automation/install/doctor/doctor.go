// Package doctor checks what commonly breaks an installation, and knows the remedies. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"strings"

	"localterm/registry"
)

// Status says how much a finding matters.
type Status string

// A warning costs a feature or some comfort. A failure keeps something that is in use from working.
const (
	OK      Status = "ok"
	Warning Status = "warn"
	Failed  Status = "fail"
)

// Finding is one result of a check. All but those that are OK have a remedy.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Examine runs every check. Each gives one finding or more.
func Examine(ctx context.Context, home registry.Home) (findings []Finding) {
	for _, check := range []struct {
		name string
		run  func(context.Context, registry.Home) []Finding
	}{
		{"home", checkHome}, {"files", checkFiles}, {"port", checkPort}, {"probe", checkProbe},
		{"session", checkSession}, {"watcher", checkWatcher}, {"peer", checkPeer}, {"lingering", checkLingering},
		{"inotify", checkInotify}, {"secrets", checkSecrets}, {"tunnel", checkTunnel}, {"notifications", checkNotifications}, {"versions", checkVersions},
	} {
		for _, finding := range check.run(ctx, home) {
			finding.Check = check.name
			findings = append(findings, finding)
		}
	}
	return findings
}

func passed(format string, args ...any) []Finding {
	return []Finding{{Status: OK, Detail: fmt.Sprintf(format, args...)}}
}

func warning(detail, remedy string) []Finding {
	return []Finding{{Status: Warning, Detail: detail, Remedy: remedy}}
}

func failure(detail, remedy string) []Finding {
	return []Finding{{Status: Failed, Detail: detail, Remedy: remedy}}
}

// firstFew names the first few of many.
func firstFew(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
