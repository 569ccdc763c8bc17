package main_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// These tests are of exec giving what the command wrote.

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
	inEachShell(t, func(u *user, _ string) {
		id, random := u.newShell(), rand.New(rand.NewPCG(1, 2))
		files := []string{"", "\n", "\n\n", "no newline", "all:\n\ttrue \n\n"}
		for range 6 {
			files = append(files, someText(random))
		}
		for _, file := range files {
			u.write("file", file)
			equal(u, "stdout", u.try("session", "exec", id, "cat file").stdout, file)
		}
		u.write("file", "a\t\n\n\n")
		u.execGives("", "cat file", "a\t\n\n", 0)
	})
}

func TestExecFlagsBytesThatAreNotText(t *testing.T) {
	u := shellUser(t, "bash")
	equal(t, "stdout", u.try("exec", `printf 'a\377\0b'`).stdout, "a\xff\x00b")
	got := ask[map[string]any](u, "exec", `printf 'a\377b'`)
	equal(t, "JSON", fmt.Sprint(got["output"], " ", got["binary"]), "a\ufffdb true")
}

func TestExecDependsOnNothingThatWasDoneToTheScreen(t *testing.T) {
	inEachShell(t, func(u *user, _ string) {
		id, long := u.newShell(), strings.Repeat("x", 300)
		u.execGives(id, "tput home; echo hi", "hi", 0)
		for _, damage := range []string{"tput rmam", "tput csr 3 6", `printf '\033(0'`} {
			u.execGives(id, damage, "", 0)
			u.execGives(id, "seq 40; echo "+long, numbered("%d", 40)+"\n"+long, 0)
		}
	})
}

func TestTheExitCodeCarriesOver(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		id, show := u.newShell(), inDialect(shell, "echo $?", "echo $status")
		u.execGives(id, "sh -c 'exit 7'", "", 7)
		u.execGives(id, show, "7", 0)
		u.execGives(id, "sh -c 'exit 8'", "", 8)
		equal(u, "in a turn", u.turn(id, show+"; sh -c 'exit 9'").Output, "8")
		u.execGives(id, show, "9", 0)
	})
}

func TestExecGivesWhatCameEarlier(t *testing.T) {
	inEachShell(t, func(u *user, _ string) {
		id := u.newShell()
		u.execGives(id, "sh -c 'until test -e go; do sleep 0.01; done; echo CRASH$((1)); exec sleep 100' &", "", 0)
		u.ok("wait-idle", id)
		u.write("go", "")
		u.awaitText(id, "CRASH1")
		got := u.exec(id, "echo next")
		equal(u, "the first", strings.TrimSpace(got.Earlier)+"|"+got.Output, "CRASH1|next")
		equal(u, "the second", u.exec(id, "echo last").Earlier, "")
	})
}
