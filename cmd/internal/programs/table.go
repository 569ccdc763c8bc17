// Package programs is the table of real programs that turns must be right in. The tests, the bench and
// the recorder of traces share it. To try another program, add a row here and its package to want_programs
// in scripts/tools.bash.
package programs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Program is one row of the table.
type Program struct {
	Name    string
	Command []string
	Files   map[string]string // in its home, by their paths from there
	// Prompt is a regular expression for the whole prompt, less its last space.
	Prompt string
	// WholeScreen says that a turn's output is a screen, with more on it than the answer.
	WholeScreen bool

	language  language
	setUp     []func(*Instance) error // each may change the command
	needsRoot bool
}

// A language has the templates of a program's lines. SUM is an addition and TOTAL its result,
// and SECONDS and MILLIS are how long to work.
type language struct{ quick, silent, answer string }

var (
	posix  = language{"echo $((SUM))", "sleep SECONDS; echo $((SUM))", "TOTAL"}
	python = language{"SUM", "import time; time.sleep(SECONDS); SUM", "TOTAL"}
)

// The prompts that would name the user and the machine are replaced by ones of the same form.
var (
	bash = Program{
		Name: "bash", Command: []string{"bash"}, Prompt: `user@box:\S+[#$]`, language: posix,
		// Behind a relay bash may end last, and would write its history while its home is being removed.
		Files: map[string]string{".bashrc": `PS1='user@box:\w\$ '; unset HISTFILE`},
	}
	plainBash = Program{Name: "bash-norc", Command: []string{"bash", "--norc"}, Prompt: `bash-[\d.]+[#$]`, language: posix}
	dash      = Program{Name: "dash", Command: []string{"dash"}, Prompt: `[#$]`, language: posix}
	python3   = Program{Name: "python3", Command: []string{"python3", "-q"}, Prompt: `>>>`, language: python}
)

const fishConfig = `set -g fish_greeting
function fish_prompt; echo -n "user@box "(prompt_pwd)"> "; end
function fish_title; status current-command; end
`

func local() []Program {
	return []Program{
		bash, plainBash, dash, python3,
		{
			Name: "zsh", Command: []string{"zsh"}, Prompt: `box[#%]`, language: posix,
			Files: map[string]string{".zshrc": `PROMPT='box%# '`},
		},
		{
			Name: "fish", Command: []string{"fish"}, Prompt: `user@box \S+>`,
			language: language{"math SUM", "sleep SECONDS; math SUM", "TOTAL"},
			// Without that folder, fish leaves a process behind that reads every manual page.
			Files: map[string]string{".config/fish/config.fish": fishConfig, ".local/share/fish/generated_completions/none": ""},
		},
		{Name: "ksh", Command: []string{"ksh"}, Prompt: `[#$]`, language: posix, Files: map[string]string{".kshrc": ""}},
		{
			Name: "tcsh", Command: []string{"tcsh"}, Prompt: `box:\S+[#>]`,
			language: language{"expr SUM", "sleep SECONDS; expr SUM", "TOTAL"},
			Files:    map[string]string{".tcshrc": "set prompt = 'box:%~%# '\n"},
		},
		{Name: "python3.13", Command: []string{"python3.13", "-q"}, Prompt: `>>>`, language: python},
		{
			Name: "ipython", Command: []string{"ipython3", "--no-banner"}, Prompt: `In \[\d+\]:`,
			language: language{"print(SUM)", "import asyncio; await asyncio.sleep(SECONDS); print(SUM)", "TOTAL"},
		},
		{
			Name: "node", Command: []string{"node"}, Prompt: `>`,
			language: language{"SUM", "await new Promise(done => setTimeout(done, MILLIS)).then(() => SUM)", "TOTAL"},
		},
		{
			Name: "irb", Command: []string{"irb"}, Prompt: `irb\(main\):[\d:]+>`,
			language: language{"SUM", "sleep SECONDS; SUM", "=> TOTAL"},
		},
		{
			// Java takes its home from the account, not from HOME.
			Name: "jshell", Command: []string{"jshell", "-J-Djava.util.prefs.userRoot=."}, Prompt: `jshell>`,
			language: language{"int x = SUM", "Thread.sleep(MILLIS); int x = SUM", "x ==> TOTAL"},
		},
		{
			Name: "pdb", Command: []string{"python3", "-m", "pdb", "main.py"}, Prompt: `\(Pdb\)`,
			language: language{"p SUM", "import time; time.sleep(SECONDS); print(SUM)", "TOTAL"},
			Files:    map[string]string{"main.py": "pass\n"},
		},
		{
			Name: "gdb", Command: []string{"gdb", "-q", "-nx"}, Prompt: `\(gdb\)`,
			language: language{`printf "%d\n", SUM`, "shell sleep SECONDS; expr SUM", "TOTAL"},
		},
		{
			Name: "sqlite3", Command: []string{"sqlite3"}, Prompt: `sqlite>`,
			language: language{"select SUM;", ".shell sleep SECONDS; expr SUM", "TOTAL"},
		},
		{
			Name: "psql", Command: []string{"psql", "-X", "-At", "postgres"}, Prompt: `postgres=#`,
			language: language{"select SUM;", "select SUM from pg_sleep(SECONDS);", "TOTAL"},
			setUp:    []func(*Instance) error{startPostgres},
		},
	}
}

