package runner

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"localterm/automation/job"
	"localterm/automation/job/runner/harness"
	"localterm/host/shell"
	"localterm/registry"
	"localterm/registry/secret"
)

// ErrThreadBusy says that a thread's file is locked.
var ErrThreadBusy = errors.New("a run or a compaction is using the thread: try again when it has ended")

// A thread is the path of an automation's thread files, without their extensions.
type thread string

const threadSuffix = ".jsonl"

func threadOf(home registry.Home, automationID string) thread {
	return thread(home.Path("agent-sessions", automationID))
}

func threadAt(path string) thread { return thread(strings.TrimSuffix(path, threadSuffix)) }

func (t thread) path() string     { return string(t) + threadSuffix }
func (t thread) lockPath() string { return string(t) + ".lock" }

// withLock runs work, or fails with ErrThreadBusy. Runs do not use it: they wait for the lock.
func (t thread) withLock(work func() error) error {
	threadLock, err := openLock(t.lockPath())
	if err != nil {
		return err
	}
	defer threadLock.Close()
	if err := lock(threadLock, syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrThreadBusy
	} else if err != nil {
		return err
	}
	defer func() { _ = lock(threadLock, syscall.LOCK_UN) }() // a child that is being forked shares the descriptor
	defer t.removeIfDeleted()
	return work()
}

func (t thread) remove() (err error) {
	paths := []string{t.path()}
	files, _ := os.ReadDir(filepath.Dir(t.path())) // without the folder, there are none
	for _, file := range files {
		path := filepath.Join(filepath.Dir(t.path()), file.Name())
		if strings.HasPrefix(path, t.path()+harness.PreviousSuffix) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// removeIfDeleted removes what a harness has written after its automation was deleted, which the missing lock file shows.
func (t thread) removeIfDeleted() {
	if isMissing(t.lockPath()) {
		if err := t.remove(); err != nil {
			slog.Warn("a deleted automation's thread is left behind", "err", err)
		}
	}
}

// Forget removes the thread of an automation that was deleted, whatever its runner was in the end.
func (a Agent) Forget(deleted job.Automation) {
	t := threadOf(a.Home, deleted.ID)
	os.Remove(t.lockPath())
	t.removeIfDeleted()
}

// ClearThread makes the next run start afresh.
func (a Agent) ClearThread(automation job.View) error {
	t := threadOf(a.Home, automation.ID)
	return t.withLock(t.remove)
}

// Compact has the harness shorten the thread.
func (a Agent) Compact(ctx context.Context, automation job.View) error {
	call, err := callOf(a.Home, automation.ID, automation.Spec)
	if err != nil {
		return err
	}
	return threadOf(a.Home, automation.ID).withLock(func() error { return call.Compact(ctx) })
}

// ResumeURL is the link to a terminal that goes on with the thread by hand.
func (a Agent) ResumeURL(automation job.View) (link string, err error) {
	t := threadOf(a.Home, automation.ID)
	command := "pi --session " + shell.POSIX.Quote(t.path()) + " && exit"
	link = "/?cwd=" + url.QueryEscape(automation.Cwd) + "&cmd=" + url.QueryEscape(command)
	return link, t.withLock(func() error { return nil }) // only to fail while the thread is busy
}

// Transcript is the thread, up to the end of a run if runID names a finished one.
func (a Agent) Transcript(automation job.View, runID string) ([]harness.Entry, error) {
	var until time.Time
	for _, run := range automation.Runs {
		if run.RunID == runID && run.FinishedAt != nil {
			until = time.UnixMilli(*run.FinishedAt)
		}
	}
	secrets, err := a.secretsOfPi(automation.RequestedSecrets...) // a thread that was resumed by hand has had pi's own
	if err != nil {
		return nil, err
	}
	return harness.Transcript(threadOf(a.Home, automation.ID).path(), until, harness.NewRedactor(secrets))
}

// secretsOfPi is the secrets that pi's shim would give it, and those named in more.
func (a Agent) secretsOfPi(more ...string) ([]string, error) {
	vault := secret.Open(a.Home)
	names := append([]string{}, more...)
	processes, err := vault.Processes()
	if err != nil {
		return nil, err
	}
	for _, process := range processes {
		if process.Name == "pi" {
			names = append(names, process.RequestedSecrets...)
		}
	}
	return vault.Env(names)
}
