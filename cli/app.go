// Package cli is sessions from a shell: it parses, calls the client, and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"localterm/registry"
)

// Main runs one command line and returns its exit status: 0, 1 for a failure, 2 for a usage error.
func Main(args []string) int { return runLine(context.Background(), args) }

func runLine(ctx context.Context, args []string) int {
	defer endWait()
	cli.VersionFlag = &cli.BoolFlag{Name: "version", Aliases: []string{"V"}, Usage: "print the version", DisableDefaultText: true}
	app := &cli.App{
		Name:  "localterm",
		Usage: "terminal sessions that outlive whoever started them",
		Description: "An ID is a session's id, any unique prefix of it, or its name; NAME:ID is one on a remote.\n\n" +
			"  localterm run --name py -- python3\n  localterm turn py '6 * 7'",
		Version:                   registry.Version(),
		HideHelpCommand:           true, // or `run help` would not run help
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		Commands: slices.Concat(
			[]*cli.Command{runCommand(), listCommand(), statusCommand(), turnCommand(), sendCommand(), waitIdleCommand()},
			[]*cli.Command{tailCommand(), attachCommand(), openCommand(), waitCommand(), execCommand(), sessionCommand()},
			[]*cli.Command{killCommand(), removeCommand(), reviveCommand(), exportCommand(), hookCommand()},
			inboxCommands(), secretCommands(), linkCommands(), []*cli.Command{remoteCommand(), stdioCommand()},
			supervisorCommands(), serviceCommands(), []*cli.Command{automationCommand(), triageCommand()},
			agentCommands(), []*cli.Command{serverCommand()},
			[]*cli.Command{themeCommand(), fontCommand()}, integrateCommands(), setupCommands(),
		),
		Action: noSuchVerb,
	}
	prepare(app.Commands, "")
	ordered, err := flagsFirst(app.Commands, args[1:])
	if err == nil {
		app.OnUsageError = onUsageError
		err = app.RunContext(ctx, append(args[:1:1], ordered...))
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err == nil {
		return 0
	}
	note("error: %v", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}

func prepare(commands []*cli.Command, group string) {
	for _, command := range commands {
		command.HideHelpCommand, command.OnUsageError = true, onUsageError
		if command.Action == nil {
			command.Action = noSuchVerb
		}
		if _, travels := recoveryOf(group + command.Name); travels {
			command.Action = anywhere(command.Action)
		}
		if len(command.Subcommands) > 0 {
			prepare(command.Subcommands, group+command.Name+" ")
		}
	}
}

// exitStatus ends a command with that status and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(c *cli.Context, format string, args ...any) error {
	return usageError(fmt.Sprintf(format, args...) + fmt.Sprintf(" (see `%s --help`)", c.Command.HelpName))
}

func onUsageError(c *cli.Context, err error, _ bool) error { return usagef(c, "%v", err) }
