package agent_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"localterm/automation/task/github/githubfake"
	"localterm/automation/task/tracker"
	"localterm/cmd/e2e"
	"localterm/registry"
	"localterm/registry/testkit"
)

type listedRepo struct {
	tracker.Repo
	Records, Open int
}

func repos(u *e2e.User) []listedRepo {
	return e2e.Decode[[]listedRepo](u, u.OK("repo", "ls", "--json"))
}

func TestRepoIsPolledAndAnswersOffline(t *testing.T) {
	u, fake, server := e2e.NewUser(t, "GH_ENTERPRISE_TOKEN="+e2e.RepoToken).WithRepoServer()
	u.Must(u.Command("sh", "-c", "git init -q && git remote add origin git@example.com:Acme/shop.git").Run())
	added := u.Try("repo", "add", "acme/shop", "--claims", "--every", "300", "--json")
	e2e.Contains(t, "the note", added.Stderr, "came from GH_ENTERPRISE_TOKEN")
	repo := e2e.Decode[listedRepo](u, added.Stdout)
	e2e.Equal(t, "the repository", [5]any{repo.Dir, repo.Claims, repo.PollSeconds, repo.Records, repo.Open}, [5]any{u.Home, true, 300, 2, 1})

	fake.Add("acme/shop", githubfake.Issue{Title: "new"})
	u.OK("repo", "sync")
	e2e.Equal(t, "records", repos(u)[0].Records, 3)
	for _, request := range fake.Requests() {
		e2e.Equal(t, "method", request.Method, http.MethodGet)
	}

	fake.Intercept(func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) })
	u.Fails(1, server.URL, "repo", "sync", "acme/shop")
	u.OK("repo", "add", "acme/shop", "--claims=false")
	repo = repos(u)[0]
	e2e.Equal(t, "offline", [3]any{repo.Claims, repo.PollSeconds, repo.Records}, [3]any{false, 300, 3})
	e2e.Contains(t, "the list", u.OK("repo", "ls"), " ago ")
	e2e.Contains(t, "the list", u.OK("repo", "ls"), "no answer")

	u.Must(filepath.WalkDir(u.State, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), e2e.RepoToken) {
			t.Errorf("%s holds the token", path)
		}
		return err
	}))
	u.OK("repo", "rm", "acme/shop")
	e2e.Equal(t, "repositories", len(repos(u)), 0)
}

func TestRepoTokenComesFromTheFirstPlaceThatHasOne(t *testing.T) {
	u, _, server := e2e.NewUser(t).WithRepoServer()
	u.Fails(1, "there is no token", "repo", "add", "acme/shop")
	u.Write("gh.sh", `[ "$*" = "auth token --hostname `+server.Listener.Addr().String()+`" ] && echo `+e2e.RepoToken)
	u.OK("repo", "add", "acme/shop")

	u.OK("secret", "set", "usual", "-e", "GITHUB_ENTERPRISE_TOKEN", "-v", "wrong")
	u.Fails(1, "Bad credentials", "repo", "sync")
	u.With("GITHUB_ENTERPRISE_TOKEN="+e2e.RepoToken+"\r\n").OK("repo", "sync")
	u.With("GITHUB_ENTERPRISE_TOKEN=wrong", "GH_ENTERPRISE_TOKEN="+e2e.RepoToken).OK("repo", "sync")
	u.With("GH_TOKEN=wrong", "GH_ENTERPRISE_TOKEN="+e2e.RepoToken).OK("repo", "sync")
	if r := u.With("GH_ENTERPRISE_TOKEN=two\nlines").Fails(1, "GH_ENTERPRISE_TOKEN gives no token", "repo", "sync"); strings.Contains(r.Stderr, "lines") {
		t.Errorf("the error shows the value: %s", r.Stderr)
	}

	u.Fails(1, "no value", "repo", "add", "acme/shop", "--secret", "own")
	u.OK("secret", "set", "own", "-e", "OWN", "-v", e2e.RepoToken)
	u.OK("repo", "add", "acme/shop", "--secret", "own")
	u.With("GH_ENTERPRISE_TOKEN=wrong").OK("repo", "sync")
}

