package github

import (
	"testing"

	"localterm/automation/task/tracker"
)

func TestEachHostTakesTheVariablesThatGhTakes(t *testing.T) {
	for apiURL, want := range map[string]string{
		"https://api.github.com":             "GH_TOKEN",
		"https://API.GitHub.com:443":         "GH_TOKEN",
		"https://api.acme.ghe.com":           "GH_TOKEN",
		"https://git.example.com/api/v3":     "GH_ENTERPRISE_TOKEN",
		"https://notgithub.com":              "GH_ENTERPRISE_TOKEN",
		"https://api.github.com.example.org": "GH_ENTERPRISE_TOKEN",
	} {
		if got := tokenVariables(tracker.Repo{APIURL: apiURL}); got[0] != want || len(got) != 2 {
			t.Errorf("%s takes %v, want %s and its synonym", apiURL, got, want)
		}
	}
}
