package program

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"localterm/host/keys/typing"
	"localterm/registry/testkit"
)

// pythonConsole plays steps to Python's own console, each only at the prompt that it is for.
const pythonConsole = `
import code, json, sys
console, in_block = code.InteractiveConsole(), False
for step in json.load(sys.stdin):
    if step["When"] == 0 or (step["When"] == 1) == in_block:
        in_block = console.push(step["Text"])
assert not in_block`

// Python itself is the judge: the steps must do in its REPL what the source does as a file.
func TestPythonStepsRunAsTheFileWould(t *testing.T) {
	python := testkit.Need(t, "python3")
	run := func(t *testing.T, input string, args ...string) string {
		cmd := exec.Command(python, append([]string{"-I", "-S"}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return string(output)
	}
	for name, source := range map[string]string{
		"a blank line in a block":    "def f():\n    a = 1\n\n    return a\nprint(f())",
		"ending in a block":          "for i in range(2):\n\tprint(i)",
		"blocks on one line":         "if 1: print(1)\nfor i in [2]: print(i)\nprint(3)",
		"clauses":                    "try:\n    1/0\n\nexcept Exception:\n    print(1)\n\nelse:\n    pass\nfinally:\n    print(2)\nprint(3)",
		"names that start as clause": "if 1:\n    pass\nelsewhere = 1\nif 1:\n    pass\nelse_ = 2\nprint(elsewhere, else_)",
		"a name that is not ASCII":   "if 1:\n    pass\nelseñ = 1\nprint(elseñ)",
		"decorators":                 "class A:\n    pass\n@staticmethod\n\n@staticmethod\ndef f():\n    pass\nprint(1)",
		"a comment at the margin":    "if 1:\n    a = 1\n# it's (open\n    print(a)",
		"blank lines in a string":    "def f():\n    return '''a\n\n# b\nc'''\nprint(repr(f()))",
		"brackets":                   "if 1:\n    a = [\n1,\n\n2]\n    print(a)",
		"brackets in strings":        "if 1:\n    a = '(\\'#'  # [\nprint(a)",
		"backslashes":                "if 1:\n    a = 1 + \\\n2\n    b = 'x\\\ny'\nprint(a, b)",
		"match":                      "match 1:\n    case 1:\n        print(1)\n\n    case _:\n        pass\nprint(2)",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			steps, _ := json.Marshal(pythonSteps(typing.Lines(source)))
			if got, want := run(t, string(steps), "-c", pythonConsole), run(t, source, "-"); got != want {
				t.Errorf("%s printed %q, want %q", steps, got, want)
			}
		})
	}
}

func TestUnfinishedPythonGetsNoMoreEnter(t *testing.T) {
	for _, source := range []string{"if x:", "if x:  # why", "f(1,", "'''text", "a = \\", "@cache", "def f():\n    while 1:"} {
		lines := typing.Lines(source)
		if steps := pythonSteps(lines); !slices.Equal(steps, Program{}.Plan(lines)) {
			t.Errorf("%q became %+v", source, steps)
		}
	}
}

func TestTextIsUnchangedWhereNoBlockOpens(t *testing.T) {
	lines := []string{"# Heading", "", "if so:", "  indented", "", "the end"}
	var typed []string
	for _, step := range pythonSteps(lines) {
		if step.Applies(false) {
			typed = append(typed, step.Text)
		}
	}
	if !slices.Equal(typed, lines) {
		t.Errorf("typed %q", typed)
	}
}
