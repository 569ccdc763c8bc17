package main_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"localterm/registry/testkit"
)

func hasKeys(t testing.TB, object map[string]any, keys string) {
	t.Helper()
	for key := range strings.FieldsSeq(keys) {
		if _, ok := object[key]; !ok {
			t.Errorf("no %q among %v", key, slices.Sorted(maps.Keys(object)))
		}
	}
}

// alive says whether a process runs. One that only waits to be reaped does not.
func (u *user) alive(pid int) bool {
	state := strings.TrimSpace(u.finish(u.command(testkit.Need(u, "ps"), "-o", "stat=", "-p", strconv.Itoa(pid))).stdout)
	return state != "" && state[0] != 'Z'
}

func TestRunRecordsTheSession(t *testing.T) {
	u := newUser(t)
	equal(t, "an empty list", u.ok("list", "--json"), "[]")
	dir, before := filepath.Dir(u.write("work dir/file", "")), time.Now().UnixMilli()
	const script = `printf '\033]2;my title\007'; pwd; stty size; echo "$A|$B"; exec cat`
	id := u.script(script, "--name", "job", "--cwd", "work dir", "--cols", "90", "--rows", "20", "--env", "A=1,2", "--env", "B= x=y")
	if !regexp.MustCompile(`^[a-z]+-[a-z]+-[0-9a-f]{4}$`).MatchString(id) {
		t.Errorf("the id is %q", id)
	}
	equal(t, "output", u.awaitText("job", "|"), dir+"\n20 90\n1,2| x=y")

	s := u.status(id[:len(id)-2])
	equal(t, "record", fmt.Sprintln(s.ID, s.Name, s.Cmd, s.Args, s.Cwd, s.Status, exitCode(s.ExitCode), s.Title, s.Cols, s.Rows),
		fmt.Sprintln(id, "job", "sh", []string{"-c", script}, dir, "running", -1, "my title", 90, 20))
	if s.StartedAt < before || s.LastByteAt < s.StartedAt || s.PID == s.ChildPID || !u.alive(s.PID) || !u.alive(s.ChildPID) {
		t.Errorf("times or pids are off: %+v", s)
	}
	hasKeys(t, ask[[]map[string]any](u, "ls")[0], "id name cmd args cwd pid child_pid started_at last_byte_at port public_url "+
		"status exit_code reason ready title cols rows")
	hasKeys(t, ask[map[string]any](u, "run", "true"), "id port view_url kill_url public_url")
	contains(t, "list", u.ok("list"), id)
	contains(t, "status", u.ok("status", id), "my title")
}

func TestRunWithoutACommandStartsTheShell(t *testing.T) {
	u := newUser(t, "LOCALTERM_SHELL="+testkit.Need(t, "dash"))
	id := u.start()
	equal(t, "shell", filepath.Base(u.turn(id, `echo "$0"`).Output), "dash")
	equal(t, "size", u.turn(id, "stty size").Output, "32 120")
}

func TestFlagsAfterTheCommandAreItsOwn(t *testing.T) {
	u := newUser(t)
	id := u.start("echo", "a", "--json", "--name", "x", "--help", "--", "b")
	u.awaitExit(id)
	equal(t, "output", u.ok("tail", id), "a --json --name x --help -- b")
}

func TestProgramsEnvironment(t *testing.T) {
	u := newUser(t, "A=new", "TERM=dumb", "TMUX=x", "TMUX_PANE=x", "TERM_PROGRAM=x", "KITTY_PID=1", "CLAUDECODE=1")
	id := u.start("env")
	u.awaitExit(id)
	env := "\n" + u.ok("tail", id) + "\n"
	for _, entry := range []string{"A=new", "TERM=xterm-256color", "COLORTERM=truecolor", "LOCALTERM=1", "LOCALTERM_SESSION_ID=" + id} {
		contains(t, "env", env, "\n"+entry+"\n")
	}
	if leak := regexp.MustCompile(`\n(TMUX|TERM_PROGRAM|KITTY|CLAUDECODE|TERM=dumb)`).FindString(env); leak != "" {
		t.Errorf("the program got %s", leak)
	}
	u.awaitText(u.start("--env", "CLAUDECODE=2", "env"), "CLAUDECODE=2")
}

