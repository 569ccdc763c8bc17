package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/host/remote"
	"localterm/host/wire"
)

// A forwarding is a command line on its way to a remote.
type forwarding struct {
	c         *invocation
	to        remote.Remote
	arguments []string // with the remote's name taken off the ID
}

// runAsTyped runs the command line on the remote, and passes its output on.
func (f *forwarding) runAsTyped() error {
	_, err := f.run(f.c.stdout, f.args())
	return err
}

// runJSON runs the command line on the remote with --json, and decodes the answer.
func (f *forwarding) runJSON(answer any, changes ...string) error {
	var printed bytes.Buffer
	args := f.args(append(changes, "json=true")...)
	if _, err := f.run(&printed, args); err != nil {
		return err
	}
	return decodeFrom(f.to, printed.Bytes(), answer)
}

// args is the command line for the remote. A change such as "json=true" sets a flag, and "qr" leaves one out.
func (f *forwarding) args(changes ...string) []string {
	c := f.c
	if c.verb.flag("key") != nil && c.String("key") == "" {
		changes = append(changes, "key="+wire.MadeUpKey()) // so that a repeat types nothing
	}
	args := strings.Fields(c.Command.HelpName)[1:]
	leftOut := []string{"on"}
	for _, change := range changes {
		name, _, hasValue := strings.Cut(change, "=")
		leftOut = append(leftOut, name)
		if hasValue {
			args = append(args, "--"+change)
		}
	}
	for _, flag := range c.verb.Flags {
		name := flag.Names()[0]
		if !c.IsSet(name) || slices.Contains(leftOut, name) {
			continue
		}
		values := []string{c.String(name)}
		if _, repeats := flag.(*cli.StringSliceFlag); repeats {
			values = c.StringSlice(name)
		}
		for _, value := range values {
			args = append(args, "--"+name+"="+value)
		}
	}
	return slices.Concat(args, []string{"--"}, f.arguments)
}

// run runs args on the remote, and returns the session's id. A failure there is an exitStatus.
func (f *forwarding) run(out io.Writer, args []string) (id string, err error) {
	c := f.c
	call := remote.Call{Args: args, Stdout: out, Stderr: c.stderr, Recovery: c.verb.Remote.AfterDrop(c)}
	if c.Bool("stdin") {
		call.Stdin, err = c.readStdin()
		if err != nil {
			return "", err
		}
	}
	cancelNote := c.noteIfSlow(f.to)
	defer cancelNote()
	call.Connected = func() {
		cancelNote()
		showProgress(c)
	}
	outcome, err := f.to.Run(c.Context, call)
	if err == nil && outcome.Status != 0 {
		err = exitStatus(outcome.Status)
	}
	return outcome.Session, err
}

// noteIfSlow tells a person at a terminal what it waits for, unless it is cancelled soon.
func (c *console) noteIfSlow(r remote.Remote) (cancel func()) {
	const soon = 3 * time.Second
	timer := time.AfterFunc(soon, func() {
		if isTerminal(os.Stderr) {
			c.note("note: connecting to %s", r.Name)
		}
	})
	return func() { timer.Stop() }
}

func decodeFrom(r remote.Remote, printed []byte, answer any) error {
	if err := json.Unmarshal(printed, answer); err != nil {
		return fmt.Errorf("the answer of %s cannot be read: %w", r.Name, err)
	}
	return nil
}
