package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// offered is the kind of the last word, and then the candidates for it.
func offered(u *e2e.User, words ...string) []string {
	var texts []string
	for line := range strings.Lines(u.OK(append([]string{"__complete", "--"}, words...)...)) {
		text, _, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		texts = append(texts, text)
	}
	return texts
}

func TestCompletionKnowsWhatMayFollow(t *testing.T) {
	u := e2e.NewUser(t)
	e2e.Equal(t, "with no state", fmt.Sprint(offered(u, "tail", "")), "[words]")
	if _, err := os.Stat(u.State); err == nil {
		t.Error("a Tab has made the state folder")
	}
	live, ended := u.Start("--name", "live", "cat"), u.Start("--name", "ended", "sh", "-c", "echo\n\t:")
	u.AwaitExit(ended)
	u.OK("workspace", "add", "site")
	u.SetSecret("key", "KEY", "hush")
	u.StopAfterwards()
	u.OK("automation", "add", "nightly", "--schedule", "daily at 2:00", "--command", "true")
	running := "words live " + live
	for line, want := range map[string]string{
		"kill ": running, "session mouse click ": running, "turn --timeout-ms 5 --json ": running, "send -- ": running,
		"rm ": "words ended " + ended, "wait live ": running + " ended " + ended,
		"kill live ": running, "attach live ": "words", "turn --until ": "words", "automation logs nightly --run ": "words", "nonsense ": "words", "tail --bogus=": "words",
		"session mouse scroll live ": "words up down", "completion ": "words bash zsh fish",
		"spawn ": "words site", "secret get ": "words key", "send live --secret=": "words --secret=key", "automation run ": "words nightly",
		"run --name x ": "programs", "run ls --": "files", "run --cwd ": "directories", "theme import ": "files", "doctor -": "words --json --help",
	} {
		e2e.Equal(t, line, strings.Join(offered(u, strings.Split(line, " ")...), " "), want)
	}
	verbs := offered(u, "help", "")
	e2e.Equal(t, "a verb, and no hidden one", slices.Contains(verbs, "turn") && !slices.Contains(verbs, "__complete"), true)
	u.Fails(2, "bash, zsh and fish", "completion", "tcsh")
}

func TestShellsComplete(t *testing.T) {
	t.Parallel()
	const zshOptions = "bindkey -e; autoload -U compinit; "
	for name, load := range map[string]string{
		"bash":                 `eval "$(localterm completion bash)"`,
		"bash without compopt": `enable -n compopt; eval "$(localterm completion bash)"`,
		"zsh":                  zshOptions + `compinit -u -D; eval "$(localterm completion zsh)"`,
		"zsh from fpath":       zshOptions + `localterm completion zsh >_localterm; fpath=(~ $fpath); compinit -u -D`,
		"fish":                 "localterm completion fish | source",
	} {
		t.Run(name, func(t *testing.T) {
			shell := strings.Fields(name)[0]
			u := e2e.ShellUser(t, shell)
			u.Write(".zshrc", "") // or zsh offers to write one
			u.Write("papers/palette.json", "")
			const odd = `my "odd" $(touch hit) it's a\b!`
			id := u.Start("--name", "build=fast", "cat")
			u.Start("--name", odd, "cat")
			u.OK("workspace", "add", "website")
			u.OK("remote", "add", "farbox", "--", "env")
			u.Start("--name", "shell", "--", shell)

			// typeLine waits for the prompt, since a shell may drop what is typed before it, and returns what the line has printed.
			count := 0
			typeLine := func(keys string) (printed string) {
				count++
				file := fmt.Sprint("out", count)
				u.OK("wait-idle", "shell")
				u.OK("send", "shell", "--", keys+" >"+file+"; echo end >>"+file+"\r")
				testkit.Eventually(t, fmt.Sprintf("the end of %q", keys), func() (done bool) {
					data, _ := os.ReadFile(filepath.Join(u.Home, file))
					printed, done = strings.CutSuffix(string(data), "end\n")
					return done
				})
				return printed
			}
			typeLine(load + "; true")
			cases := map[string]string{
				"wait-i\t": "wait-idle", "session mouse cli\t": "session|mouse|click", "tail --fol\t": "tail|--follow",
				"kill " + id[:len(id)-1] + "\t": "kill|" + id, "turn --json bui\t": "turn|--json|build=fast", "tail build=f\t": "tail|build=fast",
				"kill my\t": "kill|" + odd, `kill my\ \"o` + "\t": "kill|" + odd, "tell web\t": "tell|website", "spawn --role=rev\t": "spawn|--role=reviewer",
				"theme import papers/pal\t": "theme|import|papers/palette.json", "run --cwd=pape\tx": "run|--cwd=papers/x", "run -- localter\t": "run|--|localterm",
			}
			cases["tail farb\tpy"] = "tail|farbox:py"
			if shell != "fish" { // which has its own ways inside quotes
				cases["kill 'my\t"] = "kill|" + odd
			}
			for keys, want := range cases {
				// Ctrl-A and Ctrl-E put a command that prints the words before the completed line.
				e2e.Equal(t, fmt.Sprintf("%q", keys), typeLine("localterm "+keys+"\x01printf '%s|' \x05"), "localterm|"+want+"|")
			}
			if _, err := os.Stat(filepath.Join(u.Home, "hit")); err == nil {
				t.Error("a name was run as a command")
			}
		})
	}
}
