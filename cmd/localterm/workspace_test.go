package main_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

func (u *user) gitAt(dir string, args ...string) string {
	u.Helper()
	r := u.finish(u.command(testkit.Need(u, "git"), append([]string{"-C", dir, "-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...))
	if r.code != 0 {
		u.Fatal(r)
	}
	return r.stdout
}

func TestRemovingAWorkspaceNeverLosesWork(t *testing.T) {
	u := newUser(t)
	repo := filepath.Dir(u.write("repo/file", "one"))
	u.fails(1, "needs a git repository", "workspace", "add", "early", "--dir", repo, "--worktree")
	u.gitAt(repo, "init", "-q", "-b", "main")
	u.gitAt(repo, "add", ".")
	u.gitAt(repo, "commit", "-qm", "first")
	u.fails(1, "cannot name a branch", "workspace", "add", "odd", "--dir", repo, "--branch", "a..b")
	u.fails(1, "main", "workspace", "add", "taken", "--dir", repo, "--branch", "main")
	equal(t, "the key", u.ok("workspace", "add", "Fix Login!", "--dir", repo, "--worktree"), "fix-login")
	contains(t, "the list", u.ok("workspace", "ls"), "localterm/fix-login")

	const tree = "state/worktrees/fix-login"
	remove := []string{"workspace", "rm", "Fix Login!"}
	untracked := u.write(tree+"/new", "work")
	u.fails(1, "uncommitted work (new)", append(remove, "--force")...)
	u.must(os.Remove(untracked))
	u.write(tree+"/file", "two")
	u.fails(1, "uncommitted", remove...)
	u.gitAt(tree, "commit", "-qam", "second")
	u.fails(1, "unmerged", remove...)
	u.gitAt(tree, "checkout", "-q", "--detach", "main")
	u.fails(1, "unmerged", remove...)
	u.gitAt(repo, "merge", "-q", "localterm/fix-login")
	u.write("repo/.git/info/exclude", ".env\nbuild/\n")
	u.write(tree+"/.env", "KEY=1")
	u.write(tree+"/build/out", "made")
	u.fails(1, "git ignores (.env, build/)", remove...)
	equal(t, "the ignored file", u.homeFile(tree+"/.env"), "KEY=1")
	u.ok(append(remove, "--force")...)
	equal(t, "the work", u.homeFile("repo/file")+u.homeFile(tree+"/file"), "two")
	equal(t, "the branches", u.gitAt(repo, "branch"), "* main\n")
	equal(t, "the list", u.ok("workspace", "ls", "--json"), "[]")
}

func TestRemovingADeletedWorktreeSparesOthersThatAreAway(t *testing.T) {
	u := newUser(t)
	repo := u.newRepository("shop")
	own := filepath.Join(u.home, "unmounted")
	u.gitAt(repo, "worktree", "add", "-q", own)
	u.ok("workspace", "add", "gone", "--dir", repo, "--worktree")
	u.must(os.RemoveAll(own))
	u.must(os.RemoveAll(filepath.Join(u.state, "worktrees", "gone")))
	u.ok("workspace", "rm", "gone")
	left := u.gitAt(repo, "worktree", "list")
	contains(t, "the worktrees", left, own)
	equal(t, "ours is left", strings.Contains(left, "worktrees/gone"), false)
}

func TestAPlainWorkspaceIsOnlyAName(t *testing.T) {
	u := newUser(t)
	dir := filepath.Dir(u.write("plain/file", "kept"))
	u.ok("workspace", "add", "plain", "--dir", dir)
	u.fails(1, "already", "workspace", "add", "Plain")
	u.fails(1, "must be up to", "workspace", "add", "x", "--key", "../x")
	u.fails(1, "is not one", "workspace", "add", "x", "--dir", "missing")
	u.fails(1, "no agent is running", "tell", "plain", "hello")
	u.ok("workspace", "rm", "plain")
	u.fails(1, "no such workspace", "workspace", "rm", "plain")
	equal(t, "its file", u.homeFile("plain/file"), "kept")
}

func TestSpawnReusesAnAgentAndReviveResumesIt(t *testing.T) {
	u := newUser(t)
	config, _ := json.Marshal(map[string]any{"agents": map[string]any{"mine": map[string]any{"command": u.fakeAgentCommand("osc"), "resumeArgs": []string{"--again"}}}})
	u.write("state/config.json", string(config))
	u.serve()
	u.ok("workspace", "add", "here")
	u.fails(1, "claude, codex, gemini, mine, pi", "spawn", "--agent", "nobody")
	u.fails(1, "no such workspace", "spawn", "there", "--agent", "mine")

	spawns := u.atOnce(3, func(int) []string { return []string{"spawn", "--agent", "mine", "--arg=--fast", "--prompt", "hello"} })
	id := strings.TrimSpace(spawns[0].stdout)
	for _, r := range spawns {
		equal(t, r.String(), r.stdout, id+"\n")
	}
	u.ok("tell", "here", "by key", "--wait")
	u.awaitState(id, "done")
	contains(t, "the list", u.ok("workspace", "ls"), "mine (Done)")
	u.fails(1, "is running", "workspace", "rm", "here")

	u.ok("kill", id)
	u.ok("revive", id)
	u.ok("tell", "here", "back", "--wait")
	u.awaitHeard("started --fast", "hello", "hello", "hello", "by key", "started --fast --again", "back")
	equal(t, "forced to be new", u.ok("spawn", "here", "--agent", "mine", "--force-new") != id, true)
}

// These stand-ins only note how they were started.
func TestCodexAndGeminiAreStartedAndResumed(t *testing.T) {
	u := newUser(t)
	for _, name := range []string{"codex", "gemini"} {
		u.write("bin/"+name, "#!/bin/sh\n[ $1 = --help ] && exec echo --no-daemon\necho \"$*\" >args; echo $LOCALTERM_MCP_TOKEN >token\n[ ! -e said ] || localterm hook <said\n")
	}
	u = u.with("PATH=" + u.home + "/bin:" + filepath.Dir(binary) + ":" + os.Getenv("PATH"))
	base := u.serve()
	revive := func(id string) string {
		u.ok("revive", id)
		u.awaitExit(id)
		return u.homeFile("args")
	}
	id := u.awaitExit(u.ok("spawn", "--agent", "codex")).ID
	first, token := u.homeFile("args"), strings.TrimSpace(u.homeFile("token"))
	contains(t, "the server", first, `-c mcp_servers.localterm.url="`+base+`/mcp"`)
	contains(t, "notify", first, `","hook"] --no-daemon`)
	equal(t, "the token is on record", strings.Contains(first+u.stateFile("sessions/"+id+"/meta.json"), token), false)
	u.write("said", `{"type":"agent-turn-complete","thread-id":"t1"}`)
	equal(t, "without a conversation", revive(id), first)
	contains(t, "with one", revive(id), " resume t1\n")

	u.must(os.Remove(filepath.Join(u.home, "said")))
	r := u.try("spawn", "--agent", "gemini")
	contains(t, "the remedy", r.stderr, `under "mcpServers"`)
	id = u.awaitExit(strings.TrimSpace(r.stdout)).ID
	conversation, fresh := strings.CutPrefix(revive(id), "--session-id ")
	equal(t, "a new conversation", fresh, true)
	u.write(".gemini/tmp/project/chats/session-today-"+conversation[:8]+".jsonl", "")
	equal(t, "resuming", revive(id), "--resume "+conversation)
}
