package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"localterm/host/remote/loopback"
)

func remoteCases() []benchCase {
	return []benchCase{{"remote", "a turn over a shared ssh connection, against `ssh true` over it", measureRemoteTurn}}
}

// Both ends have the lab's state folder, so that it cleans up the session.
func measureRemoteTurn(l *lab) ([]result, error) {
	python, err := output(exec.CommandContext(l.ctx, "python3", "-c", "import sys; print(sys.executable, end='')"))
	if err != nil {
		return nil, err
	}
	server, err := loopback.Start(l.dir, l.dir, []string{"LOCALTERM_HOME=" + l.path("state"), "PATH=" + filepath.Dir(l.binary) + ":" + os.Getenv("PATH")})
	if err != nil {
		return nil, err
	}
	defer server.Close()
	ssh := server.SharedSSH()
	_, err = l.localterm(append([]string{"remote", "add", "box", "--"}, ssh...)...)
	if err := cmp.Or(err, l.startOurs("py", python, "-q")); err != nil {
		return nil, err
	}
	medians, err := race(200,
		timed(func(round int) error {
			return expect(fmt.Sprintln(round + 1000000))(l.localterm("turn", "box:py", fmt.Sprintf("%d+1000000", round)))
		}),
		timed(func(int) error { return expect("")(output(l.command(ssh[0], append(ssh[1:], "true")...))) }))
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("remote turn, over ssh's %.1f ms", milliseconds(medians[1]))
	return []result{{work: work, unit: "ms", ours: milliseconds(medians[0] - medians[1]), target: atMost(30)}}, nil
}
