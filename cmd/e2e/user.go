package e2e

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"localterm/host/shell"
	"localterm/registry"
	"localterm/registry/testkit"
)

type Object = map[string]any

// ExampleUser has Python, and stand-ins for what would leave the machine.
func ExampleUser(t *testing.T) *User {
	u := TunnelUser(t, "cloudflared", "ssh")
	u.Must(os.Symlink(Python(t, "python3"), filepath.Join(u.Home, "bin/python3")))
	u.Must(os.Symlink(Binary, filepath.Join(u.Home, "bin/localterm")))
	u.Write("bin/claude", "#!/bin/sh\nexec cat\n")
	u = u.With("PATH=" + u.Home + "/bin:" + os.Getenv("PATH"))
	u.OK("restart") // automations get the supervisor's PATH
	return u
}

// A User runs localterm with a home, a state folder and an environment of their own.
type User struct {
	*testing.T
	Home    string // HOME, and where commands run
	State   string // LOCALTERM_HOME
	env     []string
	Account *syscall.Credential // nil for the one that runs the tests
	input   string
}

// NewUser makes the test parallel, and ends the user's sessions after it. env is more variables, as K=V.
func NewUser(t *testing.T, env ...string) *User {
	t.Helper()
	t.Parallel()
	if SuiteProbe != "" {
		if shell.Getenv(env, "LOCALTERM_PROBE") != "" {
			t.Skip("it chooses its probe itself, so a plain run covers it")
		}
		env = append([]string{"LOCALTERM_PROBE=" + SuiteProbe}, env...)
	}
	home, err := os.MkdirTemp("", "lt") // short, unlike t.TempDir, so that prompts and socket paths are
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	u := &User{T: t, Home: home, State: filepath.Join(home, "state")}
	u.Must(err)
	u.env = append([]string{
		"PATH=" + filepath.Dir(Binary) + ":" + os.Getenv("PATH"), "HOME=" + home, "LOCALTERM_SHELL=/bin/sh", "LANG=" + shell.UTF8Locale(),
		"LOCALTERM_PORT=0", "LOCALTERM_AUTOSTART=off", "GORACE=atexit_sleep_ms=0",
		"BASH_SILENCE_DEPRECATION_WARNING=1", // Apple's bash would begin with three lines about zsh
	}, env...)
	t.Cleanup(u.cleanUp)
	return u
}

// Unprivileged turns a user who is root into one who is not.
func (u *User) Unprivileged() *User {
	if os.Getuid() == 0 {
		const nobody = 65534
		u.Account = &syscall.Credential{Uid: nobody, Gid: nobody}
		u.Must(os.Chown(u.Home, nobody, nobody))
	}
	return u
}

// With is the same user with more variables.
func (u *User) With(env ...string) *User {
	other := *u
	other.env = slices.Concat(u.env, env)
	return &other
}

// Stdin is the same user, whose commands read input.
func (u *User) Stdin(input string) *User {
	other := *u
	other.input = input
	return &other
}

func (u *User) cleanUp() {
	defer os.RemoveAll(u.Home)
	var sessions []Session
	_ = json.Unmarshal([]byte(u.Try("list", "--json").Stdout), &sessions) // a test may have left no usable state folder
	for _, s := range sessions {
		if s.Status == "running" {
			if r := u.Try("kill", s.ID); r.Code != 0 {
				u.Errorf("a session outlives the test: %v", r)
			}
		}
	}
	logs, _ := filepath.Glob(filepath.Join(u.State, "sessions", "*", "host.log"))
	for _, path := range append(logs, filepath.Join(u.State, "server.log")) {
		log, _ := os.ReadFile(path)
		u.refuseCrash(path, string(log))
	}
}

func (u *User) refuseCrash(source, log string) {
	for _, sign := range []string{"WARNING: DATA RACE", "panic: ", "panic serving", "fatal error: "} {
		if strings.Contains(log, sign) {
			u.Errorf("%s:\n%s", source, log)
			return
		}
	}
}

func (u *User) Must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// Command prepares any program to run as this user. It is killed if it takes too long.
func (u *User) Command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 2*testkit.Timeout)
	u.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = u.Home, append([]string{"LOCALTERM_HOME=" + u.State}, u.env...)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Credential: u.Account}, testkit.Timeout
	if u.input != "" {
		cmd.Stdin = strings.NewReader(u.input)
	}
	return cmd
}

// A result is how one command ended.
type Result struct {
	Args           []string
	Stdout, Stderr string
	Code           int
}

func (r Result) String() string {
	return fmt.Sprintf("%.200q exited with %d\nstdout: %.2000s\nstderr: %.2000s", r.Args, r.Code, r.Stdout, r.Stderr)
}