func TestHostKeepsNoDescriptorOfTheCaller(t *testing.T) {
	u := newUser(t)
	r := u.finish(u.command("sh", "-c", `ID=$(localterm run cat 2>&1 3>&1 7>&1 >&7); echo "$ID" | tail -n 1`))
	equal(t, "status", u.status(strings.TrimSpace(r.stdout)).Status, "running")
}

func TestFailedStartLeavesNothing(t *testing.T) {
	u := newUser(t)
	plain := u.write("plain", "")
	u.must(os.Chmod(plain, 0o644))
	u.fails(1, "no-such-program", "run", "no-such-program")
	u.fails(1, "plain", "run", plain)
	u.fails(1, "orphan", "run", u.write("orphan", "#!/no/such/interpreter\n"))
	u.fails(1, "nowhere", "run", "--cwd", "nowhere", "true")
	u.fails(1, "1000", "run", "--cols", "1001", "true")
	u.fails(1, "1000", "run", "--rows", "0", "true")
	u.fails(1, "a:b", "run", "--name", "a:b", "true")
	u.with("LOCALTERM_HOME="+plain+"/state").fails(1, "LOCALTERM_HOME", "run", "true")
	left, _ := filepath.Glob(u.file("*", ""))
	equal(t, "folders left", len(left), 0)
}

func TestNamesAreUniqueAmongRunningSessions(t *testing.T) {
	u := newUser(t)
	started := 0
	for _, r := range u.atOnce(6, func(int) []string { return []string{"run", "--name", "one", "cat"} }) {
		if r.code == 0 {
			started++
		}
	}
	equal(t, "sessions with one name", started, 1)
	u.fails(1, "one", "run", "--name", "one", "cat")
	u.ok("kill", "one")
	second := u.start("--name", "one", "cat")
	equal(t, "the name's session", u.status("one").ID, second)
}

func TestAmbiguousPrefixListsItsMatches(t *testing.T) {
	u := newUser(t)
	id := u.start("true")
	u.awaitExit(id)
	for _, twin := range []string{"odd-twin-0001", "odd-twin-0002"} {
		u.must(os.MkdirAll(u.file(twin, ""), 0o700))
		u.must(os.Link(u.file(id, "meta.json"), u.file(twin, "meta.json")))
	}
	contains(t, "error", u.fails(1, "odd-twin-0001", "status", "odd-twin").stderr, "odd-twin-0002")
}

func TestOutcomes(t *testing.T) {
	u := newUser(t)
	for script, want := range map[string]string{
		"exit 0": "exit 0", "exit 3": "exit 3", "kill -TERM $$": "signal 143", "kill -KILL $$": "signal 137",
		"sleep 300 & exit 7": "exit 7",
	} {
		s := u.awaitExit(u.script(script))
		equal(t, script, fmt.Sprint(s.Status, " ", s.Reason, " ", exitCode(s.ExitCode)), "exited "+want)
	}
}

func TestKillEndsEveryJob(t *testing.T) {
	u := newUser(t)
	id := u.start(testkit.Need(t, "bash"), "--norc")
	u.turn(id, `sleep 300 & echo $! >>pids; (trap '' TERM HUP; echo $BASHPID >>pids; echo "de"af; exec sleep 300) &`, "--until", "deaf")
	u.fails(1, "kill", "rm", id)
	u.ok("kill", id)

	s := u.status(id)
	equal(t, "outcome", s.Status+" "+s.Reason, "exited killed")
	pids, err := os.ReadFile(filepath.Join(u.home, "pids"))
	u.must(err)
	equal(t, "jobs", len(strings.Fields(string(pids))), 2)
	for pid := range strings.FieldsSeq(fmt.Sprint(string(pids), s.ChildPID)) {
		equal(t, "alive "+pid, u.alive(decode[int](u, pid)), false)
	}
	contains(t, "tail", u.ok("tail", id), "deaf")
	u.ok("kill", id)
	u.ok("rm", id)
	u.fails(1, id, "status", id)
	equal(t, "list", u.ok("list", "--json"), "[]")
}
