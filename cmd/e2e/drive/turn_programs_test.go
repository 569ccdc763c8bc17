package drive_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// An exchange is the text of a turn, and the output that it must give.
type exchange struct{ text, output string }

func shellExchanges() []exchange {
	long, wide := strings.Repeat("x", 200), "a"+strings.Repeat("語", 60)
	return []exchange{
		{"echo hi", "hi"},
		{"printf abc", "abc"},
		{"echo 100%", "100%"},
		{`printf 'a\tb'`, "a\tb"},
		{`printf '\t語\t\n%078d\t\tb\tc\n' 0; seq 50`, "\t語\t\n" + strings.Repeat("0", 78) + "\t\tb\tc\n" + e2e.Numbered("%d", 50)},
		{"", ""},
		{"echo " + long, long},
		{"echo " + wide, wide},
		{"echo; echo a; echo; echo b", "\na\n\nb"},
		{"seq 100", e2e.Numbered("%d", 100)},
		{e2e.Numbered("echo %d", 20), e2e.Numbered("%d", 20)},
		{"echo " + strings.Repeat("y", 5000) + " | wc -c | tr -d ' '", "5001"},
		{"clear; echo clean", "clean"},
	}
}

func posixExchanges() []exchange {
	return append(shellExchanges(),
		exchange{"cat <<END\none\n\n\ttwo\nEND", "one\n\n\ttwo"},
		exchange{"for i in 1 2; do\n  echo $i\ndone\n", "1\n2"},
	)
}

func pythonExchanges() []exchange {
	long, wide := strings.Repeat("x", 100), "a"+strings.Repeat("語", 50)
	return []exchange{
		{"6 * 7", "42"},
		{"x = 1", ""},
		{`print("a", end="")`, "a"},
		{`"` + long + `"`, "'" + long + "'"},
		{`print("` + wide + `")`, wide},
		{"def f():\n    a = 1\n\n    return a\n\nprint(f())", "1"},
		{"for i in range(2):\n    print(i)", "0\n1"},
		{"for i in range(2): print(i)", "0\n1"},
		{"if x:\r\n\tprint(3)\r\n\r\nelse:\r\n\tprint(4)\r\n\r\n", "3"},
		{"def g():\n" + e2e.Numbered("    a = %d", 20) + "\n    return a", ""},
		{"g()", "20"},
		{e2e.Numbered("print(%d)", 20), e2e.Numbered("%d", 20)},
		{"s = '''a\n\nb'''\nprint(s)", "a\n\nb"},
		{`len("` + strings.Repeat("y", 6000) + `")`, "6000"},
	}
}

func TestTurnsOfRealPrograms(t *testing.T) {
	t.Parallel()
	for _, program := range []struct {
		command, prompt string // no prompt where it names the machine
		exchanges       []exchange
	}{
		{"bash --norc", "", posixExchanges()},
		{"dash", "", posixExchanges()},
		{"zsh -f", "", posixExchanges()},
		{"fish --no-config", "", shellExchanges()},
		{"python3", ">>>", pythonExchanges()},
		{"python3.13", ">>>", pythonExchanges()},
		{"sqlite3", "sqlite>", []exchange{
			{"create table t(\n  a,\n\n  b);\ninsert into t values (1, '語');\nselect *\nfrom t;", "1|語"},
			{"select 1;\nselect 2;", "1\n2"},
			{".mode csv\nselect 1, 2;\n.tables", "1,2\nt"},
		}},
		{"node", ">", []exchange{
			{"function f() {\n  return 42\n}", "undefined"}, {"f()", "42"},
			{"let o = {identifier: 7}", "undefined"}, {"o.id", "undefined"}, // not what it would be completed to
		}},
		{"gdb -q -nx", "(gdb)", []exchange{{"p 6 * 7", "$1 = 42"}, {"p 1\np 2", "$2 = 1\n$3 = 2"}}},
	} {
		for _, probe := range []string{"on", "off"} {
			argv := strings.Fields(program.command)
			t.Run(argv[0]+" probe "+probe, func(t *testing.T) {
				u := e2e.NewUser(t, "LOCALTERM_PROBE="+probe)
				if strings.HasPrefix(argv[0], "python") {
					argv[0] = e2e.Python(t, argv[0])
				}
				argv[0] = testkit.Need(t, argv[0])
				if probe == "on" && strings.HasPrefix(argv[0], "/usr/bin/") {
					u.Unprivileged()
				}
				id := u.Start(slices.Concat([]string{"--cols", "80", "--rows", "12"}, argv)...)
				for _, e := range program.exchanges {
					got := u.Turn(id, e.text)
					if got.Output != e.output || got.Reason != "prompt" || got.Prompt == "" || !strings.HasPrefix(got.Prompt, program.prompt) {
						t.Fatalf("%.100q should give %.100q, but gave %.500s\n%s", e.text, e.output, fmt.Sprintf("%+v", got), u.OK("tail", id, "--lines", "30"))
					}
				}
			})
		}
	}
}

