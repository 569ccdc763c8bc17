package automation_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestPlantedSecretShowsNowhere(t *testing.T) {
	// The marks stand at both ends, so that half a value, or an escaped one, is found too.
	head, tail := fmt.Sprint("Zq", os.Getpid(), "head"), fmt.Sprint("tail", os.Getpid(), "Qz")
	value := head + ` "<\é> ` + tail
	u := e2e.NewUser(t, e2e.FileStore)
	search := func(where, text string) {
		t.Helper()
		if i := max(strings.Index(text, head), strings.Index(text, tail)); i >= 0 {
			t.Errorf("%s has the value: %q", where, text[max(i-100, 0):min(i+100, len(text))])
		}
	}
	// cutAt prints so much before the value that a cut after limit characters would go through it.
	cutAt := func(limit int) string { return fmt.Sprintf(`printf "%%%ds%%s\n" x "$KEY"`, limit-len(value)) }
	release := make(chan struct{})
	model := u.InstallPi(e2e.ModelRuns(cutAt(1000)), e2e.ModelCalls("read", map[string]any{"path": value}), e2e.ModelWaits(release, e2e.ModelSays("the key is "+value)),
		e2e.ModelFails(401, "bad key "+value))
	base := u.Serve()
	search("the reply", u.API(200, "PUT", "/api/secrets/key", `{"envVar":"KEY","value":`+e2e.AsJSON(value)+`}`))
	search("a refusal", u.API(400, "PUT", "/api/secrets/key", `{"envVar":"bad","value":`+e2e.AsJSON(value)+`}`))
	u.Write("pi-bin/wired", "#!/bin/sh\n[ -n \"$KEY\" ] && echo has the key; read x")
	u.OK("process", "set", "wired", "-s", "key")
	u.OK("process", "set", "pi", "-s", "key")
	sessions := []string{u.Start("--", "wired"), u.Start("--", "bash", "-c", `read -rsp 'Password: ' x; echo "got ${#x}"; read x`)}
	u.AwaitText(sessions[0], "has the key")
	u.AwaitText(sessions[1], "Password:")
	search("send", u.OK("send", sessions[1], "--secret", "key"))
	u.AwaitText(sessions[1], fmt.Sprint("got ", len([]rune(value))))
	if !e2e.WithRace { // under which scrypt can take over a minute
		export := filepath.Join(u.State, "export.age")
		search("export", u.Stdin("pass\n").OK("secret", "export", "-o", export, "-p", "-"))
		search("import", u.Stdin("pass\n").OK("secret", "import", "-i", export, "-p", "-"))
	}

	const wants = `"requestedSecrets":["key"]`
	shell := u.Automate(e2e.OnWebhook, e2e.InShell(e2e.UntilGo+`; printf 'key %s\n' "$KEY"`), wants)
	custom := u.Automate(e2e.OnWebhook, e2e.ByAgent("thread", "p", e2e.CustomHarness(e2e.UntilGo+`; `+cutAt(8000)+`; printf 'key %s' "$KEY" >&2; touch "$KEY"; exit 1`,
		`"compactCommand":"printf 'key %s' \"$KEY\" >&2; false"`)), wants)
	u.Finish(u.Command("git", "init", "-q", custom.Dir))
	pi := u.Automate(e2e.OnWebhook, e2e.ByAgent("thread", "p"), wants)
	without := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "p", e2e.CustomHarness(`echo "[$KEY]"`)))
	shellRun, customRun, piRun := shell.Begin(), custom.Begin(), pi.Begin()
	shell.AwaitStarts(1)
	custom.AwaitStarts(1)
	e2e.Contains(t, "what pi's tool has printed", model.Asked(3)[1].Last(), value)
	commandLines := u.Finish(u.Command(testkit.Need(t, "ps"), "-Aww", "-o", "args")).Stdout
	e2e.Contains(t, "the command lines", commandLines, piRun)
	search("a command line", commandLines)
	close(release)
	shell.LetGo()
	custom.LetGo()

	printed := shell.AwaitRun(shellRun)
	e2e.Contains(t, "the shell's log", printed.Log, "key *\n")
	failed := custom.AwaitAgent(customRun)
	e2e.Contains(t, "the custom run", fmt.Sprint(failed.Reason, failed.ChangedFiles), "key *[*]")
	e2e.Equal(t, "pi's findings", pi.AwaitAgent(piRun).Findings, "the key is *")
	e2e.Contains(t, "the provider's error", pi.RunAgent().Findings, "bad key *")
	e2e.Contains(t, "what the thread has kept", model.Asked(4)[3].Text(), "assistant: the key is *")
	e2e.Equal(t, "a run that has asked for none", without.RunAgent().Findings, "[]\n")
	e2e.Contains(t, "the compaction's error", u.API(400, "POST", custom.Path+"/compact", ""), `key *"`)

	paths := []string{"/api/secrets", "/api/secrets/key", "/api/processes", "/api/automations", "/api/sessions", "/api/status", "/api/config",
		"/api/agent-models", pi.Path + "/session", pi.Path + "/agent-session-url", "/api/sessions/" + printed.SessionID}
	verbs := [][]string{{"secret", "list"}, {"process", "list"}, {"list", "--json"}, {"triage", "--json"}, {"automation", "logs", filepath.Base(pi.Path)}}
	for _, id := range sessions {
		paths = append(paths, "/api/sessions/"+id, "/api/sessions/"+id+"/pane", "/api/sessions/"+id+"/tail")
		verbs = append(verbs, []string{"status", id, "--json"})
	}
	for _, path := range paths {
		reply := u.Fetch("GET", base+path, "")
		e2e.Equal(t, path, reply.Status, 200)
		search(path, reply.Body)
	}
	for _, verb := range verbs {
		search(fmt.Sprint(verb), u.OK(verb...))
	}
	u.OK("stop")
	u.Must(filepath.WalkDir(u.State, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path) // a temporary file may be gone
			search(path, string(data))
		}
		return err
	}))
}

func TestWiredSecretsStayOutOfRunsThatDidNotAskForThem(t *testing.T) {
	u := e2e.ShellUser(t, "bash", e2e.FileStore)
	u.SetSecret("key", "KEY", "planted-value")
	u.SetSecret("other", "OTHER", "second-value")
	u.OK("process", "set", "printenv", "-s", "key", "-s", "other")
	id := u.NewShell()
	u.StopAfterwards()
	u.Try("stop")
	e2e.Equal(t, "a start from within a session", e2e.ExitCode(u.Exec(id, "localterm start").ExitCode), 0)

	typed := u.Automate(e2e.OnWebhook, `{"kind":"session","session":"`+id+`","text":"printenv KEY OTHER"}`)
	e2e.Equal(t, "a session's log", typed.AwaitRun(typed.Begin()).Log, "*\n*")
	harness := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "p", e2e.CustomHarness("printenv KEY || echo none")))
	e2e.Equal(t, "a harness's findings", strings.TrimSpace(harness.RunAgent().Findings), "none")
}
