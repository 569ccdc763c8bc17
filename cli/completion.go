package cli

import (
	"embed"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// The scripts know no verbs. They ask __complete at each Tab, so they outlast upgrades.
//
//go:embed completion.bash completion.zsh completion.fish
var completionScripts embed.FS

func completionVerb() *verb {
	return &verb{
		Name:        "completion",
		Usage:       "print the script with which a shell completes verbs, flags, ids and names",
		ArgsUsage:   "bash|zsh|fish",
		Description: `eval "$(localterm completion bash)"` + "\nlocalterm completion fish | source",
		Action: withArgument("the shell", func(c *invocation, shell string) error {
			script, err := completionScripts.ReadFile("completion." + shell)
			if err != nil {
				return usagef(c, "there are completions for bash, zsh and fish, and none for %q", shell)
			}
			_, err = os.Stdout.Write(script)
			return err
		}),
	}
}

// completeVerb takes the words after `localterm`, up to the cursor. It prints the kind of the
// last one, and then a line for each candidate: its text, a tab and what it is.
func completeVerb() *verb {
	return &verb{
		Name:   "__complete",
		Hidden: true,
		Flags:  []cli.Flag{&cli.StringFlag{Name: "bash", Usage: "the `TEXT` that bash will replace; the argument is then the whole line"}},
		Action: printCandidates,
	}
}

func printCandidates(c *invocation) error {
	root := &verb{Subverbs: allVerbs(), Flags: c.App.Flags}
	if c.IsSet("bash") {
		return c.printLines(completeForBash(root, c.Args().First(), c.String("bash"))...)
	}
	found := complete(root, c.Args().Slice())
	lines := []string{found.kind}
	for _, one := range found.candidates {
		lines = append(lines, one.text+"\t"+oneLine(one.about))
	}
	return c.printLines(lines...)
}

// What may stand at the cursor. The shell itself finds all but words.
const (
	kindWords       = "words"
	kindFiles       = "files"
	kindDirectories = "directories"
	kindPrograms    = "programs"
)

type completion struct {
	kind       string
	candidates []candidate
}

type candidate struct{ text, about string }

func (c *completion) add(text, about string) {
	fitsOneField := printable(text) == text && !strings.ContainsAny(text, "\t\n")
	if text != "" && fitsOneField {
		c.candidates = append(c.candidates, candidate{text, about})
	}
}

// complete reads words as flagsFirst will, and says what the last may be.
func complete(root *verb, words []string) completion {
	if len(words) == 0 {
		words = []string{""}
	}
	current := words[len(words)-1]
	before := words[:len(words)-1]
	if len(before) > 0 && before[0] == "help" {
		before = before[1:]
	}
	v, depth := root.descend(before)
	before = before[depth:]

	position := 0 // of the argument at the cursor
	flagsEnded := false
	for i := 0; i < len(before); i++ {
		name, isFlag := flagName(before[i])
		flag := v.flag(name)
		switch {
		case !flagsEnded && before[i] == "--":
			flagsEnded = true
		case flagsEnded || !isFlag:
			position++
			flagsEnded = flagsEnded || v.ArgsEndFlags
		case flag != nil && valueFollows(flag, before[i]):
			i++
			if i == len(before) {
				return flagValues(v, flag)
			}
		}
	}
	switch {
	case !flagsEnded && strings.HasPrefix(current, "-"):
		return completeFlag(v, current)
	case len(v.Subverbs) > 0 && position == 0:
		found := wordList()
		for _, below := range visible(v.Subverbs) {
			found.add(below.Name, below.Usage)
		}
		return found
	}
	return argumentValues(v, argumentAt(v, position))
}

func completeFlag(v *verb, current string) completion {
	if start, _, hasValue := strings.Cut(current, "="); hasValue {
		name, _ := flagName(start)
		found := flagValues(v, v.flag(name))
		for i := range found.candidates {
			found.candidates[i].text = start + "=" + found.candidates[i].text
		}
		return found
	}
	found := completion{kind: kindWords}
	flags := v.visibleFlags()
	if !slices.Contains(flags, cli.HelpFlag) {
		flags = append(flags, cli.HelpFlag)
	}
	for _, flag := range flags {
		_, usage, _ := strings.Cut(flag.String(), "\t")
		found.add("--"+flag.Names()[0], usage)
	}
	return found
}

// argumentAt is the name that a verb's usage line gives to one of its arguments, or "" if it takes no more.
func argumentAt(v *verb, position int) string {
	for word := range strings.FieldsSeq(v.ArgsUsage) {
		name, repeats := strings.CutSuffix(strings.Trim(word, "[]"), "...")
		if name == "--" {
			continue
		}
		if position == 0 || repeats {
			return name
		}
		position--
	}
	return ""
}
