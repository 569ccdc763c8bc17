package agent_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"localterm/automation/task/github/githubfake"
	"localterm/automation/task/tracker"
	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestAnEpicOnGitHub(t *testing.T) {
	u, fake, _ := e2e.NewUser(t, "GH_ENTERPRISE_TOKEN="+e2e.RepoToken).WithRepoServer()
	const shop = "acme/shop"
	anchor := tracker.Ref{Repo: shop, Number: 1}
	lease := func(left time.Duration) []string {
		return []string{tracker.Claim{Device: "afar", Session: "s", ExpiresAt: time.Now().Add(left).UnixMilli()}.Label()}
	}
	base := fake.Add(shop, githubfake.Issue{Title: "base", Parent: anchor})
	top := fake.Add(shop, githubfake.Issue{Title: "top", Parent: anchor, BlockedBy: []tracker.Ref{base}})
	taken := fake.Add(shop, githubfake.Issue{Title: "taken", Labels: append(lease(time.Hour), "epic:ship")})
	u.OK("repo", "add", shop, "--claims", "--every", "3600", "--dir", u.NewRepository("shop"))
	u.OK("epic", "add", "ship", "--anchor", "https://github.com/Acme/Shop/issues/1")
	lead, _ := u.Coordinator("ship")
	e2e.Equal(t, "at first", epic(u, "ship").states(), "shop#3 0 Ready, shop#5 0 Claimed, shop#4 1 Blocked")
	e2e.Equal(t, "another machine's", u.TaskStatus(taken.String()).Verdict.State, "ClaimedElsewhere")
	e2e.Contains(t, "a worker for it", lead.Call("spawn_worker", `{"task":"acme/shop#5","brief":"Do it."}`), "claimed by another")
	fake.Edit(top, func(i *githubfake.Issue) { i.Labels = lease(time.Hour) })
	e2e.Contains(t, "a claim that the cache lacks", lead.Call("spawn_worker", `{"task":"acme/shop#4","brief":"Do it."}`), "claimed by another")
	e2e.Equal(t, "its workspaces", len(u.TaskStatus(top.String()).Workspaces), 0)
	fake.Edit(top, func(i *githubfake.Issue) { i.Labels = nil })

	worker := lead.Hire(base.String())
	worker.AwaitHeard("Closes acme/shop#3")
	e2e.Contains(t, "its claim", fmt.Sprint(fake.Get(base).Labels), "localterm:w:")
	pull := fake.Add(shop, githubfake.Issue{Title: "do base", Body: "Closes #3", Pull: &githubfake.Pull{Branch: "b", Mergeable: new(true), Checks: []string{"success"}}})
	u.OK("repo", "sync")
	e2e.Contains(t, "with a pull request", epic(u, "ship").states(), "shop#3 0 Mergeable")
	for ref, matched := range map[tracker.Ref]string{base: "linked", pull: "primary"} {
		holder := u.TaskStatus(ref.String()).Workspaces[0]
		e2e.Equal(t, "the holder of "+ref.String(), fmt.Sprint(holder.Key, " ", holder.Matched, " ", holder.Tracker.Task), worker.Key+" "+matched+" acme/shop#6")
	}
	fake.Requests()
	e2e.Contains(t, "get_pr", worker.Call("get_pr", `{"repo":"ACME/shop","number":6}`), `"ci":"success"`)
	e2e.Contains(t, "a miss", worker.Call("get_issue", `{"repo":"acme/shop","number":99}`), "not in the cache")
	e2e.Equal(t, "requests for those", len(fake.Requests()), 0)
	twin := fake.Add(shop, githubfake.Issue{Title: "twin"})
	fake.Edit(pull, func(i *githubfake.Issue) { i.Body += ", and fixes #7" })
	u.OK("repo", "sync")
	e2e.Contains(t, "an issue of the same pull request", lead.Call("spawn_worker", `{"task":"`+twin.String()+`","brief":"Do it."}`), "has a running agent")
	claim := fake.Get(base).Labels[0]
	u.OK("kill", worker.ID)
	testkit.Eventually(t, "the claim to go", func() bool { return !slices.Contains(fake.Labels(shop), claim) })

	for _, step := range []struct {
		merged bool
		want   string
	}{{false, "shop#4 1 Blocked, 1 for a person"}, {true, "shop#4 1 Ready, 0 for a person"}} {
		fake.Edit(pull, func(i *githubfake.Issue) { i.Closed, i.Pull.Merged = true, step.merged })
		fake.Edit(base, func(i *githubfake.Issue) { i.Closed = true })
		u.OK("repo", "sync")
		e := epic(u, "ship")
		e2e.Contains(t, fmt.Sprint("closed, and merged: ", step.merged), fmt.Sprint(e.states(), ", ", e.NeedOperator, " for a person"), step.want)
	}

	fake.FailWrite(2, 422)
	e2e.Contains(t, "a link that fails", lead.Call("spawn_worker", `{"create_issue":{"repo":"acme/shop","title":"new"},"brief":"Do it."}`), "acme/shop#8 was created")
	lead.Hire("acme/shop#8")
	fake.Rename(shop, "acme/store")
	u.OK("repo", "sync")
	e2e.Contains(t, "after a rename", epic(u, "ship").states(), "store#8 0 InProgress")
}
