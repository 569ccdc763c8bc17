package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/wire"
)

// flagsFirst moves a verb's flags before its positionals, which is the only order that the
// parser knows. `--` ends the flags, and so does the command of `run`, whose flags are its own.
func flagsFirst(commands []*cli.Command, args []string) ([]string, error) {
	if len(args) > 0 && args[0] == "help" {
		return append(slices.Clone(args[1:]), "--help"), nil
	}
	var verb *cli.Command
	var ordered []string
	for len(args) > 0 {
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[0]) })
		if i < 0 {
			break
		}
		verb = commands[i]
		commands = commands[i].Subcommands
		ordered = append(ordered, args[0])
		args = args[1:]
	}
	if verb == nil || len(commands) > 0 {
		return append(ordered, args...), nil
	}
	path := strings.Join(ordered, " ")
	var rest, given []string
	for ; len(args) > 0; args = args[1:] {
		name, isFlag := flagName(args[0])
		if advice, once := takenOnce(name); isFlag && once && slices.Contains(given, name) {
			return nil, usageError(fmt.Sprintf("--%s is given twice: %s", name, advice))
		} else if isFlag {
			given = append(given, name)
		}
		switch known := findFlag(verb, name); {
		case args[0] == "--":
			return slices.Concat(ordered, []string{"--"}, rest, args[1:]), nil
		case !isFlag && path == "run":
			return slices.Concat(ordered, []string{"--"}, args), nil
		case !isFlag:
			rest = append(rest, args[0])
		case name == "help" || name == "h":
			return append(strings.Fields(path), "--help"), nil
		case known == nil:
			return nil, usageError(fmt.Sprintf("unknown flag %s: put -- before text that starts with a dash (see `localterm %s --help`)", args[0], path))
		case !known.TakesValue() || strings.Contains(args[0], "="):
			ordered = append(ordered, args[0])
		case len(args) == 1:
			return nil, usageError(fmt.Sprintf("%s needs a value (see `localterm %s --help`)", args[0], path))
		default:
			ordered, args = append(ordered, args[0], args[1]), args[1:]
		}
	}
	return slices.Concat(ordered, []string{"--"}, rest), nil
}

// takenOnce knows the flags that look as if they could be repeated. Of any other, the last one counts.
func takenOnce(name string) (advice string, once bool) {
	switch name {
	case "filter":
		return "one glob can name several, as '*.{go,ts}' does", true
	case "schedule", "cron":
		return "an automation has one schedule", true
	}
	return "", false
}

// flagName takes "-5", "- item" and "-- a comment" for text.
func flagName(arg string) (name string, isFlag bool) {
	name, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-"), "=")
	letter := name != "" && name[0]|0x20 >= 'a' && name[0]|0x20 <= 'z'
	return name, strings.HasPrefix(arg, "-") && letter && !strings.ContainsAny(name, " \n")
}

func findFlag(verb *cli.Command, name string) cli.DocGenerationFlag {
	for _, flag := range verb.Flags {
		if slices.Contains(flag.Names(), name) {
			described, _ := flag.(cli.DocGenerationFlag)
			return described
		}
	}
	return nil
}

func switchFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func jsonFlag() cli.Flag { return switchFlag("json", "print one line of JSON") }

func stdinFlag() cli.Flag { return switchFlag("stdin", "read TEXT from standard input") }

// textArgument checks the arguments, and takes the last of them from there or, with --stdin, from standard input.
func textArgument(c *cli.Context, names ...string) ([]byte, error) {
	last := len(names) - 1
	if !c.Bool("stdin") {
		return []byte(c.Args().Get(last)), positionals(c, names...)
	}
	if err := positionals(c, names[:last]...); err != nil {
		return nil, err
	}
	return readStdin()
}

func readStdin() ([]byte, error) {
	// One byte past the limit is enough for the refusal.
	text, err := io.ReadAll(io.LimitReader(stdin, wire.MaxTextBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read standard input: %w", err)
	}
	return text, nil
}

// sessionAndText finds the session and the text of a verb that begins with ID and ends in TEXT.
func sessionAndText(c *cli.Context, between ...string) (session client.Session, text []byte, err error) {
	text, err = textArgument(c, slices.Concat([]string{"ID"}, between, []string{"TEXT"})...)
	if err == nil {
		session, err = find(c.Args().First())
	}
	return session, text, err
}

// required checks that flags were given.
func required(c *cli.Context, flags ...string) error {
	for _, flag := range flags {
		if !c.IsSet(flag) {
			return usagef(c, "--%s is missing", flag)
		}
	}
	return nil
}

// atMost refuses a number past a limit.
func atMost(c *cli.Context, most int64, flag string) error {
	if c.Int64(flag) > most {
		return fmt.Errorf("--%s %d is over the limit of %d", flag, c.Int64(flag), most)
	}
	return nil
}

// atLeast checks the number flags that were given.
func atLeast(c *cli.Context, least int64, flags ...string) error {
	for _, flag := range flags {
		if c.IsSet(flag) && c.Int64(flag) < least {
			return usagef(c, "--%s must be %d or more, not %d", flag, least, c.Int64(flag))
		}
	}
	return nil
}

// exclusive checks that at most one of two flags was given.
func exclusive(c *cli.Context, a, b string) error {
	if c.IsSet(a) && c.IsSet(b) {
		return usagef(c, "give --%s or --%s, not both", a, b)
	}
	return nil
}

func sizeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "cols", Value: wire.DefaultCols, Usage: "the terminal's width, in `N` cells"},
		&cli.IntFlag{Name: "rows", Value: wire.DefaultRows, Usage: "the terminal's height, in `N` cells"},
	}
}

func sizeOf(c *cli.Context) wire.Size { return wire.Size{Cols: c.Int("cols"), Rows: c.Int("rows")} }

// positionals checks that the arguments with these names, and no more, were given.
func positionals(c *cli.Context, names ...string) error {
	if c.NArg() < len(names) {
		return usagef(c, "%s is missing", names[c.NArg()])
	}
	if c.NArg() > len(names) {
		return usagef(c, "unexpected argument %q: quote text that has spaces", c.Args().Get(len(names)))
	}
	return nil
}
