package session_test

import (
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

func storesNowhere(u *e2e.User, texts ...string) {
	u.Helper()
	for path, content := range u.Files(u.State) {
		for _, text := range texts {
			if strings.Contains(content, text) {
				u.Errorf("%s has %q", path, text)
			}
		}
	}
}

func TestARunsSecretIsMaskedThoughItChangesAndTheSupervisorRestarts(t *testing.T) {
	u := e2e.ShellUser(t, "bash", e2e.FileStore)
	u.SetSecret("key", "KEY", "first-half\nsecond-half")
	u.Serve()
	job := u.Automate(e2e.OnWebhook, e2e.InShell(e2e.UntilGo+`; echo "<$KEY>"; printf %s "<${KEY:0:6}"; sleep 0.2; echo "${KEY:6}>"`), `"requestedSecrets":["key"]`)
	runID := job.Begin()
	job.AwaitStarts(1)
	u.SetSecret("key", "KEY", "another value")
	u.KillSupervisor()
	u.Serve()
	job.LetGo()
	run := job.AwaitRun(runID)
	e2e.Contains(t, "the log", run.Log, "\n<*>\n<*>\n")
	e2e.Contains(t, "tail", u.OK("tail", run.SessionID), "\n<*>\n<*>")
	u.OK("stop")
	storesNowhere(u, "first-", "second-half")
}

func TestASecretInACommandLineIsMasked(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	u.SetSecret("key", "KEY", "hunter2-value")
	id := u.Start("--", "bash", "-c", `read -rsp 'Password: ' x; exec sh -c 'echo begun; read y; :' "Bearer $x"`)
	u.AwaitText(id, "Password:")
	u.OK("send", id, "--secret", "key")
	u.AwaitText(id, "begun")
	e2e.Contains(t, "the status", u.OK("status", id, "--json"), "Bearer *")
	u.Turn(id, "done")
	u.AwaitExit(id)
	storesNowhere(u, "hunter2")
}

func TestASecretThatGrepHasColouredIsMasked(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	u.SetSecret("key", "KEY", "hunter2-value")
	id := u.Start("--", "bash", "-c", `read -rsp 'Password: ' x; for part in hun er2 e; do echo "<$x>" | grep --color=always $part; done`)
	u.AwaitText(id, "Password:")
	u.OK("send", id, "--secret", "key")
	u.AwaitExit(id)
	e2e.Contains(t, "the output", u.OK("tail", id), "<*>\n<*>\n<*>")
}

func TestASentSecretIsMaskedAndItsStartStillShows(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	u.SetSecret("key", "KEY", "hunter2-value")
	id := u.Start("--", "bash", "-c", `read -rsp 'Password: ' x; echo "got $x"; read -rp 'next: ' y; read -rp 'job: hunt' y
		printf 'busy h'; while [ ! -e go ]; do sleep 0.05; done; printf ' last hunt'`)
	u.AwaitText(id, "Password:")
	u.OK("send", id, "--secret", "key")
	u.AwaitText(id, "got *\nnext:")
	e2e.Equal(t, "a prompt", u.Turn(id, "x").Prompt, "job: hunt")
	u.OK("send", id, "x", "--enter")
	u.AwaitText(id, "busy h")
	u.Write("go", "")
	u.AwaitExit(id)
	e2e.Contains(t, "the last output", u.OK("tail", id), "last hunt")
	storesNowhere(u, "hunter2")
}

func TestASessionRunIsRedactedBeforeItIsCut(t *testing.T) {
	u := e2e.ShellUser(t, "bash", e2e.FileStore)
	u.SetSecret("key", "KEY", "Zq-one\nZq-two\nZq-three\nZq-four\nZq-five")
	u.OK("process", "set", "printenv", "-s", "key")
	id := u.NewShell()
	u.Serve()
	job := u.Automate(e2e.OnWebhook, `{"kind":"session","session":"`+id+`","text":"echo start; yes \"$(printenv KEY)\" | head -n 15000; seq 20000"}`)
	log := job.AwaitRun(job.Begin()).Log
	e2e.Contains(t, "the log", log, "start\n*\n*\n")
	e2e.Contains(t, "the log", log, "bytes left out")
	e2e.Equal(t, "a piece of the value shows", strings.Contains(log, "Zq"), false)
}
