package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

// attachHistory is how many rows from above the screen go into the user's own scrollback.
const attachHistory = 1000

var errNoTerminal = errors.New("attach needs a terminal: from a script, use `tail --follow` and `send`")

func attachVerb() *verb {
	return &verb{
		Name:        "attach",
		Usage:       "use a session in this terminal; Ctrl-] detaches",
		ArgsUsage:   "ID",
		Description: "localterm attach py",
		Flags:       []cli.Flag{switchFlag("read-only", "only watch: neither type nor resize")},
		Remote:      &remoteRule{AfterDrop: repeat, Run: attachRemote},
		Action:      withSession(attach),
	}
}

func attach(c *invocation, session client.Session) error {
	meta, err := session.Dir.Meta()
	if err != nil {
		return err
	}
	stopShowing, err := session.ShowHere()
	if err != nil {
		return err
	}
	defer stopShowing()
	resumed := c.caller != nil && c.caller.Resumed
	if resumed && meta.Status != registry.Running {
		return c.caller.Ended(meta)
	}
	readOnly := c.Bool("read-only")
	request := wire.StreamRequest{ReadOnly: readOnly, History: attachHistory, Size: terminalSize()}
	if c.caller != nil {
		request.Size = c.caller.Size
	} else if !isTerminal(os.Stdin) {
		return errNoTerminal
	}
	if resumed {
		request.History = 0 // the terminal has it from before the drop
	}
	stream, err := session.Stream(request)
	if err != nil {
		return err
	}
	defer stream.Close()
	if !readOnly {
		if err := session.LendAgent(os.Getenv("SSH_AUTH_SOCK")); err != nil {
			c.note("warning: the session keeps its old ssh agent: %s", c.qualifyID(err.Error()))
		}
	}
	if c.caller != nil {
		return c.caller.Relay(c.Context, stream)
	}
	return c.attachTo(stream, meta.ID)
}

func attachRemote(f *forwarding) error {
	if err := expectArgs(f.c, "ID"); err != nil {
		return err
	}
	if !isTerminal(os.Stdin) {
		return errNoTerminal
	}
	cancelNote := f.c.noteIfSlow(f.to)
	stream, err := f.to.Attach(f.c.Context, f.args(), terminalSize())
	cancelNote()
	if err != nil {
		return err
	}
	defer stream.Close()
	return f.c.attachTo(stream, f.to.Name+":"+stream.Session())
}

func (c *console) attachTo(stream liveSession, id string) error {
	ended, err := relay(stream)
	switch {
	case err != nil:
		return err
	case ended == nil:
		c.note("[detached from %s]", id)
		return nil
	case ended.ExitCode == nil:
		return fmt.Errorf("the host of %s was lost: its output is still in `localterm tail %s`", id, id)
	}
	c.note("[%s has ended: %s]", id, client.Outcome(*ended))
	return exitStatus(*ended.ExitCode)
}
