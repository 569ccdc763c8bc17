package github

import "testing"

func TestAPIURLs(t *testing.T) {
	for _, row := range []struct{ given, want, host string }{
		{"https://API.github.com:443/", "https://api.github.com", "github.com"},
		{"https://api.acme.ghe.com", "https://api.acme.ghe.com", "acme.ghe.com"},
		{" https://git.example.com/api/v3/\r\n", "https://git.example.com/api/v3", "git.example.com"},
		{"http://[::1]:8080", "http://[::1]:8080", "[::1]:8080"},
		{given: "http://git.example.com"},
		{given: "http://localhost.example.com"},
		{given: "git.example.com/api/v3"},
		{given: "https://git.example.com/?x"},
		{given: ""},
	} {
		if got, err := checkAPIURL(row.given); got != row.want || (err == nil) != (got != "") || hostOf(got) != row.host {
			t.Errorf("%q gives %q at %q (%v), want %q at %q", row.given, got, hostOf(got), err, row.want, row.host)
		}
	}
}
