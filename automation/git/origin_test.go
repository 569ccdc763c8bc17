package git

import "testing"

func TestNameOfARemote(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.org/acme/shop":           "acme/shop",
		"https://example.org/acme/shop.git":       "acme/shop",
		"https://example.org/acme/shop.git/":      "acme/shop",
		"git@example.org:acme/shop.git":           "acme/shop",
		"ssh://example.org:22/srv/acme/shop/.git": "acme/shop",
		"/srv/acme/shop.git":                      "",
		"../shop":                                 "",
		"":                                        "",
	} {
		if got := NameOf(url); got != want {
			t.Errorf("NameOf(%q) = %q, want %q", url, got, want)
		}
	}
}
