package doctor

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"localterm/automation/server/control"
	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
)

// checkVersions finds what has gone on running through an upgrade.
func checkVersions(ctx context.Context, home registry.Home) (findings []Finding) {
	ours := registry.Version()
	if s, running := control.Find(home); running {
		if status, err := statusOf(ctx, home, s); err == nil && status.Version != ours { // checkPort reports the error
			findings = warning(fmt.Sprintf("the supervisor is of version %s, and this is %s", status.Version, ours), "run `localterm restart`; sessions go on")
		}
	}
	metas, _, _ := home.List() // checkFiles reports the rest
	var known binaries
	others := map[string][]string{}
	for _, meta := range metas {
		if meta.Status != registry.Running {
			continue
		}
		if version := known.versionOfHost(ctx, meta); version != "" && version != ours {
			what := fmt.Sprintf("version %s, and this is %s", version, ours)
			others[what] = append(others[what], meta.ID)
		} else if meta.Protocol != wire.Protocol {
			what := fmt.Sprintf("protocol %d, and this speaks %d", meta.Protocol, wire.Protocol)
			others[what] = append(others[what], meta.ID)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(others)) {
		findings = append(findings, warning(fmt.Sprintf("the hosts of %s are of %s", firstFew(others[what]), what),
			"they go on working, without what is new; once a program may be restarted, run `localterm kill ID` and `localterm revive ID`")...)
	}
	if len(findings) == 0 {
		return passed("nothing that runs differs from %s", ours)
	}
	return findings
}

// binaries is those that have been asked for their version.
type binaries []binary

type binary struct {
	file    os.FileInfo
	version string
}

// versionOfHost asks the file that a host runs, which /proc still has after it was replaced. It is "" where that cannot be done.
func (known *binaries) versionOfHost(ctx context.Context, meta registry.Meta) string {
	path := fmt.Sprintf("/proc/%d/exe", meta.PID)
	file, err := os.Stat(path)
	// In another pid namespace, the number is another program's.
	isHost := slices.Equal(procs.Args(meta.PID), []string{"localterm", wire.HostArg, meta.ID})
	if err != nil || !isHost || !isOurs(fmt.Sprint("/proc/", meta.PID)) {
		return ""
	}
	if i := slices.IndexFunc(*known, func(b binary) bool { return os.SameFile(b.file, file) }); i >= 0 {
		return (*known)[i].version
	}
	ctx, cancel := context.WithTimeout(ctx, control.StartTimeout)
	defer cancel()
	output, _ := exec.CommandContext(ctx, path, "--version").Output() // the host may just have ended
	version := strings.TrimSpace(strings.TrimPrefix(string(output), "localterm version"))
	*known = append(*known, binary{file, version})
	return version
}

// isOurs keeps root from running what another user's process names.
func isOurs(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !isForeign(info)
}
