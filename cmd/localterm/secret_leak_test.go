package main_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

func TestPlantedSecretShowsNowhere(t *testing.T) {
	// The marks stand at both ends, so that half a value, or an escaped one, is found too.
	head, tail := fmt.Sprint("Zq", os.Getpid(), "head"), fmt.Sprint("tail", os.Getpid(), "Qz")
	value := head + ` "<\é> ` + tail
	u := newUser(t, fileStore)
	search := func(where, text string) {
		t.Helper()
		if i := max(strings.Index(text, head), strings.Index(text, tail)); i >= 0 {
			t.Errorf("%s has the value: %q", where, text[max(i-100, 0):min(i+100, len(text))])
		}
	}
	// cutAt prints so much before the value that a cut after limit characters would go through it.
	cutAt := func(limit int) string { return fmt.Sprintf(`printf "%%%ds%%s\n" x "$KEY"`, limit-len(value)) }
	release := make(chan struct{})
	model := u.installPi(modelRuns(cutAt(1000)), modelCalls("read", map[string]any{"path": value}), modelWaits(release, modelSays("the key is "+value)),
		modelFails(401, "bad key "+value))
	base := u.serve()
	search("the reply", u.api(200, "PUT", "/api/secrets/key", `{"envVar":"KEY","value":`+asJSON(value)+`}`))
	search("a refusal", u.api(400, "PUT", "/api/secrets/key", `{"envVar":"bad","value":`+asJSON(value)+`}`))
	u.write("pi-bin/wired", "#!/bin/sh\n[ -n \"$KEY\" ] && echo has the key; read x")
	u.ok("process", "set", "wired", "-s", "key")
	u.ok("process", "set", "pi", "-s", "key")
	sessions := []string{u.start("--", "wired"), u.start("--", "bash", "-c", `read -rsp 'Password: ' x; echo "got ${#x}"; read x`)}
	u.awaitText(sessions[0], "has the key")
	u.awaitText(sessions[1], "Password:")
	search("send", u.ok("send", sessions[1], "--secret", "key"))
	u.awaitText(sessions[1], fmt.Sprint("got ", len([]rune(value))))
	if os.Getenv("LOCALTERM_TEST_RACE") != "1" { // under which scrypt can take over a minute
		export := filepath.Join(u.state, "export.age")
		search("export", u.stdin("pass\n").ok("secret", "export", "-o", export, "-p", "-"))
		search("import", u.stdin("pass\n").ok("secret", "import", "-i", export, "-p", "-"))
	}

	const wants = `"requestedSecrets":["key"]`
	shell := u.automate(onWebhook, inShell(untilGo+`; printf 'key %s\n' "$KEY"`), wants)
	custom := u.automate(onWebhook, byAgent("thread", "p", customHarness(untilGo+`; `+cutAt(8000)+`; printf 'key %s' "$KEY" >&2; touch "$KEY"; exit 1`,
		`"compactCommand":"printf 'key %s' \"$KEY\" >&2; false"`)), wants)
	u.finish(u.command("git", "init", "-q", custom.dir))
	pi := u.automate(onWebhook, byAgent("thread", "p"), wants)
	without := u.automate(onWebhook, byAgent("fresh", "p", customHarness(`echo "[$KEY]"`)))
	shellRun, customRun, piRun := shell.begin(), custom.begin(), pi.begin()
	shell.awaitStarts(1)
	custom.awaitStarts(1)
	contains(t, "what pi's tool has printed", model.asked(3)[1].last(), value)
	commandLines := u.finish(u.command(testkit.Need(t, "ps"), "-Aww", "-o", "args")).stdout
	contains(t, "the command lines", commandLines, piRun)
	search("a command line", commandLines)
	close(release)
	shell.letGo()
	custom.letGo()

	printed := shell.awaitRun(shellRun)
	contains(t, "the shell's log", printed.Log, "key *\n")
	failed := custom.awaitAgent(customRun)
	contains(t, "the custom run", fmt.Sprint(failed.Reason, failed.ChangedFiles), "key *[*]")
	equal(t, "pi's findings", pi.awaitAgent(piRun).Findings, "the key is *")
	contains(t, "the provider's error", pi.runAgent().Findings, "bad key *")
	contains(t, "what the thread has kept", model.asked(4)[3].text(), "assistant: the key is *")
	equal(t, "a run that has asked for none", without.runAgent().Findings, "[]\n")
	contains(t, "the compaction's error", u.api(400, "POST", custom.path+"/compact", ""), `key *"`)

	paths := []string{"/api/secrets", "/api/secrets/key", "/api/processes", "/api/automations", "/api/sessions", "/api/status", "/api/config",
		"/api/agent-models", pi.path + "/session", pi.path + "/agent-session-url", "/api/sessions/" + printed.SessionID}
	verbs := [][]string{{"secret", "list"}, {"process", "list"}, {"list", "--json"}, {"triage", "--json"}, {"automation", "logs", filepath.Base(pi.path)}}
	for _, id := range sessions {
		paths = append(paths, "/api/sessions/"+id, "/api/sessions/"+id+"/pane", "/api/sessions/"+id+"/tail")
		verbs = append(verbs, []string{"status", id, "--json"})
	}
	for _, path := range paths {
		reply := u.fetch("GET", base+path, "")
		equal(t, path, reply.status, 200)
		search(path, reply.body)
	}
	for _, verb := range verbs {
		search(fmt.Sprint(verb), u.ok(verb...))
	}
	u.ok("stop")
	u.must(filepath.WalkDir(u.state, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path) // a temporary file may be gone
			search(path, string(data))
		}
		return err
	}))
}

func TestWiredSecretsStayOutOfRunsThatDidNotAskForThem(t *testing.T) {
	u := shellUser(t, "bash", fileStore)
	u.setSecret("key", "KEY", "planted-value")
	u.setSecret("other", "OTHER", "second-value")
	u.ok("process", "set", "printenv", "-s", "key", "-s", "other")
	id := u.newShell()
	u.stopAfterwards()
	u.try("stop")
	equal(t, "a start from within a session", exitCode(u.exec(id, "localterm start").ExitCode), 0)

	typed := u.automate(onWebhook, `{"kind":"session","session":"`+id+`","text":"printenv KEY OTHER"}`)
	equal(t, "a session's log", typed.awaitRun(typed.begin()).Log, "*\n*")
	harness := u.automate(onWebhook, byAgent("fresh", "p", customHarness("printenv KEY || echo none")))
	equal(t, "a harness's findings", strings.TrimSpace(harness.runAgent().Findings), "none")
}
