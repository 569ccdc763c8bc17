package cli

import (
	"strings"
	"time"
	"unicode"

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

func milliseconds(c *invocation, flag string) time.Duration {
	return time.Duration(c.Int64(flag)) * time.Millisecond
}

func seconds(c *invocation, flag string) time.Duration {
	return time.Duration(c.Int64(flag)) * time.Second
}

// commaList is the values of a flag that may be repeated, split at commas and spaces. It is never nil.
func commaList(c *invocation, flag string) []string {
	isSeparator := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	values := []string{}
	for _, given := range c.StringSlice(flag) {
		values = append(values, strings.FieldsFunc(given, isSeparator)...)
	}
	return values
}

// copyStringFlags copies the flags that were given into their fields.
func copyStringFlags(c *invocation, fields map[string]*string) {
	for flag, field := range fields {
		if c.IsSet(flag) {
			*field = c.String(flag)
		}
	}
}

func cwdFlag() cli.Flag {
	return &cli.StringFlag{Name: "cwd", Usage: "the `DIR` to work in (default: this one)"}
}

func noteFlag() cli.Flag {
	return &cli.StringFlag{Name: "note", Usage: "a `TEXT` that says what the session is for"}
}

func envFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "env", Usage: "set a variable, as `K=V`; may be repeated", KeepSpace: true}
}

func keyFlag() cli.Flag {
	return &cli.StringFlag{Name: "key", Usage: "type only once for this `KEY`, however often the call is repeated"}
}

func timeoutFlag() cli.Flag {
	return &cli.Int64Flag{Name: "timeout-ms", Value: wire.DefaultTimeout.Milliseconds(), Usage: "give up after `N` ms"}
}

func secondsFlag(defaultText string) cli.Flag {
	return &cli.Int64Flag{Name: "timeout", Usage: "give up after `N` seconds", DefaultText: defaultText}
}
