package main_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"localterm/registry/testkit"
)

type execResult struct {
	ExitCode                                           *int
	Output, Earlier, SessionID                         string
	TimedOut, Truncated, SessionEnded, WaitingForInput bool
}

type item struct {
	ID, Shell, ShellName, Cwd, Title, State string
	PID                                     int
	Pinned                                  bool
}

// shellUser is a user whose shell is this one.
func shellUser(t *testing.T, shell string, env ...string) *user {
	t.Helper()
	u := newUser(t, append(env, "LOCALTERM_SHELL="+testkit.Need(t, shell))...)
	if shell == "fish" { // or it sets out to read every manual page
		u.write(".local/share/fish/generated_completions/none", "")
	}
	return u
}

// inEachShell runs test with each shell, with the probe and without.
func inEachShell(t *testing.T, test func(u *user, shell string)) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish", "dash"} {
		for _, probe := range []string{"on", "off"} {
			t.Run(shell+"/probe_"+probe, func(t *testing.T) { test(shellUser(t, shell, "LOCALTERM_PROBE="+probe), shell) })
		}
	}
}

// inDialect picks the text for a shell.
func inDialect(shell, posix, fish string) string {
	if shell == "fish" {
		return fish
	}
	return posix
}

func (u *user) newShell(flags ...string) string {
	u.Helper()
	return decode[item](u, u.ok(append([]string{"session", "new", "--json"}, flags...)...)).ID
}

// exec runs a command in a session, or in a one-shot if id is empty.
func (u *user) exec(id, command string, flags ...string) execResult {
	u.Helper()
	verb := []string{"session", "exec", id}
	if id == "" {
		verb = []string{"exec"}
	}
	return decode[execResult](u, u.ok(append(append(verb, "--json", "--timeout", "20"), append(flags, "--", command)...)...))
}

func (u *user) execGives(id, command, output string, code int) {
	u.Helper()
	got := u.exec(id, command)
	equal(u, fmt.Sprintf("the output of %.80q", command), got.Output, output)
	equal(u, fmt.Sprintf("the code of %.80q", command), exitCode(got.ExitCode), code)
}

func (u *user) awaitScreen(id, text string) {
	u.Helper()
	if r := u.try("session", "wait", id, "--case-sensitive", "--text", text); r.code != 0 {
		u.Fatalf("%v\n%s", r, u.try("session", "capture", id).stdout)
	}
}

func TestExecOfAwkwardCommands(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		id, long := u.newShell(), strings.Repeat("x", 20_000)
		for _, c := range []struct {
			command, fish, output string
			code                  int
		}{
			{command: "echo a; sh -c 'echo b >&2; exit 42'", output: "a\nb", code: 42},
			{command: "printf a; false", output: "a", code: 1},
			{command: "echo a;", output: "a"},
			{command: "echo a # note", output: "a"},
			{command: "# only a note"},
			{command: "  "},
			{command: "echo 'a!b' \"c!!\" !d", output: "a!b c!! !d"},
			{command: "printf %s 'a\tb' | od -An -tx1", output: " 61 09 62"},
			{command: "echo one\n\necho two\n", output: "one\ntwo"},
			{command: "cat <<END\n a\n\n'b'\nEND", fish: "echo \" a\n\n'b'\"", output: " a\n\n'b'"},
			{command: "echo " + long, output: long},
			{command: `printf '\n\n  é世界\n'`, output: "\n\n  é世界"},
			{command: `printf '10%%\r100%%\n\033[31mred\033[m'`, output: "100%\nred"},
			{command: `printf 'a\033]133;D;0\007\033]133;A\007\033]133;B\007\033]7770;end;x;0\007'; sleep 0.1; echo b; false`, output: "ab", code: 1},
			{command: "test -t 0 && test -t 1 && echo $PAGER $GIT_PAGER", output: "cat cat"},
			{command: "clear; echo after", output: "after"},
			{command: "cd /usr; kept=yes", fish: "cd /usr; set kept yes"},
			{command: "echo $PWD $kept", output: "/usr yes"},
			{command: "greet() { echo hi $1; }", fish: "function greet; echo hi $argv; end"},
			{command: "greet you", output: "hi you"},
			{command: "echo a; return 5; echo b", fish: "echo a; return 5", output: "a", code: 5},
			{command: `printf '\033[?1049h'`},
			{command: "echo seen", output: "seen"},
			{command: "sleep 100 &"},
		} {
			u.execGives(id, inDialect(shell, c.command, cmp.Or(c.fish, c.command)), c.output, c.code)
		}
		for _, broken := range []string{`echo "open`, "echo )", "if true", "no-such-program"} {
			if got := u.exec(id, broken); exitCode(got.ExitCode) < 1 || got.Output == "" || strings.Contains(got.Output, "7770") {
				u.Errorf("%q gave %d and %+v", broken, exitCode(got.ExitCode), got)
			}
			u.execGives(id, "echo usable", "usable", 0)
		}
		got := u.exec(id, inDialect(shell, "", "disown; ")+"echo bye; exit 7; echo after") // fish stays while it has jobs
		equal(u, "exit 7", fmt.Sprint(got.Output, " ", exitCode(got.ExitCode), got.SessionEnded), "bye 7 true")
		u.fails(1, "", "session", "exec", id, "true")
	})
}

