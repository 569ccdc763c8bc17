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
	// suspectRuns is how many runs in a row make a signal a command's own, if no run has ever gone without it.
	suspectRuns = 3
	// longestChain is how many runs in a row do so whatever else is known. It ends every loop.
	longestChain = 10
	// hashBudget is how many bytes are read to compare the files that changed during one run.
	hashBudget = 256 << 20
)

// Feedback tells the signals that a command causes by itself from other people's. The system does not say who
// wrote a file or moved a ref, so it goes by what comes back run after run, and in doubt asks for another run.
type Feedback struct {
	runs    int
	chain   int  // runs since the last signal that came between runs
	doubted bool // events are unlikely to be the command's own: some run has gone without any, say
	// traces is what changed during the last run, by path and by the pattern of new files.
	traces map[string]trace
}

type trace struct {
	streak  int  // the runs in a row during which it changed
	doubted bool // it has changed between runs, or a run has left it alone
	content string
}

func (t trace) isOwn() bool { return t.streak >= longestChain || t.streak >= suspectRuns && !t.doubted }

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

// pattern stands for the files of a command that gives its output a new name each time. No path has a NUL.
func pattern(name string) string { return path.Dir(name) + "\x00" + path.Ext(name) }

// Doubt says that events are unlikely to be the command's own.
func (f *Feedback) Doubt() { f.doubted = true }

// BetweenRuns takes a signal that no run can have caused.
func (f *Feedback) BetweenRuns(change watch.Change) {
	f.chain = 0
	if f.traces == nil {
		f.traces = map[string]trace{}
	}
	f.traces[change.Path] = trace{doubted: true}
	if change.Created {
		f.traces[pattern(change.Path)] = trace{doubted: true}
	}
}

// AfterRun takes the signals of a run that has ended, and says why they call for no further run, or "" if they do.
func (f *Feedback) AfterRun(changes Changes) (reason string) {
	before := f.traces
	f.traces = map[string]trace{}
	extend := func(key, content string) trace {
		old, known := before[key]
		f.traces[key] = trace{streak: old.streak + 1, doubted: old.doubted || !known && f.runs > 0, content: content}
		return f.traces[key]
	}
	f.chain++
	f.doubted = f.doubted || len(changes) == 0
	reason = "nothing had changed"
	wanted := false
	for name, changed := range changes {
		old, known := before[name]
		isNew := changed.created && !known
		switch {
		case name == "" && f.chain >= suspectRuns && !f.doubted:
			reason = "the event came during every run, so the command seems to cause it"
		case name == "":
			wanted = true
		case isNew && changed.content == absent:
			reason = fmt.Sprintf("%s was made and removed again during the run", name)
		case extend(name, changed.content).isOwn(), isNew && extend(pattern(name), "").isOwn():
			reason = fmt.Sprintf("%s changed run after run, so the command seems to write it", name)
		case changed.content != "" && changed.content == old.content:
			reason = fmt.Sprintf("%s was written during the run, but holds what it did before", name)
		default:
			wanted = true
		}
	}
	f.runs++
	switch {
	case !wanted:
		return reason
	case f.chain >= longestChain:
		return fmt.Sprintf("%d runs in a row each set off the next, so the command seems to trigger itself", f.chain)
	}
	return ""
}
