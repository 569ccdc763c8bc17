package programs

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"localterm/host/remote/loopback"
	"localterm/host/shell"
)

// runThrough makes the instance's command that of a relay.
func (in *Instance) runThrough(program string, args ...string) error {
	path, err := find(program)
	in.Argv = append([]string{path}, args...)
	return err
}

// shellCommand is the instance's command as a line for sh.
func (in *Instance) shellCommand() string {
	words := []string{"exec"}
	for _, arg := range in.Argv {
		words = append(words, shell.POSIX.Quote(arg))
	}
	return strings.Join(words, " ")
}

// behindSSH goes through an sshd of its own, over a link with this round-trip time.
func behindSSH(roundTrip time.Duration) func(*Instance) error {
	return func(in *Instance) error {
		if !exists(loopback.Daemon) {
			return missing("sshd")
		}
		server, err := loopback.Start(in.Home, in.Home, in.Env)
		if err != nil {
			return err
		}
		in.onClose(server.Close)
		options := []string{"-t"}
		if roundTrip > 0 {
			link, err := startSlowLink(server.Address(), roundTrip/2)
			if err != nil {
				return err
			}
			in.onClose(link.close)
			options = append(options, "-p", fmt.Sprint(link.port()))
		}
		ssh := append(server.SSH(options...), in.shellCommand())
		return in.runThrough(ssh[0], ssh[1:]...)
	}
}

// behindSudo relies on use_pty, which Debian's sudoers sets and no flag can.
func behindSudo(in *Instance) error {
	err := in.runThrough("sudo", slices.Concat([]string{"-n", "env", "HOME=" + in.Home, "LANG=" + shell.UTF8Locale()}, in.Argv)...)
	if err != nil {
		return err
	}
	settings, err := exec.Command(in.Argv[0], "-n", "-l").CombinedOutput()
	if err != nil {
		return fmt.Errorf("sudo -l: %w: %s", err, settings)
	}
	usesPTY := bytes.Contains(settings, []byte("use_pty")) && !bytes.Contains(settings, []byte("!use_pty"))
	if !usesPTY {
		return missing("a sudo with use_pty")
	}
	return nil
}

func behindSu(in *Instance) error {
	if runtime.GOOS == "darwin" {
		return missing("a su with -P")
	}
	return in.runThrough("su", "-P", "--preserve-environment", "-c", in.shellCommand())
}

func behindScript(in *Instance) error {
	if runtime.GOOS == "darwin" { // BSD's has no -c
		return in.runThrough("script", "-q", "/dev/null", "/bin/sh", "-c", in.shellCommand())
	}
	return in.runThrough("script", "-q", "-c", in.shellCommand(), "/dev/null")
}

func behindTmux(in *Instance) error {
	socket := filepath.Join(in.Home, "tmux.sock")
	const statusRight = `"box" %H:%M %d-%b-%y` // the default, but for the machine's name
	err := in.runThrough("tmux", "-S", socket, "-f", "/dev/null",
		"set", "-g", "status-right", statusRight, ";", "new-session", in.shellCommand())
	if err != nil {
		return err
	}
	killServer := exec.Command(in.Argv[0], "-S", socket, "kill-server")
	in.onClose(func() { _ = killServer.Run() }) // fails if it never started
	return nil
}
