package api

import (
	"errors"
	"net/http"

	"localterm/automation/git"
	"localterm/automation/server/route"
	"localterm/host/wire"
)

func addGit(t *route.Table) {
	const cwd = "The absolute path of a folder in the repository."
	route.Add(t, "GET /api/git/diff-summary", route.Doc{Summary: "Count a repository's uncommitted changes", Query: map[string]string{"cwd": cwd}},
		inFolder(func(r *http.Request, dir string) (git.Summary, error) { return git.DiffSummary(r.Context(), dir) }))
	route.Add(t, "GET /api/git/diff", route.Doc{Summary: "List a repository's changed files, with their patches", Query: map[string]string{
		"cwd":  cwd,
		"mode": "branch compares with the merge base of HEAD and base, instead of with HEAD. commit compares with base itself.",
		"base": "A ref. The default is the branch that this one seems to have come from.",
	}}, inFolder(func(r *http.Request, dir string) (git.Changes, error) {
		query := r.URL.Query()
		mode := query.Get("mode")
		changes, err := git.Diff(r.Context(), dir, git.Against{Branch: mode == "branch", Commit: mode == "commit", Base: query.Get("base")})
		if errors.Is(err, git.ErrNoCommit) {
			err = route.NotFound("%v", err)
		}
		return changes, err
	}))
}

// inFolder makes a route's function of one that asks git about the query's cwd.
func inFolder[Out any](serve func(*http.Request, string) (Out, error)) func(*http.Request, route.None) (Out, error) {
	return func(r *http.Request, _ route.None) (out Out, err error) {
		dir := r.URL.Query().Get("cwd")
		if err := wire.CheckCwd(dir); err != nil {
			return out, err
		}
		out, err = serve(r, dir)
		if errors.Is(err, git.ErrNoGit) {
			err = route.Errorf(http.StatusServiceUnavailable, "no_git", "%v", err)
		}
		return out, err
	}
}
