package typing

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

// Python itself is the judge: the rewritten lines must do in its REPL what the source does as a file.
func TestPythonLinesRunAsTheFileWould(t *testing.T) {
	python := testkit.Need(t, "python3")
	run := func(t *testing.T, input string, args ...string) (stdout, stderr string) {
		var complaints bytes.Buffer
		cmd := exec.Command(python, append([]string{"-I", "-S"}, args...)...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaints
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v: %s", err, &complaints)
		}
		return string(output), complaints.String()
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
			lines, complete := PythonLines(Lines(source))
			want, _ := run(t, source, "-")
			got, complaints := run(t, strings.Join(lines, "\n")+"\n\n", "-q", "-i")
			if got != want || !complete || strings.Contains(complaints, "Error") {
				t.Errorf("%q (complete: %v) printed %q, want %q\n%s", lines, complete, got, want, complaints)
			}
		})
	}
}

func TestUnfinishedPythonIsNotComplete(t *testing.T) {
	for _, source := range []string{"if x:", "if x:  # why", "f(1,", "'''text", "a = \\", "@cache", "def f():\n    while 1:"} {
		if lines, complete := PythonLines(Lines(source)); complete || !slices.Equal(lines, Lines(source)) {
			t.Errorf("PythonLines(%q) = %q, %v, want it unchanged and unfinished", source, lines, complete)
		}
	}
}

func TestPythonWithoutCodeIsOneEnter(t *testing.T) {
	if lines, complete := PythonLines([]string{"", "# nothing"}); !complete || !slices.Equal(lines, []string{""}) {
		t.Errorf("got %q, %v", lines, complete)
	}
}
