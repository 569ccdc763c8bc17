package cli

import (
	"localterm/host/client"
	"localterm/registry"
)

// withArguments is the action of a verb that needs the state folder, and has the arguments with these names.
func withArguments(run func(*invocation, registry.Home) error, names ...string) action {
	return func(c *invocation) error {
		if err := expectArgs(c, names...); err != nil {
			return err
		}
		home, err := registry.Locate()
		if err != nil {
			return err
		}
		return run(c, home)
	}
}

// withHome is the action of a verb without arguments.
func withHome(run func(*invocation, registry.Home) error) action {
	return withArguments(run)
}

// withArgument is the action of a verb that takes one argument.
func withArgument(name string, run func(*invocation, string) error) action {
	return func(c *invocation) error {
		if err := expectArgs(c, name); err != nil {
			return err
		}
		return run(c, c.Args().First())
	}
}

// withSession is the action of a verb whose only argument is an ID.
func withSession(run func(*invocation, client.Session) error) action {
	return func(c *invocation) error {
		session, err := openSession(c)
		if err != nil {
			return err
		}
		return run(c, session)
	}
}

// openSession checks the arguments, of which the first is an ID, and finds that session.
func openSession(c *invocation, more ...string) (client.Session, error) {
	if err := expectArgs(c, append([]string{"ID"}, more...)...); err != nil {
		return client.Session{}, err
	}
	return c.findSession(c.Args().First())
}
