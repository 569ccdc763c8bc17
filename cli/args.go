package cli

import (
	"fmt"
	"io"
	"slices"

	"localterm/host/client"
	"localterm/host/wire"
)

// textArgument checks the arguments, and takes the last of them from there or, with --stdin, from standard input.
func textArgument(c *invocation, names ...string) ([]byte, error) {
	last := len(names) - 1
	if !c.Bool("stdin") {
		return []byte(c.Args().Get(last)), expectArgs(c, names...)
	}
	if err := expectArgs(c, names[:last]...); err != nil {
		return nil, err
	}
	return c.readStdin()
}

func (c *console) readStdin() ([]byte, error) {
	// One byte past the limit is enough for the refusal.
	text, err := io.ReadAll(io.LimitReader(c.stdin, wire.MaxTextBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read standard input: %w", err)
	}
	return text, nil
}

// sessionAndText finds the session and the text of a verb that begins with ID and ends in TEXT.
func sessionAndText(c *invocation, between ...string) (client.Session, []byte, error) {
	names := slices.Concat([]string{"ID"}, between, []string{"TEXT"})
	text, err := textArgument(c, names...)
	if err != nil {
		return client.Session{}, nil, err
	}
	session, err := c.findSession(c.Args().First())
	return session, text, err
}

// expectArgs checks that the arguments with these names, and no more, were given.
func expectArgs(c *invocation, names ...string) error {
	if c.NArg() < len(names) {
		return usagef(c, "%s is missing", names[c.NArg()])
	}
	if c.NArg() > len(names) {
		return usagef(c, "unexpected argument %q: quote text that has spaces", c.Args().Get(len(names)))
	}
	return nil
}
