package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

const unitFile = ".config/systemd/user/localterm.service"

func servicePID(u *e2e.User) int {
	pid, _ := strconv.Atoi(u.HomeFile("main"))
	return pid
}

func TestServiceTakesOverAndSessionsGoOn(t *testing.T) {
	u := e2e.NewUser(t, "API_KEY=hush")
	u.State = filepath.Join(u.Home, `an "odd" 100% \ $HOME`)
	u = u.WithSystemd()
	u.Serve()
	detached := u.Supervisor()
	u.Start("--name", "s", "sh")

	e2e.Contains(t, "install", u.OK("install"), "is running at")
	e2e.Equal(t, "the supervisor", u.Supervisor().PID, servicePID(u))
	e2e.Equal(t, "its port", u.Supervisor().Port, detached.Port)
	unit := u.HomeFile(unitFile)
	for _, line := range []string{"KillMode=process", "OOMPolicy=continue", "Restart=on-failure", "WantedBy=default.target", `Environment="PATH=` + u.Home} {
		e2e.Contains(t, "unit", unit, "\n"+line)
	}
	e2e.Equal(t, "a key in the unit", strings.Contains(unit, "hush"), false)
	e2e.Contains(t, "calls", u.HomeFile("calls"), "--user daemon-reload\nsystemctl --user enable localterm.service")
	e2e.Contains(t, "calls", u.HomeFile("calls"), "enable-linger")

	for _, verbs := range []string{"restart", "stop start", "stop run", "install"} {
		before := servicePID(u)
		for verb := range strings.FieldsSeq(verbs) {
			u.With("LOCALTERM_AUTOSTART=on").OK(verb)
		}
		testkit.Eventually(t, "the service after "+verbs, func() bool { return servicePID(u) != 0 && u.Supervisor().PID == servicePID(u) })
		e2e.Equal(t, "the same supervisor after "+verbs, servicePID(u) == before, false)
	}

	other := u.With("LOCALTERM_HOME=" + filepath.Join(u.Home, "other"))
	other.Fails(1, "does not serve", "install")
	other.Fails(1, "does not serve", "uninstall")
	other.OK("stop")
	e2e.Equal(t, "running after another folder's stop", u.Supervisor().Running, true)

	e2e.Contains(t, "uninstall", u.OK("uninstall"), "removed")
	testkit.Eventually(t, "the service's end", func() bool { return strings.Contains(u.Try("status").Stdout, "not running") })
	e2e.Equal(t, "unit", u.HomeFile(unitFile), "")
	e2e.Contains(t, "uninstall again", u.OK("uninstall"), "not installed")
	e2e.Equal(t, "the session", u.Turn("s", "echo alive").Output, "alive")
}

func TestInstallSaysWhatSystemdRefuses(t *testing.T) {
	u := e2e.NewUser(t).WithSystemd()
	u.Write("no-right", "")
	noBus := u.Write("no-bus", "")
	u.Serve()
	before := u.Supervisor()
	r := u.Try("install")
	e2e.Equal(t, "exit code", r.Code, 0)
	e2e.Contains(t, "warning", r.Stderr, "Failed to connect to bus")
	e2e.Equal(t, "the detached supervisor", u.Supervisor(), before)
	e2e.Contains(t, "restart without the service", u.OK("restart"), "is running at")

	u.Must(os.Remove(noBus))
	e2e.Contains(t, "warning", u.Try("install").Stderr, "sudo loginctl enable-linger")
	u.With("LOCALTERM_HOME=/tmp/a\nb", "XDG_CONFIG_HOME="+u.Home).Fails(1, "control character", "install")
	u.Fails(2, "127.0.0.1 only", "install", "--host", "0.0.0.0")
}

func TestHostAsksForAScopeWhereTheManagerLasts(t *testing.T) {
	u := e2e.NewUser(t).WithSystemd()
	u.Write("run/systemd/private", "")
	u = u.With("XDG_RUNTIME_DIR=" + filepath.Join(u.Home, "run"))
	var early string
	if cgroup, _ := os.ReadFile("/proc/self/cgroup"); !strings.Contains(string(cgroup), "/user@") {
		early = u.Start("cat")
		testkit.Eventually(t, "the question about lingering", func() bool { return strings.Contains(u.HomeFile("calls"), "show-user") })
		u.OK("kill", early)
	}
	u.Write("lingers", "")
	s := u.Status(u.Start("cat"))
	testkit.Eventually(t, "the call", func() bool { return strings.Contains(u.HomeFile("calls"), s.ID) })
	calls := u.HomeFile("calls")
	e2e.Contains(t, "calls", calls, fmt.Sprintf("StartTransientUnit ssa(sv)a(sa(sv)) localterm-%s-%d.scope", s.ID, s.PID))
	e2e.Contains(t, "calls", calls, fmt.Sprintf("PIDs au 2 %d %d 0\n", s.PID, s.ChildPID))
	e2e.Equal(t, "a scope under a manager that ends at logout", early != "" && strings.Contains(calls, early), false)
}
