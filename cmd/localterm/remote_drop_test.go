package main_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

// later runs a verb beside the test, and returns the wait for its result.
func (u *user) later(args ...string) func() result {
	done := make(chan result, 1)
	go func() { done <- u.try(args...) }()
	return func() result { return <-done }
}

func TestDroppedLinkTypesNothingTwice(t *testing.T) {
	u := newUser(t)
	box := u.box()
	id := u.start("--on", "box", "--name", "work", "sh")
	for i, verb := range [][]string{{"turn"}, {"session", "exec"}} {
		count, gate := fmt.Sprint("count", i), fmt.Sprint("gate", i)
		result := u.later(append(verb, "box:work", fmt.Sprintf("echo ran >> %s; until [ -e %s ]; do sleep 0.02; done; echo $((6*7))", count, gate))...)
		testkit.Eventually(t, "the command to start", func() bool { return box.fileText(count) != "" })
		box.Cut()
		box.write(gate, "")
		box.ok("wait-idle", "work")
		box.Mend()
		r := result()
		equal(t, "exit code", r.code, 0)
		equal(t, "first line", strings.SplitN(r.stdout, "\n", 2)[0], "42")
		contains(t, "note", r.stderr, "the link to box dropped")
		equal(t, "runs", box.fileText(count), "ran\n")
	}
	equal(t, "the session", u.status(id).Status, "running")
}

// The verb has done its work there, and the link drops before the answer.
func TestLostAnswerRepeatsOnlyWhatIsSafe(t *testing.T) {
	u := newUser(t)
	// While the file is there, one link passes on the greeting's two lines and then nothing until the verb has ended.
	u.addRemote("flaky", []string{"sh", "-c", `rm drop 2>/dev/null || exec "$@"
		"$@" | { read -r blank; read -r hello; echo "$hello"; cat > /dev/null; }`, "sh"})
	id := u.script("cat > typed")
	for _, line := range [][]string{{"send", "flaky:" + id, "one", "--enter"}, {"session", "send-keys", "flaky:" + id, `two\n`}} {
		u.write("drop", "")
		r := u.try(line...)
		equal(t, "exit code", r.code, 0)
		contains(t, "note", r.stderr, "reconnecting")
	}
	for _, line := range [][]string{{"session", "press", "flaky:" + id, "three", "Enter"}, {"message", "flaky:" + id, "once"}, {"run", "--on", "flaky", "true"}} {
		u.write("drop", "")
		u.fails(1, "may or may not have taken effect", line...)
	}
	u.ok("send", id, "\x04")
	u.awaitExit(id)
	equal(t, "typed", u.fileText("typed"), "one\ntwo\nthree\n")
	equal(t, "messages", strings.Count(u.ok("inbox", id, "--all"), "once"), 1)
	equal(t, "sessions", len(ask[[]session](u, "list")), 2)
}

func TestMessageThatALinkLosesStaysUndelivered(t *testing.T) {
	u := newUser(t)
	// This link carries the request, and is then dead both ways until the message has been sent into it.
	u.addRemote("flaky", []string{python(t, "python3"), "-c", `if True:
		import os, subprocess, sys
		if not os.path.exists('drop'): os.execvp(sys.argv[1], sys.argv[1:])
		far = subprocess.Popen(sys.argv[1:], stdin=-1, stdout=-1, bufsize=0)
		os.write(1, far.stdout.readline() + far.stdout.readline())
		far.stdin.write(os.read(0, 65536))
		far.stdout.readline()
		far.communicate()`})
	id := u.start("cat")
	u.ok("message", id, "do not lose me")
	u.write("drop", "")
	u.fails(1, "dropped", "inbox", "flaky:"+id)
	contains(t, "inbox", u.ok("inbox", id), "do not lose me")
}

func TestFollowersResumeAfterADrop(t *testing.T) {
	u := newUser(t)
	box := u.box()
	id := u.script(`stty -echo -onlcr; printf 'first\r\n'; read -r go; seq 3000 | sed 's/$/\r/'; read -r go; printf last`, "--on", "box", "--name", "log")
	box.awaitText("log", "first")
	lines, raw, messages := u.background("tail", "-f", "box:log"), u.background("tail", "-f", "--raw", id), u.background("inbox", "--watch", id)
	u.ok("message", id, "before")
	equal(t, "line", lines.line(), "first")
	equal(t, "raw line", raw.line(), "first\r")
	contains(t, "message", messages.line(), "before")

	box.Cut()
	box.ok("send", "log", "\n")
	box.awaitText("log", "3000")
	box.ok("message", "log", "meanwhile")
	// The name comes to mean another session, which the follower must not take up.
	box.ok("session", "rename", "log", "old")
	box.start("--name", "log", "cat")
	box.Mend()
	for i := 1; i <= 3000 && !t.Failed(); i++ {
		equal(t, "line", lines.line(), fmt.Sprint(i))
		equal(t, "raw line", raw.line(), fmt.Sprint(i, "\r"))
	}
	message := messages.line()
	if strings.Contains(message, "before") { // the cut took its receipt
		message = messages.line()
	}
	contains(t, "message", message, "meanwhile")

	u.ok("send", id, "\n")
	for follower, want := range map[*background]string{lines: "last\n", raw: "last"} {
		rest, code := follower.wait()
		equal(t, "the rest", rest, want)
		equal(t, "exit code", code, 0)
	}
}

