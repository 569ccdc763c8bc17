package git

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A refStore reads what for-each-ref does not list, from one of git's two formats.
type refStore interface {
	// value is an object's name, "ref: " and the name of a ref, or "" if there is no such ref.
	value(ctx context.Context, name string) string
	// newInHeadLog gives the entries added since the last call. ok is false if there is no such log.
	newInHeadLog(ctx context.Context) (added []entry, ok bool)
	stashLog(ctx context.Context) []entry
}

// refFiles is the format with a file for each ref and each log.
type refFiles struct {
	gitDir, commonDir string
	headLog           logPosition
}

func (f *refFiles) value(_ context.Context, name string) string {
	return readText(filepath.Join(f.gitDir, name))
}

func (f *refFiles) newInHeadLog(context.Context) ([]entry, bool) {
	return f.headLog.advance(filepath.Join(f.gitDir, "logs/HEAD"))
}

func (f *refFiles) stashLog(context.Context) []entry {
	return parseReflog(readText(filepath.Join(f.commonDir, "logs", stashRef)))
}

// tablesList is the file that git replaces at each change to a reftable.
const tablesList = "reftable/tables.list"

// logWindow is how many entries of a reftable's log are read at one scan.
const logWindow = 1000

// refTables is the binary format, which only git can read. What git fails at counts as absent:
// the listing of the refs reports a repository that it cannot read.
type refTables struct {
	git     runner
	headLog []entry // at the last scan
	tip     string  // the commit of the last entry, which is kept when the log expires
}

func (t *refTables) value(ctx context.Context, name string) string {
	if name == "HEAD" {
		if target, _ := t.git.lookUp(ctx, "symbolic-ref", "--quiet", name); target != "" {
			return "ref: " + target
		}
	}
	object, _ := t.git.lookUp(ctx, "rev-parse", "--quiet", "--verify", name)
	return object
}

func (t *refTables) newInHeadLog(ctx context.Context) (added []entry, ok bool) {
	before := t.headLog
	now, err := t.log(ctx, "HEAD")
	if err != nil { // as on an unborn branch, where git will not show the log that it has
		return nil, t.tip != ""
	}
	t.headLog = now
	if len(now) == 0 {
		return nil, t.tip != ""
	}
	now[0].from = t.tip
	t.tip = now[len(now)-1].to
	if len(before) == 0 {
		return now, true
	}
	alike := func(a, b entry) bool {
		a.from = b.from // it is only a guess for the first entry that was read
		return a == b
	}
	for known := min(len(before), len(now)); known > 0; known-- {
		if slices.EqualFunc(before[len(before)-known:], now[:known], alike) {
			return now[known:], true
		}
	}
	return since(now, before[len(before)-1].time+1), true // gc has dropped entries
}

func (t *refTables) stashLog(ctx context.Context) []entry {
	entries, _ := t.log(ctx, stashRef) // it fails while there is no stash
	return entries
}

// log is a ref's last entries, oldest first.
func (t *refTables) log(ctx context.Context, ref string) (entries []entry, err error) {
	listing, err := t.git.text(ctx, "log", "--walk-reflogs", "--no-show-signature", "--encoding=UTF-8",
		"--max-count="+strconv.Itoa(logWindow), "--date=unix", "--format=%H %gd %gs", ref, "--")
	from := ""
	for _, line := range slices.Backward(strings.Split(listing, "\n")) {
		to, rest, _ := strings.Cut(line, " ")
		_, rest, _ = strings.Cut(rest, "@{")
		if time, message, ok := strings.Cut(rest, "} "); ok {
			entries = append(entries, newEntry(from, to, time, message))
			from = to
		}
	}
	return entries, err
}
