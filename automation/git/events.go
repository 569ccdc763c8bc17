package git

import (
	"context"
	"slices"
	"strings"
)

const (
	headChange   = "git-head-change"
	branchChange = "git-branch-change"
	remoteChange = "git-remote-change"
	tagChange    = "git-tag-change"
	stashChange  = "git-stash-change"
	commit       = "git-commit"
	checkout     = "git-checkout"
	reset        = "git-reset"
	merge        = "git-merge"
	rebase       = "git-rebase"
	cherryPick   = "git-cherry-pick"
	fetch        = "git-fetch"
	stash        = "git-stash"
	tag          = "git-tag"
)

// Events lists the names of all git events.
func Events() []string {
	return []string{headChange, branchChange, remoteChange, tagChange, stashChange, commit, checkout, reset, merge, rebase, cherryPick, fetch, stash, tag}
}

// stashSeconds is how long after it is stored a stash may take to reset the work tree.
const stashSeconds = 10

// history is what earlier looks leave to later ones, since one command may span several.
type history struct {
	inRebase     bool
	stashedAt    []int64 // stashes whose reset has not been seen
	stashUnheard bool    // a look saw the stash ref change before the watch told of it
	committing   bool    // without reflogs: a commit message was written since HEAD last moved
}

type set map[string]bool

func (s set) addIf(condition bool, names ...string) {
	for _, name := range names {
		s[name] = s[name] || condition
	}
}

// look reads the repository and names what happened since the last look. written has the names
// that git wrote meanwhile. The first look reports only the commands logged from the time born on.
func (r *repository) look(ctx context.Context, written set, born int64) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	now, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	before, events := r.seen, set{}
	if before == nil {
		before = now
		// The checkout of a new linked work tree is logged as a reset.
		now.entries = slices.DeleteFunc(since(now.entries, born), entry.resetsInPlace)
	}
	events.addIf(now.head != before.head, headChange)
	events.addIf(now.branches != before.branches, branchChange)
	events.addIf(now.remotes != before.remotes, remoteChange, fetch)
	events.addIf(now.fetched != before.fetched, fetch)
	events.addIf(now.tags != before.tags, tagChange, tag)
	events.addIf(r.noteStashes(before, now, written[stashRef]), stashChange, stash)
	if now.logged {
		r.readCommands(before, now, events)
	} else {
		events[r.guessCommand(ctx, before, now, written, events[stash])] = true
	}
	now.entries, r.seen = nil, now
	return slices.DeleteFunc(Events(), func(name string) bool { return !events[name] }), nil
}

// resetsInPlace is true of `git reset --hard`, and of the one that `git stash` runs.
func (e entry) resetsInPlace() bool { return e.action == "reset" && e.detail == "moving to HEAD" }

// noteStashes says whether the stash changed, and notes the resets that it will account for.
func (h *history) noteStashes(before, now *view, written bool) bool {
	for _, stored := range now.stashes {
		if !slices.ContainsFunc(before.stashes, func(old entry) bool { return old.to == stored.to }) {
			h.stashedAt = append(h.stashedAt, stored.time)
		}
	}
	changed := now.stash != before.stash
	cameAndWent := written && !changed && !h.stashUnheard
	if at := slices.IndexFunc(now.entries, entry.resetsInPlace); cameAndWent && at >= 0 {
		h.stashedAt = append(h.stashedAt, now.entries[at].time)
	}
	h.stashedAt = h.stashedAt[max(0, len(h.stashedAt)-100):]
	h.stashUnheard = !written && (h.stashUnheard || changed && now.stash != "")
	return changed || cameAndWent
}

func (h *history) isOfStash(e entry) bool {
	at := slices.IndexFunc(h.stashedAt, func(stored int64) bool { return e.time-stored <= stashSeconds })
	if at < 0 || !e.resetsInPlace() {
		return false
	}
	h.stashedAt = h.stashedAt[at+1:]
	return true
}

// readCommands names the commands that HEAD's reflog tells of.
func (h *history) readCommands(before, now *view, events set) {
	moved := false
	for _, e := range now.entries {
		name := h.command(e)
		events[name] = true
		moved = moved || name != "" && e.from != e.to
	}
	if h.inRebase && !now.rebasing { // on a detached HEAD, the end of a rebase is not logged
		h.inRebase, events[rebase] = false, true
	}
	// What a second command has undone shows in no comparison.
	events.addIf(moved && !events[checkout] && !now.detached() && now.head == before.head, branchChange)
	events.addIf(events[checkout], headChange)
	// Nor is the checkout of an orphan branch logged.
	events.addIf(now.head != before.head && now.tip == "" && !events[branchChange], checkout)
}

// command is the event of one entry, or "".
func (h *history) command(e entry) string {
	verb, _, _ := strings.Cut(e.action, " ")
	switch {
	case verb == "rebase", verb == "pull" && strings.HasSuffix(e.action, ")"):
		finished := strings.HasSuffix(e.action, "(finish)") || e.action == "rebase finished"
		if finished {
			h.inRebase = false
			return rebase
		}
		h.inRebase = strings.HasSuffix(e.action, ")") && !strings.HasSuffix(e.action, "(abort)")
	case verb == "checkout":
		if from, to, _ := strings.Cut(strings.TrimPrefix(e.detail, "moving from "), " to "); from != to {
			return checkout
		}
	case verb == "branch" && strings.HasPrefix(e.detail, "Reset to ") && e.from != e.to: // checkout -B of the current branch
		return reset
	case verb == "reset":
		if !h.isOfStash(e) {
			return reset
		}
	case e.from == e.to && verb != "commit", strings.EqualFold(verb, "branch"), verb == "clone":
	case verb == "merge", verb == "pull", e.action == "initial pull", e.action == "commit (merge)":
		return merge
	case verb == "cherry-pick", e.action == "commit (cherry-pick)":
		return cherryPick
	case verb == "commit", strings.Trim(e.from, "0") != "" && strings.Trim(e.to, "0") != "": // revert, am, and other tools' words
		return commit
	}
	return ""
}

// guessCommand names the command from the traces that it left, where reflogs are off.
func (r *repository) guessCommand(ctx context.Context, before, now *view, written set, stashed bool) string {
	moved := now.tip != before.tip
	committed := r.committing || written[commitText]
	r.committing = committed && !moved
	merging, picking := before.merging || written[mergeHead], before.picking || written[pickHead]
	switch {
	case now.rebasing:
		return ""
	case before.rebasing || written[rebaseMerge] || written[rebaseApply]:
		if now.tip != now.origHead { // else it was aborted
			return rebase
		}
		return ""
	case now.head != before.head && (!now.detached() || !before.detached() || !committed && !picking):
		return checkout
	case !moved:
		if now.origHead != before.origHead && !stashed && !merging && !now.merging {
			return reset
		}
		return ""
	case merging:
		return merge
	case picking:
		return cherryPick
	case committed || before.tip == "" || now.origHead != before.tip:
		return commit
	}
	if base, _ := r.git().lookUp(ctx, "merge-base", "--end-of-options", before.tip, now.tip); base == before.tip {
		return merge
	}
	return reset
}
