package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// olderCommit is the earliest build whose hosts this one must drive.
const olderCommit = "1ba46b8"

// buildOlder builds as scripts/build does, so that the compiled dependencies are shared, but without the desktop page.
func buildOlder(t *testing.T) (path string) {
	if err := exec.Command("git", "cat-file", "-e", olderCommit+"^{commit}").Run(); err != nil {
		t.Skipf("this checkout's history lacks %s: %v", olderCommit, err)
	}
	dir := t.TempDir()
	build := exec.Command("sh", "-ec", `git -C ../.. archive -o "$2/source.tar" "$1"; cd "$2"; tar -xf source.tar
		CGO_ENABLED=0 go build -tags urfave_cli_no_docs -trimpath -buildvcs=false -ldflags '-s -w' -o older ./cmd/localterm`, "sh", olderCommit, dir)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", olderCommit, err, out)
	}
	return filepath.Join(dir, "older")
}

func TestSessionsOfAnOlderBuildGoOn(t *testing.T) {
	u := newUser(t)
	older := buildOlder(t)
	before := func(args ...string) string {
		u.Helper()
		r := u.finish(u.command(older, args...))
		if r.code != 0 {
			u.Fatal(r)
		}
		return strings.TrimSpace(r.stdout)
	}
	u.stopAfterwards()
	before("start")
	py := before("run", "--name", "py", "--", python(t, "python3"))
	before("turn", py, "kept = 41")
	before("message", py, "from before")
	before("session", "new", "--name", "shell")
	before("session", "exec", "shell", "KEPT=yes")
	before("automation", "add", "job", "--webhook", "--session", "py", "--text", "kept * 2")
	host, oldSupervisor := u.status(py), u.supervisor().PID
	if runtime.GOOS == "linux" {
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", host.PID))
		equal(t, "the host's program", filepath.Base(program), "older")
	}

	// The new CLI, while the old supervisor still runs.
	equal(t, "a turn", u.turn("py", "kept + 1").Output, "42")
	u.fails(1, "cannot continue a turn", "turn", "py", "--continue")
	contains(t, "what it does not know", u.ok("turn", "py", "1", "--json"), `"earlier":null`)
	u.execGives("shell", "echo $KEPT", "yes", 0)
	contains(t, "the inbox", u.ok("inbox", "py"), "from before")
	u.ok("session", "resize", "py", "--cols", "90", "--rows", "20")
	u.ok("session", "press", "py", "'pre'+'ssed'", "Enter")
	u.ok("wait", "py", "--text", "pressed")
	contains(t, "the screen", u.ok("session", "capture", "py"), "kept = 41")
	contains(t, "the recording", u.ok("export", "py"), "kept = 41")
	contains(t, "an automation", u.ok("automation", "run", "job", "--wait"), "82")
	contains(t, "a new host, seen by the old supervisor", u.api(200, "GET", "/api/sessions/"+u.start("cat")+"/tail", ""), `"cursor"`)

	u.ok("restart")
	equal(t, "the supervisor is new", u.supervisor().PID != oldSupervisor, true)
	events := u.followEvents("")
	contains(t, "a turn over HTTP", u.api(200, "POST", "/api/sessions/py/turn", `{"text":"kept + 2"}`), `"output":"43"`)
	contains(t, "an automation", u.ok("automation", "run", "job", "--wait"), "82")
	u.answers(200, u.base()+"/view/"+host.Token)
	heard, _ := u.readFrames(u.base() + "/view/" + host.Token)("pressed")
	contains(t, "the phone's frames", heard, "pressed")
	link := u.connectPTY(py)
	link.await("pressed")
	link.press("kept + 3000\r")
	link.await("3041")
	window := u.attach(90, 20, "3041", py)
	window.press("kept + 4000\r")
	window.await("4041")
	equal(t, "the host", u.status(py).PID, host.PID)

	u.ok("send", py, "exit(7)", "--enter")
	equal(t, "the exit code in the event", exitCode(events.await("exited").ExitCode), 7)
	u.awaitExit(py)
	u.ok("revive", py)
	equal(t, "a turn in a new host", u.turn(py, "6 * 7").Output, "42")
	contains(t, "the old host's output", u.ok("tail", py), "kept = 41")
}
