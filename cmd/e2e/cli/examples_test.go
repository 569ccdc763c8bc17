package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// examplesOf is the sh blocks of a Markdown text, as one script.
func examplesOf(u *e2e.User, markdown string) (script string) {
	u.Helper()
	for _, block := range regexp.MustCompile("(?ms)^ *```(?:sh|bash)\n(.*?)^ *```$").FindAllStringSubmatch(markdown, -1) {
		script += block[1]
	}
	e2e.Contains(u, "the examples", script, "localterm ")
	return script
}

// runExamples stops at the first command that fails. The trap catches one to the left of &&, which -e lets pass.
func runExamples(u *e2e.User, script string) e2e.Result {
	return u.Finish(u.Command(testkit.Need(u, "bash"), "-euo", "pipefail", "-c", "trap '(exit $?)' DEBUG\n"+script+":"))
}

func TestReadmeCommandsWork(t *testing.T) {
	u := e2e.ExampleUser(t)
	readme, err := os.ReadFile(e2e.Project + "/README.md")
	u.Must(err)
	// The project's scripts build it and run these tests, so each need only be there to be run.
	scripts, _ := filepath.Glob(e2e.Project + "/scripts/*")
	for _, path := range scripts {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o100 != 0 {
			u.Write("scripts/"+info.Name(), "#!/bin/sh\n")
		}
	}
	u.Write("bin/go", "#!/bin/sh\n[ \"$*\" = 'install ./cmd/localterm' ]\n")
	if r := runExamples(u, examplesOf(u, string(readme))); r.Code != 0 {
		t.Error(r)
	}
	for _, broken := range []string{"scripts/nothing && true", "scripts/tools.bash", "localterm list --nothing | cat"} {
		e2e.Equal(t, broken+" fails", runExamples(u, broken+"\ntrue\n").Code != 0, true)
	}
}

func TestGettingStartedCommandsWork(t *testing.T) {
	u := e2e.ExampleUser(t)
	page, err := os.ReadFile(e2e.Project + "/docs/getting-started.md")
	u.Must(err)
	u.Write("scripts/build", "#!/bin/sh\n")
	r := runExamples(u, examplesOf(u, string(page)))
	if r.Code != 0 {
		t.Fatal(r)
	}
	for _, result := range []string{"499500", "'awake'", "/view/", "Filesystem"} {
		e2e.Contains(t, "the output", r.Stdout, result)
	}
}

func TestSkillCommandsWork(t *testing.T) {
	u := e2e.ExampleUser(t)
	testkit.Need(t, "jq")
	skill := u.OK("skill")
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
	r := runExamples(u, person+examplesOf(u, skill))
	if r.Code != 0 {
		t.Fatal(r)
	}
	for _, result := range []string{`"output":"499500"`, "test in /", "/view/", "Keep them.", "A note.", "Filesystem"} {
		e2e.Contains(t, "the output", r.Stdout, result)
	}
	e2e.Equal(t, "the reply is there", strings.Contains(u.OK("inbox", "py", "--all"), "reply: "), true)
}
