package program

import (
	"strings"
	"testing"
)

func TestByCommand(t *testing.T) {
	for line, want := range map[string]string{
		"Python.app/Contents/MacOS/Python": "python",
		"node":                             "node", "/usr/bin/nodejs -i": "node", "node --experimental-repl-await": "node",
		"python3.13 -q": "python", "sqlite3 my.db": "sqlite", "gdb ./a.out": "gdb",
		"": "", "node agent.js": "", "node -e x": "", "node --import=./tui.mjs": "", "nodemon": "", "python3 chat.py": "", "python3 -c pass": "",
	} {
		if got := ByCommand(strings.Fields(line)).Name; got != want {
			t.Errorf("%q is %q, want %q", line, got, want)
		}
	}
}

func TestByPrompt(t *testing.T) {
	for prompt, want := range map[string]string{
		">>> ": "python", "... ": "python+", "In [12]: ": "ipython", "   ...: ": "ipython+", "irb(main):001:0> ": "irb", "irb(main):002:1* ": "irb+",
		"shop=# ": "psql", "(gdb) ": "gdb",
		"> ": "", "In []:": "", "Fetching...": "", "====>": "", "a b=>": "", "": "",
	} {
		found, continues := ByPrompt(prompt)
		if continues {
			found.Name += "+"
		}
		if found.Name != want {
			t.Errorf("%q is %q, want %q", prompt, found.Name, want)
		}
	}
}
