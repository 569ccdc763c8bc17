package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"localterm/automation/git"
)

// runGit may write and run the repository's hooks, which package git never does.
func runGit(ctx context.Context, dir string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = dir
	// From inside one of git's hooks, these would point at another repository.
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	output, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(failure.Stderr)))
	}
	return strings.TrimSpace(string(output)), err
}

// repoName is "owner/name" by the origin of the repository at dir, else its folder's name, or "" outside one.
func repoName(ctx context.Context, dir string) string {
	origin, _ := runGit(ctx, dir, "config", "remote.origin.url")
	if name := git.NameOf(origin); name != "" {
		return name
	}
	if root, err := runGit(ctx, dir, "rev-parse", "--show-toplevel"); err == nil {
		return filepath.Base(root)
	}
	return ""
}

// Root is the main working tree of the repository at dir, also from one of its worktrees. Outside one, it is dir.
func Root(ctx context.Context, dir string) string {
	listing, _ := runGit(ctx, dir, "worktree", "list", "--porcelain")
	first, _, _ := strings.Cut(listing, "\n")
	if root, ok := strings.CutPrefix(first, "worktree "); ok {
		return root
	}
	return dir
}

// CheckRepository refuses a directory of which no worktree can be made.
func CheckRepository(ctx context.Context, dir string) error {
	if _, err := runGit(ctx, dir, "rev-parse", "--verify", "HEAD"); err != nil {
		return fmt.Errorf("a worktree needs a git repository with a commit, and %s is none: %w", dir, err)
	}
	return nil
}

func addWorktree(ctx context.Context, w Workspace) (undo func(), err error) {
	if err := CheckRepository(ctx, w.Source); err != nil {
		return nil, err
	}
	if name, err := runGit(ctx, w.Source, "check-ref-format", "--branch", w.Branch); err != nil || name != w.Branch {
		return nil, fmt.Errorf("%q cannot name a branch", w.Branch)
	}
	if err := os.MkdirAll(filepath.Dir(w.Dir), 0o700); err != nil {
		return nil, err
	}
	args := []string{"worktree", "add", "--quiet", w.Dir, w.Branch}
	_, err = runGit(ctx, w.Source, "rev-parse", "--verify", "refs/heads/"+w.Branch)
	branchIsNew := err != nil
	if branchIsNew {
		args = []string{"worktree", "add", "--quiet", "-b", w.Branch, w.Dir}
	}
	_, err = os.Lstat(w.Dir)
	dirIsNew := err != nil
	undo = func() { // what it fails to remove is only untidy
		ctx := context.WithoutCancel(ctx)
		if dirIsNew {
			_, _ = runGit(ctx, w.Source, "worktree", "remove", "--force", w.Dir)
		}
		if branchIsNew {
			_, _ = runGit(ctx, w.Source, "branch", "-d", w.Branch)
		}
	}
	_, err = runGit(ctx, w.Source, args...)
	return undo, err
}

// unsavedFiles lists what is in the worktree at dir and in no commit. A folder stands for all that is in it.
func unsavedFiles(ctx context.Context, dir string) (changed, ignored []string, err error) {
	status, err := runGit(ctx, dir, "status", "--porcelain", "--untracked-files=normal", "--ignored", "--ignore-submodules=none")
	for line := range strings.Lines(status) {
		state, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if state == "!!" {
			ignored = append(ignored, name)
		} else {
			changed = append(changed, strings.TrimSpace(name))
		}
	}
	return changed, ignored, err
}

func someFiles(names []string) string {
	const shown = 20
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

func removeWorktree(ctx context.Context, w Workspace, deleteIgnored bool) error {
	if _, err := os.Stat(w.Dir); errors.Is(err, fs.ErrNotExist) {
		// Not `prune`, which would also forget the user's worktrees on a disk that is not mounted.
		_, _ = runGit(ctx, w.Source, "worktree", "remove", w.Dir) // the repository may be gone too; a branch stays
		return nil
	}
	changed, ignored, err := unsavedFiles(ctx, w.Dir)
	if err != nil {
		return err
	}
	if len(changed) > 0 {
		return fmt.Errorf("%s has uncommitted work (%s), so it stays: commit or discard that first", w.Dir, someFiles(changed))
	}
	// Its own branch, here or on a remote, does not count as having merged the commits.
	unmerged, err := runGit(ctx, w.Dir, "rev-list", "--count", "--ignore-missing", "HEAD", "refs/heads/"+w.Branch,
		"--not", "--exclude="+w.Branch, "--branches", "--exclude=*/"+w.Branch, "--remotes")
	if err != nil {
		return err
	}
	if unmerged != "0" {
		return fmt.Errorf("%s has %s unmerged commits, so it stays: merge %s, or remove the worktree with git", w.Dir, unmerged, w.Branch)
	}
	if len(ignored) > 0 && !deleteIgnored {
		return fmt.Errorf("%s has files that git ignores (%s), so it stays: move them, or delete them with `localterm workspace rm %s --force`", w.Dir, someFiles(ignored), w.Key)
	}
	if _, err := runGit(ctx, w.Source, "worktree", "remove", w.Dir); err != nil {
		return err
	}
	if strings.HasPrefix(w.Branch, "localterm/") {
		_, _ = runGit(ctx, w.Source, "branch", "-d", w.Branch) // git keeps one that it does not see as merged
	}
	return nil
}
