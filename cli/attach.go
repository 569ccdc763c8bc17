package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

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
		Name:      "attach",
		Usage:     "use a session in this terminal, or choose one; Ctrl-] detaches",
		ArgsUsage: "[ID]",
		Description: "With no ID it opens the switcher: type to filter, Enter attaches, and Ctrl-] comes back.\n\n" +
			"localterm attach py\nlocalterm attach",
		Flags:  []cli.Flag{switchFlag("read-only", "only watch: neither type nor resize")},
		Remote: &remoteRule{AfterDrop: repeat, Run: attachRemote},
		Action: func(c *invocation) error {
			if c.NArg() == 0 && c.caller == nil && isTerminal(os.Stdin) {
				return withHome(switchSessions)(c)
			}
			return withSession(attach)(c)
		},
	}
}

// An attachment is a stream of a session of this machine, for the user's terminal or a remote caller's.
type attachment struct {
	*client.Stream
	meta        registry.Meta
	stopShowing func()
}

func (a attachment) close() {
	a.Close()
	a.stopShowing()
}

func attach(c *invocation, session client.Session) error {
	meta, err := session.Dir.Meta()
	if err != nil {
		return err
	}
	if c.isResumed() && meta.Status != registry.Running {
		return c.caller.Ended(meta)
	}
	if !c.hasTerminal() {
		return errNoTerminal
	}
	attached, err := openAttachment(c, session, false)
	if err != nil {
		return err
	}
	defer attached.close()
	return showAttachment(c, attached)
}

// openAttachment connects to a session. With fromStart, it gets all that a session which this process has started has printed.
func openAttachment(c *invocation, session client.Session, fromStart bool) (a attachment, err error) {
	a.meta, err = session.Record()
	if err != nil {
		return a, err
	}
	a.stopShowing, err = session.ShowHere()
	if err != nil {
		return a, err
	}
	request := wire.StreamRequest{ReadOnly: c.Bool("read-only"), History: attachHistory, FromStart: fromStart, Size: c.callersSize()}
	if c.isResumed() {
		request.History = 0 // the terminal has it from before the drop
	}
	a.Stream, err = session.Stream(request)
	if err != nil {
		a.stopShowing()
		return a, err
	}
	if !request.ReadOnly && !fromStart { // a new session has this agent already
		if err := session.LendAgent(os.Getenv("SSH_AUTH_SOCK")); err != nil {
			c.note("warning: the session keeps its old ssh agent: %s", c.qualifyID(err.Error()))
		}
	}
	return a, nil
}

func showAttachment(c *invocation, a attachment) error {
	if c.caller != nil {
		return c.caller.Relay(c.Context, a.Stream)
	}
	return c.attachTo(a, a.meta.ID, sessionTitle(a.meta))
}

func sessionTitle(meta registry.Meta) string { return cmp.Or(meta.Name, meta.Label, meta.ID) }

// isResumed says whether a remote caller comes back to its session after a dropped link.
func (c *console) isResumed() bool { return c.caller != nil && c.caller.Resumed }

// hasTerminal is true for a remote caller, whose own machine has checked.
func (c *console) hasTerminal() bool { return c.caller != nil || isTerminal(os.Stdin) }

func (c *console) callersSize() wire.Size {
	if c.caller != nil {
		return c.caller.Size
	}
	return terminalSize()
}

func attachRemote(f *forwarding) error {
	if err := expectArgs(f.c, "ID"); err != nil {
		return err
	}
	return attachThrough(f, f.arguments[0])
}

// attachThrough runs a command line that attaches on a remote. name is what the user calls the session there, if anything.
func attachThrough(f *forwarding, name string) error {
	if !f.c.hasTerminal() {
		return errNoTerminal
	}
	cancelNote := f.c.noteIfSlow(f.to)
	stream, err := f.to.Attach(f.c.Context, f.args(), terminalSize())
	cancelNote()
	if err != nil {
		return err
	}
	defer stream.Close()
	for line := range strings.Lines(stream.Notes()) {
		f.c.note("%s", strings.TrimSuffix(line, "\n"))
	}
	id := stream.Session()
	if strings.HasPrefix(id, name) {
		name = id
	}
	return f.c.attachTo(stream, f.to.Name+":"+id, f.to.Name+":"+name)
}

func (c *console) attachTo(stream liveSession, id, title string) error {
	terminal, err := takeTerminal()
	if err != nil {
		return err
	}
	left, err := terminal.relay(stream, title)
	terminal.release()
	switch {
	case err != nil:
		return err
	case left.ended == nil:
		c.note("[detached from %s]", id)
		return nil
	case left.ended.ExitCode == nil:
		return fmt.Errorf("the host of %s was lost: its output is still in `localterm tail %s`", id, id)
	case left.skipped:
		c.note("[this terminal fell behind and skipped some output: see `localterm tail %s`]", id)
	}
	c.note("[%s has ended: %s]", id, client.Outcome(*left.ended))
	return exitStatus(*left.ended.ExitCode)
}
