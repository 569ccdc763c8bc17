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

// history is what one scan remembers for the next, since one command may span several.
type history struct {
	inRebase          bool
	stashedAt         []int64 // stashes whose reset has not been seen
	stashEventPending bool    // a scan saw the stash ref change before the watch reported the write
	committing        bool    // without reflogs: a commit message was written since HEAD last moved
}

type set map[string]bool

func (s set) addIf(condition bool, names ...string) {
	for _, name := range names {
		s[name] = s[name] || condition
	}
}

// scan reads the repository and names what happened since the last scan. written has the names
// that git wrote meanwhile. The first scan reports only the commands logged from reportSince on.
func (r *repository) scan(ctx context.Context, written set, reportSince int64) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	now, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	before := r.seen
	events := set{}
	if before == nil {
		before = now
		// The checkout of a new linked work tree is logged as a reset.
		now.entries = slices.DeleteFunc(since(now.entries, reportSince), entry.resetsInPlace)
	}
	events.addIf(now.head != before.head, headChange)
	events.addIf(now.branches != before.branches, branchChange)
	events.addIf(now.remotes != before.remotes, remoteChange, fetch)
	events.addIf(now.fetched != before.fetched, fetch)
	events.addIf(now.tags != before.tags, tagChange, tag)
	stashChanged := r.noteStashes(before, now, written[stashRef])
	events.addIf(stashChanged, stashChange, stash)
	if now.logged {
		r.readCommands(before, now, events)
	} else {
		guess := r.guessCommand(ctx, before, now, written, stashChanged)
		events[guess] = true
	}
	now.entries = nil
	r.seen = now
	return slices.DeleteFunc(Events(), func(name string) bool { return !events[name] }), nil
}

// resetsInPlace is true of `git reset --hard`, and of the one that `git stash` runs.
func (e entry) resetsInPlace() bool { return e.action == "reset" && e.detail == "moving to HEAD" }

// noteStashes says whether the stash changed, and notes the new stashes, as each comes with a reset that is no event.
func (h *history) noteStashes(before, now *refState, written bool) bool {
	for _, stored := range now.stashes {
		if !slices.ContainsFunc(before.stashes, func(old entry) bool { return old.to == stored.to }) {
			h.stashedAt = append(h.stashedAt, stored.time)
		}
	}
	changed := now.stash != before.stash
	cameAndWent := written && !changed && !h.stashEventPending
	if at := slices.IndexFunc(now.entries, entry.resetsInPlace); cameAndWent && at >= 0 {
		h.stashedAt = append(h.stashedAt, now.entries[at].time)
	}
	h.stashedAt = h.stashedAt[max(0, len(h.stashedAt)-100):]
	if written {
		h.stashEventPending = false
	} else if changed && now.stash != "" {
		h.stashEventPending = true
	}
	return changed || cameAndWent
}

// consumeStashReset says whether e is the reset of a noted stash, and if so forgets that stash.
func (h *history) consumeStashReset(e entry) bool {
	at := slices.IndexFunc(h.stashedAt, func(stored int64) bool { return e.time-stored <= stashSeconds })
	if at < 0 || !e.resetsInPlace() {
		return false
	}
	h.stashedAt = h.stashedAt[at+1:]
	return true
}

// readCommands names the commands in HEAD's reflog.
func (h *history) readCommands(before, now *refState, events set) {
	moved := false
	for _, e := range now.entries {
		name := h.command(e)
		events[name] = true
		if name != "" && e.from != e.to {
			moved = true
		}
	}
	if h.inRebase && !now.rebasing { // on a detached HEAD, the end of a rebase is not logged
		h.inRebase = false
		events[rebase] = true
	}
	// If a second command has undone the first, the refs compare equal, and only the log shows that they moved.
	stayedOnBranch := !events[checkout] && !now.detached() && now.head == before.head
	events.addIf(moved && stayedOnBranch, branchChange)
	events.addIf(events[checkout], headChange)
	// The checkout of an orphan branch is not logged.
	enteredOrphan := now.head != before.head && now.tip == "" && !events[branchChange]
	events.addIf(enteredOrphan, checkout)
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
		from, to, _ := strings.Cut(strings.TrimPrefix(e.detail, "moving from "), " to ")
		if from != to {
			return checkout
		}
	case verb == "branch" && strings.HasPrefix(e.detail, "Reset to ") && e.from != e.to: // checkout -B of the current branch
		return reset
	case verb == "reset":
		if !h.consumeStashReset(e) {
			return reset
		}
	case e.from == e.to && verb != "commit", strings.EqualFold(verb, "branch"), verb == "clone":
		// None of these is an event.
	case verb == "merge", verb == "pull", e.action == "initial pull", e.action == "commit (merge)":
		return merge
	case verb == "cherry-pick", e.action == "commit (cherry-pick)":
		return cherryPick
	case verb == "commit", isObject(e.from) && isObject(e.to): // revert, am, and other tools' words
		return commit
	}
	return ""
}

// isObject is false for the zeros that a reflog has for "no commit".
func isObject(id string) bool { return strings.Trim(id, "0") != "" }

// guessCommand names the command from the traces that it left, where reflogs are off.
func (r *repository) guessCommand(ctx context.Context, before, now *refState, written set, stashed bool) string {
	moved := now.tip != before.tip
	committed := r.committing || written[commitText]
	r.committing = committed && !moved
	merging := before.merging || written[mergeHead]
	picking := before.picking || written[pickHead]
	committedWhileDetached := before.detached() && now.detached() && (committed || picking)
	switch {
	case now.rebasing:
		return ""
	case before.rebasing || written[rebaseMerge] || written[rebaseApply]:
		if now.tip != now.origHead { // else it was aborted
			return rebase
		}
		return ""
	case now.head != before.head && !committedWhileDetached:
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
