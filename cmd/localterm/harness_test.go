package main_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"localterm/registry"
	"localterm/registry/testkit"
)

// binary is the real localterm, built once for all tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "localterm")
	if err == nil {
		defer os.RemoveAll(dir)
		err = build(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "build localterm:", err)
		os.RemoveAll(dir)
		os.Exit(1)
	}
	// These tests mostly wait, so more of them run at once than there are processors.
	_ = flag.Set("test.parallel", fmt.Sprint(max(6, runtime.NumCPU()))) // the command line, parsed later, overrides it
	if m.Run() == 0 && !everyOperationWasTried() {
		os.RemoveAll(dir)
		os.Exit(1)
	}
}

func build(dir string) error {
	binary = filepath.Join(dir, "localterm")
	args := []string{"build", "-buildvcs=false", "-o", binary}
	if os.Getenv("LOCALTERM_TEST_RACE") == "1" {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, ".")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	if err := os.Chmod(binary, 0o755); err != nil { // other users run it too
		return err
	}
	return os.Chmod(dir, 0o755)
}

// A user runs localterm with a home, a state folder and an environment of their own.
type user struct {
	*testing.T
	home    string // HOME, and where commands run
	state   string // LOCALTERM_HOME
	env     []string
	account *syscall.Credential // nil for the one that runs the tests
	input   string
}

// newUser makes the test parallel, and ends the user's sessions after it. env is more variables, as K=V.
func newUser(t *testing.T, env ...string) *user {
	t.Helper()
	t.Parallel()
	home, err := os.MkdirTemp("", "lt") // short, unlike t.TempDir, so that prompts and socket paths are
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	u := &user{T: t, home: home, state: filepath.Join(home, "state")}
	u.must(err)
	u.env = append([]string{
		"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"), "HOME=" + home, "LOCALTERM_SHELL=/bin/sh", "LANG=C.UTF-8",
		"LOCALTERM_PORT=0", "LOCALTERM_AUTOSTART=off", "GORACE=atexit_sleep_ms=0",
	}, env...)
	t.Cleanup(u.cleanUp)
	return u
}

// unprivileged turns a user who is root into one who is not.
func (u *user) unprivileged() *user {
	if os.Getuid() == 0 {
		const nobody = 65534
		u.account = &syscall.Credential{Uid: nobody, Gid: nobody}
		u.must(os.Chown(u.home, nobody, nobody))
	}
	return u
}

// with is the same user with more variables.
func (u *user) with(env ...string) *user {
	other := *u
	other.env = slices.Concat(u.env, env)
	return &other
}

// stdin is the same user, whose commands read input.
func (u *user) stdin(input string) *user {
	other := *u
	other.input = input
	return &other
}

func (u *user) cleanUp() {
	defer os.RemoveAll(u.home)
	var sessions []session
	_ = json.Unmarshal([]byte(u.try("list", "--json").stdout), &sessions) // a test may have left no usable state folder
	for _, s := range sessions {
		if s.Status == "running" {
			if r := u.try("kill", s.ID); r.code != 0 {
				u.Errorf("a session outlives the test: %v", r)
			}
		}
	}
	logs, _ := filepath.Glob(filepath.Join(u.state, "sessions", "*", "host.log"))
	for _, path := range append(logs, filepath.Join(u.state, "server.log")) {
		log, _ := os.ReadFile(path)
		u.refuseCrash(path, string(log))
	}
}

func (u *user) refuseCrash(source, log string) {
	for _, sign := range []string{"WARNING: DATA RACE", "panic: ", "panic serving", "fatal error: "} {
		if strings.Contains(log, sign) {
			u.Errorf("%s:\n%s", source, log)
			return
		}
	}
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// command prepares any program to run as this user. It is killed if it takes too long.
func (u *user) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 2*testkit.WaitOptions)
	u.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = u.home, append([]string{"LOCALTERM_HOME=" + u.state}, u.env...)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Credential: u.account}, testkit.WaitOptions
	if u.input != "" {
		cmd.Stdin = strings.NewReader(u.input)
	}
	return cmd
}

// A result is how one command ended.
type result struct {
	args           []string
	stdout, stderr string
	code           int
}

func (r result) String() string {
	return fmt.Sprintf("%.200q exited with %d\nstdout: %.2000s\nstderr: %.2000s", r.args, r.code, r.stdout, r.stderr)
}

