package git

import (
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
)

// A repository is one work tree, and what was last seen of it.
type repository struct {
	root string
	// gitDir has HEAD and the command under way. commonDir has the refs, which linked work trees share.
	gitDir, commonDir string

	refs refStore
	seen *refState // nil until it has been read
	history
}

// locate finds the git folders of the work tree at root.
func locate(root string) (*repository, error) {
	follow := func(from, path string) (string, error) {
		if !filepath.IsAbs(path) {
			path = from + "/" + path
		}
		return filepath.EvalSymlinks(path)
	}
	target, isLink := strings.CutPrefix(readText(filepath.Join(root, ".git")), "gitdir: ")
	if !isLink {
		target = ".git"
	}
	gitDir, err := follow(root, target)
	if err != nil || !exists(gitDir, "HEAD") {
		return nil, errNoRepository
	}
	commonDir, err := follow(gitDir, readText(filepath.Join(gitDir, "commondir")))
	if err != nil {
		return nil, errNoRepository
	}
	r := &repository{root: root, gitDir: gitDir, commonDir: commonDir, refs: &refFiles{gitDir: gitDir, commonDir: commonDir}}
	if exists(commonDir, filepath.Dir(tablesList)) {
		r.refs = &refTables{git: r.git()}
	}
	return r, nil
}

// hasTables changes with `git refs migrate`.
func (r *repository) hasTables() bool {
	_, is := r.refs.(*refTables)
	return is
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

// The files and folders that show a command under way.
const (
	mergeHead   = "MERGE_HEAD"
	pickHead    = "CHERRY_PICK_HEAD"
	rebaseMerge = "rebase-merge"
	rebaseApply = "rebase-apply"
	commitText  = "COMMIT_EDITMSG"
	stashRef    = "refs/stash"
)

// relevantName says whether a change at path, from commonDir, calls for a scan, and by what name it is known.
func (r *repository) relevantName(path string) (name string, ok bool) {
	if strings.HasSuffix(path, ".lock") {
		return "", false
	}
	first, _, _ := strings.Cut(path, "/")
	if path == "" || first == "refs" || first == "packed-refs" || path == tablesList {
		return path, true
	}
	name = strings.TrimPrefix(filepath.Join(r.commonDir, path), r.gitDir+"/")
	switch name {
	case "HEAD", "logs/HEAD", "ORIG_HEAD", "FETCH_HEAD", mergeHead, pickHead, rebaseMerge, rebaseApply, commitText, tablesList:
		return name, true
	}
	return "", false
}

// digest is a hash of a set of refs, of which there may be a hundred thousand.
type digest [sha256.Size]byte

// A refState is the state of a repository at one scan.
type refState struct {
	head, tip, origHead     string // HEAD's text, and the commit that it leads to
	stash                   string
	branches, remotes, tags digest
	fetched                 digest
	merging, picking        bool
	rebasing                bool

	logged  bool    // HEAD has a reflog
	entries []entry // added to HEAD's reflog since the scan before
	stashes []entry
}

func (v *refState) detached() bool { return !strings.HasPrefix(v.head, "ref: ") }

func (r *repository) git() runner {
	// The ceiling keeps git from taking a half-made repository for the one around it.
	return runner{dir: r.root, env: []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(r.root)}}
}

func (r *repository) isRebasing() bool {
	if exists(r.gitDir, rebaseMerge) {
		return true
	}
	return exists(r.gitDir, rebaseApply) && !exists(r.gitDir, rebaseApply+"/applying") // git am has the latter
}

func (r *repository) read(ctx context.Context) (*refState, error) {
	// Git removes these after it has moved the branch, so they are read before the refs.
	v := &refState{merging: exists(r.gitDir, mergeHead), picking: r.refs.value(ctx, pickHead) != "", rebasing: r.isRebasing()}
	refs, err := r.git().text(ctx, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes", "refs/tags", stashRef)
	if err != nil {
		return nil, err
	}
	v.head = r.refs.value(ctx, "HEAD")
	if v.detached() {
		v.tip = v.head
	}
	v.takeRefs(refs)
	v.origHead = r.refs.value(ctx, "ORIG_HEAD")
	if fetched := readText(filepath.Join(r.gitDir, "FETCH_HEAD")); fetched != "" {
		v.fetched = sha256.Sum256([]byte(fetched))
	} else if r.seen != nil { // it is empty while a fetch runs
		v.fetched = r.seen.fetched
	}
	v.entries, v.logged = r.refs.newInHeadLog(ctx)
	v.stashes = r.refs.stashLog(ctx) // after HEAD's log, as a stash is stored before its reset
	v.rebasing = v.rebasing || r.isRebasing()
	return v, nil
}

func (v *refState) takeRefs(listing string) {
	branches, remotes, tags := sha256.New(), sha256.New(), sha256.New()
	for line := range strings.SplitSeq(listing, "\n") {
		name, value, _ := strings.Cut(line, " ")
		switch {
		case name == stashRef:
			v.stash = strings.Clone(value)
		case strings.HasPrefix(name, "refs/heads/"):
			branches.Write([]byte(line))
			if name == strings.TrimPrefix(v.head, "ref: ") {
				v.tip = strings.Clone(value)
			}
		case strings.HasPrefix(name, "refs/remotes/"):
			remotes.Write([]byte(line))
		case strings.HasPrefix(name, "refs/tags/"):
			tags.Write([]byte(line))
		}
	}
	v.branches = digest(branches.Sum(nil))
	v.remotes = digest(remotes.Sum(nil))
	v.tags = digest(tags.Sum(nil))
}
