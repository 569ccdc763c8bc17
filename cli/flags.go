package cli

import (
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/host/wire"
)

func switchFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func jsonFlag() cli.Flag { return switchFlag("json", "print one line of JSON") }

func stdinFlag() cli.Flag { return switchFlag("stdin", "read TEXT from standard input") }

func sizeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "cols", Value: wire.DefaultCols, Usage: "the terminal's width, in `N` cells"},
		&cli.IntFlag{Name: "rows", Value: wire.DefaultRows, Usage: "the terminal's height, in `N` cells"},
	}
}

func sizeOf(c *invocation) wire.Size { return wire.Size{Cols: c.Int("cols"), Rows: c.Int("rows")} }

// required checks that flags were given.
func required(c *invocation, flags ...string) error {
	for _, flag := range flags {
		if !c.IsSet(flag) {
			return usagef(c, "--%s is missing", flag)
		}
	}
	return nil
}

// atMost refuses a number past a limit.
func atMost(c *invocation, most int64, flag string) error {
	if c.Int64(flag) > most {
		return fmt.Errorf("--%s %d is over the limit of %d", flag, c.Int64(flag), most)
	}
	return nil
}

// atLeast checks the number flags that were given.
func atLeast(c *invocation, least int64, flags ...string) error {
	for _, flag := range flags {
		if c.IsSet(flag) && c.Int64(flag) < least {
			return usagef(c, "--%s must be %d or more, not %d", flag, least, c.Int64(flag))
		}
	}
	return nil
}

// exclusive checks that at most one of two flags was given.
func exclusive(c *invocation, a, b string) error {
	if c.IsSet(a) && c.IsSet(b) {
		return usagef(c, "give --%s or --%s, not both", a, b)
	}
	return nil
}

func milliseconds(c *invocation, flag string) time.Duration {
	return time.Duration(c.Int64(flag)) * time.Millisecond
}

func seconds(c *invocation, flag string) time.Duration {
	return time.Duration(c.Int64(flag)) * time.Second
}
