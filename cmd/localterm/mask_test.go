package main_test

import (
	"strings"
	"testing"
)

func (u *user) storesNowhere(texts ...string) {
	u.Helper()
	for path, content := range u.files(u.state) {
		for _, text := range texts {
			if strings.Contains(content, text) {
				u.Errorf("%s has %q", path, text)
			}
		}
	}
}

func TestARunsSecretIsMaskedThoughItChangesAndTheSupervisorRestarts(t *testing.T) {
	u := shellUser(t, "bash", fileStore)
	u.setSecret("key", "KEY", "first-half\nsecond-half")
	u.serve()
	job := u.automate(onWebhook, inShell(untilGo+`; echo "<$KEY>"; printf %s "<${KEY:0:6}"; sleep 0.2; echo "${KEY:6}>"`), `"requestedSecrets":["key"]`)
	runID := job.begin()
	job.awaitStarts(1)
	u.setSecret("key", "KEY", "another value")
	u.killSupervisor()
	u.serve()
	job.letGo()
	run := job.awaitRun(runID)
	contains(t, "the log", run.Log, "\n<*>\n<*>\n")
	contains(t, "tail", u.ok("tail", run.SessionID), "\n<*>\n<*>")
	u.ok("stop")
	u.storesNowhere("first-", "second-half")
}

func TestASentSecretIsMaskedAndItsStartStillShows(t *testing.T) {
	u := newUser(t, fileStore)
	u.setSecret("key", "KEY", "hunter2-value")
	id := u.start("--", "bash", "-c", `read -rsp 'Password: ' x; echo "got $x"; read -rp 'next: ' y; read -rp 'job: hunt' y
		printf 'busy h'; while [ ! -e go ]; do sleep 0.05; done; printf ' last hunt'`)
	u.awaitText(id, "Password:")
	u.ok("send", id, "--secret", "key")
	u.awaitText(id, "got *\nnext:")
	equal(t, "a prompt", u.turn(id, "x").Prompt, "job: hunt")
	u.ok("send", id, "x", "--enter")
	u.awaitText(id, "busy h")
	u.write("go", "")
	u.awaitExit(id)
	contains(t, "the last output", u.ok("tail", id), "last hunt")
	u.storesNowhere("hunter2")
}

func TestASessionRunIsRedactedBeforeItIsCut(t *testing.T) {
	u := shellUser(t, "bash", fileStore)
	u.setSecret("key", "KEY", "Zq-one\nZq-two\nZq-three\nZq-four\nZq-five")
	u.ok("process", "set", "printenv", "-s", "key")
	id := u.newShell()
	u.serve()
	job := u.automate(onWebhook, `{"kind":"session","session":"`+id+`","text":"echo start; yes \"$(printenv KEY)\" | head -n 15000; seq 20000"}`)
	log := job.awaitRun(job.begin()).Log
	contains(t, "the log", log, "start\n*\n*\n")
	contains(t, "the log", log, "bytes left out")
	equal(t, "a piece of the value shows", strings.Contains(log, "Zq"), false)
}
