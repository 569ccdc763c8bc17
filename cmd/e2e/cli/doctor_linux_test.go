package cli_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// patient is a user whose PATH has only stand-ins, and in whose set-up nothing is wrong.
func patient(t *testing.T) *e2e.User {
	u := e2e.NewUser(t)
	u.Write("bin/loginctl", "#!/bin/sh\n. \"$HOME/loginctl.sh\"\n")
	u.Write("loginctl.sh", "echo Linger=yes")
	u.Write("bin/ssh", "#!/bin/sh\n")
	return u.With("PATH=" + filepath.Join(u.Home, "bin") + ":" + filepath.Dir(e2e.Binary))
}

// expectFinding wants a check to have a finding of this status, which says all these texts.
func expectFinding(u *e2e.User, findings []e2e.Finding, check, status string, texts ...string) {
	u.Helper()
	if !slices.ContainsFunc(findings, func(f e2e.Finding) bool {
		lacks := func(text string) bool { return !strings.Contains(f.Detail+"\n"+f.Remedy, text) }
		return f.Check == check && f.Status == status && !slices.ContainsFunc(texts, lacks)
	}) {
		u.Errorf("no %s of %s with %q in %+v", status, check, texts, findings)
	}
}

func diagnoses(u *e2e.User, check, status string, texts ...string) {
	u.Helper()
	expectFinding(u, u.Findings(u.Try("doctor", "--json")), check, status, texts...)
}

// filesAtHome describes all below the user's home, so that any change shows.
func filesAtHome(u *e2e.User) (listing string) {
	u.Must(filepath.WalkDir(u.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			var info fs.FileInfo
			info, err = entry.Info()
			if err == nil {
				listing += fmt.Sprintln(path, info.Mode(), info.Size(), info.ModTime())
			}
		}
		return err
	}))
	return listing
}

// writeProgram has another process write it: a file that this one has open for writing cannot be run while any test forks.
func writeProgram(u *e2e.User, name string, content []byte, mode string) string {
	path := filepath.Join(u.Home, name)
	r := u.Finish(u.With("PATH="+os.Getenv("PATH")).Stdin(string(content)).Command("/bin/sh", "-c", `cat >"$0" && chmod "$1" "$0"`, path, mode))
	e2e.Equal(u, "writing "+name, r.Stderr, "")
	return path
}

func TestDoctorFindsNothingWrongAndChangesNothing(t *testing.T) {
	u := patient(t)
	before := filesAtHome(u)
	findings := u.Findings(u.Try("doctor", "--json"))
	for check := range strings.FieldsSeq("home files port probe session watcher peer lingering secrets tunnel notifications versions") {
		expectFinding(u, findings, check, "ok")
	}
	e2e.Equal(t, "an empty home", filesAtHome(u), before)

	u.SetSecret("key", "KEY", "hush")
	u.Write("state/automations.json", `{"version":1,"automations":[]}`) // which a supervisor would upgrade
	u.Write("state/config.json", "{")
	before = filesAtHome(u)
	r := u.Try("doctor")
	e2e.Equal(t, "the exit status", r.Code, 1)
	e2e.Contains(t, "the report", r.Stdout, "→ repair the file")
	e2e.Equal(t, "a value in the report", strings.Contains(r.Stdout, "hush"), false)
	e2e.Equal(t, "a home in use", filesAtHome(u), before)
}

func TestDoctorChecksTheHome(t *testing.T) {
	u := patient(t).Unprivileged()
	diagnoses(u.With("LOCALTERM_HOME="+u.Write("file", "")), "home", "fail", "not a folder")
	u.Must(os.Mkdir(filepath.Join(u.Home, "closed"), 0o555))
	diagnoses(u.With("LOCALTERM_HOME="+filepath.Join(u.Home, "closed/a/b")), "home", "fail", "cannot be made", "LOCALTERM_HOME")

	u.OK("token")
	for mode, status := range map[os.FileMode]string{0o755: "warn", 0o777: "fail"} {
		u.Must(os.Chmod(u.State, mode))
		diagnoses(u, "home", status, "others can", "chmod 700 '"+u.State+"'")
	}
	u.Must(os.Chmod(u.State, 0o700))
	u.Must(os.Chmod(filepath.Join(u.State, "sessions"), 0o500))
	diagnoses(u, "home", "fail", "sessions", "chmod -R u+rwX")
	if u.Account != nil {
		u.Must(os.WriteFile(filepath.Join(u.State, "config.json"), []byte("{}"), 0o600))
		diagnoses(u, "home", "fail", "another user owns", "config.json", "chown -R 65534")
		diagnoses(u, "files", "fail", "config.json", "chown")
	}
}

