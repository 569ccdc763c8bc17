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

func secondsFlag(defaultText string) cli.Flag {
	return &cli.Int64Flag{Name: "timeout", Usage: "give up after `N` seconds", DefaultText: defaultText}
}

// secondsOf is --timeout in milliseconds.
func secondsOf(c *cli.Context, mostMS int64) (int64, error) {
	return c.Int64("timeout") * 1000, cmp.Or(atLeast(c, 0, "timeout"), atMost(c, mostMS/1000, "timeout"))
}

func execFlags() []cli.Flag {
	return []cli.Flag{
		secondsFlag("120"),
		&cli.Int64Flag{Name: "output-limit-bytes", Value: wire.DefaultExecBytes, Usage: "keep the start and end of output past `N` bytes"},
		switchFlag("stdin", "read COMMAND from standard input"), jsonFlag(),
	}
}

func execRequest(c *cli.Context, command []byte) (wire.ExecRequest, error) {
	timeout, err := secondsOf(c, wire.MaxExecTimeout.Milliseconds())
	request := wire.ExecRequest{Command: command, TimeoutMS: timeout, OutputLimit: int(c.Int64("output-limit-bytes")), Key: c.String("key"), Nested: c.Bool("nested")}
	return request, cmp.Or(err, atLeast(c, 1, "output-limit-bytes"))
}

func execCommand() *cli.Command {
	return &cli.Command{
		Name: "exec", Usage: "run a command in a new shell on a terminal, and exit with its code", ArgsUsage: "COMMAND",
		Description: "localterm exec 'make test 2>&1 | tail -20' --timeout 600",
		Flags:       append(shellFlags(), execFlags()...),
		Action:      execOnce,
	}
}

func execOnce(c *cli.Context) error {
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
	warn(warnings)
	if err != nil {
		return err
	}
	return printExec(c, result)
}

func sessionExecCommand() *cli.Command {
	return &cli.Command{
		Name: "exec", Usage: "have the session's shell run a command, and exit with its code", ArgsUsage: "ID COMMAND",
		Description: "localterm session exec work 'cd src && pwd'",
		Flags:       append(execFlags(), keyFlag(), switchFlag("nested", "the prompt is that of a POSIX shell behind ssh, docker or kubectl")),
		Action: func(c *cli.Context) error {
			command, err := textArgument(c, "ID", "COMMAND")
			if err != nil {
				return err
			}
			request, err := execRequest(c, command)
			if err != nil {
				return err
			}
			session, err := find(c.Args().First())
			if err != nil {
				return err
			}
			result, err := session.Exec(c.Context, request)
			if err != nil {
				return err
			}
			return printExec(c, result)
		},
	}
}

func printExec(c *cli.Context, result client.Exec) error {
	if c.Bool("json") {
		return printJSON(result)
	}
	printEarlier(result.Earlier)
	if _, err := stdout.Write(result.Written); err != nil {
		return err
	}
	// A note, or the person's next prompt, must not be joined to an unfinished line.
	hasNote := result.Truncated || result.SessionEnded || result.TimedOut || result.WaitingForInput
	if len(result.Written) > 0 && !bytes.HasSuffix(result.Written, []byte{'\n'}) && (hasNote || isTerminal(os.Stdout)) {
		note("")
	}
	if result.Truncated {
		note("note: the output was truncated at %d bytes; --output-limit-bytes raises that", c.Int64("output-limit-bytes"))
	}
	if result.SessionEnded {
		note("note: the session has ended")
	}
	if result.WaitingForInput {
		note("note: the command is waiting for input, and goes on in session %[1]s: answer with `localterm turn %[1]s TEXT` "+
			"(a password: `localterm send %[1]s --secret NAME`), or end it with `localterm session press %[1]s Ctrl-C`", result.SessionID)
		return exitStatus(waitingStatus)
	}
	if result.TimedOut {
		note("error: the command timed out after %d ms and was interrupted; raise --timeout", result.DurationMS)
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