func TestExecOutputLacksNoticesOfEarlierJobs(t *testing.T) {
	inEachShell(t, func(u *user, _ string) {
		id := u.newShell()
		u.execGives(id, "sh -c 'until test -e ~/go; do sleep 0.01; done; touch ~/gone' &", "", 0)
		u.execGives(id, "touch ~/go; sh -c 'until test -e ~/gone; do sleep 0.01; done; sleep 0.1'; echo only this", "only this", 0)
	})
}

func TestExecKeepsLongOutput(t *testing.T) {
	u := shellUser(t, "bash")
	var want strings.Builder
	for n := range 200_000 {
		fmt.Fprintln(&want, n+1)
	}
	whole := u.exec("", "seq 200000", "--output-limit-bytes", "2000000")
	equal(t, "all lines", whole.Output+"\n" == want.String() && !whole.Truncated, true)
	cut := u.exec("", "seq 200000")
	equal(t, "the start and the end", strings.HasPrefix(cut.Output, "1\n2\n") && strings.HasSuffix(cut.Output, "\n199999\n200000") && cut.Truncated, true)
	r := u.try("exec", "--output-limit-bytes", "400", "seq 999; echo 世界; exit 3")
	equal(t, "the last line and the code", strings.HasSuffix(fmt.Sprint(r.stdout, r.code), "\n999\n世界\n3"), true)
	contains(t, "the line between", r.stdout, "output limit")
	contains(t, "the note", r.stderr, "truncated")
}

func TestAResultWaitsForACallerThatIsSlowToRead(t *testing.T) {
	u := shellUser(t, "bash")
	id := u.newShell()
	var callers []*background
	for i, verb := range [][]string{{"exec"}, {"session", "exec", id}} {
		command := fmt.Sprintf("touch ~/began%d; until test -e ~/go; do sleep 0.05; done; printf '%%0600000d'; exit", i) // more than a socket holds
		caller := u.background(append(verb, "--timeout", "120", command)...)
		testkit.Eventually(t, "the command", func() bool { _, err := os.Stat(fmt.Sprint(u.home, "/began", i)); return err == nil })
		callers = append(callers, caller)
	}
	for _, caller := range callers {
		u.must(caller.cmd.Process.Signal(syscall.SIGSTOP))
	}
	u.write("go", "")
	u.awaitExit(id)
	time.Sleep(6 * time.Second) // longer than an ended host waits for an idle connection
	for _, caller := range callers {
		u.must(caller.cmd.Process.Signal(syscall.SIGCONT))
		output, code := caller.wait()
		equal(t, "the code and the zeros", fmt.Sprint(code, strings.Count(output, "0")), "0 600000")
	}
}

