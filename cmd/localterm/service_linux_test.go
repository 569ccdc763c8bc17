package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

// standInSystemctl runs the unit as systemd would: its command, with only its environment.
const standInSystemctl = `
import os, shlex, signal, subprocess, sys
home = os.environ["HOME"]
print("systemctl", *sys.argv[1:], file=open(home + "/calls", "a"))
if os.path.exists(home + "/no-bus"):
    sys.exit("Failed to connect to bus")
if "start" in sys.argv:
    unit = [line.replace("%%", "%").split("=", 1) for line in open(home + "/.config/systemd/user/localterm.service")]
    env = dict(shlex.split(line[1])[0].split("=", 1) for line in unit if line[0] == "Environment")
    argv = next(shlex.split(line[1].replace("$$", "$")) for line in unit if line[0] == "ExecStart")
    null = subprocess.DEVNULL
    print(subprocess.Popen(argv, env=env, cwd="/", stdout=null, stderr=null).pid, end="", file=open(home + "/main", "w"))
elif ("stop" in sys.argv or "--now" in sys.argv) and os.path.exists(home + "/main"):
    os.kill(int(open(home + "/main").read()), signal.SIGTERM)
    os.remove(home + "/main")
`

// withSystemd puts stand-ins for systemd's programs on the user's PATH. They note their calls.
func (u *user) withSystemd() *user {
	u.write("bin/systemctl", "#!"+python(u, "python3")+" -IS\n"+standInSystemctl)
	u.write("bin/busctl", "#!/bin/sh\necho busctl \"$@\" >>~/calls\n")
	u.write("bin/loginctl", `#!/bin/sh
echo loginctl "$@" >>~/calls
case $* in
*show-user*) test -e ~/lingers && echo Linger=yes || echo Linger=no ;;
*) test -e ~/no-right && echo Access denied && exit 1; touch ~/lingers ;;
esac`)
	u = u.with("PATH=" + filepath.Join(u.home, "bin") + ":" + os.Getenv("PATH"))
	u.stopAfterwards()
	return u
}

const unitFile = ".config/systemd/user/localterm.service"

func (u *user) servicePID() int {
	pid, _ := strconv.Atoi(u.homeFile("main"))
	return pid
}

func TestServiceTakesOverAndSessionsGoOn(t *testing.T) {
	u := newUser(t, "API_KEY=hush")
	u.state = filepath.Join(u.home, `an "odd" 100% \ $HOME`)
	u = u.withSystemd()
	u.serve()
	detached := u.supervisor()
	u.start("--name", "s", "sh")

	contains(t, "install", u.ok("install"), "is running at")
	equal(t, "the supervisor", u.supervisor().PID, u.servicePID())
	equal(t, "its port", u.supervisor().Port, detached.Port)
	unit := u.homeFile(unitFile)
	for _, line := range []string{"KillMode=process", "OOMPolicy=continue", "Restart=on-failure", "WantedBy=default.target", `Environment="PATH=` + u.home} {
		contains(t, "unit", unit, "\n"+line)
	}
	equal(t, "a key in the unit", strings.Contains(unit, "hush"), false)
	contains(t, "calls", u.homeFile("calls"), "--user daemon-reload\nsystemctl --user enable localterm.service")
	contains(t, "calls", u.homeFile("calls"), "enable-linger")

	for _, verbs := range []string{"restart", "stop start", "stop run", "install"} {
		before := u.servicePID()
		for verb := range strings.FieldsSeq(verbs) {
			u.with("LOCALTERM_AUTOSTART=on").ok(verb)
		}
		testkit.Eventually(t, "the service after "+verbs, func() bool { return u.servicePID() != 0 && u.supervisor().PID == u.servicePID() })
		equal(t, "the same supervisor after "+verbs, u.servicePID() == before, false)
	}

	other := u.with("LOCALTERM_HOME=" + filepath.Join(u.home, "other"))
	other.fails(1, "does not serve", "install")
	other.fails(1, "does not serve", "uninstall")
	other.ok("stop")
	equal(t, "running after another folder's stop", u.supervisor().Running, true)

	contains(t, "uninstall", u.ok("uninstall"), "removed")
	testkit.Eventually(t, "the service's end", func() bool { return strings.Contains(u.try("status").stdout, "not running") })
	equal(t, "unit", u.homeFile(unitFile), "")
	contains(t, "uninstall again", u.ok("uninstall"), "not installed")
	equal(t, "the session", u.turn("s", "echo alive").Output, "alive")
}

func TestInstallSaysWhatSystemdRefuses(t *testing.T) {
	u := newUser(t).withSystemd()
	u.write("no-right", "")
	noBus := u.write("no-bus", "")
	u.serve()
	before := u.supervisor()
	r := u.try("install")
	equal(t, "exit code", r.code, 0)
	contains(t, "warning", r.stderr, "Failed to connect to bus")
	equal(t, "the detached supervisor", u.supervisor(), before)
	contains(t, "restart without the service", u.ok("restart"), "is running at")

	u.must(os.Remove(noBus))
	contains(t, "warning", u.try("install").stderr, "sudo loginctl enable-linger")
	u.with("LOCALTERM_HOME=/tmp/a\nb", "XDG_CONFIG_HOME="+u.home).fails(1, "control character", "install")
	u.fails(2, "127.0.0.1 only", "install", "--host", "0.0.0.0")
}

func TestHostAsksForAScopeWhereTheManagerLasts(t *testing.T) {
	u := newUser(t).withSystemd()
	u.write("run/systemd/private", "")
	u = u.with("XDG_RUNTIME_DIR=" + filepath.Join(u.home, "run"))
	var early string
	if cgroup, _ := os.ReadFile("/proc/self/cgroup"); !strings.Contains(string(cgroup), "/user@") {
		early = u.start("cat")
		testkit.Eventually(t, "the question about lingering", func() bool { return strings.Contains(u.homeFile("calls"), "show-user") })
		u.ok("kill", early)
	}
	u.write("lingers", "")
	s := u.status(u.start("cat"))
	testkit.Eventually(t, "the call", func() bool { return strings.Contains(u.homeFile("calls"), s.ID) })
	calls := u.homeFile("calls")
	contains(t, "calls", calls, fmt.Sprintf("StartTransientUnit ssa(sv)a(sa(sv)) localterm-%s-%d.scope", s.ID, s.PID))
	contains(t, "calls", calls, fmt.Sprintf("PIDs au 2 %d %d 0\n", s.PID, s.ChildPID))
	equal(t, "a scope under a manager that ends at logout", early != "" && strings.Contains(calls, early), false)
}