func TestSQLiteIsKnownByAnotherPromptToo(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("--", testkit.Need(t, "sqlite3"), "-cmd", ".prompt 'db: '")
	e2e.Equal(t, "output", u.Turn(id, ".mode csv\nselect 1, 2;").Output, "1,2")
}

func TestTurnsOfIPython(t *testing.T) {
	u := e2e.NewUser(t)
	ipython := "/usr/bin/ipython3" // a version manager's shim may come first on PATH
	if runtime.GOOS == "darwin" {
		ipython = "ipython3"
	}
	id := u.Start(testkit.Need(t, ipython))
	for _, e := range []exchange{{"for i in range(2):\n    print(i)", "0\n1"}, {"6 * 7", "Out[2]: 42"}} {
		e2e.Equal(t, e.text, strings.TrimSpace(u.Turn(id, e.text).Output), e.output)
	}
}

func TestTurnOfAMultiplexer(t *testing.T) {
	u := e2e.NewUser(t)
	tmux := []string{testkit.Need(t, "tmux"), "-S", "tmux.sock", "-f", "/dev/null"}
	u.Cleanup(func() { u.Finish(u.Command(tmux[0], append(tmux[1:], "kill-server")...)) })
	id := u.Start(slices.Concat([]string{"--"}, tmux, []string{"new", "sh"})...)
	e2e.Equal(t, "reason", u.Turn(id, "echo $((6*7001))", "--until", "42006").Reason, "matched")

	whole := func(args ...string) string {
		got := e2e.Ask[struct {
			Output    string
			Truncated bool
		}](u, "turn", append([]string{id}, args...)...)
		e2e.Equal(t, "a note goes with the flag", strings.HasPrefix(got.Output, "[... the typed line has left the screen"), got.Truncated)
		return map[bool]string{false: "whole", true: "cut"}[got.Truncated]
	}
	e2e.Equal(t, "a few lines", whole("seq 3"), "whole")
	e2e.Equal(t, "more than a screen", whole("seq 200"), "cut")
	e2e.Equal(t, "its rest", whole("--continue"), "cut")
	e2e.Equal(t, "a line that wraps", whole("echo "+strings.Repeat("word ", 40)), "whole")
	e2e.Equal(t, "a cleared screen", whole("clear; seq 3"), "whole")
	e2e.Equal(t, "more than a cleared screen", whole("clear; seq 200"), "cut")
	e2e.Equal(t, "a pager", whole("seq 200 | "+testkit.Need(t, "less")+" +G", "--until", "(END)"), "whole")
	u.Turn(id, "q")
	u.Turn(id, "tmux split-window -d sh")
	e2e.Equal(t, "more than the upper pane", whole("seq 200"), "cut")
	u.Turn(id, testkit.Need(t, "vim")+" -u NONE -N -n -i NONE new", "--until", "[New")
	// While vim draws that message, its cursor is in the last row, as after scrolling.
	testkit.Eventually(t, "an editor to count as whole", func() bool { return whole("--continue", "--quiet-ms", "50") == "whole" })
}

func TestTurnOfAFullScreenProgramGivesItsScreen(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("notes", "first\nsecond\n")
	id := u.Start(testkit.Need(t, "bash"), "--norc")
	opened := u.Turn(id, testkit.Need(t, "vim")+" -u NONE -N -n -i NONE notes", "--until", "second")
	e2e.Contains(t, "screen", opened.Output, "first\nsecond")
	e2e.Contains(t, "screen", u.Turn(id, ":%s/second/changed/").Output, "first\nchanged\n~")
	e2e.Contains(t, "tail", u.OK("tail", id), "first\nchanged\n~")
	e2e.Equal(t, "output of leaving", u.Turn(id, ":wq").Output, "")
	e2e.Equal(t, "file", u.Turn(id, "cat notes").Output, "first\nchanged")
}

func TestAREPLThatIsAScriptMayBeSlowToStart(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_PROBE=off")
	u.Write("bin/ipython", "#!/bin/sh\necho starting; sleep 2; printf 'In [1]: '; read line; echo \"got $line\"; printf 'In [2]: '; read line\n")
	e2e.Equal(t, "the first turn", u.Turn(u.Start(u.Home+"/bin/ipython"), "mine").Output, "got mine")
}
