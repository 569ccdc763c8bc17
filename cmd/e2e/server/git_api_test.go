package server_test

import (
	"net/url"
	"path/filepath"
	"testing"

	"localterm/cmd/e2e"
)

func TestGitDiffRoutes(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	repo := filepath.Dir(u.Write("my repo/file", "one\n"))
	query := "?cwd=" + url.QueryEscape(repo)
	e2e.Equal(t, "no repository", u.API(200, "GET", "/api/git/diff"+query, ""), `{"isRepo":false,"files":[]}`)

	u.GitAt(repo, "init", "-q", "-b", "main")
	u.GitAt(repo, "add", ".")
	u.GitAt(repo, "commit", "-qm", "first")
	u.GitAt(repo, "checkout", "-qb", "work")
	u.Write("my repo/file", "two\nthree\n")
	e2e.Equal(t, "the summary", u.API(200, "GET", "/api/git/diff-summary"+query, ""),
		`{"isRepo":true,"files":1,"additions":2,"deletions":1,"binaries":0,"branch":"work"}`)
	const patch = `-one\n+two\n+three\n`
	e2e.Contains(t, "the changes", u.API(200, "GET", "/api/git/diff"+query, ""), patch)

	u.GitAt(repo, "commit", "-qam", "second")
	e2e.Equal(t, "once committed", u.API(200, "GET", "/api/git/diff"+query, ""), `{"isRepo":true,"files":[]}`)
	e2e.Contains(t, "the branch's changes", u.API(200, "GET", "/api/git/diff"+query+"&mode=branch&base=main", ""), patch)
	e2e.Contains(t, "a relative folder", u.API(400, "GET", "/api/git/diff-summary?cwd=repo", ""), "cwd")
}
