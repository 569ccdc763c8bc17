package session_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// editRecord replaces text in a session's meta.json.
func editRecord(u *e2e.User, id, old, replacement string) {
	u.Helper()
	record, err := os.ReadFile(u.File(id, "meta.json"))
	u.Must(err)
	e2e.Contains(u, "record", string(record), old)
	u.Must(os.WriteFile(u.File(id, "meta.json"), []byte(strings.ReplaceAll(string(record), old, replacement)), 0o600))
}

func TestLostHostHarmsNobody(t *testing.T) {
	u := e2e.NewUser(t)
	lost, other := u.Script("seq 500; exec cat"), u.StartBash()
	u.AwaitText(lost, "500")
	victim, bystander := u.Status(lost), u.Status(other)
	u.Must(syscall.Kill(victim.PID, syscall.SIGKILL))
	u.AwaitExit(lost)
	// Its pids now belong to other processes.
	editRecord(u, lost, fmt.Sprint(victim.PID, ","), fmt.Sprint(bystander.PID, ","))
	editRecord(u, lost, fmt.Sprint(victim.ChildPID, ","), fmt.Sprint(bystander.ChildPID, ","))
	u.OK("kill", lost)

	s := u.Status(lost)
	e2e.Equal(t, "outcome", s.Status+" "+s.Reason, "exited lost")
	e2e.Equal(t, "output", u.OK("tail", lost, "--lines", "999"), e2e.Numbered("%d", 500))
	e2e.Equal(t, "the other session", u.Turn(other, "echo fine").Output, "fine")
}

func TestStoppedHostsAreListedAndKept(t *testing.T) {
	u := e2e.NewUser(t)
	var stopped []e2e.Session
	for range 5 {
		id := u.Script("echo hello; exec cat")
		u.AwaitText(id, "hello")
		stopped = append(stopped, u.Status(id))
		u.Must(syscall.Kill(stopped[len(stopped)-1].PID, syscall.SIGSTOP))
	}
	listed := e2e.Ask[[]e2e.Session](u, "list")
	e2e.Equal(t, "sessions", len(listed), 5)
	for _, s := range listed {
		e2e.Equal(t, "state", s.Status+" "+s.Ready, "running unknown")
		e2e.Contains(t, "warning", s.Warning, "does not answer")
	}
	u.OK("kill", stopped[0].ID)
	u.Must(syscall.Kill(stopped[1].PID, syscall.SIGCONT))
	u.OK("send", stopped[1].ID, "awake", "--enter")
	u.AwaitText(stopped[1].ID, "awake\nawake")
}

func TestSessionOutlivesItsLauncherAndItsBinary(t *testing.T) {
	u := e2e.NewUser(t)
	launcher := u.Command("sh", "-c", `cp "$0" old && ./old run --name s sh && rm old && kill -KILL 0`, e2e.Binary)
	launcher.SysProcAttr.Setsid = true
	e2e.Equal(t, "the launcher's end", fmt.Sprint(launcher.Run()), "signal: killed")
	e2e.Equal(t, "output", u.Turn("s", "echo alive").Output, "alive")
}

func TestLongPathsWorkAndFilesArePrivate(t *testing.T) {
	u := e2e.NewUser(t).Unprivileged()
	u.State = filepath.Join(u.Home, strings.Repeat("d", 150))
	name := strings.Repeat("n", 60)
	u.Start("--name", name, "sh")
	e2e.Equal(t, "output", u.Turn(name, "echo deep").Output, "deep")
	u.OK("message", name, "hello")
	u.Must(filepath.Walk(u.State, func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestUnreadableRecordIsAWarning(t *testing.T) {
	u := e2e.NewUser(t)
	good, bad := u.Start("cat"), u.Start("true")
	u.AwaitExit(bad)
	editRecord(u, bad, "{", "garbage")
	r := u.Try("list", "--json")
	if listed := e2e.Decode[[]e2e.Session](u, r.Stdout); r.Code != 0 || len(listed) != 1 || listed[0].ID != good {
		t.Error(r)
	}
	e2e.Contains(t, "warning", r.Stderr, bad)
	u.OK("rm", bad)
}

func TestOldSessionsAreCollected(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("true")
	u.AwaitExit(id)
	ended := e2e.Ask[struct {
		At int64 `json:"ended_at"`
	}](u, "status", id).At
	editRecord(u, id, fmt.Sprint(ended), fmt.Sprint(ended-25*3600*1000))
	e2e.Equal(t, "list", u.OK("list", "--json"), "[]")
	u.Fails(1, id, "tail", id)
}

func TestFullDiskStopsOnlyTheLog(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.StartBash()
	u.Turn(id, "echo before")
	u.LimitFiles(u.Status(id).PID, "20000")
	e2e.Equal(t, "output", u.Turn(id, "seq 20000").Output, e2e.Numbered("%d", 20000))
	e2e.Contains(t, "warning", u.Status(id).Warning, "the log has stopped")

	u.LimitFiles(u.Status(id).PID, "unlimited")
	testkit.Eventually(t, "the log to resume", func() bool {
		u.Turn(id, "echo after")
		return strings.Contains(u.Status(id).Warning, "gap")
	})
	u.Turn(id, "exit 5")
	s := u.Status(id)
	e2e.Equal(t, "exit code", e2e.ExitCode(s.ExitCode), 5)
	e2e.Contains(t, "warning", s.Warning, "gap")
	all := e2e.Ask[tail](u, "tail", id, "--since", "0")
	e2e.Contains(t, "log", all.Text, "before\n$ seq 20000\n1\n")
	e2e.Contains(t, "log", all.Text, "after\n$ exit 5")
	e2e.Equal(t, "dropped", all.Dropped, true)
}

func TestHostileOutputIsSurvived(t *testing.T) {
	u := e2e.NewUser(t)
	noise := make([]byte, 300<<10)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(noise) // it never fails
	var counts string
	for _, final := range "@ABCDEFGHIJKLMPSTXZ`abdefr" {
		counts += fmt.Sprintf("x\x1b[999999999%c", final)
	}
	u.Write("hostile", string(noise)+"\x18"+counts+"\x1b]0;"+strings.Repeat("t", 3<<20)+"\x18\x1bc")
	liveAndEnded(u, "stty raw -echo; cat hostile; printf survived", func(id, when string) {
		e2e.Equal(t, when+"last line", u.OK("tail", id, "--lines", "1"), "survived")
	})
}

func TestLogRollsUnderAFlood(t *testing.T) {
	u := e2e.NewUser(t)
	// Mostly a string that the emulator skips, which is the cheapest way to fill a log.
	u.Write("block", e2e.Numbered("%d", 500)+"\n\x1b]777;"+strings.Repeat("x", 1<<20)+"\a")
	id := u.Script(`stty raw -echo; for i in $(seq 35); do cat block; done | sed 's/$/\r/'; echo end`)
	u.AwaitExit(id)
	logs, _ := filepath.Glob(u.File(id, "scrollback*"))
	var size int64
	for _, path := range logs {
		info, err := os.Stat(path)
		u.Must(err)
		size += info.Size()
	}
	if size < 16<<20 || size > 33<<20 {
		t.Errorf("the log holds %d bytes", size)
	}
	e2e.Equal(t, "dropped", e2e.Ask[tail](u, "tail", id, "--since", "0", "--lines", "1").Dropped, true)
	e2e.Equal(t, "end", u.OK("tail", id, "--lines", "2"), "500\nend")
}
