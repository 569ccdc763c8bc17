package main_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

// examplesOf is the sh blocks of a Markdown text, as one script.
func examplesOf(u *user, markdown string) (script string) {
	u.Helper()
	for _, block := range regexp.MustCompile("(?ms)^ *```(?:sh|bash)\n(.*?)^ *```$").FindAllStringSubmatch(markdown, -1) {
		script += block[1]
	}
	contains(u, "the examples", script, "localterm ")
	return script
}

// exampleUser has Python, and stand-ins for what would leave the machine.
func exampleUser(t *testing.T) *user {
	u := tunnelUser(t, "cloudflared", "ssh")
	u.must(os.Symlink(python(t, "python3"), filepath.Join(u.home, "bin/python3")))
	u.must(os.Symlink(binary, filepath.Join(u.home, "bin/localterm")))
	u.write("bin/claude", "#!/bin/sh\nexec cat\n")
	u = u.with("PATH=" + u.home + "/bin:" + os.Getenv("PATH"))
	u.ok("restart") // automations get the supervisor's PATH
	return u
}

// runExamples stops at the first command that fails. The trap catches one to the left of &&, which -e lets pass.
func (u *user) runExamples(script string) result {
	return u.finish(u.command(testkit.Need(u, "bash"), "-euo", "pipefail", "-c", "trap '(exit $?)' DEBUG\n"+script+":"))
}

func TestReadmeCommandsWork(t *testing.T) {
	u := exampleUser(t)
	readme, err := os.ReadFile("../../README.md")
	u.must(err)
	// The project's scripts build it and run these tests, so each need only be there to be run.
	scripts, _ := filepath.Glob("../../scripts/*")
	for _, path := range scripts {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o100 != 0 {
			u.write("scripts/"+info.Name(), "#!/bin/sh\n")
		}
	}
	u.write("bin/go", "#!/bin/sh\n[ \"$*\" = 'install ./cmd/localterm' ]\n")
	if r := u.runExamples(examplesOf(u, string(readme))); r.code != 0 {
		t.Error(r)
	}
	for _, broken := range []string{"scripts/nothing && true", "scripts/tools.bash", "localterm list --nothing | cat"} {
		equal(t, broken+" fails", u.runExamples(broken+"\ntrue\n").code != 0, true)
	}
}

func TestSkillCommandsWork(t *testing.T) {
	u := exampleUser(t)
	skill := u.ok("skill")
	if !regexp.MustCompile(`^---\nname: localterm\ndescription: [^:#\n]{1,1000}\n---\n`).MatchString(skill) {
		t.Errorf("the front matter is not a name and a description in plain YAML:\n%.500s", skill)
	}
	// The person answers the question, and then leaves a note, whose id an agent would read from the inbox.
	const person = `localterm() {
	case $1 in
	ask) (trap - DEBUG; until command localterm inbox "$2" --all | grep -F "$3" >/dev/null; do sleep 0.05; done; command localterm message "$2" 'Keep them.') & ;;
	inbox) MESSAGE_ID=$(command localterm message "$2" 'A note.') ;;
	esac
	command localterm "$@"
}
`
	r := u.runExamples(person + examplesOf(u, skill))
	if r.code != 0 {
		t.Fatal(r)
	}
	for _, result := range []string{`"output":"499500"`, "test in /", "/view/", "Keep them.", "A note.", "Filesystem"} {
		contains(t, "the output", r.stdout, result)
	}
	equal(t, "the reply is there", strings.Contains(u.ok("inbox", "py", "--all"), "reply: "), true)
}
