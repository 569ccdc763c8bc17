package git

import (
	"context"
)

const (
	maxPatch     = 1 << 20
	maxPatches   = 10 << 20
	maxUntracked = 200
)

// Summary counts the uncommitted changes.
type Summary struct {
	IsRepo    bool    `json:"isRepo"`
	Files     int     `json:"files"`
	Additions int     `json:"additions"`
	Deletions int     `json:"deletions"`
	Binaries  int     `json:"binaries"`
	Branch    *string `json:"branch" is:"nullable"`
}

// Changes lists the changed files, the tracked ones first.
type Changes struct {
	IsRepo bool   `json:"isRepo"`
	Files  []File `json:"files"`
}

// File is one changed file. Its paths are from the repository's root.
type File struct {
	Path         string  `json:"path"`
	OldPath      *string `json:"oldPath" is:"nullable"`
	Status       string  `json:"status" is:"oneof=modified|added|deleted|renamed|untracked"`
	Additions    int     `json:"additions"`
	Deletions    int     `json:"deletions"`
	Binary       bool    `json:"binary"`
	Patch        *string `json:"patch" is:"nullable"`
	PatchOmitted bool    `json:"patchOmitted"`
}

// Against says what the work tree is compared with. The zero value is HEAD.
type Against struct {
	// Branch asks for the merge base of HEAD and Base. Without a usable Base, the main branch is guessed.
	Branch bool
	Base   string
}

// Diff describes the changes in the work tree that contains dir.
func Diff(ctx context.Context, dir string, against Against) (Changes, error) {
	changes := Changes{Files: []File{}}
	err := inWorkTree(ctx, dir, func(ctx context.Context, w workTree) (err error) {
		changes.IsRepo = true
		var object string
		if against.Branch {
			object, err = w.forkPoint(ctx, against.Base)
		} else {
			object, err = w.head(ctx)
		}
		if object == "" || err != nil {
			return err
		}
		files, err := w.changes(ctx, object, &budget{maxPatches})
		changes.Files = append(changes.Files, files...)
		return err
	})
	return changes, err
}

// DiffSummary counts what Diff would list against HEAD.
func DiffSummary(ctx context.Context, dir string) (Summary, error) {
	var summary Summary
	err := inWorkTree(ctx, dir, func(ctx context.Context, w workTree) error {
		summary.IsRepo = true
		branch, err := w.branch(ctx)
		if err != nil {
			return err
		}
		if branch != "" {
			summary.Branch = &branch
		}
		head, err := w.head(ctx)
		if err != nil {
			return err
		}
		files, err := w.changes(ctx, head, &budget{})
		for _, file := range files {
			summary.Files++
			summary.Additions += file.Additions
			summary.Deletions += file.Deletions
			if file.Binary {
				summary.Binaries++
			}
		}
		return err
	})
	return summary, err
}

func (w workTree) changes(ctx context.Context, object string, room *budget) ([]File, error) {
	tracked, err := w.tracked(ctx, object, room)
	if err != nil {
		return nil, err
	}
	untracked, err := w.untracked(ctx, room)
	return append(tracked, untracked...), err
}

// budget is the room for patches that a reply has left.
type budget struct{ left int }

// A patch collects text up to just over the limit for one file.
type patch []byte

func (p *patch) add(text []byte) {
	*p = append(*p, text[:min(len(text), maxPatch+1-len(*p))]...)
}

func (b *budget) attach(file *File, p patch) {
	file.PatchOmitted = !file.Binary && len(p) > min(maxPatch, b.left)
	if !file.Binary && !file.PatchOmitted {
		b.left -= len(p)
		file.Patch = new(string(p))
	}
}
