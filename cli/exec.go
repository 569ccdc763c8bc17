package cli

import (
	"bytes"
	"cmp"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
)

const (
	timeoutStatus = 124 // as timeout(1) has it
	waitingStatus = 125 // the command asks for something
)

func execFlags() []cli.Flag {
	return []cli.Flag{
		secondsFlag("120"),
		&cli.Int64Flag{Name: "output-limit-bytes", Value: wire.DefaultExecBytes, Usage: "keep the start and end of output past `N` bytes"},
		switchFlag("stdin", "read COMMAND from standard input"),
		jsonFlag(),
	}
}

func execRequest(c *invocation, command []byte) (wire.ExecRequest, error) {
	timeout, err := timeoutInMS(c, wire.MaxExecTimeout)
	if err != nil {
		return wire.ExecRequest{}, err
	}
	if err := atLeast(c, 1, "output-limit-bytes"); err != nil {
		return wire.ExecRequest{}, err
	}
	return wire.ExecRequest{
		Command:     command,
		TimeoutMS:   timeout,
		OutputLimit: int(c.Int64("output-limit-bytes")),
		Key:         c.String("key"),
		Nested:      c.Bool("nested"),
	}, nil
}

func execVerb() *verb {
	return &verb{
		Name:        "exec",
		Usage:       "run a command in a new shell on a terminal, and exit with its code",
		ArgsUsage:   "COMMAND",
		Description: "localterm exec 'make test 2>&1 | tail -20' --timeout 600",
		Flags:       append(shellFlags(), execFlags()...),
		Remote:      &remoteRule{AfterDrop: giveUp},
		Progress:    execProgress,
		Completions: completions{"--on": remoteNames},
		Action:      execOnce,
	}
}

func execProgress(c *invocation) awaited {
	return awaited{"the command to end", cmp.Or(seconds(c, "timeout"), wire.DefaultTimeout)}
}

func execOnce(c *invocation) error {
	command, err := textArgument(c, "COMMAND")
	if err != nil {
		return err
	}
	request, err := execRequest(c, command)
	if err != nil {
		return err
	}
	home, spec, err := specOf(c)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	result, warnings, err := launch.ExecOnce(ctx, home, spec, request)
	c.warn(warnings)
	if err != nil {
		return err
	}
	return printExec(c, result)
}

func sessionExecVerb() *verb {
	return &verb{
		Name:        "exec",
		Usage:       "have the session's shell run a command, and exit with its code",
		ArgsUsage:   "ID COMMAND",
		Description: "localterm session exec work 'cd src && pwd'",
		Flags:       append(execFlags(), keyFlag(), switchFlag("nested", "the prompt is that of a POSIX shell behind ssh, docker or kubectl")),
		Remote:      &remoteRule{AfterDrop: repeat},
		Progress:    sessionExecProgress,
		Action:      execInSession,
	}
}

func execInSession(c *invocation) error {
	command, err := textArgument(c, "ID", "COMMAND")
	if err != nil {
		return err
	}
	request, err := execRequest(c, command)
	if err != nil {
		return err
	}
	session, err := c.findSession(c.Args().First())
	if err != nil {
		return err
	}
	result, err := session.Exec(c.Context, request)
	if err != nil {
		return err
	}
	return printExec(c, result)
}

func sessionExecProgress(c *invocation) awaited {
	return awaited{"the command in " + c.Args().First() + " to end", cmp.Or(seconds(c, "timeout"), wire.DefaultTimeout)}
}

func printExec(c *invocation, result client.Exec) error {
	if c.Bool("json") {
		return c.printJSON(result)
	}
	c.printEarlier(result.Earlier)
	if _, err := c.stdout.Write(result.Written); err != nil {
		return err
	}
	// A note, or the person's next prompt, must not be joined to an unfinished line.
	hasNote := result.Truncated || result.SessionEnded || result.TimedOut || result.WaitingForInput
	endsMidLine := len(result.Written) > 0 && !bytes.HasSuffix(result.Written, []byte{'\n'})
	if endsMidLine && (hasNote || isTerminal(os.Stdout)) {
		c.note("")
	}
	if result.Truncated {
		c.note("note: the output was truncated at %d bytes; --output-limit-bytes raises that", c.Int64("output-limit-bytes"))
	}
	if result.SessionEnded {
		c.note("note: the session has ended")
	}
	if result.WaitingForInput {
		c.note("note: the command is waiting for input, and goes on in session %[1]s: answer with `localterm turn %[1]s TEXT` "+
			"(a password: `localterm send %[1]s --secret NAME`), or end it with `localterm session press %[1]s Ctrl-C`", c.shownID(result.SessionID))
		return exitStatus(waitingStatus)
	}
	if result.TimedOut {
		c.note("error: the command timed out after %d ms and was interrupted; raise --timeout", result.DurationMS)
		return exitStatus(timeoutStatus)
	}
	return programStatus(result.ExitCode)
}

// programStatus ends the command with a program's exit code, or with 1 where that is not known.
func programStatus(code *int) error {
	if code == nil {
		return exitStatus(1)
	}
	return exitStatus(min(*code, 255))
}
