package agent_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

func TestRemovingAWorkspaceNeverLosesWork(t *testing.T) {
	u := e2e.NewUser(t)
	repo := filepath.Dir(u.Write("repo/file", "one"))
	u.Fails(1, "needs a git repository", "workspace", "add", "early", "--dir", repo, "--worktree")
	u.GitAt(repo, "init", "-q", "-b", "main")
	u.GitAt(repo, "add", ".")
	u.GitAt(repo, "commit", "-qm", "first")
	u.Fails(1, "cannot name a branch", "workspace", "add", "odd", "--dir", repo, "--branch", "a..b")
	u.Fails(1, "main", "workspace", "add", "taken", "--dir", repo, "--branch", "main")
	e2e.Equal(t, "the key", u.OK("workspace", "add", "Fix Login!", "--dir", repo, "--worktree"), "fix-login")
	e2e.Contains(t, "the list", u.OK("workspace", "ls"), "localterm/fix-login")

	const tree = "state/worktrees/fix-login"
	remove := []string{"workspace", "rm", "Fix Login!"}
	untracked := u.Write(tree+"/new", "work")
	u.Fails(1, "uncommitted work (new)", append(remove, "--force")...)
	u.Must(os.Remove(untracked))
	u.Write(tree+"/file", "two")
	u.Fails(1, "uncommitted", remove...)
	u.GitAt(tree, "commit", "-qam", "second")
	u.Fails(1, "unmerged", remove...)
	u.GitAt(tree, "checkout", "-q", "--detach", "main")
	u.Fails(1, "unmerged", remove...)
	u.GitAt(repo, "merge", "-q", "localterm/fix-login")
	u.Write("repo/.git/info/exclude", ".env\nbuild/\n")
	u.Write(tree+"/.env", "KEY=1")
	u.Write(tree+"/build/out", "made")
	u.Fails(1, "git ignores (.env, build/)", remove...)
	e2e.Equal(t, "the ignored file", u.HomeFile(tree+"/.env"), "KEY=1")
	u.OK(append(remove, "--force")...)
	e2e.Equal(t, "the work", u.HomeFile("repo/file")+u.HomeFile(tree+"/file"), "two")
	e2e.Equal(t, "the branches", u.GitAt(repo, "branch"), "* main\n")
	e2e.Equal(t, "the list", u.OK("workspace", "ls", "--json"), "[]")
}

func TestRemovingADeletedWorktreeSparesOthersThatAreAway(t *testing.T) {
	u := e2e.NewUser(t)
	repo := u.NewRepository("shop")
	own := filepath.Join(u.Home, "unmounted")
	u.GitAt(repo, "worktree", "add", "-q", own)
	u.OK("workspace", "add", "gone", "--dir", repo, "--worktree")
	u.Must(os.RemoveAll(own))
	u.Must(os.RemoveAll(filepath.Join(u.State, "worktrees", "gone")))
	u.OK("workspace", "rm", "gone")
	left := u.GitAt(repo, "worktree", "list")
	e2e.Contains(t, "the worktrees", left, own)
	e2e.Equal(t, "ours is left", strings.Contains(left, "worktrees/gone"), false)
}

func TestAPlainWorkspaceIsOnlyAName(t *testing.T) {
	u := e2e.NewUser(t)
	dir := filepath.Dir(u.Write("plain/file", "kept"))
	u.OK("workspace", "add", "plain", "--dir", dir)
	u.Fails(1, "already", "workspace", "add", "Plain")
	u.Fails(1, "must be up to", "workspace", "add", "x", "--key", "../x")
	u.Fails(1, "is not one", "workspace", "add", "x", "--dir", "missing")
	u.Fails(1, "no agent is running", "tell", "plain", "hello")
	u.OK("workspace", "rm", "plain")
	u.Fails(1, "no such workspace", "workspace", "rm", "plain")
	e2e.Equal(t, "its file", u.HomeFile("plain/file"), "kept")
}

func TestSpawnReusesAnAgentAndReviveResumesIt(t *testing.T) {
	u := e2e.NewUser(t)
	config, _ := json.Marshal(map[string]any{"agents": map[string]any{"mine": map[string]any{"command": fakeAgentCommand(u, "osc"), "resumeArgs": []string{"--again"}}}})
	u.Write("state/config.json", string(config))
	u.Serve()
	u.OK("workspace", "add", "here")
	u.Fails(1, "claude, codex, gemini, mine, opencode, pi, qwen", "spawn", "--agent", "nobody")
	u.Fails(1, "no such workspace", "spawn", "there", "--agent", "mine")

	spawns := u.AtOnce(3, func(int) []string { return []string{"spawn", "--agent", "mine", "--arg=--fast", "--prompt", "hello"} })
	id := strings.TrimSpace(spawns[0].Stdout)
	for _, r := range spawns {
		e2e.Equal(t, r.String(), r.Stdout, id+"\n")
	}
	u.OK("tell", "here", "by key", "--wait")
	awaitState(u, id, "done")
	e2e.Contains(t, "the list", u.OK("workspace", "ls"), "mine (Done)")
	u.Fails(1, "is running", "workspace", "rm", "here")

	u.OK("kill", id)
	u.OK("revive", id)
	u.OK("tell", "here", "back", "--wait")
	awaitHeard(u, "started --fast", "hello", "hello", "hello", "by key", "started --fast --again", "back")
	e2e.Equal(t, "forced to be new", u.OK("spawn", "here", "--agent", "mine", "--force-new") != id, true)
}

// These stand-ins only note how they were started.
func TestCodexAndGeminiAreStartedAndResumed(t *testing.T) {
	u := e2e.NewUser(t)
	for _, name := range []string{"codex", "gemini"} {
		u.Write("bin/"+name, "#!/bin/sh\n[ $1 = --help ] && exec echo --no-daemon\necho \"$*\" >args; echo $LOCALTERM_MCP_TOKEN >token\n[ ! -e said ] || localterm hook <said\n")
	}
	u = u.With("PATH=" + u.Home + "/bin:" + filepath.Dir(e2e.Binary) + ":" + os.Getenv("PATH"))
	base := u.Serve()
	revive := func(id string) string {
		u.OK("revive", id)
		u.AwaitExit(id)
		return u.HomeFile("args")
	}
	id := u.AwaitExit(u.OK("spawn", "--agent", "codex")).ID
	first, token := u.HomeFile("args"), strings.TrimSpace(u.HomeFile("token"))
	e2e.Contains(t, "the server", first, `-c mcp_servers.localterm.url="`+base+`/mcp"`)
	e2e.Contains(t, "notify", first, `","hook"] --no-daemon`)
	e2e.Equal(t, "the token is on record", strings.Contains(first+u.StateFile("sessions/"+id+"/meta.json"), token), false)
	u.Write("said", `{"type":"agent-turn-complete","thread-id":"t1"}`)
	e2e.Equal(t, "without a conversation", revive(id), first)
	e2e.Contains(t, "with one", revive(id), " resume t1\n")

	u.Must(os.Remove(filepath.Join(u.Home, "said")))
	r := u.Try("spawn", "--agent", "gemini")
	e2e.Contains(t, "the remedy", r.Stderr, `under "mcpServers"`)
	id = u.AwaitExit(strings.TrimSpace(r.Stdout)).ID
	conversation, fresh := strings.CutPrefix(revive(id), "--session-id ")
	e2e.Equal(t, "a new conversation", fresh, true)
	u.Write(".gemini/tmp/project/chats/session-today-"+conversation[:8]+".jsonl", "")
	e2e.Equal(t, "resuming", revive(id), "--resume "+conversation)
}
