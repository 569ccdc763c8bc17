package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ErrNoCommit is the error when the commit to compare with is not in the repository.
var ErrNoCommit = errors.New("the repository has no such commit")

// maxCompared is how many of the newest branches are tried as the base where none has a usual name.
const maxCompared = 20

// A base is what the work tree is compared with.
type base struct {
	object string
	name   string // of the branch that it was found by, or ""
}

// Against says what the work tree is compared with. The zero value is HEAD.
type Against struct {
	// Branch asks for the merge base of HEAD and Base. Without a usable Base, one is guessed.
	Branch bool
	// Commit asks for Base itself.
	Commit bool
	Base   string
}

func (w workTree) findBase(ctx context.Context, against Against) (base, error) {
	if against.Commit {
		return w.commitBase(ctx, against.Base)
	}
	if against.Branch {
		found, err := w.branchBase(ctx, against.Base)
		if found.object != "" || err != nil {
			return found, err
		}
	}
	head, err := w.head(ctx)
	return base{object: head}, err
}

// commitBase also takes the empty tree, which stands for the time before the first commit.
func (w workTree) commitBase(ctx context.Context, name string) (base, error) {
	commit, _ := w.resolve(ctx, name) // git fails outright on some unusable names
	if commit != "" {
		return base{object: commit}, nil
	}
	empty, err := w.emptyTree(ctx)
	if err == nil && name != empty {
		err = fmt.Errorf("%w: %.100q", ErrNoCommit, name)
	}
	return base{object: empty}, err
}

// branchBase is where HEAD has left the wanted ref, or else the branch that it most likely comes from.
// It is the zero value if there is no such branch.
func (w workTree) branchBase(ctx context.Context, wanted string) (base, error) {
	head, err := w.resolve(ctx, "HEAD")
	if head == "" {
		return base{}, err
	}
	found := w.forkPoint(ctx, wanted)
	if found.object != "" {
		return found, nil
	}
	refs, err := w.likelyBases(ctx)
	for _, ref := range refs {
		found = w.forkPoint(ctx, ref)
		if found.object != "" {
			break
		}
	}
	return found, cmp.Or(err, ctx.Err())
}

// forkPoint is the merge base of HEAD and a ref. It is the zero value for an unknown ref or an unrelated history.
func (w workTree) forkPoint(ctx context.Context, ref string) base {
	commit, _ := w.resolve(ctx, ref) // git fails outright on some unusable names
	if commit == "" {
		return base{}
	}
	object, _ := w.lookUp(ctx, "merge-base", commit, "HEAD")
	if object == "" {
		return base{}
	}
	name := strings.TrimPrefix(ref, "refs/heads/")
	return base{object, strings.TrimPrefix(name, "refs/remotes/")}
}

// likelyBases lists refs that the current branch may be compared with, the best first.
func (w workTree) likelyBases(ctx context.Context) ([]string, error) {
	current, err := w.branch(ctx)
	if err != nil {
		return nil, err
	}
	listing, err := w.text(ctx, "for-each-ref", "--sort=-committerdate", "--format=%(refname)", "refs/heads", "refs/remotes")
	if err != nil {
		return nil, err
	}
	refs := strings.Fields(listing)
	main := w.mainBranch(ctx, refs)
	if main == "" {
		return w.nearestBranch(ctx, refs, current), nil
	}
	if main != current {
		return []string{"refs/remotes/origin/" + main, "refs/heads/" + main}, nil
	}
	// The main branch's own changes are those that have not been pushed.
	upstream, err := w.text(ctx, "for-each-ref", "--format=%(upstream)", "refs/heads/"+main)
	return []string{upstream, "refs/remotes/origin/" + main}, err
}

// mainBranch is the name of origin's default branch, or else the first usual name that is among refs, or "".
func (w workTree) mainBranch(ctx context.Context, refs []string) string {
	originHead, _ := w.lookUp(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	configured, _ := w.lookUp(ctx, "config", "init.defaultBranch")
	names := []string{strings.TrimPrefix(originHead, "refs/remotes/origin/"), "main", "master", "trunk", configured, "develop"}
	for _, name := range names {
		if slices.Contains(refs, "refs/heads/"+name) || slices.Contains(refs, "refs/remotes/origin/"+name) {
			return name
		}
	}
	return ""
}

// nearestBranch lists the other branch that HEAD is the fewest commits ahead of, and then the current one's copy on origin.
func (w workTree) nearestBranch(ctx context.Context, refs []string, current string) []string {
	pushed := "refs/remotes/origin/" + current
	others := slices.DeleteFunc(refs, func(ref string) bool { return ref == "refs/heads/"+current || ref == pushed })
	nearest, fewest := "", 0
	for _, ref := range others[:min(len(others), maxCompared)] {
		count, _ := w.text(ctx, "rev-list", "--count", ref+"..HEAD")
		ahead, err := strconv.Atoi(count)
		if err == nil && (nearest == "" || ahead < fewest) {
			nearest, fewest = ref, ahead
		}
	}
	return []string{nearest, pushed}
}