func TestAttachResumesAfterADrop(t *testing.T) {
	u := newUser(t)
	box := u.box()
	id := u.start("--on", "box", "--name", "work", "--env", "PS1=far>", "sh")
	w := u.attach(90, 20, "far>", "box:work")
	w.press("echo $((6*7))\r")
	w.await("42")
	box.awaitSize("work", 90, 20)

	box.Cut()
	w.await("reconnecting")
	w.resize(80, 15)
	box.turn("work", "echo $((7*7))")
	box.Mend()
	if screen := w.await("49"); strings.Contains(screen, "reconnecting") || strings.Count(screen, "42") != 1 {
		t.Errorf("the screen after the drop:\n%s", screen)
	}
	w.press("echo $((8*8))\r")
	w.await("64")
	box.awaitSize("work", 80, 15)

	box.Cut()
	w.await("reconnecting")
	w.press(detachKey)
	w.await("[detached from " + id + "]")
	equal(t, "exit code", w.left(), 0)
	box.Mend()

	w = u.attach(80, 15, "64", id)
	box.Cut()
	w.await("reconnecting")
	box.ok("wait-idle", "work")
	box.ok("send", "work", "exit 3", "--enter")
	box.awaitExit("work")
	box.Mend()
	equal(t, "exit code of a session that has ended meanwhile", w.left(), 3)
}

func TestAnswerThatIsNotPrintedStaysUndelivered(t *testing.T) {
	u := newUser(t)
	u.addRemote("me", []string{"env"})
	for _, machine := range []string{"", "me:"} {
		id := u.start("cat")
		asker := u.script("localterm ask " + machine + id + " 'go on?' --wait >/dev/full")
		testkit.Eventually(t, "the question", func() bool { return u.ok("inbox", id, "--all") != "" })
		u.ok("message", id, "do not lose me")
		equal(t, "exit code", exitCode(u.awaitExit(asker).ExitCode), 1)
		testkit.Eventually(t, "the answer to be put back", func() bool { return strings.Contains(u.ok("inbox", id), "do not lose me") })
	}
}

func TestQuestionIsAskedOnceAcrossADrop(t *testing.T) {
	u := newUser(t)
	box := u.box()
	id := u.start("--on", "box", "--name", "work", "cat")
	// A copy of the link's output shows when the caller has been given the mark.
	u.addRemote("seen", slices.Concat([]string{"bash", "-c", `exec "$@" > >(tee -a said)`, "bash"}, box.SharedSSH()))
	u.write("said", "")
	asked := u.later("ask", "seen:work", "go on?", "--wait")
	testkit.Eventually(t, "the mark", func() bool { return strings.Contains(u.fileText("said"), "m\x00\x00\x00") })
	box.Cut()
	box.Mend()
	u.ok("message", id, "yes")
	r := asked()
	equal(t, "answer", fmt.Sprint(r.stdout, r.code), "yes\n0")
	contains(t, "note", r.stderr, "reconnecting")
	equal(t, "questions", strings.Count(box.ok("inbox", "work", "--all"), "go on?"), 1)
}

func TestTurnWhoseProgramEndsDuringADropMayHaveRun(t *testing.T) {
	u := newUser(t)
	box := u.box()
	id := u.start("--on", "box", "--name", "work", "sh")
	turned := u.later("turn", id, "echo ran > count; until [ -e gate ]; do sleep 0.02; done; exit")
	testkit.Eventually(t, "the command to start", func() bool { return box.fileText("count") != "" })
	box.Cut()
	box.write("gate", "")
	box.awaitExit("work")
	box.Mend()
	r := turned()
	equal(t, "exit code", r.code, 1)
	matches(t, "error", r.stderr, "the text may have run.*`localterm tail "+id+"`")
	u.fails(1, "or start another", "turn", id, "true")
}