func TestDoctorNamesUnreadableFiles(t *testing.T) {
	u := patient(t)
	id := u.Start("/bin/sh", "-c", ":")
	u.AwaitExit(id)
	damaged := strings.Fields("config secrets processes themes fonts workspaces automations snippets requests ports notes/a sessions/x/meta sessions/" + id + "/inbox")
	for _, name := range damaged {
		u.Write("state/"+name+".json", `{"version":1,`)
	}
	findings := u.Findings(u.Try("doctor", "--json"))
	for _, name := range damaged {
		expectFinding(u, findings, "files", "fail", "/"+name+".json", "move it away")
	}
	e2e.Equal(t, "findings", len(slices.DeleteFunc(findings, func(f e2e.Finding) bool { return f.Check != "files" })), len(damaged))

	u.Write("state/config.json", `{"version":99}`)
	u.Write("state/automations.json", `{"version":1,"automations":[{"name":"nightly"}]}`)
	u.Write("state/workspaces.json", `{"version":1,"workspaces":[{}]}`)
	u.Write("state/fonts.json", "\ufeff{\"version\":1}\r\n")
	findings = u.Findings(u.Try("doctor", "--json"))
	expectFinding(u, findings, "files", "fail", "config.json", "newer localterm")
	expectFinding(u, findings, "files", "fail", "automations.json", "nightly")
	expectFinding(u, findings, "files", "fail", "row 1 of workspaces.json")
	e2e.Equal(t, "a file as Windows saves it", strings.Contains(fmt.Sprint(findings), "fonts.json"), false)

	const copied = `{"id":"a1","name":"%s","cwd":"/","command":"true","schedule":"0 2 * * *"}`
	u.Write("state/automations.json", fmt.Sprintf(`{"version":1,"automations":[`+copied+`,`+copied+`]}`, "first", "copy"))
	expectFinding(u, u.Findings(u.Try("doctor", "--json")), "files", "fail", "copy", "its id is in use")
}

func TestDoctorReadsTasksAndRemotes(t *testing.T) {
	u := patient(t)
	u.Write("state/tracker/repos.json", `{"version":1,"data":{"repos":[{"name":"local/app","key":"app"}]}}`)
	for _, names := range [][]string{{"remotes.json", "tracker/epics.json", "tracker/app.records.json"}, {"tracker/repos.json"}} {
		for content, remedy := range map[string]string{`{"version":1,`: "repair the file", `{"version":99}`: "newer localterm"} {
			for _, name := range names {
				u.Write("state/"+name, content)
			}
			findings := u.Findings(u.Try("doctor", "--json"))
			for _, name := range names {
				expectFinding(u, findings, "files", "fail", name, remedy)
			}
		}
	}
}

func TestDoctorChecksThePort(t *testing.T) {
	u := patient(t)
	taken := u.OccupyPort()
	diagnoses(u.With("LOCALTERM_PORT="+taken), "port", "warn", "in use", ":"+taken, "--port")
	diagnoses(u.With("LOCALTERM_PORT=http"), "port", "fail", "LOCALTERM_PORT")
	u.Write("state/ports.json", `{"version":1,"ports":{"owner":`+taken+`}}`)
	diagnoses(u, "port", "warn", ":"+taken)

	u.Serve()
	diagnoses(u, "port", "ok", u.Base())
	u.Must(syscall.Kill(u.Supervisor().PID, syscall.SIGSTOP)) // `stop` resumes it
	diagnoses(u, "port", "fail", "does not answer", "localterm restart")
}

func TestDoctorTriesTheProbe(t *testing.T) {
	u := patient(t).Unprivileged()
	diagnoses(u, "probe", "ok")
	diagnoses(u.With("LOCALTERM_PROBE=off"), "probe", "warn", "unset LOCALTERM_PROBE")

	// The kernel lets nobody look into a program whose file they cannot read.
	shell, err := os.ReadFile("/bin/sh")
	u.Must(err)
	u.Must(os.Chmod(filepath.Join(u.Home, "bin"), 0o777))
	path := writeProgram(u, "bin/sh", shell, "111")
	diagnoses(u, "probe", "warn", "reads as unknown", "ptrace_scope")
	u.Must(os.Remove(path))
	writeProgram(u, "bin/sh", []byte("no program"), "755")
	diagnoses(u, "probe", "fail", "exec format error")
}

