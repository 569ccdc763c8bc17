package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/urfave/cli/v2"

	"localterm/automation/install/service"
	"localterm/automation/server"
	"localterm/automation/server/control"
	"localterm/registry"
)

func listenFlags() []cli.Flag {
	return []cli.Flag{
		&cli.Int64Flag{Name: "port", Aliases: []string{"p"}, Usage: "listen on port `N`", DefaultText: "its last port, else 3417, else the next free one"},
		&cli.StringFlag{Name: "host", Aliases: []string{"H"}, Hidden: true},
	}
}

// portOf is the port that was asked for, or 0.
func portOf(c *invocation) (int, error) {
	host := c.String("host")
	isLoopback := host == "" || host == control.Address || host == "localhost"
	if !isLoopback {
		return 0, usagef(c, "the supervisor listens on %s only: for other machines there are `localterm share`, a tailnet and ssh", control.Address)
	}
	if port := c.Int64("port"); port < 0 || port >= 1<<16 {
		return 0, usagef(c, "--port must be from 1 to 65535, not %d", port)
	}
	return int(c.Int64("port")), nil
}

func startVerb() *verb {
	return &verb{
		Name:        "start",
		Usage:       "start the supervisor, which serves HTTP; sessions do not depend on it",
		ArgsUsage:   " ",
		Description: "localterm start --port 4000",
		Flags: append(listenFlags(),
			openFlag(),
			&cli.BoolFlag{Name: "foreground", Aliases: []string{"F"}, Usage: "serve in this process until a signal comes", DisableDefaultText: true},
		),
		Action: notForSessions("revive %s", thenOpen(start)),
	}
}

func stopVerb() *verb {
	return &verb{
		Name:        "stop",
		Usage:       "stop the supervisor; sessions go on",
		ArgsUsage:   " ",
		Description: "localterm stop",
		Action:      notForSessions("kill %s", withHome(stop)),
	}
}

func restartVerb() *verb {
	return &verb{
		Name:        "restart",
		Usage:       "replace the supervisor, as after an upgrade; sessions go on",
		ArgsUsage:   " ",
		Description: "localterm restart",
		Flags:       append(listenFlags(), openFlag()),
		Action:      notForSessions("revive %s --restart", thenOpen(restart)),
	}
}

// notForSessions is for a verb of the supervisor. Given an ID, it names the command that does the same to a session.
func notForSessions(instead string, run action) action {
	return func(c *invocation) error {
		if c.NArg() == 0 {
			return run(c)
		}
		command := fmt.Sprintf(instead, c.Args().First())
		return usageError(fmt.Sprintf("`%s` is for the supervisor: for a session, use `localterm %s`", c.Command.HelpName, command))
	}
}

func start(c *invocation, home registry.Home) error {
	port, err := portOf(c)
	if err != nil {
		return err
	}
	if c.Bool("foreground") && server.IsInit() {
		status, err := server.Init(home, os.Args)
		return cmp.Or(err, error(exitStatus(status)))
	}
	c.warnOfConfig(home)
	if c.Bool("foreground") {
		err := server.Run(home, server.Options{
			Port: port,
			Serving: func() {
				s, _ := control.Find(home)
				c.note("serving %s (pid %d); the log is %s", s.URL(), s.PID, home.Path(control.LogFile))
				if c.Bool("open") {
					go openPage(c, home, "") //nolint:errcheck // the supervisor serves all the same
				}
			},
		})
		if !errors.Is(err, server.ErrRunning) {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(c.Context, control.StartTimeout)
	defer cancel()
	s, started, err := control.Start(ctx, home, port, os.Environ())
	if err != nil {
		return err
	}
	status, err := s.Status(c.Context)
	if err != nil {
		return err
	}
	if port != 0 && port != s.Port {
		noteHowToMove(c, home, port)
	}
	if started {
		return c.printLines(fmt.Sprintf("localterm is running at %s (pid %d)", status.URL, s.PID))
	}
	return c.printLines(fmt.Sprintf("localterm is already running at %s (pid %d)", status.URL, s.PID))
}

// noteHowToMove is for a supervisor that runs on another port than the one asked for.
func noteHowToMove(c *invocation, home registry.Home, port int) {
	if _, isService := service.Find(home); isService {
		c.note("note: the service keeps its port; `localterm install --port %d` moves it", port)
		return
	}
	c.note("note: `localterm restart --port %d` moves it", port)
}

func stop(c *invocation, home registry.Home) error {
	pid, err := control.Stop(home)
	switch {
	case err != nil:
		return err
	case pid == 0:
		return c.printLines("localterm is not running.")
	}
	return c.printLines(fmt.Sprintf("localterm has stopped (pid %d); sessions go on", pid))
}

func restart(c *invocation, home registry.Home) error {
	if _, err := portOf(c); err != nil {
		return err
	}
	if _, err := control.Stop(home); err != nil {
		return err
	}
	return start(c, home)
}

// warnOfConfig names what in config.json does not take effect.
func (c *console) warnOfConfig(home registry.Home) {
	config, err := home.Config()
	if err != nil {
		c.note("warning: every request needs the token, and the other settings are the defaults: %v", err)
	}
	for _, key := range config.Unknown {
		c.note("warning: %s", key)
	}
}

func supervisorStatus(c *invocation, home registry.Home) error {
	c.warnOfConfig(home)
	s, running := control.Find(home)
	if !running {
		return printNotRunning(c, home)
	}
	status, err := s.Status(c.Context)
	if err != nil {
		return err
	}
	if status.Version != registry.Version() {
		c.note("note: this is version %s; `localterm restart` brings the supervisor to it", registry.Version())
	}
	if c.Bool("json") {
		return c.printJSON(status)
	}
	for _, warning := range status.Warnings {
		c.note("warning: %s", warning)
	}
	return cmp.Or(c.printLines("● running"), c.printFields([][]string{
		{"  pid:", strconv.Itoa(status.PID)},
		{"  port:", strconv.Itoa(status.Port)},
		{"  version:", status.Version},
		{"  url:", status.URL + " (" + status.Surface + ")"},
		{"  raw:", s.URL()},
		{"  sessions:", strconv.Itoa(status.Sessions)},
	}))
}

func printNotRunning(c *invocation, home registry.Home) error {
	count, countError := home.CountRunning()
	if c.Bool("json") {
		status := map[string]any{
			"running":  false,
			"pid":      nil,
			"port":     nil,
			"version":  registry.Version(),
			"url":      nil,
			"sessions": count,
		}
		return cmp.Or(countError, c.printJSON(status))
	}
	return cmp.Or(countError, c.printLines("localterm is not running.", fmt.Sprintf("  sessions: %d", count)))
}
