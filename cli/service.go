package cli

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"localterm/automation/install/service"
	"localterm/automation/server/control"
	"localterm/registry"
	"localterm/viewer/share"
)

func installVerb() *verb {
	return &verb{
		Name:        "install",
		Usage:       "run the supervisor as your service: at login, and again after a crash",
		ArgsUsage:   " ",
		Description: "It keeps this shell's PATH, so run it again when that changes.\n\nlocalterm install",
		Flags:       append(listenFlags(), switchFlag("tailscale", "also serve it to your tailnet, behind the token")),
		Action:      withHome(install),
	}
}

func uninstallVerb() *verb {
	return &verb{
		Name:        "uninstall",
		Usage:       "stop the service and remove it; sessions go on",
		ArgsUsage:   " ",
		Description: "localterm uninstall",
		Action:      withHome(uninstall),
	}
}

func install(c *invocation, home registry.Home) error {
	port, err := portOf(c)
	if err != nil {
		return err
	}
	svc, err := service.For(home)
	if err != nil {
		return err
	}
	if _, err := svc.Installed(); err != nil {
		return err
	}
	lastPort := home.LastPort("owner")
	if err := svc.Define(port, control.BasicEnv()); err != nil {
		return err
	}
	stopSupervisor := func() error {
		_, err := control.Stop(home)
		return err
	}
	err = svc.Load(c.Context, stopSupervisor)
	if err != nil && runtime.GOOS == "darwin" {
		return err
	}
	if err != nil { // as in a container, or an image that is being built
		c.note("warning: the service is not enabled: %v", err)
		c.note("Where systemd runs for your user, run `localterm install` again. Without it, use `localterm start`.")
		if err := c.printLines("wrote " + svc.Path()); err != nil || !c.Bool("tailscale") {
			return err
		}
		s, err := control.Ensure(c.Context, home, control.StartTimeout) // the route needs a port to lead to
		if err != nil {
			return err
		}
		return joinTailnet(c, s, lastPort)
	}
	if err := service.Linger(c.Context); err != nil {
		c.note("warning: your last logout will end the service and its sessions, until you run `sudo loginctl enable-linger %d` (%v)", os.Getuid(), err)
	}
	ctx, cancel := context.WithTimeout(c.Context, control.StartTimeout)
	defer cancel()
	s, err := control.Await(ctx, home)
	if err == nil && c.Bool("tailscale") {
		err = joinTailnet(c, s, lastPort)
	}
	if err != nil {
		return err
	}
	status, err := s.Status(c.Context)
	if err != nil {
		return err
	}
	return c.printLines("installed "+svc.Path(), fmt.Sprintf("localterm is running at %s (pid %d)", status.URL, s.PID))
}

func uninstall(c *invocation, home registry.Home) error {
	svc, err := service.For(home)
	if err != nil {
		return err
	}
	installed, err := svc.Installed()
	if err != nil {
		return err
	}
	leaveTailnet(c, home)
	if !installed {
		return c.printLines("the service is not installed.")
	}
	refusal, err := svc.Remove(c.Context)
	if err != nil {
		return err
	}
	if refusal != nil {
		c.note("warning: %v", refusal)
	}
	return c.printLines("removed " + svc.Path() + "; sessions go on")
}

// joinTailnet has tailscale serve the supervisor, in place of any route to lastPort.
func joinTailnet(c *invocation, s control.Supervisor, lastPort int) error {
	origin, err := share.ServeOnTailnet(c.Context, s.Port, lastPort)
	if err != nil {
		return fmt.Errorf("localterm is installed, but is not on the tailnet: %w", err)
	}
	c.note("your tailnet reaches it at %s; `localterm login` lets a browser in", origin)
	return nil
}

func leaveTailnet(c *invocation, home registry.Home) {
	if removed, err := share.LeaveTailnet(c.Context, home.LastPort("owner")); err != nil {
		c.note("warning: the tailnet's route stays: %v", err)
	} else if removed {
		c.note("removed the tailnet's route")
	}
}
