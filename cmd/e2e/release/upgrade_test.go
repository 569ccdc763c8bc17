package release_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

// olderCommit is the earliest build whose hosts this one must drive.
const olderCommit = "caaa8c4"

// buildOlder builds as scripts/build does, so that the compiled dependencies are shared, but without the desktop page.
func buildOlder(t *testing.T) (path string) {
	if err := exec.Command("git", "cat-file", "-e", olderCommit+"^{commit}").Run(); err != nil {
		t.Skipf("this checkout's history lacks %s: %v", olderCommit, err)
	}
	dir := t.TempDir()
	build := exec.Command("sh", "-ec", `git -C ../../.. archive -o "$2/source.tar" "$1"; cd "$2"; tar -xf source.tar
		CGO_ENABLED=0 go build -tags urfave_cli_no_docs -trimpath -buildvcs=false -ldflags '-s -w' -o older ./cmd/localterm`, "sh", olderCommit, dir)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", olderCommit, err, out)
	}
	return filepath.Join(dir, "older")
}

func TestSessionsOfAnOlderBuildGoOn(t *testing.T) {
	u := e2e.NewUser(t)
	older := buildOlder(t)
	before := func(args ...string) string {
		u.Helper()
		r := u.Finish(u.Command(older, args...))
		if r.Code != 0 {
			u.Fatal(r)
		}
		return strings.TrimSpace(r.Stdout)
	}
	u.StopAfterwards()
	before("start")
	py := before("run", "--name", "py", "--", e2e.Python(t, "python3"))
	before("turn", py, "kept = 41")
	before("message", py, "from before")
	before("session", "new", "--name", "shell")
	before("session", "exec", "shell", "KEPT=yes")
	before("automation", "add", "job", "--webhook", "--session", "py", "--text", "kept * 2")
	host, oldSupervisor := u.Status(py), u.Supervisor().PID
	if runtime.GOOS == "linux" {
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", host.PID))
		e2e.Equal(t, "the host's program", filepath.Base(program), "older")
	}

	// The new CLI, while the old supervisor still runs.
	e2e.Equal(t, "a turn", u.Turn("py", "kept + 1").Output, "42")
	u.Fails(1, "cannot continue a turn", "turn", "py", "--continue")
	u.Fails(1, "cannot press keys as a turn", "turn", "py", "--keys", "Up")
	u.Fails(1, "cannot read questions", "wait", "py", "--needs-input")
	e2e.Contains(t, "what it does not know", u.OK("turn", "py", "1", "--json"), `"earlier":null`)
	u.ExecGives("shell", "echo $KEPT", "yes", 0)
	u.Fails(1, "kept no history", "history", "shell")
	e2e.Contains(t, "a search", u.OK("grep", "kept = "), "kept = 41")
	e2e.Contains(t, "the inbox", u.OK("inbox", "py"), "from before")
	u.OK("session", "resize", "py", "--cols", "90", "--rows", "20")
	u.OK("session", "press", "py", "'pre'+'ssed'", "Enter")
	e2e.Equal(t, "a match", u.Wait("py", "--text", "pressed").Match, "'pressed'")
	u.Fails(1, "cannot wait for later output", "wait", "py", "--text", "pressed", "--new")
	e2e.Contains(t, "the screen", u.OK("session", "capture", "py"), "kept = 41")
	e2e.Contains(t, "the recording", u.OK("export", "py"), "kept = 41")
	e2e.Contains(t, "an automation", u.OK("automation", "run", "job", "--wait"), "82")
	e2e.Contains(t, "a new host, seen by the old supervisor", u.API(200, "GET", "/api/sessions/"+u.Start("cat")+"/tail", ""), `"cursor"`)

	u.OK("restart")
	e2e.Equal(t, "the supervisor is new", u.Supervisor().PID != oldSupervisor, true)
	events := u.FollowEvents("")
	e2e.Contains(t, "a turn over HTTP", u.API(200, "POST", "/api/sessions/py/turn", `{"text":"kept + 2"}`), `"output":"43"`)
	e2e.Contains(t, "an automation", u.OK("automation", "run", "job", "--wait"), "82")
	u.Answers(200, u.Base()+"/view/"+host.Token)
	heard, _ := u.ReadFrames(u.Base() + "/view/" + host.Token)("pressed")
	e2e.Contains(t, "the phone's frames", heard, "pressed")
	link := u.ConnectPTY(py)
	link.Await("pressed")
	link.Press("kept + 3000\r")
	link.Await("3041")
	window := u.Attach(90, 20, "3041", py)
	window.Press("kept + 4000\r")
	window.Await("4041")
	e2e.Equal(t, "the host", u.Status(py).PID, host.PID)

	u.OK("send", py, "exit(7)", "--enter")
	e2e.Equal(t, "the exit code in the event", e2e.ExitCode(events.Await("exited").ExitCode), 7)
	u.AwaitExit(py)
	u.OK("revive", py)
	e2e.Equal(t, "a turn in a new host", u.Turn(py, "6 * 7").Output, "42")
	e2e.Contains(t, "the old host's output", u.OK("tail", py), "kept = 41")
}