// Finish runs a command to its end. Like try, and unlike the rest, it may be called from any goroutine.
func (u *User) Finish(cmd *exec.Cmd) Result {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() <= 0 {
		u.Errorf("%.200q: %v", cmd.Args, err)
	}
	u.refuseCrash(cmd.Path, stderr.String())
	return Result{cmd.Args[1:], stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Try runs a verb, however it ends.
func (u *User) Try(args ...string) Result { return u.Finish(u.Command(Binary, args...)) }

// AtOnce runs count verbs side by side.
func (u *User) AtOnce(count int, args func(i int) []string) []Result {
	results := make([]Result, count)
	var running sync.WaitGroup
	for i := range results {
		running.Go(func() { results[i] = u.Try(args(i)...) })
	}
	running.Wait()
	return results
}

// OK runs a verb that must succeed, and returns what it printed, less the final newline.
func (u *User) OK(args ...string) string {
	u.Helper()
	r := u.Try(args...)
	if r.Code != 0 {
		u.Fatal(r)
	}
	return strings.TrimSuffix(r.Stdout, "\n")
}

// Fails runs a verb that must exit with code, and name cause in its error.
func (u *User) Fails(code int, cause string, args ...string) Result {
	u.Helper()
	r := u.Try(args...)
	if _, message, _ := strings.Cut(r.Stderr, "error: "); r.Code != code || message == "" || !strings.Contains(message, cause) {
		u.Fatalf("want exit code %d and an error with %q, but %v", code, cause, r)
	}
	return r
}

// Decode parses what a verb has printed.
func Decode[T any](u *User, text string) (value T) {
	u.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		u.Fatalf("%v in %.2000q", err, text)
	}
	return value
}

// Ask runs a verb with --json, which must succeed.
func Ask[T any](u *User, verb string, args ...string) T {
	u.Helper()
	return Decode[T](u, u.OK(append([]string{verb, "--json"}, args...)...))
}

// A background is a verb that runs while the test goes on.
type Background struct {
	*User
	Cmd    *exec.Cmd
	output *bufio.Reader
}

func (u *User) Background(args ...string) *Background {
	u.Helper()
	cmd := u.Command(Binary, args...)
	output, err := cmd.StdoutPipe()
	u.Must(err)
	u.Must(cmd.Start())
	b := &Background{u, cmd, bufio.NewReader(output)}
	u.Cleanup(b.Stop)
	return b
}

// Line waits for the next line of output.
func (b *Background) Line() string {
	b.Helper()
	line, err := b.output.ReadString('\n')
	b.Must(err)
	return strings.TrimSuffix(line, "\n")
}

// Wait returns the rest of the output, and the exit code.
func (b *Background) Wait() (rest string, code int) {
	rest, _ = b.output.ReadString(0)
	_ = b.Cmd.Wait() // the code says it
	return rest, b.Cmd.ProcessState.ExitCode()
}

func (b *Background) Stop() {
	_ = b.Cmd.Process.Kill() // it may have ended
	b.Wait()
}

type Session struct {
	ID, Name, Cmd, Cwd, Token, Status, Reason, Ready, Title, Warning string
	Args                                                             []string
	PID, Cols, Rows                                                  int
	ChildPID                                                         int   `json:"child_pid"`
	StartedAt                                                        int64 `json:"started_at"`
	LastByteAt                                                       int64 `json:"last_byte_at"`
	ExitCode                                                         *int  `json:"exit_code"`
}

type Turn struct {
	Output, Prompt, Reason, Ready, Cursor string
	Truncated                             bool
	ExitCode                              *int  `json:"exit_code"`
	DurationMS                            int64 `json:"duration_ms"`
	PendingMessages                       int   `json:"pending_messages"`
}

// Start runs a session and returns its id. args are those of `run`.
func (u *User) Start(args ...string) string {
	u.Helper()
	return u.OK(append([]string{"run"}, args...)...)
}

// Script starts a session that runs a script of sh.
func (u *User) Script(text string, flags ...string) string {
	u.Helper()
	return u.Start(append(flags, "--", "sh", "-c", text)...)
}

func (u *User) Status(id string) Session {
	u.Helper()
	s := Ask[Session](u, "status", id)
	if meta, err := registry.Home(u.State).Dir(s.ID).Meta(); err == nil { // status prints no token, and urls starts a supervisor
		s.Token = meta.Token
	}
	return s
}

func (u *User) Turn(id, text string, flags ...string) Turn {
	u.Helper()
	return Ask[Turn](u, "turn", append(flags, "--", id, text)...)
}

// AwaitExit waits until the session has ended.
func (u *User) AwaitExit(id string) Session {
	u.Helper()
	u.OK("wait-idle", id, "--quiet-ms", "600000", "--timeout-ms", fmt.Sprint(testkit.Timeout.Milliseconds()))
	return u.Status(id)
}

// AwaitText waits until the session shows text, and returns its tail.
func (u *User) AwaitText(id, text string) (tail string) {
	u.Helper()
	for deadline := time.Now().Add(testkit.Timeout); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		tail = u.OK("tail", id)
		if strings.Contains(tail, text) {
			return tail
		}
	}
	u.Fatalf("waited in vain for %.200q in:\n%.4000s", text, tail)
	return tail
}

// File is the path of one of a session's files.
func (u *User) File(id, name string) string { return filepath.Join(u.State, "sessions", id, name) }

// Write puts a file in the user's home, and returns its path.
func (u *User) Write(name, content string) string {
	u.Helper()
	path := filepath.Join(u.Home, name)
	u.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	u.Must(os.WriteFile(path, []byte(content), 0o755))
	return path
}

// Python is the path of a real interpreter: a version manager's shim is slow, and lost without its home.
func Python(t testing.TB, name string) string {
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

func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %.2000q\nwant %.2000q", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func Contains(t testing.TB, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s lacks %.200q:\n%.4000s", what, want, got)
	}
}

// ExitCode is -1 for null.
func ExitCode(code *int) int {
	if code == nil {
		return -1
	}
	return *code
}

// Files is the text of every file below dir, by its path from there.
func (u *User) Files(dir string) map[string]string {
	u.Helper()
	found := map[string]string{}
	u.Must(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		found[path] = string(data)
		return err
	}))
	return found
}
