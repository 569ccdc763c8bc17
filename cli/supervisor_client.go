package cli

import (
	"os"

	"localterm/viewer/share"

	"localterm/automation/server/control"
	"localterm/registry"
)

// autostart starts the supervisor for a new session, which works without it too.
func autostart(c *invocation, home registry.Home) {
	if os.Getenv("LOCALTERM_AUTOSTART") == "off" {
		return
	}
	if _, err := control.Ensure(c.Context, home, control.AutostartTimeout); err != nil {
		c.note("warning: the session runs, but has no web links yet: %v", err)
	}
}

// callSupervisor makes one request, and starts the supervisor for it if need be.
func callSupervisor(c *invocation, home registry.Home, method, path string, body, reply any) error {
	s, err := control.Ensure(c.Context, home, control.StartTimeout)
	if err != nil {
		return err
	}
	return s.Call(c.Context, method, path, body, reply)
}

func supervisorURL(c *invocation, home registry.Home) (string, error) {
	supervisor, err := control.Ensure(c.Context, home, control.StartTimeout)
	return supervisor.URL(), err
}

// addresses is where the supervisor can be reached, by its files alone.
func addresses(home registry.Home) share.Addresses {
	if s, ok := control.Find(home); ok {
		return share.ReadAddresses(home, s.PID, s.Port)
	}
	return share.Addresses{}
}
