package main_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

func (u *user) awaitTitle(id, title string) {
	u.Helper()
	testkit.Eventually(u, "the title "+title, func() bool { return u.status(id).Title == title })
}

// editRecord replaces text in a session's meta.json.
func (u *user) editRecord(id, old, replacement string) {
	u.Helper()
	record, err := os.ReadFile(u.file(id, "meta.json"))
	u.must(err)
	contains(u, "record", string(record), old)
	u.must(os.WriteFile(u.file(id, "meta.json"), []byte(strings.ReplaceAll(string(record), old, replacement)), 0o600))
}

func TestLostHostHarmsNobody(t *testing.T) {
	u := newUser(t)
	lost, other := u.script("seq 500; exec cat"), u.startBash()
	u.awaitText(lost, "500")
	victim, bystander := u.status(lost), u.status(other)
	u.must(syscall.Kill(victim.PID, syscall.SIGKILL))
	u.awaitExit(lost)
	// Its pids now belong to other processes.
	u.editRecord(lost, fmt.Sprint(victim.PID, ","), fmt.Sprint(bystander.PID, ","))
	u.editRecord(lost, fmt.Sprint(victim.ChildPID, ","), fmt.Sprint(bystander.ChildPID, ","))
	u.ok("kill", lost)

	s := u.status(lost)
	equal(t, "outcome", s.Status+" "+s.Reason, "exited lost")
	equal(t, "output", u.ok("tail", lost, "--lines", "999"), numbered("%d", 500))
	equal(t, "the other session", u.turn(other, "echo fine").Output, "fine")
}

func TestStoppedHostsAreListedAndKept(t *testing.T) {
	u := newUser(t)
	var stopped []session
	for range 5 {
		id := u.script("echo hello; exec cat")
		u.awaitText(id, "hello")
		stopped = append(stopped, u.status(id))
		u.must(syscall.Kill(stopped[len(stopped)-1].PID, syscall.SIGSTOP))
	}
	listed := ask[[]session](u, "list")
	equal(t, "sessions", len(listed), 5)
	for _, s := range listed {
		equal(t, "state", s.Status+" "+s.Ready, "running unknown")
		contains(t, "warning", s.Warning, "does not answer")
	}
	u.ok("kill", stopped[0].ID)
	u.must(syscall.Kill(stopped[1].PID, syscall.SIGCONT))
	u.ok("send", stopped[1].ID, "awake", "--enter")
	u.awaitText(stopped[1].ID, "awake\nawake")
}

func TestSessionOutlivesItsLauncherAndItsBinary(t *testing.T) {
	u := newUser(t)
	launcher := u.command("sh", "-c", `cp "$0" old && ./old run --name s sh && rm old && kill -KILL 0`, binary)
	launcher.SysProcAttr.Setsid = true
	equal(t, "the launcher's end", fmt.Sprint(launcher.Run()), "signal: killed")
	equal(t, "output", u.turn("s", "echo alive").Output, "alive")
}

func TestLongPathsWorkAndFilesArePrivate(t *testing.T) {
	u := newUser(t).unprivileged()
	u.state = filepath.Join(u.home, strings.Repeat("d", 150))
	name := strings.Repeat("n", 60)
	u.start("--name", name, "sh")
	equal(t, "output", u.turn(name, "echo deep").Output, "deep")
	u.ok("message", name, "hello")
	u.must(filepath.Walk(u.state, func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestUnreadableRecordIsAWarning(t *testing.T) {
	u := newUser(t)
	good, bad := u.start("cat"), u.start("true")
	u.awaitExit(bad)
	u.editRecord(bad, "{", "garbage")
	r := u.try("list", "--json")
	if listed := decode[[]session](u, r.stdout); r.code != 0 || len(listed) != 1 || listed[0].ID != good {
		t.Error(r)
	}
	contains(t, "warning", r.stderr, bad)
	u.ok("rm", bad)
}

func TestOldSessionsAreCollected(t *testing.T) {
	u := newUser(t)
	id := u.start("true")
	u.awaitExit(id)
	ended := ask[struct {
		At int64 `json:"ended_at"`
	}](u, "status", id).At
	u.editRecord(id, fmt.Sprint(ended), fmt.Sprint(ended-25*3600*1000))
	equal(t, "list", u.ok("list", "--json"), "[]")
	u.fails(1, id, "tail", id)
}

// limitFiles makes a process's writes fail past this size, as on a full disk.
func (u *user) limitFiles(pid int, size string) {
	r := u.finish(u.command(testkit.Need(u, "prlimit"), "--pid", strconv.Itoa(pid), "--fsize="+size+":"))
	equal(u, r.String(), r.code, 0)
}

func TestFullDiskStopsOnlyTheLog(t *testing.T) {
	u := newUser(t)
	id := u.startBash()
	u.turn(id, "echo before")
	u.limitFiles(u.status(id).PID, "20000")
	equal(t, "output", u.turn(id, "seq 20000").Output, numbered("%d", 20000))
	contains(t, "warning", u.status(id).Warning, "the log has stopped")

	u.limitFiles(u.status(id).PID, "unlimited")
	testkit.Eventually(t, "the log to resume", func() bool {
		u.turn(id, "echo after")
		return strings.Contains(u.status(id).Warning, "gap")
	})
	u.turn(id, "exit 5")
	s := u.status(id)
	equal(t, "exit code", exitCode(s.ExitCode), 5)
	contains(t, "warning", s.Warning, "gap")
	all := ask[tail](u, "tail", id, "--since", "0")
	contains(t, "log", all.Text, "before\n$ seq 20000\n1\n")
	contains(t, "log", all.Text, "after\n$ exit 5")
	equal(t, "dropped", all.Dropped, true)
}

func TestHostileOutputIsSurvived(t *testing.T) {
	u := newUser(t)
	noise := make([]byte, 300<<10)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(noise) // it never fails
	var counts string
	for _, final := range "@ABCDEFGHIJKLMPSTXZ`abdefr" {
		counts += fmt.Sprintf("x\x1b[999999999%c", final)
	}
	u.write("hostile", string(noise)+"\x18"+counts+"\x1b]0;"+strings.Repeat("t", 3<<20)+"\x18\x1bc")
	u.liveAndEnded("stty raw -echo; cat hostile; printf survived", func(id, when string) {
		equal(t, when+"last line", u.ok("tail", id, "--lines", "1"), "survived")
	})
}

func TestLogRollsUnderAFlood(t *testing.T) {
	u := newUser(t)
	// Mostly a string that the emulator skips, which is the cheapest way to fill a log.
	u.write("block", numbered("%d", 500)+"\n\x1b]777;"+strings.Repeat("x", 1<<20)+"\a")
	id := u.script(`stty raw -echo; for i in $(seq 35); do cat block; done | sed 's/$/\r/'; echo end`)
	u.awaitExit(id)
	logs, _ := filepath.Glob(u.file(id, "scrollback*"))
	var size int64
	for _, path := range logs {
		info, err := os.Stat(path)
		u.must(err)
		size += info.Size()
	}
	if size < 16<<20 || size > 33<<20 {
		t.Errorf("the log holds %d bytes", size)
	}
	equal(t, "dropped", ask[tail](u, "tail", id, "--since", "0", "--lines", "1").Dropped, true)
	equal(t, "end", u.ok("tail", id, "--lines", "2"), "500\nend")
}
