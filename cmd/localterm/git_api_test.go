package main_test

import (
	"net/url"
	"path/filepath"
	"testing"
)

func TestGitDiffRoutes(t *testing.T) {
	u := newUser(t)
	u.serve()
	repo := filepath.Dir(u.write("my repo/file", "one\n"))
	query := "?cwd=" + url.QueryEscape(repo)
	equal(t, "no repository", u.api(200, "GET", "/api/git/diff"+query, ""), `{"isRepo":false,"files":[]}`)

	u.gitAt(repo, "init", "-q", "-b", "main")
	u.gitAt(repo, "add", ".")
	u.gitAt(repo, "commit", "-qm", "first")
	u.gitAt(repo, "checkout", "-qb", "work")
	u.write("my repo/file", "two\nthree\n")
	equal(t, "the summary", u.api(200, "GET", "/api/git/diff-summary"+query, ""),
		`{"isRepo":true,"files":1,"additions":2,"deletions":1,"binaries":0,"branch":"work"}`)
	const patch = `-one\n+two\n+three\n`
	contains(t, "the changes", u.api(200, "GET", "/api/git/diff"+query, ""), patch)

	u.gitAt(repo, "commit", "-qam", "second")
	equal(t, "once committed", u.api(200, "GET", "/api/git/diff"+query, ""), `{"isRepo":true,"files":[]}`)
	contains(t, "the branch's changes", u.api(200, "GET", "/api/git/diff"+query+"&mode=branch&base=main", ""), patch)
	contains(t, "a relative folder", u.api(400, "GET", "/api/git/diff-summary?cwd=repo", ""), "cwd")
}