// A relay stands between the terminal and a program.
type relay struct {
	name                   string
	wrap                   func(*Instance) error
	needsRoot, wholeScreen bool
}

var relays = []relay{
	{name: "ssh", wrap: behindSSH(0)},
	{name: "ssh100ms", wrap: behindSSH(100 * time.Millisecond)},
	{name: "sudo", wrap: behindSudo, needsRoot: true},
	{name: "su", wrap: behindSu, needsRoot: true},
	{name: "script", wrap: behindScript},
	{name: "tmux", wrap: behindTmux, wholeScreen: true},
}

func (p Program) behind(r relay) Program {
	p.Name = r.name + "-" + p.Name
	p.setUp = append(slices.Clone(p.setUp), r.wrap)
	p.needsRoot = r.needsRoot
	p.WholeScreen = r.wholeScreen
	return p
}

// All is the table: each program by itself, then bash, dash and Python behind each relay.
func All() []Program {
	all := local()
	for _, r := range relays {
		all = append(all, bash.behind(r), dash.behind(r), python3.behind(r))
	}
	return all
}

// Named is the row of that name, which must exist.
func Named(name string) Program {
	for _, p := range All() {
		if p.Name == name {
			return p
		}
	}
	panic("no program is named " + name)
}

// WithFile is the same program with one more file in its home.
func (p Program) WithFile(path, content string) Program {
	files := map[string]string{path: content}
	maps.Copy(files, p.Files)
	p.Files = files
	return p
}

// A Line is what to type, and what the program answers. The answer does not occur in the text.
type Line struct{ Text, Answer string }

// Quick is a line that is answered at once. Each number gives another answer.
func (p Program) Quick(number int) Line { return p.line(p.language.quick, number, 0) }

// Silent is a line that prints nothing while it works, and then its answer.
func (p Program) Silent(number int, work time.Duration) Line {
	return p.line(p.language.silent, number, work)
}

func (p Program) line(template string, number int, work time.Duration) Line {
	const first, second = 41000, 1000
	fill := strings.NewReplacer(
		"SUM", fmt.Sprintf("%d + %d", first+number, second),
		"TOTAL", strconv.Itoa(first+number+second),
		"SECONDS", fmt.Sprint(work.Seconds()),
		"MILLIS", fmt.Sprint(work.Milliseconds()),
	)
	return Line{Text: fill.Replace(template), Answer: fill.Replace(p.language.answer)}
}

// PromptPattern matches a screen that has a line with only the prompt on it.
func (p Program) PromptPattern() string { return `(?m)^` + p.Prompt + ` *$` }
