package main_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"localterm/automation/task/github/githubfake"
	"localterm/automation/task/tracker"
	"localterm/registry/testkit"
)

func TestAnEpicOnGitHub(t *testing.T) {
	u, fake, _ := newUser(t, "GH_ENTERPRISE_TOKEN="+repoToken).withRepoServer()
	const shop = "acme/shop"
	anchor := tracker.Ref{Repo: shop, Number: 1}
	lease := func(left time.Duration) []string {
		return []string{tracker.Claim{Device: "afar", Session: "s", ExpiresAt: time.Now().Add(left).UnixMilli()}.Label()}
	}
	base := fake.Add(shop, githubfake.Issue{Title: "base", Parent: anchor})
	top := fake.Add(shop, githubfake.Issue{Title: "top", Parent: anchor, BlockedBy: []tracker.Ref{base}})
	taken := fake.Add(shop, githubfake.Issue{Title: "taken", Labels: append(lease(time.Hour), "epic:ship")})
	u.ok("repo", "add", shop, "--claims", "--every", "3600", "--dir", u.newRepository("shop"))
	u.ok("epic", "add", "ship", "--anchor", "https://github.com/Acme/Shop/issues/1")
	lead, _ := u.coordinator("ship")
	equal(t, "at first", u.epic("ship").states(), "shop#3 0 Ready, shop#5 0 Claimed, shop#4 1 Blocked")
	equal(t, "another machine's", u.taskStatus(taken.String()).Verdict.State, "ClaimedElsewhere")
	contains(t, "a worker for it", lead.call("spawn_worker", `{"task":"acme/shop#5","brief":"Do it."}`), "claimed by another")
	fake.Edit(top, func(i *githubfake.Issue) { i.Labels = lease(time.Hour) })
	contains(t, "a claim that the cache lacks", lead.call("spawn_worker", `{"task":"acme/shop#4","brief":"Do it."}`), "claimed by another")
	equal(t, "its workspaces", len(u.taskStatus(top.String()).Workspaces), 0)
	fake.Edit(top, func(i *githubfake.Issue) { i.Labels = nil })

	worker := lead.hire(base.String())
	worker.awaitHeard("Closes acme/shop#3")
	contains(t, "its claim", fmt.Sprint(fake.Get(base).Labels), "localterm:w:")
	pull := fake.Add(shop, githubfake.Issue{Title: "do base", Body: "Closes #3", Pull: &githubfake.Pull{Branch: "b", Mergeable: new(true), Checks: []string{"success"}}})
	u.ok("repo", "sync")
	contains(t, "with a pull request", u.epic("ship").states(), "shop#3 0 Mergeable")
	for ref, matched := range map[tracker.Ref]string{base: "linked", pull: "primary"} {
		holder := u.taskStatus(ref.String()).Workspaces[0]
		equal(t, "the holder of "+ref.String(), fmt.Sprint(holder.Key, " ", holder.Matched, " ", holder.Tracker.Task), worker.key+" "+matched+" acme/shop#6")
	}
	fake.Requests()
	contains(t, "get_pr", worker.call("get_pr", `{"repo":"ACME/shop","number":6}`), `"ci":"success"`)
	contains(t, "a miss", worker.call("get_issue", `{"repo":"acme/shop","number":99}`), "not in the cache")
	equal(t, "requests for those", len(fake.Requests()), 0)
	twin := fake.Add(shop, githubfake.Issue{Title: "twin"})
	fake.Edit(pull, func(i *githubfake.Issue) { i.Body += ", and fixes #7" })
	u.ok("repo", "sync")
	contains(t, "an issue of the same pull request", lead.call("spawn_worker", `{"task":"`+twin.String()+`","brief":"Do it."}`), "has a running agent")
	claim := fake.Get(base).Labels[0]
	u.ok("kill", worker.id)
	testkit.Eventually(t, "the claim to go", func() bool { return !slices.Contains(fake.Labels(shop), claim) })

	for _, step := range []struct {
		merged bool
		want   string
	}{{false, "shop#4 1 Blocked, 1 for a person"}, {true, "shop#4 1 Ready, 0 for a person"}} {
		fake.Edit(pull, func(i *githubfake.Issue) { i.Closed, i.Pull.Merged = true, step.merged })
		fake.Edit(base, func(i *githubfake.Issue) { i.Closed = true })
		u.ok("repo", "sync")
		e := u.epic("ship")
		contains(t, fmt.Sprint("closed, and merged: ", step.merged), fmt.Sprint(e.states(), ", ", e.NeedOperator, " for a person"), step.want)
	}

	fake.FailWrite(2, 422)
	contains(t, "a link that fails", lead.call("spawn_worker", `{"create_issue":{"repo":"acme/shop","title":"new"},"brief":"Do it."}`), "acme/shop#8 was created")
	lead.hire("acme/shop#8")
	fake.Rename(shop, "acme/store")
	u.ok("repo", "sync")
	contains(t, "after a rename", u.epic("ship").states(), "store#8 0 InProgress")
}
