package main_test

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

	"localterm/registry/testkit"
)

type finding struct{ Check, Status, Detail, Remedy string }

// patient is a user whose PATH has only stand-ins, and in whose set-up nothing is wrong.
func patient(t *testing.T) *user {
	u := newUser(t)
	u.write("bin/loginctl", "#!/bin/sh\n. \"$HOME/loginctl.sh\"\n")
	u.write("loginctl.sh", "echo Linger=yes")
	u.write("bin/ssh", "#!/bin/sh\n")
	return u.with("PATH=" + filepath.Join(u.home, "bin") + ":" + filepath.Dir(binary))
}

// findings reads a report, and holds it to what every report promises.
func (u *user) findings(r result) []finding {
	u.Helper()
	report := decode[struct {
		OK     bool
		Checks []finding
	}](u, r.stdout)
	failed := slices.ContainsFunc(report.Checks, func(f finding) bool { return f.Status == "fail" })
	if report.OK == failed || (r.code == 1) != failed {
		u.Errorf("the verdict does not follow from the checks: %v", r)
	}
	for _, f := range report.Checks {
		equal(u, "a remedy in "+f.Detail, f.Remedy != "", f.Status != "ok")
	}
	return report.Checks
}

// expectFinding wants a check to have a finding of this status, which says all these texts.
func (u *user) expectFinding(findings []finding, check, status string, texts ...string) {
	u.Helper()
	if !slices.ContainsFunc(findings, func(f finding) bool {
		lacks := func(text string) bool { return !strings.Contains(f.Detail+"\n"+f.Remedy, text) }
		return f.Check == check && f.Status == status && !slices.ContainsFunc(texts, lacks)
	}) {
		u.Errorf("no %s of %s with %q in %+v", status, check, texts, findings)
	}
}

func (u *user) diagnoses(check, status string, texts ...string) {
	u.Helper()
	u.expectFinding(u.findings(u.try("doctor", "--json")), check, status, texts...)
}

