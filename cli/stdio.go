package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/remote"
	"localterm/registry"
)

// caller is set while this process runs a verb for another machine.
var caller *remote.Caller

func stdioCommand() *cli.Command {
	return &cli.Command{
		Name: remote.Verb, Usage: "serve one verb to another machine; a remote's transport runs this", ArgsUsage: " ",
		Description: "localterm remote add box -- ssh box    # runs `ssh box localterm stdio`",
		Action:      serveStdio,
	}
}

func serveStdio(c *cli.Context) error {
	if err := positionals(c); err != nil {
		return err
	}
	if caller != nil || isTerminal(os.Stdin) || isTerminal(os.Stdout) {
		return errors.New("stdio serves `localterm remote`, and a terminal would garble it: take -t out of the transport")
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a verb whose link has dropped must get to tidy up
	frames := os.Stdout
	os.Stdout = os.Stderr // nothing else may get between the frames
	return remote.Serve(c.Context, os.Stdin, frames, func(ctx context.Context, from *remote.Caller) int {
		caller = from
		stdin = bytes.NewReader(from.Stdin)
		stdout = from.Stdout()
		stderr = from.Stderr()
		return runLine(ctx, from.Argv())
	})
}

// findForCaller keeps to the session that the call had before its link dropped.
func findForCaller(home registry.Home, ref string) (client.Session, error) {
	if caller.Session != "" {
		ref = caller.Session
	}
	session, err := client.Open(home, ref)
	if err != nil {
		return session, fmt.Errorf("%s: %w", caller.Name, err)
	}
	return session, caller.Found(session.ID())
}

// shownID is a session's id as whoever reads it can use it.
func shownID(id string) string {
	if caller == nil {
		return id
	}
	return caller.Name + ":" + id
}

// shownAdvice makes the commands that a message suggests work on the caller's machine.
func shownAdvice(message string) string {
	if caller == nil {
		return message
	}
	if caller.Session != "" {
		message = strings.ReplaceAll(" "+message, " "+caller.Session, " "+shownID(caller.Session))[1:] // as a word, not in a path
	}
	return strings.ReplaceAll(message, "`localterm list`", "`localterm list --all`")
}
