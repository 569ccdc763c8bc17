package cli

import (
	"fmt"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/remote"
	"localterm/registry/inbox"
)

func messageVerb() *verb {
	return &verb{
		Name:        "message",
		Usage:       "leave a note for the session's agent, without typing",
		ArgsUsage:   "ID TEXT",
		Description: "localterm message py 'skip the slow tests'",
		Flags:       []cli.Flag{stdinFlag(), jsonFlag()},
		Remote:      &remoteRule{AfterDrop: giveUp},
		Action:      message,
	}
}

func inboxVerb() *verb {
	return &verb{
		Name:        "inbox",
		Usage:       "print the undelivered messages, and mark them as delivered",
		ArgsUsage:   "ID",
		Description: "localterm inbox py --json",
		Flags: []cli.Flag{
			switchFlag("watch", "go on printing new ones until the session ends"),
			switchFlag("all", "print every message with its replies, and mark none"),
			jsonFlag(),
		},
		Remote:      &remoteRule{AfterDrop: inboxAfterDrop},
		Completions: completions{"ID": allSessions},
		Action:      withSession(readInbox),
	}
}

func replyVerb() *verb {
	return &verb{
		Name:        "reply",
		Usage:       "answer a message",
		ArgsUsage:   "ID MSG_ID TEXT",
		Description: "localterm reply py 3fa9c21b 'will do'",
		Flags:       []cli.Flag{stdinFlag(), jsonFlag()},
		Remote:      &remoteRule{AfterDrop: repeat},
		Completions: completions{"ID": allSessions},
		Action:      reply,
	}
}

func message(c *invocation) error {
	session, text, err := sessionAndText(c)
	if err != nil {
		return err
	}
	stored, err := session.Message(c.Context, string(text), "cli")
	if err != nil {
		return err
	}
	if !session.Dir.Alive() {
		c.note("note: session %s has ended, so nobody may read this", c.shownID(session.ID()))
	}
	if c.Bool("json") {
		return c.printJSON(stored)
	}
	return c.printLines(stored.ID)
}

func reply(c *invocation) error {
	session, text, err := sessionAndText(c, "MSG_ID")
	if err != nil {
		return err
	}
	stored, err := session.Reply(c.Context, c.Args().Get(1), string(text))
	if err == nil && c.Bool("json") {
		return c.printJSON(stored)
	}
	return err
}

// inboxAfterDrop does not repeat a plain read, which marks messages as delivered.
func inboxAfterDrop(c *invocation) remote.Recovery {
	switch {
	case c.Bool("watch"):
		return remote.Resume
	case c.Bool("all"):
		return remote.Repeat
	}
	return remote.GiveUp
}

func readInbox(c *invocation, session client.Session) error {
	if err := exclusive(c, "watch", "all"); err != nil {
		return err
	}
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must be an error, so that the messages stay unread
	deliver := func(messages []inbox.Message) error {
		err := printMessages(c, messages)
		if err != nil || len(messages) == 0 {
			return err
		}
		return c.awaitReceipt()
	}
	switch {
	case c.Bool("watch"):
		return session.WatchInbox(c.Context, deliver)
	case c.Bool("all"):
		messages, err := session.Messages()
		if err != nil {
			return err
		}
		return printMessages(c, messages)
	}
	return session.ReadInbox(c.Context, deliver)
}

func printMessages(c *invocation, messages []inbox.Message) error {
	if c.Bool("json") {
		return c.printJSON(messages)
	}
	var lines []string
	for _, m := range messages {
		if m.Source == inbox.SourceAgent {
			m.Text = "agent: " + m.Text
		}
		sentAt := time.UnixMilli(m.TS).Format(time.TimeOnly)
		lines = append(lines, fmt.Sprintf("%s  %s  %s", m.ID, sentAt, indented(m.Text)))
		for _, reply := range m.Replies() {
			lines = append(lines, "  reply: "+indented(reply.Text))
		}
	}
	return c.printLines(lines...)
}

// indented sets a text's later lines in from the margin.
func indented(text string) string {
	text = printable(strings.TrimRight(text, "\r\n"))
	return strings.ReplaceAll(text, "\n", "\n    ")
}
