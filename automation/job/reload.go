package job

import (
	"context"
	"log/slog"
	"os"
	"reflect"

	"localterm/registry/watch"
)

// FollowFile takes in each edit of the automations' file by hand, until ctx ends.
func (e *Engine) FollowFile(ctx context.Context) {
	isStoreFile := func(name string) bool { return name == storeFile }
	watch.FollowFiles(ctx, []string{e.Home.Path()}, isStoreFile, func() { e.locked(e.reload) })
}

// reload takes in the file if somebody else has written it. The caller holds mu.
func (e *Engine) reload() {
	if e.loadErr != nil || e.ctx.Err() != nil {
		return
	}
	file := e.store.stat()
	if file == nil { // there is nothing to overwrite, and the next change puts it back
		e.editErr = nil
		return
	}
	if isSameVersion(file, e.knownFile) && e.editErr == nil {
		return
	}
	edited, err := e.store.load()
	e.knownFile = file
	e.editErr = err
	if err != nil {
		return
	}
	e.state = e.state.withEdits(edited)
	for _, warning := range e.warnings() {
		slog.Warn(warning)
	}
	e.rearm()
	e.Changed()
}

// stat is nil if there is no file.
func (st store) stat() os.FileInfo {
	info, err := os.Stat(st.home.Path(storeFile))
	if err != nil {
		return nil
	}
	return info
}

func isSameVersion(a, b os.FileInfo) bool {
	return b != nil && os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// withEdits has the automations and settings of edited, and the runs of s: an editor may have read the file long ago.
func (s *state) withEdits(edited *state) *state {
	before := s.clone()
	after := &state{Tasks: before.Tasks, SetAside: edited.SetAside}
	for _, stored := range edited.Automations {
		a := before.find(stored.ID)
		switch {
		case a == nil:
			a = stored
			a.noteEdit("")
		case !reflect.DeepEqual(a.Spec, stored.Spec):
			oldKey := armKey(a)
			a.Spec = stored.Spec
			a.applyLimit()
			a.noteEdit(oldKey)
		}
		after.Automations = append(after.Automations, a)
	}
	return after
}