// finish runs a command to its end. Like try, and unlike the rest, it may be called from any goroutine.
func (u *user) finish(cmd *exec.Cmd) result {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() <= 0 {
		u.Errorf("%.200q: %v", cmd.Args, err)
	}
	u.refuseCrash(cmd.Path, stderr.String())
	return result{cmd.Args[1:], stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// try runs a verb, however it ends.
func (u *user) try(args ...string) result { return u.finish(u.command(binary, args...)) }

// atOnce runs count verbs side by side.
func (u *user) atOnce(count int, args func(i int) []string) []result {
	results := make([]result, count)
	var running sync.WaitGroup
	for i := range results {
		running.Go(func() { results[i] = u.try(args(i)...) })
	}
	running.Wait()
	return results
}

// ok runs a verb that must succeed, and returns what it printed, less the final newline.
func (u *user) ok(args ...string) string {
	u.Helper()
	r := u.try(args...)
	if r.code != 0 {
		u.Fatal(r)
	}
	return strings.TrimSuffix(r.stdout, "\n")
}

// fails runs a verb that must exit with code, and name cause in its error.
func (u *user) fails(code int, cause string, args ...string) result {
	u.Helper()
	r := u.try(args...)
	if _, message, _ := strings.Cut(r.stderr, "error: "); r.code != code || message == "" || !strings.Contains(message, cause) {
		u.Fatalf("want exit code %d and an error with %q, but %v", code, cause, r)
	}
	return r
}

// decode parses what a verb has printed.
func decode[T any](u *user, text string) (value T) {
	u.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		u.Fatalf("%v in %.2000q", err, text)
	}
	return value
}

// ask runs a verb with --json, which must succeed.
func ask[T any](u *user, verb string, args ...string) T {
	u.Helper()
	return decode[T](u, u.ok(append([]string{verb, "--json"}, args...)...))
}

// A background is a verb that runs while the test goes on.
type background struct {
	*user
	cmd    *exec.Cmd
	output *bufio.Reader
}

func (u *user) background(args ...string) *background {
	u.Helper()
	cmd := u.command(binary, args...)
	output, err := cmd.StdoutPipe()
	u.must(err)
	u.must(cmd.Start())
	b := &background{u, cmd, bufio.NewReader(output)}
	u.Cleanup(b.stop)
	return b
}

// line waits for the next line of output.
func (b *background) line() string {
	b.Helper()
	line, err := b.output.ReadString('\n')
	b.must(err)
	return strings.TrimSuffix(line, "\n")
}

// wait returns the rest of the output, and the exit code.
func (b *background) wait() (rest string, code int) {
	rest, _ = b.output.ReadString(0)
	_ = b.cmd.Wait() // the code says it
	return rest, b.cmd.ProcessState.ExitCode()
}

func (b *background) stop() {
	_ = b.cmd.Process.Kill() // it may have ended
	b.wait()
}

type session struct {
	ID, Name, Cmd, Cwd, Token, Status, Reason, Ready, Title, Warning string
	Args                                                             []string
	PID, Cols, Rows                                                  int
	ChildPID                                                         int   `json:"child_pid"`
	StartedAt                                                        int64 `json:"started_at"`
	LastByteAt                                                       int64 `json:"last_byte_at"`
	ExitCode                                                         *int  `json:"exit_code"`
}

type turn struct {
	Output, Prompt, Reason, Ready, Cursor string
	Truncated                             bool
	ExitCode                              *int  `json:"exit_code"`
	DurationMS                            int64 `json:"duration_ms"`
	PendingMessages                       int   `json:"pending_messages"`
}

// start runs a session and returns its id. args are those of `run`.
func (u *user) start(args ...string) string {
	u.Helper()
	return u.ok(append([]string{"run"}, args...)...)
}

// script starts a session that runs a script of sh.
func (u *user) script(text string, flags ...string) string {
	u.Helper()
	return u.start(append(flags, "--", "sh", "-c", text)...)
}

func (u *user) status(id string) session {
	u.Helper()
	s := ask[session](u, "status", id)
	if meta, err := registry.Home(u.state).Dir(s.ID).Meta(); err == nil { // status prints no token, and urls starts a supervisor
		s.Token = meta.Token
	}
	return s
}

func (u *user) turn(id, text string, flags ...string) turn {
	u.Helper()
	return ask[turn](u, "turn", append(flags, "--", id, text)...)
}

// awaitExit waits until the session has ended.
func (u *user) awaitExit(id string) session {
	u.Helper()
	u.ok("wait-idle", id, "--quiet-ms", "600000", "--timeout-ms", fmt.Sprint(testkit.WaitOptions.Milliseconds()))
	return u.status(id)
}

// awaitText waits until the session shows text, and returns its tail.
func (u *user) awaitText(id, text string) (tail string) {
	u.Helper()
	for deadline := time.Now().Add(testkit.WaitOptions); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		tail = u.ok("tail", id)
		if strings.Contains(tail, text) {
			return tail
		}
	}
	u.Fatalf("waited in vain for %.200q in:\n%.4000s", text, tail)
	return tail
}

// file is the path of one of a session's files.
func (u *user) file(id, name string) string { return filepath.Join(u.state, "sessions", id, name) }

// write puts a file in the user's home, and returns its path.
func (u *user) write(name, content string) string {
	u.Helper()
	path := filepath.Join(u.home, name)
	u.must(os.MkdirAll(filepath.Dir(path), 0o755))
	u.must(os.WriteFile(path, []byte(content), 0o755))
	return path
}

// python is the path of a real interpreter: a version manager's shim is slow, and lost without its home.
func python(t testing.TB, name string) string {
	t.Helper()
	if _, err := os.Stat("/usr/bin/" + name); err == nil {
		return "/usr/bin/" + name
	}
	path, err := exec.Command(name, "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		testkit.Missing(t, name)
	}
	return string(path)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %.2000q\nwant %.2000q", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func contains(t testing.TB, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s lacks %.200q:\n%.4000s", what, want, got)
	}
}

// exitCode is -1 for null.
func exitCode(code *int) int {
	if code == nil {
		return -1
	}
	return *code
}
