package main_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"localterm/automation/task/github/githubfake"
	"localterm/automation/task/tracker"
	"localterm/registry"
	"localterm/registry/testkit"
)

const repoToken = "made-up-token"

type listedRepo struct {
	tracker.Repo
	Records, Open int
}

// withRepoServer is the user with a fake that has acme/shop, and with a gh of their own that is not logged in. It sets no token.
func (u *user) withRepoServer() (*user, *githubfake.Server, *httptest.Server) {
	fake := githubfake.New(repoToken, "acme/shop")
	fake.Add("acme/shop", githubfake.Issue{Title: "open"})
	fake.Add("acme/shop", githubfake.Issue{Title: "closed", Closed: true})
	server := httptest.NewServer(fake)
	u.Cleanup(server.Close)
	bin := filepath.Join(u.home, "stand-ins")
	u.must(os.Mkdir(bin, 0o700))
	u.must(os.WriteFile(filepath.Join(u.home, "gh.sh"), []byte("exit 1"), 0o600))
	// A script that another test's child still has open for writing could not be run, so a program of its own writes it.
	u.must(u.command("sh", "-c", `printf '#!/bin/sh\n. "$HOME/gh.sh"\n' >"$0" && chmod +x "$0"`, filepath.Join(bin, "gh")).Run())
	return u.with("GITHUB_API_URL="+server.URL, "LOCALTERM_SECRET_STORE=file", "PATH="+bin+":"+os.Getenv("PATH")), fake, server
}

func (u *user) repos() []listedRepo { return decode[[]listedRepo](u, u.ok("repo", "ls", "--json")) }

func TestRepoIsPolledAndAnswersOffline(t *testing.T) {
	u, fake, server := newUser(t, "GH_ENTERPRISE_TOKEN="+repoToken).withRepoServer()
	u.must(u.command("sh", "-c", "git init -q && git remote add origin git@example.com:Acme/shop.git").Run())
	added := u.try("repo", "add", "acme/shop", "--claims", "--every", "300", "--json")
	contains(t, "the note", added.stderr, "came from GH_ENTERPRISE_TOKEN")
	repo := decode[listedRepo](u, added.stdout)
	equal(t, "the repository", [5]any{repo.Dir, repo.Claims, repo.PollSeconds, repo.Records, repo.Open}, [5]any{u.home, true, 300, 2, 1})

	fake.Add("acme/shop", githubfake.Issue{Title: "new"})
	u.ok("repo", "sync")
	equal(t, "records", u.repos()[0].Records, 3)
	for _, request := range fake.Requests() {
		equal(t, "method", request.Method, http.MethodGet)
	}

	fake.Intercept(func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) })
	u.fails(1, server.URL, "repo", "sync", "acme/shop")
	u.ok("repo", "add", "acme/shop", "--claims=false")
	repo = u.repos()[0]
	equal(t, "offline", [3]any{repo.Claims, repo.PollSeconds, repo.Records}, [3]any{false, 300, 3})
	contains(t, "the list", u.ok("repo", "ls"), " ago ")
	contains(t, "the list", u.ok("repo", "ls"), "no answer")

	u.must(filepath.WalkDir(u.state, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), repoToken) {
			t.Errorf("%s holds the token", path)
		}
		return err
	}))
	u.ok("repo", "rm", "acme/shop")
	equal(t, "repositories", len(u.repos()), 0)
}

func TestRepoTokenComesFromTheFirstPlaceThatHasOne(t *testing.T) {
	u, _, server := newUser(t).withRepoServer()
	u.fails(1, "there is no token", "repo", "add", "acme/shop")
	u.write("gh.sh", `[ "$*" = "auth token --hostname `+server.Listener.Addr().String()+`" ] && echo `+repoToken)
	u.ok("repo", "add", "acme/shop")

	u.ok("secret", "set", "usual", "-e", "GITHUB_ENTERPRISE_TOKEN", "-v", "wrong")
	u.fails(1, "Bad credentials", "repo", "sync")
	u.with("GITHUB_ENTERPRISE_TOKEN="+repoToken+"\r\n").ok("repo", "sync")
	u.with("GITHUB_ENTERPRISE_TOKEN=wrong", "GH_ENTERPRISE_TOKEN="+repoToken).ok("repo", "sync")
	u.with("GH_TOKEN=wrong", "GH_ENTERPRISE_TOKEN="+repoToken).ok("repo", "sync")
	if r := u.with("GH_ENTERPRISE_TOKEN=two\nlines").fails(1, "GH_ENTERPRISE_TOKEN gives no token", "repo", "sync"); strings.Contains(r.stderr, "lines") {
		t.Errorf("the error shows the value: %s", r.stderr)
	}

	u.fails(1, "no value", "repo", "add", "acme/shop", "--secret", "own")
	u.ok("secret", "set", "own", "-e", "OWN", "-v", repoToken)
	u.ok("repo", "add", "acme/shop", "--secret", "own")
	u.with("GH_ENTERPRISE_TOKEN=wrong").ok("repo", "sync")
}

