package e2e

import (
	"os"
	"path/filepath"
	"slices"
)

type Finding struct{ Check, Status, Detail, Remedy string }

// Findings reads a report, and holds it to what every report promises.
func (u *User) Findings(r Result) []Finding {
	u.Helper()
	report := Decode[struct {
		OK     bool
		Checks []Finding
	}](u, r.Stdout)
	failed := slices.ContainsFunc(report.Checks, func(f Finding) bool { return f.Status == "fail" })
	if report.OK == failed || (r.Code == 1) != failed {
		u.Errorf("the verdict does not follow from the checks: %v", r)
	}
	for _, f := range report.Checks {
		Equal(u, "a remedy in "+f.Detail, f.Remedy != "", f.Status != "ok")
	}
	return report.Checks
}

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

// WithSystemd puts stand-ins for systemd's programs on the user's PATH. They note their calls.
func (u *User) WithSystemd() *User {
	u.Write("bin/systemctl", "#!"+Python(u, "python3")+" -IS\n"+standInSystemctl)
	u.Write("bin/busctl", "#!/bin/sh\necho busctl \"$@\" >>~/calls\n")
	u.Write("bin/loginctl", `#!/bin/sh
echo loginctl "$@" >>~/calls
case $* in
*show-user*) test -e ~/lingers && echo Linger=yes || echo Linger=no ;;
*) test -e ~/no-right && echo Access denied && exit 1; touch ~/lingers ;;
esac`)
	u = u.With("PATH=" + filepath.Join(u.Home, "bin") + ":" + os.Getenv("PATH"))
	u.StopAfterwards()
	return u
}
