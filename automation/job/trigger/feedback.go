package trigger

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"localterm/registry/watch"
)

const (
	// runsToAssumeOwn is after how many runs in a row with a signal the command counts as its cause,
	// unless some run has gone without it.
	runsToAssumeOwn = 3
	// maxRunsInARow is the same with no exception, so it ends every loop.
	maxRunsInARow = 10
	// hashBudget is how many bytes are read to compare the files that changed during one run.
	hashBudget = 256 << 20
)

// Feedback tells the signals that a command causes by itself from other people's. The system does not say who
// wrote a file or moved a ref, so it goes by what comes back run after run, and in doubt asks for another run.
type Feedback struct {
	runs           int
	runsInARow     int  // runs since the last signal that came between runs
	likelyExternal bool // events are unlikely to be the command's own: some run has gone without any, say
	// histories is what changed during the last run, by path and by newFileKey.
	histories map[string]pathHistory
}

type pathHistory struct {
	streak         int  // the runs in a row during which it changed
	likelyExternal bool // it has changed between runs, or a run has left it alone
	content        string
}

func (h pathHistory) isCausedByCommand() bool {
	if h.likelyExternal {
		return h.streak >= maxRunsInARow
	}
	return h.streak >= runsToAssumeOwn
}

// Changes is the signals of one run, by path. An event has the path "".
type Changes map[string]Changed

// Changed is what a run's signals for one path come to.
type Changed struct {
	created bool   // by its first signal
	content string // "" if it is not known
}

const absent = "absent"

// Add takes a signal.
func (c Changes) Add(change watch.Change) {
	if _, known := c[change.Path]; !known {
		c[change.Path] = Changed{created: change.Created}
	}
}

// Read notes what the changed files hold now.
func (c Changes) Read(root string) {
	budget := int64(hashBudget)
	for name, changed := range c {
		if name != "" {
			changed.content = fingerprint(filepath.Join(root, name), &budget)
			c[name] = changed
		}
	}
}

func fingerprint(name string, budget *int64) string {
	info, err := os.Stat(name)
	switch {
	case os.IsNotExist(err):
		return absent
	case err != nil || info.Size() > *budget:
		return ""
	case !info.Mode().IsRegular():
		return info.Mode().String()
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe
	if err != nil {
		return ""
	}
	defer file.Close()
	*budget -= info.Size()
	hash := sha256.New()
	if _, err := io.CopyN(hash, file, info.Size()); err != nil {
		return ""
	}
	return fmt.Sprintf("%s %x", info.Mode(), hash.Sum(nil))
}

// newFileKey groups files by folder and extension, for a command that gives its output a new name each time.
// The NUL keeps it apart from every path.
func newFileKey(name string) string { return path.Dir(name) + "\x00" + path.Ext(name) }

// Doubt says that events are unlikely to be the command's own.
func (f *Feedback) Doubt() { f.likelyExternal = true }

// BetweenRuns takes a signal that no run can have caused.
func (f *Feedback) BetweenRuns(change watch.Change) {
	f.runsInARow = 0
	if f.histories == nil {
		f.histories = map[string]pathHistory{}
	}
	f.histories[change.Path] = pathHistory{likelyExternal: true}
	if change.Created {
		f.histories[newFileKey(change.Path)] = pathHistory{likelyExternal: true}
	}
}

// AfterRun takes the signals of a run that has ended, and says why they call for no further run, or "" if they do.
func (f *Feedback) AfterRun(changes Changes) (reason string) {
	before := f.histories
	f.histories = map[string]pathHistory{}
	extendStreak := func(key, content string) pathHistory {
		old, known := before[key]
		skippedLastRun := !known && f.runs > 0
		f.histories[key] = pathHistory{streak: old.streak + 1, likelyExternal: old.likelyExternal || skippedLastRun, content: content}
		return f.histories[key]
	}
	f.runsInARow++
	f.likelyExternal = f.likelyExternal || len(changes) == 0
	reason = "nothing had changed"
	needsRun := false
	for name, changed := range changes {
		old, known := before[name]
		isNew := changed.created && !known
		isEvent := name == ""
		wasTemporary := isNew && changed.content == absent
		var causedByCommand bool
		if !isEvent && !wasTemporary {
			causedByCommand = extendStreak(name, changed.content).isCausedByCommand()
			if !causedByCommand && isNew {
				causedByCommand = extendStreak(newFileKey(name), "").isCausedByCommand()
			}
		}
		switch {
		case isEvent && f.runsInARow >= runsToAssumeOwn && !f.likelyExternal:
			reason = "the event came during every run, so the command seems to cause it"
		case isEvent:
			needsRun = true
		case wasTemporary:
			reason = fmt.Sprintf("%s was made and removed again during the run", name)
		case causedByCommand:
			reason = fmt.Sprintf("%s changed run after run, so the command seems to write it", name)
		case changed.content != "" && changed.content == old.content:
			reason = fmt.Sprintf("%s was written during the run, but holds what it did before", name)
		default:
			needsRun = true
		}
	}
	f.runs++
	switch {
	case !needsRun:
		return reason
	case f.runsInARow >= maxRunsInARow:
		return fmt.Sprintf("%d runs in a row each set off the next, so the command seems to trigger itself", f.runsInARow)
	}
	return ""
}
