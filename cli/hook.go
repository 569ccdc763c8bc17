package cli

import (
	"io"
	"os"

	"localterm/automation/agent/definition"
)

const maxHookBytes = 16 << 20

func hookVerb() *verb {
	return &verb{
		Name:      "hook",
		Usage:     "tell this session what its agent does; for an agent's hook settings",
		ArgsUsage: "[JSON]",
		Description: "It prints nothing and never fails, since agents act on a hook's output and status.\n\n" +
			`echo '{"hook_event_name":"Stop"}' | localterm hook`,
		Action: reportHook,
	}
}

func reportHook(c *invocation) error {
	data := []byte(c.Args().Get(max(c.NArg()-1, 0)))
	if len(data) == 0 {
		data, _ = io.ReadAll(io.LimitReader(os.Stdin, maxHookBytes))
	}
	hook, parseError := definition.ParseHook(data)
	session, findError := c.findSession(os.Getenv("LOCALTERM_SESSION_ID"))
	if parseError == nil && findError == nil {
		_ = session.Hook(c.Context, hook)
	}
	return nil
}
