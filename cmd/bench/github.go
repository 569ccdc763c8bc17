package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"localterm/automation/task/github/githubfake"
	"localterm/automation/task/tracker"
)

func githubCases() []benchCase {
	return []benchCase{{"github", "polls of an unchanged repository with 5,000 issues, from a fake on loopback", measureUnchangedPoll}}
}

// fillRepository makes 5,000 issues: 10 epics of 20, 20 that are blocked, and 5 open pull requests.
func fillRepository(fake *githubfake.Server, repo string) {
	for n := 1; n <= 5000; n++ {
		issue := githubfake.Issue{Title: fmt.Sprint("Issue ", n), Body: strings.Repeat("A line of the report.\n", 40), Closed: n%5 != 0, Labels: []string{"bug"}}
		switch {
		case n%1000 == 0:
			issue.Pull = &githubfake.Pull{Branch: fmt.Sprint("fix-", n), Checks: []string{"success"}}
		case n%250 == 5:
			issue.BlockedBy = []tracker.Ref{{Repo: repo, Number: n - 1}}
		}
		if n > 10 && n <= 210 {
			issue.Parent = tracker.Ref{Repo: repo, Number: 1 + n%10}
		}
		fake.Add(repo, issue)
	}
}

func measureUnchangedPoll(l *lab) ([]result, error) {
	const repo, token, rounds = "acme/shop", "made-up-token", 5
	fake := githubfake.New(token, repo)
	fillRepository(fake, repo)
	server := httptest.NewServer(fake)
	defer server.Close()
	l.env = append(l.env, "LOCALTERM_AUTOSTART=off", "GH_ENTERPRISE_TOKEN="+token)
	if err := expect(`"records":5000`)(l.localterm("repo", "add", repo, "--api-url", server.URL, "--json")); err != nil {
		return nil, err
	}
	first := len(fake.Requests())
	var requests, counted int
	took, err := race(rounds, timed(func(int) error {
		_, err := l.localterm("repo", "sync")
		log := fake.Requests()
		for _, request := range log {
			if request.Status != http.StatusNotModified {
				counted++
			}
		}
		requests = max(requests, len(log))
		return err
	}))
	if err != nil {
		return nil, err
	}
	return []result{
		{work: "5,000 issues: first poll", unit: "req", ours: float64(first), target: atMost(120)},
		{work: "unchanged: requests in a poll", unit: "req", ours: float64(requests), target: atMost(80)},
		{work: "unchanged: replies other than 304", unit: "req", ours: float64(counted), target: atMost(0)},
		{work: "unchanged: time, with the fake's", unit: "ms", ours: float64(took[0]) / float64(time.Millisecond), target: atMost(2000)},
	}, nil
}
