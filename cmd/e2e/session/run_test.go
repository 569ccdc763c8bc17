package session_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestRunRecordsTheSession(t *testing.T) {
	u := e2e.NewUser(t)
	e2e.Equal(t, "an empty list", u.OK("list", "--json"), "[]")
	dir, before := filepath.Dir(u.Write("work dir/file", "")), time.Now().UnixMilli()
	const script = `printf '\033]2;my title\007'; pwd; stty size; echo "$A|$B"; exec cat`
	id := u.Script(script, "--name", "job", "--cwd", "work dir", "--cols", "90", "--rows", "20", "--env", "A=1,2", "--env", "B= x=y")
	if !regexp.MustCompile(`^[a-z]+-[a-z]+-[0-9a-f]{4}$`).MatchString(id) {
		t.Errorf("the id is %q", id)
	}
	e2e.Equal(t, "output", u.AwaitText("job", "|"), dir+"\n20 90\n1,2| x=y")

	s := u.Status(id[:len(id)-2])
	e2e.Equal(t, "record", fmt.Sprintln(s.ID, s.Name, s.Cmd, s.Args, s.Cwd, s.Status, e2e.ExitCode(s.ExitCode), s.Title, s.Cols, s.Rows),
		fmt.Sprintln(id, "job", "sh", []string{"-c", script}, dir, "running", -1, "my title", 90, 20))
	if s.StartedAt < before || s.LastByteAt < s.StartedAt || s.PID == s.ChildPID || !u.Alive(s.PID) || !u.Alive(s.ChildPID) {
		t.Errorf("times or pids are off: %+v", s)
	}
	e2e.HasKeys(t, e2e.Ask[[]map[string]any](u, "ls")[0], "id name cmd args cwd pid child_pid started_at last_byte_at port public_url "+
		"status exit_code reason ready title cols rows")
	e2e.HasKeys(t, e2e.Ask[map[string]any](u, "run", "true"), "id port view_url kill_url public_url")
	e2e.Contains(t, "list", u.OK("list"), id)
	e2e.Contains(t, "status", u.OK("status", id), "my title")
}

func TestRunWithoutACommandStartsTheShell(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_SHELL="+testkit.Need(t, "dash"))
	id := u.Start()
	e2e.Equal(t, "shell", filepath.Base(u.Turn(id, `echo "$0"`).Output), "dash")
	e2e.Equal(t, "size", u.Turn(id, "stty size").Output, "32 120")
}

func TestFlagsAfterTheCommandAreItsOwn(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("echo", "a", "--json", "--name", "x", "--help", "--", "b")
	u.AwaitExit(id)
	e2e.Equal(t, "output", u.OK("tail", id), "a --json --name x --help -- b")
}

func TestProgramsEnvironment(t *testing.T) {
	u := e2e.NewUser(t, "A=new", "TERM=dumb", "TMUX=x", "TMUX_PANE=x", "TERM_PROGRAM=x", "KITTY_PID=1", "CLAUDECODE=1")
	id := u.Start("env")
	u.AwaitExit(id)
	env := "\n" + u.OK("tail", id) + "\n"
	for _, entry := range []string{"A=new", "TERM=xterm-256color", "COLORTERM=truecolor", "LOCALTERM=1", "LOCALTERM_SESSION_ID=" + id} {
		e2e.Contains(t, "env", env, "\n"+entry+"\n")
	}
	if leak := regexp.MustCompile(`\n(TMUX|TERM_PROGRAM|KITTY|CLAUDECODE|TERM=dumb)`).FindString(env); leak != "" {
		t.Errorf("the program got %s", leak)
	}
	u.AwaitText(u.Start("--env", "CLAUDECODE=2", "env"), "CLAUDECODE=2")
}

func TestHostKeepsNoDescriptorOfTheCaller(t *testing.T) {
	u := e2e.NewUser(t)
	r := u.Finish(u.Command("sh", "-c", `ID=$(localterm run cat 2>&1 3>&1 7>&1 >&7); echo "$ID" | grep -v : | tail -n 1`))
	e2e.Equal(t, "status", u.Status(strings.TrimSpace(r.Stdout)).Status, "running")
}

