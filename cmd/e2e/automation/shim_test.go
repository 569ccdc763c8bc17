package automation_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

// withTool is the same user with a program on PATH, tool, that prints $KEY and its arguments.
func withTool(u *e2e.User) *e2e.User {
	tool := u.Write("bin/tool", "#!/bin/sh\nprintf '[%s]' \"$KEY\" \"$@\"\n")
	return u.With(e2e.FileStore, "PATH="+filepath.Dir(tool)+":"+os.Getenv("PATH"))
}

func TestShimsReachShellsThatAlreadyRun(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		u = withTool(u)
		early := u.NewShell()
		u.ExecGives(early, "tool", "[]", 0)
		if path := u.Exec(early, "printenv PATH").Output; strings.Contains(path, u.State) {
			u.Errorf("with no secrets, PATH is %s", path)
		}
		u.SetSecret("key", "KEY", "value")
		u.OK("process", "set", "other", "-s", "key")
		late := u.NewShell()
		u.ExecGives(late, "tool", "[]", 0) // so that the shell remembers where it is
		u.OK("process", "set", "tool", "-s", "key")
		if shell == "dash" { // it has no hooks
			early = u.NewShell()
			late = early
		}
		for _, id := range []string{early, late} {
			u.ExecGives(id, `tool; echo "[$KEY]"`, "[value][]", 0)
		}
		u.OK("process", "set", "tool")
		u.ExecGives(late, "tool", "[]", 0)
	})
}

func TestAShellRunIsRedactedOfWhatShimsGaveIt(t *testing.T) {
	u := withTool(e2e.ShellUser(t, "bash"))
	u.SetSecret("key", "KEY", "wired-value")
	u.OK("process", "set", "tool", "-s", "key")
	u.Serve()
	job := u.Automate(e2e.OnWebhook, e2e.InShell("tool"))
	e2e.Equal(t, "the log", job.AwaitRun(job.Begin()).Log, "+ tool\n[*]")
}

func TestShims(t *testing.T) {
	u := withTool(e2e.NewUser(t, "KEY=inherited"))
	u.State = filepath.Join(u.Home, "it's state")
	u.SetSecret("old", "KEY", "loses")
	u.SetSecret("key", "KEY", "first")
	for _, program := range []string{"tool", "absent", "bare"} {
		u.OK("process", "set", program, "-s", "old,key")
	}
	id := u.Start("--", "tool", "an argument")
	u.AwaitExit(id)
	e2e.Equal(t, "what run's program got", u.OK("tail", id), "[first][an argument]")

	shims := filepath.Join(u.State, "shims")
	u.Write("bin/bare", "echo $KEY")
	u.Must(os.Symlink(shims, filepath.Join(u.Home, "link")))
	caller := u.With("LOCALTERM_HOME=/nowhere", "PATH="+u.Home+"/link:"+shims+":"+u.Home+"/bin")
	shim := func(program string, args ...string) e2e.Result {
		return caller.Finish(caller.Command(filepath.Join(shims, program), args...))
	}
	e2e.Equal(t, "a script with no #! line", shim("bare").Stdout, "first\n")
	u.SetSecret("key", "KEY", awkwardValue)
	e2e.Equal(t, "a new value", shim("tool", "", "--help").Stdout, "["+awkwardValue+"][][--help]")
	absent := shim("absent")
	e2e.Equal(t, "the status", absent.Code, 127)
	e2e.Equal(t, "the error", absent.Stderr, "localterm: absent not found on PATH\n")

	u.Must(os.Remove(filepath.Join(shims, "tool")))
	u.Write("it's state/shims/stray", "")
	u.Serve()
	files, _ := filepath.Glob(shims + "/*")
	e2e.Equal(t, "the shims after a start", strings.ReplaceAll(strings.Join(files, " "), shims+"/", ""), "absent bare tool")

	u.Write("it's state/secrets.age", "damaged")
	if r := shim("tool"); r.Code != 126 || r.Stdout != "" || !strings.Contains(r.Stderr, "cannot decrypt") {
		t.Errorf("with a damaged store, %v", r)
	}
}
