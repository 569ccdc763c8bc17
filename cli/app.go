// Package cli is sessions from a shell: it parses, calls the client, and prints.
package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"localterm/registry"
)

// Main runs one command line and returns its exit status: 0, 1 for a failure, 2 for a usage error.
func Main(args []string) int { return runLine(context.Background(), localConsole(), args) }

func runLine(ctx context.Context, out *console, args []string) int {
	defer out.progress.end()
	err := parseAndRun(ctx, out, args[1:])
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	out.noteError(err)
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}

func parseAndRun(ctx context.Context, out *console, args []string) error {
	root := &verb{Subverbs: verbsFor(args)}
	ordered, err := flagsFirst(root, args)
	if err != nil {
		return err
	}
	return newApp(root, out).RunContext(ctx, append([]string{"localterm"}, ordered...))
}

func newApp(root *verb, out *console) *cli.App {
	command := root.command(out)
	cli.VersionFlag = &cli.BoolFlag{Name: "version", Aliases: []string{"V"}, Usage: "print the version", DisableDefaultText: true}
	return &cli.App{
		Name:  "localterm",
		Usage: "terminal sessions that outlive whoever started them",
		Description: "An ID is a session's id, any unique prefix of it, or its name; NAME:ID is one on a remote.\n\n" +
			"  localterm run --name py -- python3\n  localterm turn py '6 * 7'",
		Version:                   registry.Version(),
		CustomAppHelpTemplate:     helpTemplate,
		Metadata:                  map[string]any{"groupedVerbs": groupedVerbs},
		HideHelpCommand:           true, // or `run help` would not run help
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              onUsageError,
		Commands:                  command.Subcommands,
		Action:                    command.Action,
	}
}

// verbsFor builds only the verbs that a command line needs, since start-up is most of the time of a call.
func verbsFor(args []string) []*verb {
	if len(args) == 0 {
		return nil
	}
	if len(args) == 1 && (args[0] == "--version" || args[0] == "-V") {
		return nil
	}
	if named := buildVerb(args[0]); named != nil {
		return []*verb{named}
	}
	return allVerbs()
}

// exitStatus ends a command with that status and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

type usageError string

func (e usageError) Error() string { return string(e) }

// misuse is a usage error that points to the help of a command such as "localterm session exec".
func misuse(command, message string) error {
	return usageError(fmt.Sprintf("%s (see `%s --help`)", message, command))
}

func usagef(c *invocation, format string, args ...any) error {
	return misuse(c.Command.HelpName, fmt.Sprintf(format, args...))
}

func onUsageError(line *cli.Context, err error, _ bool) error {
	return misuse(line.Command.HelpName, err.Error())
}
