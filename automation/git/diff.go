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
	IsRepo       bool   `json:"isRepo"`
	Files        []File `json:"files"`
	OmittedFiles int    `json:"omittedFiles,omitempty" doc:"How many untracked files are left out, past the first 200."`
	Base         string `json:"base,omitempty" doc:"With mode=branch, the branch that was compared with. Without one, it was HEAD."`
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
	OldMode      string  `json:"oldMode,omitempty" doc:"git's mode, such as 100755 or 120000. Both are left out for an ordinary file whose mode stays."`
	NewMode      string  `json:"newMode,omitempty"`
}

// Diff describes the changes in the work tree that contains dir.
func Diff(ctx context.Context, dir string, against Against) (Changes, error) {
	changes := Changes{Files: []File{}}
	err := inWorkTree(ctx, dir, func(ctx context.Context, w workTree) error {
		base, err := w.findBase(ctx, against)
		if err != nil {
			return err
		}
		changes, err = w.changes(ctx, base.object, &budget{maxPatches})
		changes.Base = base.name
		return err
	})
	return changes, err
}

// DiffSummary counts the changes against HEAD. Of the files that Diff leaves out, it counts no lines.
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
		changes, err := w.changes(ctx, head, &budget{})
		summary.Files = len(changes.Files) + changes.OmittedFiles
		for _, file := range changes.Files {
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

func (w workTree) changes(ctx context.Context, object string, room *budget) (Changes, error) {
	changes := Changes{IsRepo: true, Files: []File{}}
	tracked, err := w.tracked(ctx, object, room)
	if err != nil {
		return changes, err
	}
	untracked, omitted, err := w.untracked(ctx, room)
	changes.Files = append(changes.Files, tracked...)
	changes.Files = append(changes.Files, untracked...)
	changes.OmittedFiles = omitted
	return changes, err
}

// git's modes.
const (
	modeAbsent     = "000000"
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
)

// setModes records the modes, unless there is nothing to say about them.
func (f *File) setModes(before, after string) {
	isOrdinary := func(mode string) bool { return mode == modeAbsent || mode == modeFile }
	staysExecutable := before == modeExecutable && after == modeExecutable
	if staysExecutable || isOrdinary(before) && isOrdinary(after) {
		return
	}
	f.OldMode = before
	f.NewMode = after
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
