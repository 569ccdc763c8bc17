package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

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
		Action:      onSession(attach),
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
	if c.caller != nil && c.caller.Resumed && meta.Status != registry.Running {
		return c.caller.Ended(meta)
	}
	readOnly := c.Bool("read-only")
	request := wire.StreamRequest{ReadOnly: readOnly, History: attachHistory, Size: terminalSize()}
	if c.caller != nil {
		request.Size = c.caller.Size
		if c.caller.Resumed {
			request.History = 0 // the terminal has it from before the drop
		}
	} else if !isTerminal(os.Stdin) {
		return errNoTerminal
	}
	stream, err := session.Stream(request)
	if err != nil {
		return err
	}
	defer stream.Close()
	if !readOnly {
		if err := session.LendAgent(os.Getenv("SSH_AUTH_SOCK")); err != nil {
			c.note("warning: the session keeps its old ssh agent: %v", err)
		}
	}
	if c.caller != nil {
		return c.caller.Relay(c.Context, stream)
	}
	return c.attachTo(stream, meta.ID)
}

func attachRemote(f *forwarding) error {
	if err := positionals(f.c, "ID"); err != nil {
		return err
	}
	if !isTerminal(os.Stdin) {
		return errNoTerminal
	}
	answered := f.c.noteIfSlow(f.to)
	stream, err := f.to.Attach(f.c.Context, f.args(), terminalSize())
	answered()
	if err != nil {
		return err
	}
	defer stream.Close()
	return f.c.attachTo(stream, f.to.Name+":"+stream.Session())
}

// A liveSession is a stream of a session on this machine or another.
type liveSession interface {
	Next() (client.Update, error)
	Type(keys []byte) error
	Resize(wire.Size) error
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

// terminalSize is zero where the terminal does not know its own.
func terminalSize() wire.Size {
	cols, rows, _ := term.GetSize(unix.Stdin)
	return wire.Size{Cols: min(cols, wire.MaxSize), Rows: min(rows, wire.MaxSize)}
}

// relay joins this terminal to the stream until the user detaches, a signal comes or the
// session ends. However it ends, the terminal is left as it was found.
func relay(stream liveSession) (ended *registry.Meta, err error) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGPIPE)
	defer signal.Stop(signals)
	cooked, err := term.MakeRaw(unix.Stdin)
	if err != nil {
		return nil, fmt.Errorf("take over the terminal: %w", err)
	}
	defer term.Restore(unix.Stdin, cooked) //nolint:errcheck // the terminal may be gone
	view := openMirror(os.Stdout, terminalSize())
	defer view.close()

	updates := make(chan client.Update)
	stopped := make(chan error, 2)
	go func() {
		forwardKeys(stream)
		stopped <- nil
	}()
	go func() {
		for {
			update, err := stream.Next()
			if err != nil {
				stopped <- err
				return
			}
			updates <- update
		}
	}()
	for {
		select {
		case err := <-stopped:
			return nil, err
		case update := <-updates:
			if update.Ended != nil {
				return update.Ended, nil
			}
			view.show(update)
		case received := <-signals:
			if number, _ := received.(syscall.Signal); number != syscall.SIGWINCH {
				return nil, exitStatus(128 + int(number))
			}
			size := terminalSize()
			view.resize(size)
			_ = stream.Resize(size) // a broken stream shows in Next
		}
	}
}

// forwardKeys returns when the user detaches or the terminal closes.
func forwardKeys(stream liveSession) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := os.Stdin.Read(buffer)
		keys, detach := cutAtDetach(buffer[:n])
		if len(keys) > 0 {
			_ = stream.Type(keys) // a broken stream shows in Next
		}
		if detach || err != nil {
			return
		}
	}
}

// cutAtDetach finds Ctrl-], also as terminals send it once a program has asked for kitty's or xterm's key codes.
func cutAtDetach(input []byte) (keys []byte, detach bool) {
	for _, key := range []string{"\x1d", "\x1b[93;5u", "\x1b[93;5:1u", "\x1b[93;69u", "\x1b[93;133u", "\x1b[27;5;93~"} {
		if before, _, found := bytes.Cut(input, []byte(key)); found {
			input = before
			detach = true
		}
	}
	return input, detach
}
