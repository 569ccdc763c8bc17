package cli

import (
	"cmp"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/wire"
)

// timeoutStatus is what timeout(1) exits with.
const timeoutStatus = 124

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
		&cli.Int64Flag{Name: "output-limit-bytes", Value: wire.DefaultExecBytes, Usage: "keep the first `N` bytes of output"},
		switchFlag("stdin", "read COMMAND from standard input"), jsonFlag(),
	}
}

func execRequest(c *cli.Context, command []byte) (wire.ExecRequest, error) {
	timeout, err := secondsOf(c, wire.MaxExecTimeout.Milliseconds())
	request := wire.ExecRequest{Command: command, TimeoutMS: timeout, OutputLimit: int(c.Int64("output-limit-bytes")), Key: c.String("key")}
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
	result, warnings, err := client.ExecOnce(ctx, home, spec, request)
	if warn(warnings); err != nil {
		return err
	}
	return printExec(c, result)
}

func sessionExecCommand() *cli.Command {
	return &cli.Command{
		Name: "exec", Usage: "have the session's shell run a command, and exit with its code", ArgsUsage: "ID COMMAND",
		Description: "localterm session exec work 'cd src && pwd'",
		Flags:       append(execFlags(), keyFlag()),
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
	if result.Output != "" {
		if err := printLines(result.Output); err != nil {
			return err
		}
	}
	if result.Truncated {
		note("note: the output was truncated at %d bytes; --output-limit-bytes raises that", c.Int64("output-limit-bytes"))
	}
	if result.SessionEnded {
		note("note: the session has ended")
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
