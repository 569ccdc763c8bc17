package host

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"localterm/host/wire"
	"localterm/registry"
)

const (
	// restoreDelay lets an `rm -r` finish first.
	restoreDelay = 100 * time.Millisecond
	restoreRetry = 5 * time.Second
)

// restoreDeletedFiles puts the session's files back whenever somebody deletes them. Without them it would run on unseen.
func (h *Host) restoreDeletedFiles() {
	for {
		awaitDeletion, stop, err := watchDeletions(string(h.dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			fmt.Fprintln(os.Stderr, "the session's files will not be put back if they are deleted:", err)
			return
		}
		if err == nil {
			for h.filesAreIntact() {
				awaitDeletion()
				time.Sleep(restoreDelay)
			}
			stop()
		}
		if !h.restoreOrEnd() {
			return
		}
	}
}

func (h *Host) filesAreIntact() bool {
	h.saving.Lock()
	defer h.saving.Unlock()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.exited() {
		return true
	}
	return h.hasSocket() && h.claim.IsIntact() && h.log.IsIntact()
}

func (h *Host) hasSocket() bool {
	info, err := os.Lstat(h.dir.Path(registry.SocketFile))
	return err == nil && info.Mode().Type() == fs.ModeSocket
}

// restoreOrEnd keeps trying, and says whether the session goes on. It ends one that nobody could ever reach again.
func (h *Host) restoreOrEnd() bool {
	for warned := false; ; warned = true {
		err := h.restoreFiles()
		switch {
		case err == nil:
			_ = h.save() // which tries again by itself
			h.wakeSupervisor()
			return true
		case errors.Is(err, errSessionOver):
			return false
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, registry.ErrClaimed):
			h.locked(func() { h.folderLost = true })
			h.kill(registry.ReasonLost)
			return false
		case !warned:
			fmt.Fprintf(h.terminal.slave, "\nlocalterm: this session's files were deleted, and cannot be put back yet: %v\n", err)
		}
		time.Sleep(restoreRetry)
	}
}

var errSessionOver = errors.New("the session has ended")

// restoreFiles puts back all but the record.
func (h *Host) restoreFiles() error {
	h.saving.Lock()
	defer h.saving.Unlock()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.exited() {
		return errSessionOver
	}
	h.recordActivity(0)
	// The home is made again, but not the folder that held it.
	for _, folder := range []string{string(h.dir.Home()), filepath.Dir(string(h.dir)), string(h.dir)} {
		if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := h.claim.Restore(); err != nil {
		return err
	}
	if _, err := os.Stat(h.dir.Path(wire.EventsFile)); err != nil {
		h.events.startOver()
	}
	return errors.Join(h.restoreSocket(), h.log.Restore())
}

// restoreSocket leaves open connections as they are. The caller holds mu.
func (h *Host) restoreSocket() error {
	if h.hasSocket() {
		return nil
	}
	h.listener.Close()
	listener, err := listen(h.dir)
	if err != nil {
		return err
	}
	h.listener = listener
	go h.serve(listener)
	return nil
}

// listen binds the socket by a relative path, as the whole one may be past the limit of a socket's address.
func listen(dir registry.Dir) (net.Listener, error) {
	if err := os.Chdir(string(dir)); err != nil {
		return nil, err
	}
	os.Remove(registry.SocketFile)
	listener, err := net.Listen("unix", registry.SocketFile)
	if err != nil {
		return nil, fmt.Errorf("open the session's socket in %s: %w", dir, err)
	}
	return listener, os.Chmod(registry.SocketFile, 0o600)
}