func TestDoctorChecksLingeringAndTunnels(t *testing.T) {
	u := patient(t)
	remedy := fmt.Sprint("loginctl enable-linger ", os.Getuid())
	u.Write("loginctl.sh", "echo System has not been booted with systemd >&2; exit 1")
	diagnoses(u, "lingering", "ok", "does not manage")
	u.Write("loginctl.sh", "echo User ID 7 is not logged in or lingering >&2; exit 1")
	diagnoses(u, "lingering", "warn", "may end your sessions", remedy)
	u.Write("loginctl.sh", "echo Linger=no")
	u.Write(unitFile, `Environment="LOCALTERM_HOME=`+u.State+"\"\n")
	diagnoses(u, "lingering", "warn", "ends the service", remedy)

	u.Must(os.Remove(filepath.Join(u.Home, "bin/ssh")))
	diagnoses(u, "tunnel", "warn", "install cloudflared or ssh")
}

// The limits are lowered in a user namespace of the test's own, where they bind nobody else.
func TestDoctorChecksInotify(t *testing.T) {
	u := patient(t)
	unshare := testkit.Need(t, "unshare")
	under := func(limit string, value int, command ...string) e2e.Result {
		script := fmt.Sprintf(`echo %d >/proc/sys/user/max_inotify_%s && exec "$@"`, value, limit)
		return u.Finish(u.Command(unshare, append([]string{"--user", "--map-root-user", "/bin/sh", "-c", script, "sh"}, command...)...))
	}
	if r := under("watches", 1); r.Code != 0 {
		t.Skipf("this system lets no user namespace have limits of its own: %s", r.Stderr)
	}
	expectFinding(u, u.Findings(under("instances", 0, e2e.Binary, "doctor", "--json")), "inotify", "fail", "fs.inotify.max_user_instances=")
	expectFinding(u, u.Findings(under("watches", 0, e2e.Binary, "doctor", "--json")), "inotify", "fail", "fs.inotify.max_user_watches=")
	expectFinding(u, u.Findings(under("watches", 8192, e2e.Binary, "doctor", "--json")), "inotify", "warn", "8192", "fs.inotify.max_user_watches=")
}

func TestDoctorChecksTheSecretStore(t *testing.T) {
	u := patient(t)
	keyring := u.With("LOCALTERM_SECRET_STORE=keychain")
	diagnoses(keyring, "secrets", "warn", "no session bus")
	u.SetSecret("key", "KEY", "hush")
	diagnoses(keyring, "secrets", "fail", "no session bus")
	u.Must(os.Remove(filepath.Join(u.State, "secrets.key")))
	diagnoses(u, "secrets", "fail", "cannot decrypt", "secrets.key")
	u.Must(os.Remove(filepath.Join(u.State, "secrets.age")))
	diagnoses(u, "secrets", "warn", "no value for key", "secret set")
}

func TestDoctorFindsWhatRunsAnOlderVersion(t *testing.T) {
	u := patient(t)
	current := u.Start("/bin/cat")
	diagnoses(u, "versions", "ok")

	version := strings.TrimPrefix(u.OK("--version"), "localterm version ")
	older := "0.0" + version[3:]
	program, err := os.ReadFile(e2e.Binary)
	u.Must(err)
	old := writeProgram(u, "old", bytes.ReplaceAll(program, []byte(version), []byte(older)), "755")
	id := strings.TrimSpace(u.Finish(u.Command(old, "run", "/bin/cat")).Stdout)
	u.StopAfterwards()
	e2e.Equal(t, "starting the old supervisor", u.Finish(u.Command(old, "start")).Code, 0)
	u.Must(os.Remove(old)) // as an upgrade does
	findings := u.Findings(u.Try("doctor", "--json"))
	expectFinding(u, findings, "versions", "warn", "hosts of "+id+" are of version "+older, "localterm revive")
	expectFinding(u, findings, "versions", "warn", "supervisor is of version "+older, "localterm restart")

	for _, remedy := range [][]string{{"restart"}, {"kill", id}, {"revive", id}} {
		u.OK(remedy...)
	}
	diagnoses(u, "versions", "ok")

	record := filepath.Join("state", "sessions", current, "meta.json")
	u.Write(record, strings.Replace(u.HomeFile(record), `"protocol": `, `"protocol": 0, "was": `, 1))
	diagnoses(u, "versions", "warn", current, "protocol 0")
}
