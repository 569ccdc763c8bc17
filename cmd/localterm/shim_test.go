package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withTool is the same user with a program on PATH, tool, that prints $KEY and its arguments.
func (u *user) withTool() *user {
	tool := u.write("bin/tool", "#!/bin/sh\nprintf '[%s]' \"$KEY\" \"$@\"\n")
	return u.with(fileStore, "PATH="+filepath.Dir(tool)+":"+os.Getenv("PATH"))
}

func TestShimsReachShellsThatAlreadyRun(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		u = u.withTool()
		early := u.newShell()
		u.execGives(early, "tool", "[]", 0)
		if path := u.exec(early, "printenv PATH").Output; strings.Contains(path, u.state) {
			u.Errorf("with no secrets, PATH is %s", path)
		}
		u.setSecret("key", "KEY", "value")
		u.ok("process", "set", "other", "-s", "key")
		late := u.newShell()
		u.execGives(late, "tool", "[]", 0) // so that the shell remembers where it is
		u.ok("process", "set", "tool", "-s", "key")
		if shell == "dash" { // it has no hooks
			early = u.newShell()
			late = early
		}
		for _, id := range []string{early, late} {
			u.execGives(id, `tool; echo "[$KEY]"`, "[value][]", 0)
		}
		u.ok("process", "set", "tool")
		u.execGives(late, "tool", "[]", 0)
	})
}

func TestAShellRunIsRedactedOfWhatShimsGaveIt(t *testing.T) {
	u := shellUser(t, "bash").withTool()
	u.setSecret("key", "KEY", "wired-value")
	u.ok("process", "set", "tool", "-s", "key")
	u.serve()
	job := u.automate(onWebhook, inShell("tool"))
	equal(t, "the log", job.awaitRun(job.begin()).Log, "+ tool\n[*]")
}

func TestShims(t *testing.T) {
	u := newUser(t, "KEY=inherited").withTool()
	u.state = filepath.Join(u.home, "it's state")
	u.setSecret("old", "KEY", "loses")
	u.setSecret("key", "KEY", "first")
	for _, program := range []string{"tool", "absent", "bare"} {
		u.ok("process", "set", program, "-s", "old,key")
	}
	id := u.start("--", "tool", "an argument")
	u.awaitExit(id)
	equal(t, "what run's program got", u.ok("tail", id), "[first][an argument]")

	shims := filepath.Join(u.state, "shims")
	u.write("bin/bare", "echo $KEY")
	u.must(os.Symlink(shims, filepath.Join(u.home, "link")))
	caller := u.with("LOCALTERM_HOME=/nowhere", "PATH="+u.home+"/link:"+shims+":"+u.home+"/bin")
	shim := func(program string, args ...string) result {
		return caller.finish(caller.command(filepath.Join(shims, program), args...))
	}
	equal(t, "a script with no #! line", shim("bare").stdout, "first\n")
	u.setSecret("key", "KEY", awkwardValue)
	equal(t, "a new value", shim("tool", "", "--help").stdout, "["+awkwardValue+"][][--help]")
	absent := shim("absent")
	equal(t, "the status", absent.code, 127)
	equal(t, "the error", absent.stderr, "localterm: absent not found on PATH\n")

	u.must(os.Remove(filepath.Join(shims, "tool")))
	u.write("it's state/shims/stray", "")
	u.serve()
	files, _ := filepath.Glob(shims + "/*")
	equal(t, "the shims after a start", strings.ReplaceAll(strings.Join(files, " "), shims+"/", ""), "absent bare tool")

	u.write("it's state/secrets.age", "damaged")
	if r := shim("tool"); r.code != 126 || r.stdout != "" || !strings.Contains(r.stderr, "cannot decrypt") {
		t.Errorf("with a damaged store, %v", r)
	}
}
