package e2e

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"localterm/automation/task/github/githubfake"
	"localterm/registry/testkit"
)

type Hired struct {
	Task, Workspace string
	Session         string `json:"session_id"`
	Warnings        []string
}

// PlanEpic makes the epic "ship": app#2 and app#3 are parts of app#1, and so is app#4, which waits for app#2.
func (u *User) PlanEpic() (app string) {
	u.Helper()
	app = u.NewRepository("app")
	u.In(app, "task", "add", "Ship the importer")
	u.In(app, "task", "add", "Parse the file", "--parent", "1")
	u.In(app, "task", "add", "Write the manual", "--parent", "1")
	u.In(app, "task", "add", "Store the rows", "--parent", "1", "--blocked-by", "2")
	u.In(app, "epic", "add", "ship", "--anchor", "1")
	return app
}

// Coordinator is a puppet in that role, beside one that has none.
func (u *User) Coordinator(epic string) (lead, other *Peer) {
	u.Helper()
	other = u.SpawnPeers("other")[0]
	dir := filepath.Dir(u.Write("lead/heard", ""))
	lead = &Peer{User: u, Key: "lead", ID: u.In(dir, "spawn", "--agent", "fake", "--role", "coordinator", "--epic", epic)}
	lead.AwaitBearer()
	return lead, other
}

func (p *Peer) Hire(task string) *Peer {
	p.Helper()
	worker := Decode[Hired](p.User, p.Call("spawn_worker", `{"task":"`+task+`","brief":"Do it."}`))
	return p.PeerAt(worker.Workspace, worker.Session)
}

const RepoToken = "made-up-token"

// WithRepoServer is the user with a fake that has acme/shop, and with a gh of their own that is not logged in. It sets no token.
func (u *User) WithRepoServer() (*User, *githubfake.Server, *httptest.Server) {
	fake := githubfake.New(RepoToken, "acme/shop")
	fake.Add("acme/shop", githubfake.Issue{Title: "open"})
	fake.Add("acme/shop", githubfake.Issue{Title: "closed", Closed: true})
	server := httptest.NewServer(fake)
	u.Cleanup(server.Close)
	bin := filepath.Join(u.Home, "stand-ins")
	u.Must(os.Mkdir(bin, 0o700))
	u.Must(os.WriteFile(filepath.Join(u.Home, "gh.sh"), []byte("exit 1"), 0o600))
	// A script that another test's child still has open for writing could not be run, so a program of its own writes it.
	u.Must(u.Command("sh", "-c", `printf '#!/bin/sh\n. "$HOME/gh.sh"\n' >"$0" && chmod +x "$0"`, filepath.Join(bin, "gh")).Run())
	return u.With("GITHUB_API_URL="+server.URL, "LOCALTERM_SECRET_STORE=file", "PATH="+bin+":"+os.Getenv("PATH")), fake, server
}

type Task struct {
	Task, Title, Body, State, Parent, Reason string
	BlockedBy                                []string `json:"blocked_by"`
	Found, Done                              bool
}

type TaskStatus struct {
	Workspaces []struct {
		Key, Matched, Role string
		Tracker            Task
		Agents             []struct{ State string }
	}
	Verdict struct {
		State    string
		Evidence []string
	}
}

// In runs a verb in a directory, where it must succeed.
func (u *User) In(dir string, args ...string) string {
	u.Helper()
	cmd := u.Command(Binary, args...)
	cmd.Dir = dir
	r := u.Finish(cmd)
	if r.Code != 0 {
		u.Fatal(r)
	}
	return strings.TrimSuffix(r.Stdout, "\n")
}

// NewRepository is a git repository with one commit.
func (u *User) NewRepository(name string) string {
	u.Helper()
	repo := filepath.Dir(u.Write(name+"/README", "first"))
	u.GitAt(repo, "init", "-q", "-b", "main")
	u.GitAt(repo, "add", ".")
	u.GitAt(repo, "commit", "-qm", "first")
	return repo
}

func (u *User) TaskStatus(task string) TaskStatus {
	u.Helper()
	return Decode[TaskStatus](u, u.OK("task", "status", task, "--json"))
}

// PeerAt is the puppet that runs in a task's worktree.
func (u *User) PeerAt(key, id string) *Peer {
	u.Helper()
	u.Must(os.Symlink(filepath.Join(u.State, "worktrees", key), filepath.Join(u.Home, key)))
	p := &Peer{User: u, Key: key, ID: id}
	p.AwaitBearer()
	return p
}

func (u *User) GitAt(dir string, args ...string) string {
	u.Helper()
	r := u.Finish(u.Command(testkit.Need(u, "git"), append([]string{"-C", dir, "-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...))
	if r.Code != 0 {
		u.Fatal(r)
	}
	return r.Stdout
}