func TestGitHubsOwnTokenGoesToNoOtherServer(t *testing.T) {
	u, fake, _ := e2e.NewUser(t, "GH_TOKEN="+e2e.RepoToken, "GITHUB_TOKEN="+e2e.RepoToken).WithRepoServer()
	u.OK("secret", "set", "github", "-e", "GH_TOKEN", "-v", e2e.RepoToken)
	u.Write("gh.sh", `[ -n "$GH_TOKEN$GITHUB_TOKEN" ] && echo `+e2e.RepoToken)
	u.Fails(1, "set GH_ENTERPRISE_TOKEN", "repo", "add", "acme/shop")
	e2e.Equal(t, "requests", len(fake.Requests()), 0)
}

func TestRepoRefusesBadInputAndKeepsLocalTasks(t *testing.T) {
	u, fake, server := e2e.NewUser(t, "GH_ENTERPRISE_TOKEN="+e2e.RepoToken).WithRepoServer()
	u.Fails(1, "names no repository", "repo", "add", "acme/../shop")
	u.Fails(1, "reserved", "repo", "add", "Local/shop")
	u.Fails(1, "is no clone", "repo", "add", "acme/shop", "--dir", "missing")
	u.Fails(1, "over the limit", "repo", "add", "acme/shop", "--every", "99999999")
	u.Fails(1, "without a user", "repo", "add", "acme/shop", "--api-url", strings.Replace(server.URL, "//", "//me:password@", 1))
	u.Fails(1, "is not polled", "repo", "sync", "acme/shop")
	e2e.Equal(t, "requests", len(fake.Requests()), 0)
	u.Fails(1, "there is no repository acme/typo", "repo", "add", "acme/typo")
	e2e.Equal(t, "repositories", len(repos(u)), 0)

	_, err := tracker.New(registry.Home(u.State)).AddLocal("local/app", u.Home, tracker.Draft{Title: "keep me"})
	u.Must(err)
	u.OK("repo", "sync")
	u.Fails(1, "--force", "repo", "rm", "local/app")
	e2e.Equal(t, "tasks", repos(u)[0].Open, 1)
	u.OK("repo", "rm", "local/app", "--force")
	e2e.Equal(t, "projects", len(repos(u)), 0)
}

func TestSupervisorPollsAndKeepsAnAgentsClaim(t *testing.T) {
	u, fake, _ := e2e.NewUser(t).WithRepoServer()
	u.Write("gh.sh", "echo "+e2e.RepoToken)
	u.Write("state/config.json", `{"version":1,"agents":{"idle":{"command":["cat"]}}}`)
	u.StopAfterwards()
	u.With("LOCALTERM_AUTOSTART=").OK("repo", "add", "acme/shop", "--dir", u.NewRepository("shop"), "--claims", "--every", "1")
	rival := tracker.Claim{Device: "rival", Session: "s", ExpiresAt: time.Now().Add(time.Hour).UnixMilli()}.Label()
	taken := fake.Add("acme/shop", githubfake.Issue{Title: "taken", Labels: []string{rival}})
	testkit.Eventually(t, "the supervisor's poll", func() bool { return repos(u)[0].Records == 3 })
	u.Fails(1, "claimed by another device", "spawn", "--task", taken.String(), "--agent", "idle")

	task, err := tracker.ParseRef(u.OK("task", "add", "New", "--repo", "acme/shop", "--parent", "acme/shop#1"), "")
	u.Must(err)
	e2e.Equal(t, "the parent", fake.Get(task).Parent.Number, 1)
	id := u.OK("spawn", "--task", task.String(), "--agent", "idle")
	e2e.Contains(t, "the labels", strings.Join(fake.Get(task).Labels, " "), "localterm:w:")
	u.OK("kill", id)
	testkit.Eventually(t, "the claim's removal", func() bool { return strings.Join(fake.Labels("acme/shop"), " ") == rival })
}
