package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/creack/pty"

	"localterm/host/ready"
	"localterm/registry"
)

const (
	probeTimeout = 10 * time.Second
	withoutProbe = ", so turns end on prompt marks or quiet"
	giveUntil    = "give `turn` an --until where a program may be silent for long"
)

func checkProbe(context.Context, registry.Home) []Finding {
	state, err := probeReader()
	mode := os.Getenv("LOCALTERM_PROBE")
	switch {
	case err != nil:
		return failure("no program can be started on a terminal: "+err.Error(), "see that /dev/pts is mounted, that kernel.pty.max is not reached, and that sh runs")
	case state == ready.Prompt:
		return passed("the kernel tells when a program waits for input")
	case mode == "off", mode == "cpu":
		return warning("LOCALTERM_PROBE is "+mode+withoutProbe, "unset LOCALTERM_PROBE")
	case runtime.GOOS != "linux":
		return warning("this system has no readiness probe"+withoutProbe, giveUntil)
	}
	return warning(fmt.Sprintf("a shell that waits for input reads as %s%s", state, withoutProbe),
		"let processes read their children's /proc/PID/syscall: kernel.yama.ptrace_scope must be 0 or 1, and a sandbox may hide it. Or "+giveUntil)
}

// probeReader does as a host would, to a shell that waits for a line.
func probeReader() (ready.State, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return "", err
	}
	defer master.Close()
	defer slave.Close()
	shell, _ := exec.LookPath("sh")
	reader := exec.Command(cmp.Or(shell, "/bin/sh"), "-c", "read line")
	reader.Stdin = slave
	reader.Env = []string{}
	reader.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := reader.Start(); err != nil {
		return "", err
	}
	defer func() {
		_ = reader.Process.Kill() // it is ours until it is waited for
		_ = reader.Wait()
	}()
	prober := ready.New(int(master.Fd()), int(slave.Fd()), reader.Process.Pid)
	for began := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		state := prober.Probe()
		if state == ready.Prompt || state == ready.Unknown || time.Since(began) > probeTimeout {
			return state, nil
		}
	}
}