func TestExecsQueue(t *testing.T) {
	inEachShell(t, func(u *user, _ string) {
		id := u.newShell()
		for i, r := range u.atOnce(8, func(i int) []string {
			return []string{"session", "exec", id, fmt.Sprintf("printf a%d; sh -c 'exit %d'", i, i)}
		}) {
			equal(u, r.stderr, fmt.Sprint(r.stdout, r.code), fmt.Sprintf("a%d%d", i, i))
		}
	})
}

func TestExecTimeoutLeavesTheSessionUsable(t *testing.T) {
	inEachShell(t, func(u *user, _ string) {
		id := u.newShell()
		u.execGives(id, "cd /usr", "", 0)
		for _, endless := range []string{"sleep 100", `sh -c 'trap "" INT; sleep 100'`, "less /etc/passwd"} {
			r := u.try("session", "exec", id, "--timeout", "1", "echo partial; "+endless+"; touch ~/went-on")
			if r.code != 124 || !strings.HasPrefix(r.stdout, "partial\n") {
				u.Error(r)
			}
			u.execGives(id, "pwd; test -e ~/went-on", "/usr", 1)
		}
		equal(u, "the alternate screen is on", u.captureJSON(id).Modes["altScreen"], false)
	})
}

func TestExecTypesNothingIntoOtherPrograms(t *testing.T) {
	testkit.Need(t, "less")
	inEachShell(t, func(u *user, shell string) {
		id := u.newShell()
		u.execGives(id, "true", "", 0)
		for _, c := range []struct{ line, shows, named, leave string }{
			{"less /etc/passwd", "root:", "less", "q"},
			{python(u, "python3") + " -q", ">>>", "python", `\x04`},
			{inDialect(shell, `printf 'na''me? '; read answer`, `read -P 'na''me? ' answer`), "name?", "", `\n`},
		} {
			u.ok("session", "send-keys", id, c.line+`\n`)
			u.awaitScreen(id, c.shows)
			contains(u, "the refusal", u.fails(1, "busy", "session", "exec", id, "--timeout", "5", "echo typed").stderr, c.named)
			if _, after, _ := strings.Cut(u.ok("session", "capture", id), c.shows); strings.Contains(after, "exec") {
				u.Errorf("it typed into %s: %q", c.line, after)
			}
			u.ok("session", "send-keys", id, c.leave)
			u.execGives(id, "clear; echo back", "back", 0)
		}
		u.ok("session", "send-keys", id, "half a line")
		u.awaitScreen(id, "half a line")
		u.ok("session", "resize", id, "--cols", "100", "--rows", "30") // the prompt is drawn again, with its mark
		u.execGives(id, "echo whole", "whole", 0)
	})
}

func TestExecReadsTheTerminal(t *testing.T) {
	inEachShell(t, func(u *user, _ string) {
		id := u.newShell()
		asking := u.background("session", "exec", id, `sh -c 'printf "wh""o? "; read name; echo hello $name'`)
		u.awaitScreen(id, "who?")
		u.ok("session", "send-keys", id, `Ada\n`)
		output, code := asking.wait()
		equal(u, "the answer", fmt.Sprint(output, code), "who? Ada\nhello Ada\n0")
	})
}

func (u *user) sessionFolders() int {
	folders, _ := os.ReadDir(filepath.Join(u.state, "sessions"))
	return len(folders)
}

