package drive_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

// someText is a text file with all that a screen would lose.
func someText(random *rand.Rand) string {
	pieces := []string{"\t", " ", "  ", "\n", "\n", "\r\n", "\f", "word", "é", "語", "[1]+  Done                    job\n", strings.Repeat("x", 119), "$ "}
	var text strings.Builder
	for range random.IntN(200) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestAnyTextFileThroughExecCatIsThatFile(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		id, random := u.NewShell(), rand.New(rand.NewPCG(1, 2))
		files := []string{"", "\n", "\n\n", "no newline", "all:\n\ttrue \n\n"}
		for range 6 {
			files = append(files, someText(random))
		}
		for _, file := range files {
			u.Write("file", file)
			e2e.Equal(u, "stdout", u.Try("session", "exec", id, "cat file").Stdout, file)
		}
		u.Write("file", "a\t\n\n\n")
		u.ExecGives("", "cat file", "a\t\n\n", 0)
	})
}

func TestExecFlagsBytesThatAreNotText(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	e2e.Equal(t, "stdout", u.Try("exec", `printf 'a\377\0b'`).Stdout, "a\xff\x00b")
	got := e2e.Ask[map[string]any](u, "exec", `printf 'a\377b'`)
	e2e.Equal(t, "JSON", fmt.Sprint(got["output"], " ", got["binary"]), "a\ufffdb true")
}

func TestExecDependsOnNothingThatWasDoneToTheScreen(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		id, long := u.NewShell(), strings.Repeat("x", 300)
		u.ExecGives(id, "tput home; echo hi", "hi", 0)
		for _, damage := range []string{"tput rmam", "tput csr 3 6", `printf '\033(0'`} {
			u.ExecGives(id, damage, "", 0)
			u.ExecGives(id, "seq 40; echo "+long, e2e.Numbered("%d", 40)+"\n"+long, 0)
		}
	})
}

func TestTheExitCodeCarriesOver(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		id, show := u.NewShell(), e2e.InDialect(shell, "echo $?", "echo $status")
		u.ExecGives(id, "sh -c 'exit 7'", "", 7)
		u.ExecGives(id, show, "7", 0)
		u.ExecGives(id, "sh -c 'exit 8'", "", 8)
		e2e.Equal(u, "in a turn", u.Turn(id, show+"; sh -c 'exit 9'").Output, "8")
		u.ExecGives(id, show, "9", 0)
	})
}

func TestExecGivesWhatCameEarlier(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		id := u.NewShell()
		u.ExecGives(id, "sh -c 'until test -e go; do sleep 0.01; done; echo CRASH$((1)); exec sleep 100' &", "", 0)
		u.OK("wait-idle", id)
		u.Write("go", "")
		u.AwaitText(id, "CRASH1")
		got := u.Exec(id, "echo next")
		e2e.Equal(u, "the first", strings.TrimSpace(got.Earlier)+"|"+got.Output, "CRASH1|next")
		e2e.Equal(u, "the second", u.Exec(id, "echo last").Earlier, "")
	})
}
