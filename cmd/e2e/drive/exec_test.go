package drive_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestExecOfAwkwardCommands(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		id, long := u.NewShell(), strings.Repeat("x", 20_000)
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
			u.ExecGives(id, e2e.InDialect(shell, c.command, cmp.Or(c.fish, c.command)), c.output, c.code)
		}
		for _, broken := range []string{`echo "open`, "echo )", "if true", "no-such-program"} {
			if got := u.Exec(id, broken); e2e.ExitCode(got.ExitCode) < 1 || got.Output == "" || strings.Contains(got.Output, "7770") {
				u.Errorf("%q gave %d and %+v", broken, e2e.ExitCode(got.ExitCode), got)
			}
			u.ExecGives(id, "echo usable", "usable", 0)
		}
		got := u.Exec(id, e2e.InDialect(shell, "", "disown; ")+"echo bye; exit 7; echo after") // fish stays while it has jobs
		e2e.Equal(u, "exit 7", fmt.Sprint(got.Output, " ", e2e.ExitCode(got.ExitCode), got.SessionEnded), "bye 7 true")
		u.Fails(1, "", "session", "exec", id, "true")
	})
}

func TestExecOutputLacksNoticesOfEarlierJobs(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		id := u.NewShell()
		u.ExecGives(id, "sh -c 'until test -e ~/go; do sleep 0.01; done; touch ~/gone' &", "", 0)
		u.ExecGives(id, "touch ~/go; sh -c 'until test -e ~/gone; do sleep 0.01; done; sleep 0.1'; echo only this", "only this", 0)
	})
}

func TestExecKeepsLongOutput(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	var want strings.Builder
	for n := range 200_000 {
		fmt.Fprintln(&want, n+1)
	}
	whole := u.Exec("", "seq 200000", "--output-limit-bytes", "2000000")
	e2e.Equal(t, "all lines", whole.Output+"\n" == want.String() && !whole.Truncated, true)
	cut := u.Exec("", "seq 200000")
	e2e.Equal(t, "the start and the end", strings.HasPrefix(cut.Output, "1\n2\n") && strings.HasSuffix(cut.Output, "\n199999\n200000") && cut.Truncated, true)
	r := u.Try("exec", "--output-limit-bytes", "400", "seq 999; echo 世界; exit 3")
	e2e.Equal(t, "the last line and the code", strings.HasSuffix(fmt.Sprint(r.Stdout, r.Code), "\n999\n世界\n3"), true)
	e2e.Contains(t, "the line between", r.Stdout, "output limit")
	e2e.Contains(t, "the note", r.Stderr, "truncated")
}

func TestAResultWaitsForACallerThatIsSlowToRead(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	id := u.NewShell()
	var callers []*e2e.Background
	for i, verb := range [][]string{{"exec"}, {"session", "exec", id}} {
		command := fmt.Sprintf("touch ~/began%d; until test -e ~/go; do sleep 0.05; done; printf '%%0600000d'; exit", i) // more than a socket holds
		caller := u.Background(append(verb, "--timeout", "120", command)...)
		testkit.Eventually(t, "the command", func() bool { _, err := os.Stat(fmt.Sprint(u.Home, "/began", i)); return err == nil })
		callers = append(callers, caller)
	}
	for _, caller := range callers {
		u.Must(caller.Cmd.Process.Signal(syscall.SIGSTOP))
	}
	u.Write("go", "")
	u.AwaitExit(id)
	time.Sleep(6 * time.Second) // longer than an ended host waits for an idle connection
	for _, caller := range callers {
		u.Must(caller.Cmd.Process.Signal(syscall.SIGCONT))
		output, code := caller.Wait()
		e2e.Equal(t, "the code and the zeros", fmt.Sprint(code, strings.Count(output, "0")), "0 600000")
	}
}

func TestExecsQueue(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		id := u.NewShell()
		for i, r := range u.AtOnce(8, func(i int) []string {
			return []string{"session", "exec", id, fmt.Sprintf("printf a%d; sh -c 'exit %d'", i, i)}
		}) {
			e2e.Equal(u, r.Stderr, fmt.Sprint(r.Stdout, r.Code), fmt.Sprintf("a%d%d", i, i))
		}
	})
}

func TestExecTimeoutLeavesTheSessionUsable(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		id := u.NewShell()
		u.ExecGives(id, "cd /usr", "", 0)
		for _, endless := range []string{"sleep 100", `sh -c 'trap "" INT; sleep 100'`, "less /etc/passwd"} {
			r := u.Try("session", "exec", id, "--timeout", "1", "echo partial; "+endless+"; touch ~/went-on")
			if r.Code != 124 || !strings.HasPrefix(r.Stdout, "partial\n") {
				u.Error(r)
			}
			u.ExecGives(id, "pwd; test -e ~/went-on", "/usr", 1)
		}
		e2e.Equal(u, "the alternate screen is on", u.CaptureJSON(id).Modes["altScreen"], false)
	})
}

