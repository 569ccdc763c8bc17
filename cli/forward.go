package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/host/remote"
	"localterm/host/wire"
	"localterm/registry"
)

func onFlag() cli.Flag {
	return &cli.StringFlag{Name: "on", Usage: "do it on the remote of this `NAME`"}
}

// verbOf is the command's name with those of its groups, such as "session exec".
func verbOf(c *cli.Context) string { return strings.TrimPrefix(c.Command.HelpName, "localterm ") }

// recoveryOf lists the verbs that work on a remote. After a drop, only those are repeated that read,
// set a value, or type under a key.
func recoveryOf(verb string) (_ remote.Recovery, travels bool) {
	switch verb {
	case "status", "tail", "export", "attach", "wait", "wait-idle", "session ls", "session capture", "session wait", "session mouse state",
		"kill", "reply", "session kill", "session resize", "session pin", "session unpin",
		"turn", "send", "tell", "session exec", "session send-keys":
		return remote.Repeat, true
	case "run", "exec", "revive", "rm", "message", "inbox", "ask", "open", "urls", "share",
		"session new", "session rename", "session attach", "session press",
		"session mouse click", "session mouse drag", "session mouse move", "session mouse scroll":
		return remote.GiveUp, true
	}
	return remote.GiveUp, false
}

// anywhere runs a verb on the machine that its ID or --on names.
func anywhere(here cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		f, err := forwardingOf(c)
		switch {
		case err != nil:
			return err
		case f != nil:
			return f.verb()
		}
		if mayRepeatInNewHost(c) {
			return mayHaveRun(c, "was revived")
		}
		showWait(c)
		return doubtIfRepeated(c, here(c))
	}
}

// doubtIfRepeated rewords a repeat's refusal to type into an ended session: only its host knew whether the first try had typed.
func doubtIfRepeated(c *cli.Context, err error) error {
	if caller == nil || !caller.Repeated || findFlag(c.Command, "key") == nil || wire.CodeOf(err) != wire.CodeExited {
		return err
	}
	return mayHaveRun(c, "has ended")
}

// mayRepeatInNewHost is true for a repeat whose made-up key has gone with the host that the first try went to.
func mayRepeatInNewHost(c *cli.Context) bool {
	if caller == nil || !caller.Repeated || !wire.IsMadeUpKey(c.String("key")) {
		return false
	}
	session, err := find(c.Args().First())
	firstSent := time.Now().Add(-time.Duration(caller.AgeMS) * time.Millisecond)
	return err == nil && session.StartedAfter(firstSent)
}

func mayHaveRun(c *cli.Context, what string) error {
	return fmt.Errorf("session %s %s, and the text may have run before the link came back: look with `localterm tail %[1]s` before you repeat it",
		cmp.Or(caller.Session, c.Args().First()), what)
}

// noteIfSlow tells a person what a blank terminal waits for, unless the remote answers soon.
func noteIfSlow(r remote.Remote) (answered func()) {
	const soon = 3 * time.Second
	timer := time.AfterFunc(soon, func() {
		if isTerminal(os.Stderr) {
			note("note: connecting to %s", r.Name)
		}
	})
	return func() { timer.Stop() }
}

// A forwarding is a command line on its way to a remote.
type forwarding struct {
	c           *cli.Context
	to          remote.Remote
	positionals []string // with the remote's name taken off the ID
}

// forwardingOf is nil for a command line that is meant for this machine.
func forwardingOf(c *cli.Context) (*forwarding, error) {
	switch {
	case c.IsSet("on"):
		return forwardTo(c, c.String("on"), c.Args().Slice())
	case findFlag(c.Command, "on") != nil:
		return nil, nil // its arguments are no IDs
	case verbOf(c) == "wait":
		return nil, nil // it forwards each of its IDs by itself
	}
	f, err := forwardingFor(c, c.Args().First(), c.Args().Tail()...)
	if c.Command.Name == "tell" && errors.Is(err, remote.ErrNoRemote) {
		return nil, nil // a workspace's name may have a colon
	}
	return f, err
}

