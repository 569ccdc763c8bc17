package cli

import (
	"slices"

	"github.com/urfave/cli/v2"
)

// A verb is a command of localterm, with all that the rest of the CLI needs to know about it.
type verb struct {
	Name        string
	Aliases     []string
	Usage       string // one line, for lists of verbs
	ArgsUsage   string // the names of its arguments, or " " if it has none
	Description string // its last paragraph is the examples
	Hidden      bool
	Flags       []cli.Flag

	// ArgsEndFlags leaves everything after the first argument unparsed, as it is another program's command line.
	ArgsEndFlags bool
	// SingleFlags look as if they could be repeated, so a repeat is refused with this advice.
	// Of any other flag, the last one counts.
	SingleFlags map[string]string

	// Remote is nil for a verb that works only on this machine.
	Remote *remoteRule
	// Progress says what the verb waits for. It is nil for a verb that never waits.
	Progress func(*invocation) awaited
	// Completions is needed only where the name of an argument or a flag's value does not tell what it may be.
	Completions completions

	// A verb has either an action or subverbs.
	Action   action
	Subverbs []*verb
}

type action func(*invocation) error

// An invocation is one run of a verb: its flags and arguments, and where its output goes.
type invocation struct {
	*parsedLine
	*console
	verb *verb
}

// parsedLine has a name of its own so that an invocation's Context is the context.Context.
type parsedLine = cli.Context

func (v *verb) names() []string { return append([]string{v.Name}, v.Aliases...) }

func (v *verb) hasName(name string) bool { return v.Name == name || slices.Contains(v.Aliases, name) }

// descend follows words through the subverbs. It returns the verb that they lead to, and how many words that took.
func (v *verb) descend(words []string) (found *verb, depth int) {
	found = v
	for _, word := range words {
		i := slices.IndexFunc(found.Subverbs, func(below *verb) bool { return below.hasName(word) })
		if i < 0 {
			break
		}
		found = found.Subverbs[i]
		depth++
	}
	return found, depth
}

// flag is nil if the verb has none of that name.
func (v *verb) flag(name string) cli.DocGenerationFlag {
	for _, flag := range v.Flags {
		if slices.Contains(flag.Names(), name) {
			described, _ := flag.(cli.DocGenerationFlag)
			return described
		}
	}
	return nil
}

func (v *verb) visibleFlags() []cli.Flag {
	command := cli.Command{Flags: v.Flags}
	return command.VisibleFlags()
}

// run does what the verb does, on the machine that the command line names.
func (v *verb) run(c *invocation) error {
	switch {
	case v.Action == nil:
		return noSuchVerb(c)
	case v.Remote != nil:
		return runAnywhere(c)
	}
	return runHere(c)
}

func runHere(c *invocation) error {
	showProgress(c)
	return c.verb.Action(c)
}

// command is the verb as the parser takes it.
func (v *verb) command(out *console) *cli.Command {
	command := &cli.Command{
		Name:            v.Name,
		Aliases:         v.Aliases,
		Usage:           v.Usage,
		ArgsUsage:       v.ArgsUsage,
		Description:     v.Description,
		Hidden:          v.Hidden,
		Flags:           v.Flags,
		HideHelpCommand: true,
		OnUsageError:    onUsageError,
		Action: func(line *cli.Context) error {
			return v.run(&invocation{parsedLine: line, console: out, verb: v})
		},
	}
	for _, below := range v.Subverbs {
		command.Subcommands = append(command.Subcommands, below.command(out))
	}
	return command
}

func visible(verbs []*verb) []*verb {
	return slices.DeleteFunc(slices.Clone(verbs), func(v *verb) bool { return v.Hidden })
}
