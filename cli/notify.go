package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/server/control"
	"localterm/registry"
	"localterm/viewer/notify"
)

const (
	publicNtfy    = "https://" + notify.PublicHost + "/"
	maxTokenBytes = 16 << 10
)

func notifyVerb() *verb {
	return &verb{
		Name:        "notify",
		Usage:       "be told on your phone when a session wants you",
		Description: "localterm notify setup && localterm notify test",
		Subverbs: []*verb{
			{
				Name:        "setup",
				Usage:       "turn notifications on; without flags, to a new topic on ntfy.sh",
				ArgsUsage:   " ",
				Description: "Without --ntfy or --webhook, flags change the present settings; otherwise those are replaced.\n\nlocalterm notify setup --ntfy https://ntfy.example.org/alerts --on exit,password",
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "ntfy", Usage: "an ntfy `TOPIC`, or a topic's URL on any server"},
					&cli.StringFlag{Name: "webhook", Usage: "a `URL` that gets each notification as JSON"},
					switchFlag("token-stdin", "read a bearer token for it from standard input"),
					&cli.StringFlag{Name: "on", Usage: "the `EVENTS` to tell of", Value: strings.Join(notify.Events(), ",")},
					&cli.Int64Flag{Name: "work-seconds", Value: notify.DefaultWorkSeconds, Usage: "waiting counts after `N` seconds of work"},
					&cli.Int64Flag{Name: "daily-limit", DefaultText: "250 on ntfy.sh", Usage: "the server takes `N` a day, of which a fifth is kept for questions; 0 for no limit"},
					&cli.StringFlag{Name: "link", Value: notify.LinkOwner, Usage: "the `LINK` to send: owner (has no token), watch or view"},
					switchFlag("screen", "send the screen's last lines too"),
					qrFlag(),
				},
				Action: withHome(setUpNotify),
			},
			{
				Name:        "test",
				Usage:       "send a notification now",
				ArgsUsage:   " ",
				Description: "localterm notify test",
				Action:      withHome(testNotify),
			},
			{
				Name:        "off",
				Usage:       "turn notifications off, and forget their settings",
				ArgsUsage:   " ",
				Description: "localterm notify off",
				Action:      withHome(turnNotifyOff),
			},
		},
	}
}

// notifySettings applies the flags to the present settings, which may be nil.
func notifySettings(c *invocation, present *registry.Notify) (registry.Notify, error) {
	settings := registry.Notify{
		Format:      notify.Ntfy,
		URL:         c.String("ntfy"),
		Link:        notify.LinkOwner,
		WorkSeconds: notify.DefaultWorkSeconds,
	}
	if err := cmp.Or(exclusive(c, "ntfy", "webhook"), atLeast(c, 1, "work-seconds"), atMost(c, 1<<30, "work-seconds")); err != nil {
		return settings, err
	}
	amendsPresent := present != nil && c.NumFlags() > 0 && !c.IsSet("ntfy")
	switch {
	case c.IsSet("webhook"):
		settings.Format = notify.Webhook
		settings.URL = c.String("webhook")
	case amendsPresent: // otherwise `--screen` alone would move them from a private server to a public one
		settings = *present
	case !c.IsSet("ntfy"):
		settings.URL = publicNtfy + "localterm-" + registry.NewToken()
	case !strings.Contains(settings.URL, "/"):
		settings.URL = publicNtfy + settings.URL
	}
	if c.IsSet("link") {
		settings.Link = c.String("link")
	}
	if c.IsSet("screen") {
		settings.Screen = c.Bool("screen")
	}
	if c.IsSet("work-seconds") {
		settings.WorkSeconds = int(c.Int64("work-seconds"))
	}
	if c.IsSet("daily-limit") {
		limit := int(c.Int64("daily-limit"))
		settings.DailyLimit = &limit
	}
	if c.IsSet("on") {
		settings.Events = strings.Split(strings.ReplaceAll(c.String("on"), " ", ""), ",")
	}
	if c.Bool("token-stdin") {
		token, err := readToken(c)
		if err != nil {
			return settings, err
		}
		settings.Token = token
	}
	if err := notify.Check(settings); err != nil {
		return settings, usagef(c, "%v", err)
	}
	return settings, nil
}

func readToken(c *invocation) (string, error) {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxTokenBytes+1))
	if err != nil {
		return "", fmt.Errorf("read standard input: %w", err)
	}
	if len(data) > maxTokenBytes {
		return "", fmt.Errorf("the token is over the limit of %d KiB", maxTokenBytes>>10)
	}
	token := strings.TrimSpace(string(data))
	if token == "" {
		return "", usagef(c, "standard input has no token")
	}
	return token, nil
}

func turnNotifyOff(_ *invocation, home registry.Home) error {
	return home.SetConfig(map[string]any{"notify": nil})
}

func setUpNotify(c *invocation, home registry.Home) error {
	config, err := home.Config()
	if err != nil {
		return err
	}
	settings, err := notifySettings(c, config.Notify)
	if err != nil {
		return err
	}
	if err := home.SetConfig(map[string]any{"notify": settings}); err != nil {
		return err
	}
	if settings.Link == notify.LinkView {
		c.note("warning: whoever can read the notifications can type into your sessions")
	}
	if _, err := control.Ensure(c.Context, home, control.StartTimeout); err != nil {
		c.note("warning: nothing is sent until the supervisor runs: %v", err)
	}
	if settings.Format == notify.Webhook {
		c.note("Notifications are on. `localterm notify test` sends one.")
		return nil
	}
	c.note("Subscribe to this topic in the ntfy app, then run `localterm notify test`:")
	return cmp.Or(c.printLines(settings.URL), showQR(c, os.Stdout, settings.URL, true))
}

// testNotify goes through the supervisor, since that sends the real ones, and its proxy or network may differ.
func testNotify(c *invocation, home registry.Home) error {
	config, err := home.Config()
	if config.Notify == nil {
		return cmp.Or(err, notify.ErrNotSetUp)
	}
	if err := callSupervisor(c, home, http.MethodPost, "/api/notify/test", nil, nil); err != nil {
		return err
	}
	return c.printLines("sent")
}