// filesAtHome describes all below the user's home, so that any change shows.
func (u *user) filesAtHome() (listing string) {
	u.must(filepath.WalkDir(u.home, func(path string, entry fs.DirEntry, err error) error {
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
func (u *user) writeProgram(name string, content []byte, mode string) string {
	path := filepath.Join(u.home, name)
	r := u.finish(u.with("PATH="+os.Getenv("PATH")).stdin(string(content)).command("/bin/sh", "-c", `cat >"$0" && chmod "$1" "$0"`, path, mode))
	equal(u, "writing "+name, r.stderr, "")
	return path
}

func TestDoctorFindsNothingWrongAndChangesNothing(t *testing.T) {
	u := patient(t)
	before := u.filesAtHome()
	findings := u.findings(u.try("doctor", "--json"))
	for check := range strings.FieldsSeq("home files port probe lingering secrets tunnel versions") {
		u.expectFinding(findings, check, "ok")
	}
	equal(t, "an empty home", u.filesAtHome(), before)

	u.setSecret("key", "KEY", "hush")
	u.write("state/automations.json", `{"version":1,"automations":[]}`) // which a supervisor would upgrade
	u.write("state/config.json", "{")
	before = u.filesAtHome()
	r := u.try("doctor")
	equal(t, "the exit status", r.code, 1)
	contains(t, "the report", r.stdout, "→ repair the file")
	equal(t, "a value in the report", strings.Contains(r.stdout, "hush"), false)
	equal(t, "a home in use", u.filesAtHome(), before)
}

func TestDoctorChecksTheHome(t *testing.T) {
	u := patient(t).unprivileged()
	u.with("LOCALTERM_HOME="+u.write("file", "")).diagnoses("home", "fail", "not a folder")
	u.must(os.Mkdir(filepath.Join(u.home, "closed"), 0o555))
	u.with("LOCALTERM_HOME="+filepath.Join(u.home, "closed/a/b")).diagnoses("home", "fail", "cannot be made", "LOCALTERM_HOME")

	u.ok("token")
	for mode, status := range map[os.FileMode]string{0o755: "warn", 0o777: "fail"} {
		u.must(os.Chmod(u.state, mode))
		u.diagnoses("home", status, "others can", "chmod 700 '"+u.state+"'")
	}
	u.must(os.Chmod(u.state, 0o700))
	u.must(os.Chmod(filepath.Join(u.state, "sessions"), 0o500))
	u.diagnoses("home", "fail", "sessions", "chmod -R u+rwX")
	if u.account != nil {
		u.must(os.WriteFile(filepath.Join(u.state, "config.json"), []byte("{}"), 0o600))
		u.diagnoses("home", "fail", "another user owns", "config.json", "chown -R 65534")
		u.diagnoses("files", "fail", "config.json", "chown")
	}
}

func TestDoctorNamesUnreadableFiles(t *testing.T) {
	u := patient(t)
	id := u.start("/bin/sh", "-c", ":")
	u.awaitExit(id)
	damaged := strings.Fields("config secrets processes themes fonts workspaces automations snippets requests ports notes/a sessions/x/meta sessions/" + id + "/inbox")
	for _, name := range damaged {
		u.write("state/"+name+".json", `{"version":1,`)
	}
	findings := u.findings(u.try("doctor", "--json"))
	for _, name := range damaged {
		u.expectFinding(findings, "files", "fail", "/"+name+".json", "move it away")
	}
	equal(t, "findings", len(slices.DeleteFunc(findings, func(f finding) bool { return f.Check != "files" })), len(damaged))

	u.write("state/config.json", `{"version":99}`)
	u.write("state/automations.json", `{"version":1,"automations":[{"name":"nightly"}]}`)
	u.write("state/workspaces.json", `{"version":1,"workspaces":[{}]}`)
	u.write("state/fonts.json", "\ufeff{\"version\":1}\r\n")
	findings = u.findings(u.try("doctor", "--json"))
	u.expectFinding(findings, "files", "fail", "config.json", "newer localterm")
	u.expectFinding(findings, "files", "fail", "automations.json", "nightly")
	u.expectFinding(findings, "files", "fail", "row 1 of workspaces.json")
	equal(t, "a file as Windows saves it", strings.Contains(fmt.Sprint(findings), "fonts.json"), false)

	const copied = `{"id":"a1","name":"%s","cwd":"/","command":"true","schedule":"0 2 * * *"}`
	u.write("state/automations.json", fmt.Sprintf(`{"version":1,"automations":[`+copied+`,`+copied+`]}`, "first", "copy"))
	u.expectFinding(u.findings(u.try("doctor", "--json")), "files", "fail", "copy", "its id is in use")
}

func TestDoctorReadsTasksAndRemotes(t *testing.T) {
	u := patient(t)
	u.write("state/tracker/repos.json", `{"version":1,"data":{"repos":[{"name":"local/app","key":"app"}]}}`)
	for _, names := range [][]string{{"remotes.json", "tracker/epics.json", "tracker/app.records.json"}, {"tracker/repos.json"}} {
		for content, remedy := range map[string]string{`{"version":1,`: "repair the file", `{"version":99}`: "newer localterm"} {
			for _, name := range names {
				u.write("state/"+name, content)
			}
			findings := u.findings(u.try("doctor", "--json"))
			for _, name := range names {
				u.expectFinding(findings, "files", "fail", name, remedy)
			}
		}
	}
}

func TestDoctorChecksThePort(t *testing.T) {
	u := patient(t)
	taken := u.occupyPort()
	u.with("LOCALTERM_PORT="+taken).diagnoses("port", "warn", "in use", ":"+taken, "--port")
	u.with("LOCALTERM_PORT=http").diagnoses("port", "fail", "LOCALTERM_PORT")
	u.write("state/ports.json", `{"version":1,"ports":{"owner":`+taken+`}}`)
	u.diagnoses("port", "warn", ":"+taken)

	u.serve()
	u.diagnoses("port", "ok", u.base())
	u.must(syscall.Kill(u.supervisor().PID, syscall.SIGSTOP)) // `stop` resumes it
	u.diagnoses("port", "fail", "does not answer", "localterm restart")
}

func TestDoctorTriesTheProbe(t *testing.T) {
	u := patient(t).unprivileged()
	u.diagnoses("probe", "ok")
	u.with("LOCALTERM_PROBE=off").diagnoses("probe", "warn", "unset LOCALTERM_PROBE")

	// The kernel lets nobody look into a program whose file they cannot read.
	shell, err := os.ReadFile("/bin/sh")
	u.must(err)
	u.must(os.Chmod(filepath.Join(u.home, "bin"), 0o777))
	path := u.writeProgram("bin/sh", shell, "111")
	u.diagnoses("probe", "warn", "reads as unknown", "ptrace_scope")
	u.must(os.Remove(path))
	u.writeProgram("bin/sh", []byte("no program"), "755")
	u.diagnoses("probe", "fail", "exec format error")
}

func TestDoctorChecksLingeringAndTunnels(t *testing.T) {
	u := patient(t)
	remedy := fmt.Sprint("loginctl enable-linger ", os.Getuid())
	u.write("loginctl.sh", "echo System has not been booted with systemd >&2; exit 1")
	u.diagnoses("lingering", "ok", "does not manage")
	u.write("loginctl.sh", "echo User ID 7 is not logged in or lingering >&2; exit 1")
	u.diagnoses("lingering", "warn", "may end your sessions", remedy)
	u.write("loginctl.sh", "echo Linger=no")
	u.write(unitFile, `Environment="LOCALTERM_HOME=`+u.state+"\"\n")
	u.diagnoses("lingering", "warn", "ends the service", remedy)

	u.must(os.Remove(filepath.Join(u.home, "bin/ssh")))
	u.diagnoses("tunnel", "warn", "install cloudflared or ssh")
}

// The limits are lowered in a user namespace of the test's own, where they bind nobody else.
func TestDoctorChecksInotify(t *testing.T) {
	u := patient(t)
	unshare := testkit.Need(t, "unshare")
	under := func(limit string, value int, command ...string) result {
		script := fmt.Sprintf(`echo %d >/proc/sys/user/max_inotify_%s && exec "$@"`, value, limit)
		return u.finish(u.command(unshare, append([]string{"--user", "--map-root-user", "/bin/sh", "-c", script, "sh"}, command...)...))
	}
	if r := under("watches", 1); r.code != 0 {
		t.Skipf("this system lets no user namespace have limits of its own: %s", r.stderr)
	}
	u.expectFinding(u.findings(under("instances", 0, binary, "doctor", "--json")), "inotify", "fail", "fs.inotify.max_user_instances=")
	u.expectFinding(u.findings(under("watches", 0, binary, "doctor", "--json")), "inotify", "fail", "fs.inotify.max_user_watches=")
	u.expectFinding(u.findings(under("watches", 8192, binary, "doctor", "--json")), "inotify", "warn", "8192", "fs.inotify.max_user_watches=")
}

func TestDoctorChecksTheSecretStore(t *testing.T) {
	u := patient(t)
	keyring := u.with("LOCALTERM_SECRET_STORE=keychain")
	keyring.diagnoses("secrets", "warn", "no session bus")
	u.setSecret("key", "KEY", "hush")
	keyring.diagnoses("secrets", "fail", "no session bus")
	u.must(os.Remove(filepath.Join(u.state, "secrets.key")))
	u.diagnoses("secrets", "fail", "cannot decrypt", "secrets.key")
	u.must(os.Remove(filepath.Join(u.state, "secrets.age")))
	u.diagnoses("secrets", "warn", "no value for key", "secret set")
}

func TestDoctorFindsWhatRunsAnOlderVersion(t *testing.T) {
	u := patient(t)
	current := u.start("/bin/cat")
	u.diagnoses("versions", "ok")

	version := strings.TrimPrefix(u.ok("--version"), "localterm version ")
	older := "0.0" + version[3:]
	program, err := os.ReadFile(binary)
	u.must(err)
	old := u.writeProgram("old", bytes.ReplaceAll(program, []byte(version), []byte(older)), "755")
	id := strings.TrimSpace(u.finish(u.command(old, "run", "/bin/cat")).stdout)
	u.stopAfterwards()
	equal(t, "starting the old supervisor", u.finish(u.command(old, "start")).code, 0)
	u.must(os.Remove(old)) // as an upgrade does
	findings := u.findings(u.try("doctor", "--json"))
	u.expectFinding(findings, "versions", "warn", "hosts of "+id+" are of version "+older, "localterm revive")
	u.expectFinding(findings, "versions", "warn", "supervisor is of version "+older, "localterm restart")

	for _, remedy := range [][]string{{"restart"}, {"kill", id}, {"revive", id}} {
		u.ok(remedy...)
	}
	u.diagnoses("versions", "ok")

	record := filepath.Join("state", "sessions", current, "meta.json")
	u.write(record, strings.Replace(u.homeFile(record), `"protocol": `, `"protocol": 0, "was": `, 1))
	u.diagnoses("versions", "warn", current, "protocol 0")
}
