package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/registry"
)

// withArguments is the action of a verb that needs the state folder, and has the arguments with these names.
func withArguments(action func(*cli.Context, registry.Home) error, names ...string) cli.ActionFunc {
	return func(c *cli.Context) error {
		home, err := registry.Locate()
		if err := cmp.Or(positionals(c, names...), err); err != nil {
			return err
		}
		return action(c, home)
	}
}

// atHome is the action of a verb without arguments.
func atHome(action func(*cli.Context, registry.Home) error) cli.ActionFunc {
	return withArguments(action)
}

// withArgument is the action of a verb that takes one argument.
func withArgument(name string, action func(*cli.Context, string) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := positionals(c, name); err != nil {
			return err
		}
		return action(c, c.Args().First())
	}
}

// onSession is the action of a verb whose only argument is an ID.
func onSession(action func(*cli.Context, client.Session) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		session, err := openSession(c)
		if err != nil {
			return err
		}
		return action(c, session)
	}
}

// openSession checks the arguments, of which the first is an ID, and finds that session.
func openSession(c *cli.Context, more ...string) (client.Session, error) {
	if err := positionals(c, append([]string{"ID"}, more...)...); err != nil {
		return client.Session{}, err
	}
	return find(c.Args().First())
}

func find(ref string) (client.Session, error) {
	home, err := registry.Locate()
	if err != nil {
		return client.Session{}, err
	}
	if caller != nil {
		return findForCaller(home, ref)
	}
	return client.Open(home, ref)
}
