// Package program is the one table of what particular programs need. A program that is not in it
// is driven by what it does. Shells have their table in host/shell.
package program

import (
	"path/filepath"
	"slices"
	"strings"
)

// Program describes a REPL: a program that reads a line at a prompt, again and again.
// The zero Program stands for any other.
type Program struct {
	Name string
	// commands is the file names that start it, without a version.
	commands []string
	// isREPL says whether these arguments start the REPL, where others would run a script. Nil means always.
	isREPL func(args []string) bool
	// prompts and continuations identify it where its process is out of sight, as behind ssh. A * stands for any text.
	prompts, continuations []string

	// OneLineAtATime is set where a paste of several lines would be read as one command.
	OneLineAtATime bool
	// BeforeEnter is a key that keeps Enter from accepting a previewed completion.
	BeforeEnter string
	// Steps turns source, as it stands in a file, into what to type. Nil means its lines as they are.
	Steps func(lines []string) []Step
}

var programs = []Program{
	{ // On macOS, python3 becomes the Python of its framework.
		Name: "python", commands: []string{"python", "pypy", "Python"}, isREPL: onlyFlags,
		prompts: []string{">>>"}, continuations: []string{"..."}, Steps: pythonSteps,
	},
	{
		Name: "ipython", commands: []string{"ipython"}, isREPL: onlyFlags,
		prompts: []string{"In [*]:"}, continuations: []string{"...:"}, Steps: pythonSteps,
	},
	{Name: "pdb", prompts: []string{"(Pdb)", "(Pdb++)", "ipdb>"}, OneLineAtATime: true},
	{Name: "node", commands: []string{"node", "nodejs"}, isREPL: startsNodeREPL, BeforeEnter: "\a"},
	{Name: "irb", commands: []string{"irb"}, prompts: []string{"irb(*):*>"}, continuations: []string{"irb(*):*"}},
	{Name: "jshell", commands: []string{"jshell"}, isREPL: onlyFlags, prompts: []string{"jshell>"}},
	{Name: "deno", commands: []string{"deno"}, isREPL: onlyFlags},
	{Name: "redis", commands: []string{"redis-cli", "valkey-cli"}, isREPL: onlyFlags, OneLineAtATime: true},
	{Name: "mysql", prompts: []string{"mysql>"}, continuations: []string{"->"}, OneLineAtATime: true},
	{Name: "lldb", prompts: []string{"(lldb)"}, OneLineAtATime: true},
	{Name: "gdb", commands: []string{"gdb"}, prompts: []string{"(gdb)"}, OneLineAtATime: true},
	{Name: "sqlite", commands: []string{"sqlite"}, prompts: []string{"sqlite>"}, continuations: []string{"...>"}, OneLineAtATime: true},
	{Name: "psql", commands: []string{"psql"}, prompts: []string{"*=#", "*=>"}, OneLineAtATime: true},
}

// ByCommand is the REPL that a command line starts.
func ByCommand(argv []string) Program {
	if len(argv) == 0 {
		return Program{}
	}
	name := strings.TrimRight(filepath.Base(argv[0]), ".0123456789")
	for _, p := range programs {
		if slices.Contains(p.commands, name) && (p.isREPL == nil || p.isREPL(argv[1:])) {
			return p
		}
	}
	return Program{}
}

// ByPrompt is the REPL that shows this prompt, and whether it asks there for the rest of a statement.
func ByPrompt(prompt string) (found Program, continues bool) {
	prompt = strings.TrimSpace(prompt)
	matches := func(pattern string) bool { return match(pattern, prompt) }
	for _, p := range programs {
		if slices.ContainsFunc(p.prompts, matches) {
			return p, false
		}
		if slices.ContainsFunc(p.continuations, matches) {
			return p, true
		}
	}
	return Program{}, false
}

// match compares text with a pattern whose stars stand for a name or a number.
func match(pattern, text string) bool {
	start, rest, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return text == pattern
	}
	text, found := strings.CutPrefix(text, start)
	if !found {
		return false
	}
	for i := range len(text) {
		if text[i] == ' ' || text[i] == '=' {
			return false
		}
		if match(rest, text[i+1:]) {
			return true
		}
	}
	return false
}

// onlyFlags is true of arguments that name no script and no command.
func onlyFlags(args []string) bool {
	return !slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

func startsNodeREPL(args []string) bool {
	for _, arg := range args {
		keepsREPL := slices.Contains([]string{"-i", "--interactive", "--no-warnings"}, arg) || strings.HasPrefix(arg, "--experimental-")
		if !keepsREPL {
			return false
		}
	}
	return true
}