// forwardingFor is nil unless ref is NAME:ID.
func forwardingFor(c *cli.Context, ref string, more ...string) (*forwarding, error) {
	name, id, isRemote := strings.Cut(ref, ":")
	if !isRemote || caller != nil {
		return nil, nil
	}
	return forwardTo(c, name, append([]string{id}, more...))
}

func forwardTo(c *cli.Context, name string, positionals []string) (*forwarding, error) {
	home, err := registry.Locate()
	if err != nil {
		return nil, err
	}
	to, err := remote.Store{Home: home}.Get(name)
	return &forwarding{c, to, positionals}, err
}

// verb runs the command line there, but for the part that concerns this machine's terminal or files.
func (f *forwarding) verb() error {
	switch c, verb := f.c, verbOf(f.c); {
	case verb == "attach":
		return attachThere(f)
	case verb == "session capture" && c.Bool("png"):
		return pictureThere(f)
	case verb == "run", verb == "urls", verb == "share" && !c.Bool("off"):
		return linksThere(f)
	}
	_, err := f.run(stdout, f.args())
	return err
}

// args is the command line for the remote. A change such as "json=true" sets a flag, and "qr" leaves one out.
func (f *forwarding) args(changes ...string) []string {
	args, changed := strings.Fields(verbOf(f.c)), []string{"on"}
	if findFlag(f.c.Command, "key") != nil && f.c.String("key") == "" {
		changes = append(changes, "key="+wire.MadeUpKey()) // so that a repeat types nothing
	}
	for _, change := range changes {
		name, _, hasValue := strings.Cut(change, "=")
		changed = append(changed, name)
		if hasValue {
			args = append(args, "--"+change)
		}
	}
	for _, flag := range f.c.Command.Flags {
		name := flag.Names()[0]
		if !f.c.IsSet(name) || slices.Contains(changed, name) {
			continue
		}
		values := []string{f.c.String(name)}
		if _, repeats := flag.(*cli.StringSliceFlag); repeats {
			values = f.c.StringSlice(name)
		}
		for _, value := range values {
			args = append(args, "--"+name+"="+value)
		}
	}
	return slices.Concat(args, []string{"--"}, f.positionals)
}

func (f *forwarding) recovery() remote.Recovery {
	switch {
	case f.c.Bool("follow"), f.c.Bool("watch"):
		return remote.Resume
	case verbOf(f.c) == "inbox" && f.c.Bool("all"):
		return remote.Repeat
	}
	recovery, _ := recoveryOf(verbOf(f.c))
	return recovery
}

// run runs args there, and returns the session's id. A failure there is an exitStatus.
func (f *forwarding) run(out io.Writer, args []string) (id string, err error) {
	call := remote.Call{Args: args, Stdout: out, Stderr: stderr, Recovery: f.recovery()}
	if f.c.Bool("stdin") {
		call.Stdin, err = readStdin()
		if err != nil {
			return "", err
		}
	}
	answered := noteIfSlow(f.to)
	defer answered()
	call.Connected = func() {
		answered()
		showWait(f.c)
	}
	outcome, err := f.to.Run(f.c.Context, call)
	if err == nil && outcome.Status != 0 {
		err = exitStatus(outcome.Status)
	}
	return outcome.Session, err
}

// ask runs the command line there with --json, and decodes the answer.
func (f *forwarding) ask(answer any, changes ...string) error {
	var printed bytes.Buffer
	_, err := f.run(&printed, f.args(append(changes, "json=true")...))
	return cmp.Or(err, decodeFrom(f.to, printed.Bytes(), answer))
}

func decodeFrom(r remote.Remote, printed []byte, answer any) error {
	if err := json.Unmarshal(printed, answer); err != nil {
		return fmt.Errorf("the answer of %s cannot be read: %w", r.Name, err)
	}
	return nil
}