func TestGitHubsOwnTokenGoesToNoOtherServer(t *testing.T) {
	u, fake, _ := newUser(t, "GH_TOKEN="+repoToken, "GITHUB_TOKEN="+repoToken).withRepoServer()
	u.ok("secret", "set", "github", "-e", "GH_TOKEN", "-v", repoToken)
	u.write("gh.sh", `[ -n "$GH_TOKEN$GITHUB_TOKEN" ] && echo `+repoToken)
	u.fails(1, "set GH_ENTERPRISE_TOKEN", "repo", "add", "acme/shop")
	equal(t, "requests", len(fake.Requests()), 0)
}

func TestRepoRefusesBadInputAndKeepsLocalTasks(t *testing.T) {
	u, fake, server := newUser(t, "GH_ENTERPRISE_TOKEN="+repoToken).withRepoServer()
	u.fails(1, "names no repository", "repo", "add", "acme/../shop")
	u.fails(1, "reserved", "repo", "add", "Local/shop")
	u.fails(1, "is no clone", "repo", "add", "acme/shop", "--dir", "missing")
	u.fails(1, "over the limit", "repo", "add", "acme/shop", "--every", "99999999")
	u.fails(1, "without a user", "repo", "add", "acme/shop", "--api-url", strings.Replace(server.URL, "//", "//me:password@", 1))
	u.fails(1, "is not polled", "repo", "sync", "acme/shop")
	equal(t, "requests", len(fake.Requests()), 0)
	u.fails(1, "there is no repository acme/typo", "repo", "add", "acme/typo")
	equal(t, "repositories", len(u.repos()), 0)

	_, err := tracker.New(registry.Home(u.state)).AddLocal("local/app", u.home, tracker.Draft{Title: "keep me"})
	u.must(err)
	u.ok("repo", "sync")
	u.fails(1, "--force", "repo", "rm", "local/app")
	equal(t, "tasks", u.repos()[0].Open, 1)
	u.ok("repo", "rm", "local/app", "--force")
	equal(t, "projects", len(u.repos()), 0)
}

func TestSupervisorPollsAndKeepsAnAgentsClaim(t *testing.T) {
	u, fake, _ := newUser(t).withRepoServer()
	u.write("gh.sh", "echo "+repoToken)
	u.write("state/config.json", `{"version":1,"agents":{"idle":{"command":["cat"]}}}`)
	u.stopAfterwards()
	u.with("LOCALTERM_AUTOSTART=").ok("repo", "add", "acme/shop", "--dir", u.newRepository("shop"), "--claims", "--every", "1")
	rival := tracker.Claim{Device: "rival", Session: "s", ExpiresAt: time.Now().Add(time.Hour).UnixMilli()}.Label()
	taken := fake.Add("acme/shop", githubfake.Issue{Title: "taken", Labels: []string{rival}})
	testkit.Eventually(t, "the supervisor's poll", func() bool { return u.repos()[0].Records == 3 })
	u.fails(1, "claimed by another device", "spawn", "--task", taken.String(), "--agent", "idle")

	task, err := tracker.ParseRef(u.ok("task", "add", "New", "--repo", "acme/shop", "--parent", "acme/shop#1"), "")
	u.must(err)
	equal(t, "the parent", fake.Get(task).Parent.Number, 1)
	id := u.ok("spawn", "--task", task.String(), "--agent", "idle")
	contains(t, "the labels", strings.Join(fake.Get(task).Labels, " "), "localterm:w:")
	u.ok("kill", id)
	testkit.Eventually(t, "the claim's removal", func() bool { return strings.Join(fake.Labels("acme/shop"), " ") == rival })
}