func TestExecTypesNothingIntoOtherPrograms(t *testing.T) {
	testkit.Need(t, "less")
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		id := u.NewShell()
		u.ExecGives(id, "true", "", 0)
		for _, c := range []struct{ line, shows, named, leave string }{
			{"less /etc/passwd", "root:", "less", "q"},
			{e2e.Python(u, "python3") + " -q", ">>>", "python", `\x04`},
			{e2e.InDialect(shell, `printf 'na''me? '; read answer`, `read -P 'na''me? ' answer`), "name?", "", `\n`},
		} {
			u.OK("session", "send-keys", id, c.line+`\n`)
			u.AwaitScreen(id, c.shows)
			e2e.Contains(u, "the refusal", u.Fails(1, "busy", "session", "exec", id, "--timeout", "5", "echo typed").Stderr, c.named)
			if _, after, _ := strings.Cut(u.OK("session", "capture", id), c.shows); strings.Contains(after, "exec") {
				u.Errorf("it typed into %s: %q", c.line, after)
			}
			u.OK("session", "send-keys", id, c.leave)
			u.ExecGives(id, "clear; echo back", "back", 0)
		}
		u.OK("session", "send-keys", id, "half a line")
		u.AwaitScreen(id, "half a line")
		u.OK("session", "resize", id, "--cols", "100", "--rows", "30") // the prompt is drawn again, with its mark
		u.ExecGives(id, "echo whole", "whole", 0)
	})
}

func TestExecReadsTheTerminal(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		id := u.NewShell()
		asking := u.Background("session", "exec", id, `sh -c 'printf "wh""o? "; read name; echo hello $name'`)
		u.AwaitScreen(id, "who?")
		u.OK("session", "send-keys", id, `Ada\n`)
		output, code := asking.Wait()
		e2e.Equal(u, "the answer", fmt.Sprint(output, code), "who? Ada\nhello Ada\n0")
	})
}

func TestOneShotLeavesNothing(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		u.ExecGives("", "printf a; exit 7", "a", 7)
		u.ExecGives("", "sh -c 'echo $$ >job; exec sleep 100' &\nsh -c 'until test -s job; do sleep 0.01; done'", "", 0)
		e2e.Equal(u, "the job lives", u.Alive(u.AwaitPID("job")), false)
		u.ExecGives("", `sh -c 'trap "" HUP; sleep 100 & echo $! >orphan'`, "", 0)
		e2e.Equal(u, "the orphan lives", u.Alive(u.AwaitPID("orphan")), false)
		e2e.Equal(u, "folders", u.SessionFolders(), 0)
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			cli := u.Background("exec", fmt.Sprintf("sh -c 'echo $$ >pid%d; exec sleep 100'", signal))
			pid := u.AwaitPID(fmt.Sprintf("pid%d", signal))
			u.Must(cli.Cmd.Process.Signal(signal))
			testkit.Eventually(u, "the end of the one-shot", func() bool { return !u.Alive(pid) && u.SessionFolders() == 0 })
		}
	})
}

func TestStartCommandRecordsItsResult(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		for command, want := range map[string]int{"echo out; sh -c 'exit 4'": 4, "echo out; exit 3": 3, "echo out # note": 0} {
			id := u.NewShell("--cmd", command)
			var meta struct {
				Result *struct {
					ExitCode *int  `json:"exit_code"`
					From     int64 `json:"from_line"`
					To       int64 `json:"to_line"`
				} `json:"command_result"`
			}
			testkit.Eventually(u, "the result of "+command, func() bool {
				stored, err := os.ReadFile(u.File(id, "meta.json"))
				u.Must(err)
				meta.Result = nil
				u.Must(json.Unmarshal(stored, &meta))
				return meta.Result != nil
			})
			e2e.Equal(u, "the code of "+command, e2e.ExitCode(meta.Result.ExitCode), want)
			lines := strings.Split(u.OK("tail", id, "--since", fmt.Sprint(meta.Result.From)), "\n")
			e2e.Equal(u, "its lines", strings.Join(lines[:min(len(lines), int(meta.Result.To-meta.Result.From))], "\n"), "+ "+command+"\nout")
			if want != 3 {
				u.ExecGives(id, "echo stays", "stays", 0)
			}
		}
	})
}

func TestDrivingRefusesBadInput(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.NewShell()
	for cause, args := range map[string][]string{
		"/no/shell":          {"exec", "--shell", "/no/shell", "true"},
		"/usr/bin/false":     {"exec", "--shell", "/usr/bin/false", "true"},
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
		if r := u.Try(args...); r.Code == 0 || r.Stdout != "" || !strings.Contains(r.Stderr, cause) {
			t.Errorf("want an error with %q, but %v", cause, r)
		}
	}
	e2e.Equal(t, "folders", u.SessionFolders(), 1)
	e2e.Equal(t, "columns", u.Status(id).Cols, 120)
}
