package procs

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"localterm/registry/testkit"
)

// end ends the session, and returns the signal that the leader died of, or -1.
func (s session) end(grace time.Duration, spare func([]string) bool) syscall.Signal {
	s.t.Helper()
	if err := End(s.leader, grace, spare); err != nil {
		s.t.Fatal(err)
	}
	wantGone(s.t, s.leader)
	_ = s.cmd.Wait() // the status is returned
	return s.cmd.ProcessState.Sys().(syscall.WaitStatus).Signal()
}

func wantGone(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		if _, alive := inspect(pid); alive {
			t.Errorf("process %d %q is still alive", pid, Args(pid))
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

func TestEndAsksAnInteractiveShellAndItsJobs(t *testing.T) {
	t.Parallel()
	s := startBash(t, "-i")
	_, err := s.master.WriteString(`sleep 600 & echo $! >background
nohup sleep 600 >/dev/null 2>&1 & disown; echo $! >disowned
sh -c 'echo $$ >stopped; kill -STOP $$'
sh -c 'echo $$ >foreground; exec sleep 600'
`)
	if err != nil {
		t.Fatal(err)
	}
	jobs := []int{s.sleeperIn("background"), s.sleeperIn("disowned"), s.pidIn("stopped"), s.sleeperIn("foreground")}
	if s.end(testkit.Timeout, nil) == syscall.SIGKILL {
		t.Error("bash had to be killed")
	}
	wantGone(t, jobs...)
}

func TestEndKillsWhatIgnoresBeingAsked(t *testing.T) {
	t.Parallel()
	s := startBash(t, "-c", `trap '' TERM HUP; sleep 600 & echo $! >child; wait`)
	child := s.sleeperIn("child")
	const grace = 100 * time.Millisecond
	asked := time.Now()
	if got := s.end(grace, nil); got != syscall.SIGKILL {
		t.Errorf("the leader died of signal %d, want SIGKILL", got)
	}
	if waited := time.Since(asked); waited < grace {
		t.Errorf("it was killed after %v, before its %v of grace were over", waited, grace)
	}
	wantGone(t, child)
}

func TestEndLetsAHandlerFinish(t *testing.T) {
	t.Parallel()
	s := startBash(t, "-c", `trap 'sleep 0.1 && exit 7; exit 1' TERM; sleep 600 & echo $! >child; wait`)
	s.sleeperIn("child")
	s.end(testkit.Timeout, nil)
	if got := s.cmd.ProcessState.ExitCode(); got != 7 {
		t.Errorf("the program ended with %v, want its handler's exit status 7", s.cmd.ProcessState)
	}
}

// ownSession runs a script as the leader of a new session; macOS has no setsid program.
const ownSession = `own() { exec perl -MPOSIX -e 'setsid; exec @ARGV' sh -c "$@"; }; `

func TestEndFollowsDescendantsIntoOtherSessions(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "perl")
	// The stubborn one outlives its parents, so only its session still leads to it.
	s := startBash(t, "-c", ownSession+
		`own '(trap "" TERM HUP; exec sleep 600) & echo $! >stubborn; echo $$ >daemon; wait' & wait`)
	daemon, stubborn := s.pidIn("daemon"), s.sleeperIn("stubborn")
	s.end(100*time.Millisecond, nil)
	wantGone(t, daemon, stubborn)
}

func TestEndSparesOnlyChosenSubtreesInOtherSessions(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "perl")
	s := startBash(t, "-c", ownSession+`
		own 'sleep 600 & echo $! >spared-child; echo $$ >spared; wait' keep &
		own 'echo $$ >other; exec sleep 600' &
		sh -c 'echo $$ >same-session; sleep 600; :' keep`)
	spared, sparedChild := s.pidIn("spared"), s.sleeperIn("spared-child")
	t.Cleanup(func() { _ = End(spared, 0, nil) })
	doomed := []int{s.sleeperIn("other"), s.pidIn("same-session")}

	s.end(time.Second, func(argv []string) bool { return slices.Contains(argv, "keep") })
	wantGone(t, doomed...)
	for _, pid := range []int{spared, sparedChild} {
		if _, alive := inspect(pid); !alive {
			t.Errorf("process %d was not spared", pid)
		}
	}
}
