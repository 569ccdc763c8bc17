package drive_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

// oldBashUser has a bash without PS0: the one in LOCALTERM_TEST_OLD_BASH, or else a newer one that the hooks take for 3.2.
func oldBashUser(t *testing.T, rc string, env ...string) *e2e.User {
	u := e2e.ShellUser(t, cmp.Or(os.Getenv("LOCALTERM_TEST_OLD_BASH"), "bash"), env...)
	u.Write(".bashrc", "__lt_version=302\n"+rc+"\n")
	return u
}

func TestOldBashTellsCtrlCFromAnError(t *testing.T) {
	u := oldBashUser(t, "")
	id := u.NewShell()
	sleeping := u.Background("session", "exec", id, `sh -c 'echo "sl"eeps; exec sleep 100'`)
	u.AwaitScreen(id, "sleeps")
	u.OK("session", "press", id, "Ctrl-C")
	_, code := sleeping.Wait()
	e2e.Equal(t, "the code after Ctrl-C", code, 130)
	e2e.Equal(t, "the code after an error", e2e.ExitCode(u.Exec(id, "echo ${missing?}").ExitCode), 1)
}

func TestBashWithoutPS0MarksItsCommands(t *testing.T) {
	t.Parallel()
	for name, rc := range map[string]string{
		"plain":  "",
		"theme":  `PROMPT_COMMAND='PS1="[$?] \$(echo branch)> "'`,
		"strict": "set -uo pipefail",
		"trap":   `trap ': "$_"' DEBUG`,
	} {
		t.Run(name, func(t *testing.T) {
			u := oldBashUser(t, rc, "LOCALTERM_PROBE=off")
			id := u.NewShell()
			hooksWork(u, id)
			u.ExecGives(id, `echo "x${PS0-}"; PROMPT_COMMAND="$PROMPT_COMMAND; true"`, "x", 0)
			hooksWork(u, id)
			readers := []string{"read answer", "read -p 'name> ' answer"}
			if name != "trap" {
				readers = append(readers, "(read answer)")
			}
			for _, reader := range readers {
				u.OK("send", id, reader, "--enter")
				u.Fails(1, "nothing was run", "session", "exec", id, "echo typed")
				u.OK("session", "press", id, "Ctrl-D")
				awaitEvent(u, id, "command_end", `"exit_code":1`)
				u.ExecGives(id, "true", "", 0)
			}
			if name != "trap" { // in bash 3.2, any trap of the user's costs them these
				u.Turn(id, "false | true")
				e2e.Equal(t, "a pipeline's codes", u.Turn(id, "echo ${PIPESTATUS[@]}").Output, "1 0")
			}
			u.Exec(id, "sleep 100; touch went-on", "--timeout", "1")
			u.ExecGives(id, "test -e went-on", "", 1)
			e2e.Equal(t, "the option T", strings.Contains(u.Turn(id, "echo $-").Output, "T"), false)
			u.Turn(id, "true last")
			e2e.Equal(t, "the last argument", u.Turn(id, "echo $_").Output, "last")
			want := ""
			if name == "trap" {
				want = `trap -- ': "$_"' DEBUG`
			}
			e2e.Equal(t, "the user's trap", u.Turn(id, "trap -p DEBUG").Output, want)
		})
	}
}
