package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"localterm/host/remote"
)

func stdioVerb() *verb {
	return &verb{
		Name:        remote.Verb,
		Usage:       "serve one verb to another machine; a remote's transport runs this",
		ArgsUsage:   " ",
		Description: "localterm remote add box -- ssh box    # runs `ssh box localterm stdio`",
		Action:      serveStdio,
	}
}

func serveStdio(c *invocation) error {
	if err := expectArgs(c); err != nil {
		return err
	}
	if c.caller != nil || isTerminal(os.Stdin) || isTerminal(os.Stdout) {
		return errors.New("stdio serves `localterm remote`, and a terminal would garble it: take -t out of the transport")
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a verb whose link has dropped must get to tidy up
	frames := os.Stdout
	os.Stdout = os.Stderr // nothing else may get between the frames
	return remote.Serve(c.Context, os.Stdin, frames, func(ctx context.Context, from *remote.Caller) int {
		return runLine(ctx, remoteConsole(from), from.Argv())
	})
}