func (u *user) awaitPID(file string) (pid int) {
	u.Helper()
	testkit.Eventually(u, "a pid in "+file, func() bool {
		text, _ := os.ReadFile(filepath.Join(u.home, file))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}

func TestOneShotLeavesNothing(t *testing.T) {
	inEachShell(t, func(u *user, _ string) {
		u.execGives("", "printf a; exit 7", "a", 7)
		u.execGives("", "sh -c 'echo $$ >job; exec sleep 100' &\nsh -c 'until test -s job; do sleep 0.01; done'", "", 0)
		equal(u, "the job lives", u.alive(u.awaitPID("job")), false)
		u.execGives("", `sh -c 'trap "" HUP; sleep 100 & echo $! >orphan'`, "", 0)
		equal(u, "the orphan lives", u.alive(u.awaitPID("orphan")), false)
		equal(u, "folders", u.sessionFolders(), 0)
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			cli := u.background("exec", fmt.Sprintf("sh -c 'echo $$ >pid%d; exec sleep 100'", signal))
			pid := u.awaitPID(fmt.Sprintf("pid%d", signal))
			u.must(cli.cmd.Process.Signal(signal))
			testkit.Eventually(u, "the end of the one-shot", func() bool { return !u.alive(pid) && u.sessionFolders() == 0 })
		}
	})
}

func TestStartCommandRecordsItsResult(t *testing.T) {
	inEachShell(t, func(u *user, _ string) {
		for command, want := range map[string]int{"echo out; sh -c 'exit 4'": 4, "echo out; exit 3": 3, "echo out # note": 0} {
			id := u.newShell("--cmd", command)
			var meta struct {
				Result *struct {
					ExitCode *int  `json:"exit_code"`
					From     int64 `json:"from_line"`
					To       int64 `json:"to_line"`
				} `json:"command_result"`
			}
			testkit.Eventually(u, "the result of "+command, func() bool {
				stored, err := os.ReadFile(u.file(id, "meta.json"))
				u.must(err)
				meta.Result = nil
				u.must(json.Unmarshal(stored, &meta))
				return meta.Result != nil
			})
			equal(u, "the code of "+command, exitCode(meta.Result.ExitCode), want)
			lines := strings.Split(u.ok("tail", id, "--since", fmt.Sprint(meta.Result.From)), "\n")
			equal(u, "its lines", strings.Join(lines[:min(len(lines), int(meta.Result.To-meta.Result.From))], "\n"), "+ "+command+"\nout")
			if want != 3 {
				u.execGives(id, "echo stays", "stays", 0)
			}
		}
	})
}

func TestDrivingRefusesBadInput(t *testing.T) {
	u := newUser(t)
	id := u.newShell()
	for cause, args := range map[string][]string{
		"/no/shell":          {"exec", "--shell", "/no/shell", "true"},
		"/bin/false":         {"exec", "--shell", "/bin/false", "true"},
		"is a directory":     {"session", "new", "--shell", "/usr"},
		"/no/dir":            {"session", "new", "--cwd", "/no/dir"},
		"1001":               {"session", "resize", id, "--cols", "1001", "--rows", "5"},
		"--rows":             {"session", "resize", id, "--cols", "50"},
		"--timeout":          {"session", "exec", id, "--timeout", "999999999", "true"},
		"limit":              {"exec", "--output-limit-bytes", "999999999999", "true"},
		"--lines":            {"session", "capture", id, "--lines", "10001"},
		"(":                  {"session", "wait", id, "--regex", "("},
		"[":                  {"wait", id, "--regex", "["},
		"col 120":            {"session", "mouse", "click", id, "--col", "120"},
		"sideways":           {"session", "mouse", "scroll", id, "sideways"},
		"still running":      {"revive", id},
		"no-such-session-id": {"session", "exec", "no-such-session-id", "true"},
	} {
		if r := u.try(args...); r.code == 0 || r.stdout != "" || !strings.Contains(r.stderr, cause) {
			t.Errorf("want an error with %q, but %v", cause, r)
		}
	}
	equal(t, "folders", u.sessionFolders(), 1)
	equal(t, "columns", u.status(id).Cols, 120)
}
