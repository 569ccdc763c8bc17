package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"localterm/host/client"
	"localterm/host/remote"
	"localterm/registry"
)

// A console is the standard streams of whoever has called a verb, on this machine or another.
type console struct {
	stdin  io.Reader
	stdout io.Writer
	stderr io.Writer
	// caller is nil unless the verb runs for another machine.
	caller   *remote.Caller
	progress progressLine
	// givenNames has, by id, the names by which the command line has called sessions.
	givenNames map[string]string
}

func localConsole() *console {
	c := &console{stdin: os.Stdin}
	c.stdout = erasingWriter{&c.progress, os.Stdout}
	c.stderr = erasingWriter{&c.progress, os.Stderr}
	return c
}

func remoteConsole(caller *remote.Caller) *console {
	return &console{
		stdin:  bytes.NewReader(caller.Stdin),
		stdout: caller.Stdout(),
		stderr: caller.Stderr(),
		caller: caller,
	}
}

// findSession opens the session of an id, a prefix or a name.
// A remote caller keeps the session that it had before its link dropped.
func (c *console) findSession(ref string) (client.Session, error) {
	session, err := c.resolveSession(ref)
	if err != nil || !session.IsName(ref) {
		return session, err
	}
	if c.givenNames == nil {
		c.givenNames = map[string]string{}
	}
	c.givenNames[session.ID()] = ref
	return session, nil
}

func (c *console) resolveSession(ref string) (client.Session, error) {
	home, err := registry.Locate()
	if err != nil {
		return client.Session{}, err
	}
	if c.caller == nil {
		return client.Open(home, ref)
	}
	ref = cmp.Or(c.caller.Session, ref)
	session, err := client.Open(home, ref)
	if errors.Is(err, registry.ErrNoSession) { // a plain `list` would not show this machine
		err = fmt.Errorf("%w: %q (see `localterm list --all`)", registry.ErrNoSession, ref)
	}
	if err != nil {
		return session, fmt.Errorf("%s: %w", c.caller.Name, err)
	}
	return session, c.caller.Found(session.ID())
}

// shownID is a session's id as the reader must type it: NAME:ID for a remote caller.
func (c *console) shownID(id string) string {
	if c.caller == nil {
		return id
	}
	return c.caller.Name + ":" + id
}

// calledBy is shownID, but with the session's name if the command line has used that.
func (c *console) calledBy(id string) string { return c.shownID(cmp.Or(c.givenNames[id], id)) }

// withGivenNames is calledBy for each id that is a word of a message.
func (c *console) withGivenNames(message string) string {
	padded := " " + message
	for id := range c.givenNames {
		padded = strings.ReplaceAll(padded, " "+c.shownID(id), " "+c.calledBy(id))
	}
	return padded[1:]
}

// qualifyID turns the session's id into NAME:ID in an error or a warning from a host or the client,
// which do not know the caller's name for this machine. The CLI's own messages use shownID.
func (c *console) qualifyID(message string) string {
	if c.caller == nil || c.caller.Session == "" {
		return message
	}
	id := c.caller.Session
	padded := strings.ReplaceAll(" "+message, " "+id, " "+c.shownID(id)) // as a word, not in a path
	return padded[1:]
}

// qualifyHints is qualifyID for the lines with which a host marks left-out output. The program's own text stays as it is.
func (c *console) qualifyHints(output string) string {
	if c.caller == nil {
		return output
	}
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		isHint := strings.HasPrefix(line, "[... ") && strings.HasSuffix(line, " ...]")
		if isHint {
			lines[i] = c.qualifyID(line)
		}
	}
	return strings.Join(lines, "\n")
}

// markForCaller tells a remote caller where to go on from, should its link drop.
func (c *console) markForCaller(cursor string) error {
	if c.caller == nil {
		return nil
	}
	return c.caller.Mark(cursor)
}

// awaitReceipt returns once a remote caller has the output so far, which a dropped link could otherwise lose.
func (c *console) awaitReceipt() error {
	if c.caller == nil {
		return nil
	}
	return c.caller.AwaitReceipt()
}
