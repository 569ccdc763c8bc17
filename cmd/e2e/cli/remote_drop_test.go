package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestDroppedLinkTypesNothingTwice(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	id := u.Start("--on", "box", "--name", "work", "sh")
	for i, verb := range [][]string{{"turn"}, {"session", "exec"}} {
		count, gate := fmt.Sprint("count", i), fmt.Sprint("gate", i)
		result := u.Later(append(verb, "box:work", fmt.Sprintf("echo ran >> %s; until [ -e %s ]; do sleep 0.02; done; echo $((6*7))", count, gate))...)
		testkit.Eventually(t, "the command to start", func() bool { return box.FileText(count) != "" })
		box.Cut()
		box.Write(gate, "")
		box.OK("wait-idle", "work")
		box.Mend()
		r := result()
		e2e.Equal(t, "exit code", r.Code, 0)
		e2e.Equal(t, "first line", strings.SplitN(r.Stdout, "\n", 2)[0], "42")
		e2e.Contains(t, "note", r.Stderr, "the link to box dropped")
		e2e.Equal(t, "runs", box.FileText(count), "ran\n")
	}
	e2e.Equal(t, "the session", u.Status(id).Status, "running")
}

// The verb has done its work there, and the link drops before the answer.
func TestLostAnswerRepeatsOnlyWhatIsSafe(t *testing.T) {
	u := e2e.NewUser(t)
	// While the file is there, one link passes on the greeting's two lines and then nothing until the verb has ended.
	u.AddRemote("flaky", []string{"sh", "-c", `rm drop 2>/dev/null || exec "$@"
		"$@" | { read -r blank; read -r hello; echo "$hello"; cat > /dev/null; }`, "sh"})
	id := u.Script("cat > typed")
	for _, line := range [][]string{{"send", "flaky:" + id, "one", "--enter"}, {"session", "send-keys", "flaky:" + id, `two\n`}} {
		u.Write("drop", "")
		r := u.Try(line...)
		e2e.Equal(t, "exit code", r.Code, 0)
		e2e.Contains(t, "note", r.Stderr, "reconnecting")
	}
	for _, line := range [][]string{{"session", "press", "flaky:" + id, "three", "Enter"}, {"message", "flaky:" + id, "once"}, {"run", "--on", "flaky", "true"}} {
		u.Write("drop", "")
		u.Fails(1, "may or may not have taken effect", line...)
	}
	u.OK("send", id, "\x04")
	u.AwaitExit(id)
	e2e.Equal(t, "typed", u.FileText("typed"), "one\ntwo\nthree\n")
	e2e.Equal(t, "messages", strings.Count(u.OK("inbox", id, "--all"), "once"), 1)
	e2e.Equal(t, "sessions", len(e2e.Ask[[]e2e.Session](u, "list")), 2)
}

func TestMessageThatALinkLosesStaysUndelivered(t *testing.T) {
	u := e2e.NewUser(t)
	// This link carries the request, and is then dead both ways until the message has been sent into it.
	u.AddRemote("flaky", []string{e2e.Python(t, "python3"), "-c", `if True:
		import os, subprocess, sys
		if not os.path.exists('drop'): os.execvp(sys.argv[1], sys.argv[1:])
		far = subprocess.Popen(sys.argv[1:], stdin=-1, stdout=-1, bufsize=0)
		os.write(1, far.stdout.readline() + far.stdout.readline())
		far.stdin.write(os.read(0, 65536))
		far.stdout.readline()
		far.communicate()`})
	id := u.Start("cat")
	u.OK("message", id, "do not lose me")
	u.Write("drop", "")
	u.Fails(1, "dropped", "inbox", "flaky:"+id)
	e2e.Contains(t, "inbox", u.OK("inbox", id), "do not lose me")
}

func TestFollowersResumeAfterADrop(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	id := u.Script(`stty -echo -onlcr; printf 'first\r\n'; read -r go; seq 3000 | sed 's/$/\r/'; read -r go; printf last`, "--on", "box", "--name", "log")
	box.AwaitText("log", "first")
	lines, raw, messages := u.Background("tail", "-f", "box:log"), u.Background("tail", "-f", "--raw", id), u.Background("inbox", "--watch", id)
	u.OK("message", id, "before")
	e2e.Equal(t, "line", lines.Line(), "first")
	e2e.Equal(t, "raw line", raw.Line(), "first\r")
	e2e.Contains(t, "message", messages.Line(), "before")

	box.Cut()
	box.OK("send", "log", "\n")
	box.AwaitText("log", "3000")
	box.OK("message", "log", "meanwhile")
	// The name comes to mean another session, which the follower must not take up.
	box.OK("session", "rename", "log", "old")
	box.Start("--name", "log", "cat")
	box.Mend()
	for i := 1; i <= 3000 && !t.Failed(); i++ {
		e2e.Equal(t, "line", lines.Line(), fmt.Sprint(i))
		e2e.Equal(t, "raw line", raw.Line(), fmt.Sprint(i, "\r"))
	}
	message := messages.Line()
	if strings.Contains(message, "before") { // the cut took its receipt
		message = messages.Line()
	}
	e2e.Contains(t, "message", message, "meanwhile")

	u.OK("send", id, "\n")
	for follower, want := range map[*e2e.Background]string{lines: "last\n", raw: "last"} {
		rest, code := follower.Wait()
		e2e.Equal(t, "the rest", rest, want)
		e2e.Equal(t, "exit code", code, 0)
	}
}

