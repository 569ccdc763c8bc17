package cli

import (
	"fmt"
	"strings"

	"localterm/host/client"
	"localterm/host/wire"
)

func resizeVerb() *verb {
	return &verb{
		Name:        "resize",
		Usage:       "change the terminal's size",
		ArgsUsage:   "ID",
		Description: "localterm session resize work --cols 80 --rows 24",
		Flags:       sizeFlags(),
		Remote:      &remoteRule{AfterDrop: repeat},
		Action:      withSession(resize),
	}
}

func resize(c *invocation, session client.Session) error {
	if err := requireFlags(c, "cols", "rows"); err != nil {
		return err
	}
	size := sizeOf(c)
	return update(c, session, wire.UpdateRequest{Size: &size}, fmt.Sprintf("is %dx%d", size.Cols, size.Rows))
}

func renameVerb() *verb {
	return &verb{
		Name:        "rename",
		Usage:       "give a session a title, which stands for its id too",
		ArgsUsage:   "ID NAME",
		Description: "localterm session rename work build",
		Remote:      &remoteRule{AfterDrop: giveUp},
		Action:      rename,
	}
}

func rename(c *invocation) error {
	session, err := openSession(c, "NAME")
	if err != nil {
		return err
	}
	name := strings.TrimSpace(c.Args().Get(1))
	if name == "" {
		return usagef(c, "NAME is blank")
	}
	return update(c, session, wire.UpdateRequest{Label: &name}, fmt.Sprintf("is called %q", name))
}

func pinVerb(name, usage string, pinned bool) *verb {
	return &verb{
		Name:        name,
		Usage:       usage,
		ArgsUsage:   "ID",
		Description: "localterm session " + name + " work",
		Remote:      &remoteRule{AfterDrop: repeat},
		Action: withSession(func(c *invocation, session client.Session) error {
			return update(c, session, wire.UpdateRequest{Pinned: &pinned}, "is "+pinWord(pinned))
		}),
	}
}

func update(c *invocation, session client.Session, request wire.UpdateRequest, outcome string) error {
	status, err := session.Update(c.Context, request)
	if err != nil {
		return err
	}
	if request.Label != nil {
		c.noteName(status.Meta)
	}
	return c.printLines(c.calledBy(session.ID()) + " " + outcome)
}
