package api

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"localterm/automation/server/route"
	"localterm/registry/testkit"
)

func TestGitRoutes(t *testing.T) {
	testkit.Need(t, "git")
	t.Setenv("HOME", t.TempDir())
	repo := t.TempDir()
	setup := exec.Command("sh", "-ec", "git init; echo hi >a")
	setup.Dir = repo
	if out, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var table route.Table
	addGit(&table)
	get := func(path string, status int, want string) {
		t.Helper()
		reply := httptest.NewRecorder()
		table.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/api/git/"+path, nil))
		if reply.Code != status || !strings.Contains(reply.Body.String(), want) {
			t.Errorf("%s: %d %s\nwant %d %s", path, reply.Code, reply.Body, status, want)
		}
	}
	cwd := "?cwd=" + url.QueryEscape(repo)
	get("diff-summary"+cwd, 200, `{"isRepo":true,"files":1,"additions":1,"deletions":0,"binaries":0,"branch":null}`)
	get("diff"+cwd, 200, `{"isRepo":true,"files":[{"path":"a","oldPath":null,"status":"untracked","additions":1,"deletions":0,"binary":false,"patch":"@@ -0,0 +1,1 @@\n+hi\n","patchOmitted":false}]}`)
	get("diff"+cwd+"&mode=branch&base=none", 200, `"path":"a"`)
	get("diff"+cwd+"&mode=commit&base=none", 404, "no such commit")
	for _, bad := range []string{"diff", "diff?cwd=.", "diff-summary" + cwd + "/a"} {
		get(bad, 400, `"invalid_cwd"`)
	}
	t.Setenv("PATH", t.TempDir())
	get("diff"+cwd, 503, `"no_git"`)
}
