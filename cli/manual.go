package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

func manualVerb() *verb {
	return &verb{
		Name:        "manual",
		Usage:       "print the man page",
		ArgsUsage:   " ",
		Description: "localterm manual | man -l -",
		Action: func(c *invocation) error {
			if err := expectArgs(c); err != nil {
				return err
			}
			return c.printLines(manualOf(c.App, allVerbs())...)
		},
	}
}

// A manual is lines of roff. The parser's own generator leaves out arguments and examples, and slows every start.
type manual []string

func manualOf(app *cli.App, verbs []*verb) (m manual) {
	m.add(fmt.Sprintf(`.TH LOCALTERM 1 "" "localterm %s" "User Commands"`, app.Version), ".nh", ".ad l")
	m.add(".SH NAME", `localterm \- `+roff(app.Usage))
	m.add(".SH SYNOPSIS", ".B localterm", roff("VERB [FLAGS] [ARGUMENTS]"))
	m.add(".SH DESCRIPTION")
	m.addDescription(app.Description)
	m.add(".PP", roff("Flags may stand before or after a verb's arguments, and -- ends them. Every verb takes --help."))
	m.add(".SH OPTIONS")
	m.addFlags(app.VisibleFlags())
	m.add(".SH COMMANDS")
	m.addVerbs("localterm", verbs)
	m.add(".SH ENVIRONMENT")
	m.addItem("LOCALTERM_HOME", "the state folder, in place of ~/.localterm")
	m.addItem("LOCALTERM_PORT", "the supervisor's port; 0 picks a free one")
	m.addItem("LOCALTERM_SHELL", "the default shell")
	m.add(".SH EXIT STATUS", roff("0, 1 for a failure, and 2 for a usage error. A verb that waits for a program may exit with that program's code."))
	return m
}

func (m *manual) add(lines ...string) { *m = append(*m, lines...) }

func (m *manual) addItem(name, text string) { m.add(".TP", `\fB`+roff(name)+`\fR`, roff(text)) }

func (m *manual) addVerbs(group string, verbs []*verb) {
	for _, v := range visible(verbs) {
		path := group + " " + v.Name
		m.add(".SS "+roff(strings.TrimSpace(path+" "+v.ArgsUsage)), roff(v.Usage))
		if len(v.Aliases) > 0 {
			m.add(roff("(also: " + strings.Join(v.Aliases, ", ") + ")"))
		}
		m.addDescription(v.Description)
		m.addFlags(v.visibleFlags())
		m.addVerbs(path, v.Subverbs)
	}
}

// addDescription sets the last paragraph, which is the examples, as it was written.
func (m *manual) addDescription(text string) {
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		var lines []string
		for line := range strings.Lines(paragraph) {
			lines = append(lines, roff(strings.TrimSpace(line)))
		}
		if len(lines) > 0 && !strings.HasPrefix((*m)[len(*m)-1], ".SH") {
			m.add(".PP")
		}
		if i < len(paragraphs)-1 {
			m.add(lines...)
		} else if len(lines) > 0 {
			m.add(".RS 4", ".nf", strings.Join(lines, "\n"), ".fi", ".RE")
		}
	}
}

func (m *manual) addFlags(flags []cli.Flag) {
	for _, flag := range flags {
		names, usage, _ := strings.Cut(flag.String(), "\t")
		m.addItem(names, usage)
	}
}

// roff keeps one line of text from being read as requests, and its punctuation as it must be typed.
func roff(text string) string {
	var out strings.Builder
	if strings.HasPrefix(text, ".") {
		out.WriteString(`\&`)
	}
	escapes := map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '"': `\(dq`, '`': `\(ga`, '~': `\(ti`, '^': `\(ha`}
	for _, r := range text {
		if escape, ok := escapes[r]; ok {
			out.WriteString(escape)
		} else if r > '~' {
			fmt.Fprintf(&out, `\[u%04X]`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