func TestFailedStartLeavesNothing(t *testing.T) {
	u := e2e.NewUser(t)
	plain := u.Write("plain", "")
	u.Must(os.Chmod(plain, 0o644))
	u.Fails(1, "no-such-program", "run", "no-such-program")
	u.Fails(1, "plain", "run", plain)
	u.Fails(1, "orphan", "run", u.Write("orphan", "#!/no/such/interpreter\n"))
	u.Fails(1, "nowhere", "run", "--cwd", "nowhere", "true")
	u.Fails(1, "1000", "run", "--cols", "1001", "true")
	u.Fails(1, "1000", "run", "--rows", "0", "true")
	u.Fails(1, "a:b", "run", "--name", "a:b", "true")
	u.With("LOCALTERM_HOME="+plain+"/state").Fails(1, "LOCALTERM_HOME", "run", "true")
	left, _ := filepath.Glob(u.File("*", ""))
	e2e.Equal(t, "folders left", len(left), 0)
}

func TestARelativeStateFolderHoldsInAnyDirectory(t *testing.T) {
	u := e2e.NewUser(t)
	relative, err := filepath.Rel(u.Home, u.State)
	u.Must(err)
	const command = `cd / && test "$LOCALTERM_HOME/sessions/$LOCALTERM_SESSION_ID" -ef "$STATE/sessions/$LOCALTERM_SESSION_ID"`
	u.With("LOCALTERM_HOME="+relative, "STATE="+u.State).ExecGives("", command, "", 0)
}

func TestNamesAreUniqueAmongRunningSessions(t *testing.T) {
	u := e2e.NewUser(t)
	started := 0
	for _, r := range u.AtOnce(6, func(int) []string { return []string{"run", "--name", "one", "cat"} }) {
		if r.Code == 0 {
			started++
		}
	}
	e2e.Equal(t, "sessions with one name", started, 1)
	u.Fails(1, "one", "run", "--name", "one", "cat")
	u.OK("kill", "one")
	second := u.Start("--name", "one", "cat")
	e2e.Equal(t, "the name's session", u.Status("one").ID, second)
}

func TestAmbiguousPrefixListsItsMatches(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("true")
	u.AwaitExit(id)
	for _, twin := range []string{"odd-twin-0001", "odd-twin-0002"} {
		u.Must(os.MkdirAll(u.File(twin, ""), 0o700))
		u.Must(os.Link(u.File(id, "meta.json"), u.File(twin, "meta.json")))
	}
	e2e.Contains(t, "error", u.Fails(1, "odd-twin-0001", "status", "odd-twin").Stderr, "odd-twin-0002")
}

func TestOutcomes(t *testing.T) {
	u := e2e.NewUser(t)
	for script, want := range map[string]string{
		"exit 0": "exit 0", "exit 3": "exit 3", "kill -TERM $$": "signal 143", "kill -KILL $$": "signal 137",
		"sleep 300 & exit 7": "exit 7",
	} {
		s := u.AwaitExit(u.Script(script))
		e2e.Equal(t, script, fmt.Sprint(s.Status, " ", s.Reason, " ", e2e.ExitCode(s.ExitCode)), "exited "+want)
	}
}

func TestKillEndsEveryJob(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start(testkit.Need(t, "bash"), "--norc")
	u.Turn(id, `sleep 300 & echo $! >>pids; sh -c 'trap "" TERM HUP; echo $$ >>pids; echo "de"af; exec sleep 300' &`, "--until", "deaf")
	u.Fails(1, "kill", "rm", id)
	u.OK("kill", id)

	s := u.Status(id)
	e2e.Equal(t, "outcome", s.Status+" "+s.Reason, "exited killed")
	pids, err := os.ReadFile(filepath.Join(u.Home, "pids"))
	u.Must(err)
	e2e.Equal(t, "jobs", len(strings.Fields(string(pids))), 2)
	for pid := range strings.FieldsSeq(fmt.Sprint(string(pids), s.ChildPID)) {
		e2e.Equal(t, "alive "+pid, u.Alive(e2e.Decode[int](u, pid)), false)
	}
	e2e.Contains(t, "tail", u.OK("tail", id), "deaf")
	u.OK("kill", id)
	u.OK("rm", id)
	u.Fails(1, id, "status", id)
	e2e.Equal(t, "list", u.OK("list", "--json"), "[]")
}