func TestAttachResumesAfterADrop(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	id := u.Start("--on", "box", "--name", "work", "--env", "PS1=far>", "sh")
	w := u.Attach(90, 20, "far>", "box:work")
	w.Press("echo $((6*7))\r")
	w.Await("42")
	box.AwaitSize("work", 90, 20)

	box.Cut()
	w.Await("reconnecting")
	w.Resize(80, 15)
	box.Turn("work", "echo $((7*7))")
	box.Mend()
	if screen := w.Await("49"); strings.Contains(screen, "reconnecting") || strings.Count(screen, "42") != 1 {
		t.Errorf("the screen after the drop:\n%s", screen)
	}
	w.Press("echo $((8*8))\r")
	w.Await("64")
	box.AwaitSize("work", 80, 15)

	box.Cut()
	w.Await("reconnecting")
	w.Press(e2e.DetachKey)
	w.Await("[detached from " + id + "]")
	e2e.Equal(t, "exit code", w.Left(), 0)
	box.Mend()

	w = u.Attach(80, 15, "64", id)
	box.Cut()
	w.Await("reconnecting")
	box.OK("wait-idle", "work")
	box.OK("send", "work", "exit 3", "--enter")
	box.AwaitExit("work")
	box.Mend()
	e2e.Equal(t, "exit code of a session that has ended meanwhile", w.Left(), 3)
}

func TestAnswerThatIsNotPrintedStaysUndelivered(t *testing.T) {
	testkit.NeedLinux(t, "/dev/full")
	u := e2e.NewUser(t)
	u.AddRemote("me", []string{"env"})
	for _, machine := range []string{"", "me:"} {
		id := u.Start("cat")
		asker := u.Script("localterm ask " + machine + id + " 'go on?' --wait >/dev/full")
		testkit.Eventually(t, "the question", func() bool { return u.OK("inbox", id, "--all") != "" })
		u.OK("message", id, "do not lose me")
		e2e.Equal(t, "exit code", e2e.ExitCode(u.AwaitExit(asker).ExitCode), 1)
		testkit.Eventually(t, "the answer to be put back", func() bool { return strings.Contains(u.OK("inbox", id), "do not lose me") })
	}
}

func TestQuestionIsAskedOnceAcrossADrop(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	id := u.Start("--on", "box", "--name", "work", "cat")
	// A copy of the link's output shows when the caller has been given the mark.
	u.AddRemote("seen", slices.Concat([]string{"bash", "-c", `exec "$@" > >(tee -a said)`, "bash"}, box.SharedSSH()))
	u.Write("said", "")
	asked := u.Later("ask", "seen:work", "go on?", "--wait")
	testkit.Eventually(t, "the mark", func() bool { return strings.Contains(u.FileText("said"), "m\x00\x00\x00") })
	box.Cut()
	box.Mend()
	u.OK("message", id, "yes")
	r := asked()
	e2e.Equal(t, "answer", fmt.Sprint(r.Stdout, r.Code), "yes\n0")
	e2e.Contains(t, "note", r.Stderr, "reconnecting")
	e2e.Equal(t, "questions", strings.Count(box.OK("inbox", "work", "--all"), "go on?"), 1)
}

func TestTurnWhoseProgramEndsDuringADropMayHaveRun(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	id := u.Start("--on", "box", "--name", "work", "sh")
	turned := u.Later("turn", id, "echo ran > count; until [ -e gate ]; do sleep 0.02; done; exit")
	testkit.Eventually(t, "the command to start", func() bool { return box.FileText("count") != "" })
	box.Cut()
	box.Write("gate", "")
	box.AwaitExit("work")
	box.Mend()
	r := turned()
	e2e.Equal(t, "exit code", r.Code, 1)
	matches(t, "error", r.Stderr, "the text may have run.*`localterm tail "+id+"`")
	u.Fails(1, "or start another", "turn", id, "true")
}

func TestRunAttachedOnARemote(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	w := u.InWindow(70, 20, "", "run", "--on", "box", "--attach", "--", "sh", "-c", "stty size; seq 2000; exit 7")
	e2e.Equal(t, "exit code of a quick program", w.Left(), 7)
	e2e.Contains(t, "its output", w.Text(), "20 70\n1\n2\n")

	args := []string{"run", "--on", "box", "--attach", "--name", "work", "--env", "PS1=far>", "--", "sh"}
	w = u.InWindow(70, 20, "far>", args...)
	w.AwaitTitle("box:work")
	joined := u.InWindow(70, 20, "far>", args...)
	e2e.Contains(t, "the second window", joined.Text(), "box:work is running already")
	box.Cut()
	w.Await("reconnecting")
	box.Turn("work", "echo $((7*7))")
	box.Mend()
	w.Await("49")
	w.Press("exit 3\r")
	e2e.Equal(t, "exit code", w.Left(), 3)
	e2e.Equal(t, "sessions there", len(e2e.Ask[[]e2e.Session](box.User, "list")), 2)
}
