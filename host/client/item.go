package client

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"localterm/host/procs"
	"localterm/host/vt"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/schema"
)

// Item is a running session in the shape that `localterm session` and the API share.
type Item struct {
	ID             string        `json:"id"`
	Name           *string       `json:"name"`
	Note           *string       `json:"note"`
	PID            int           `json:"pid"`
	Shell          string        `json:"shell"`
	ShellName      string        `json:"shellName"`
	Cwd            string        `json:"cwd"`
	Title          string        `json:"title"`
	CreatedAt      int64         `json:"createdAt"`
	LastOutputAt   int64         `json:"lastOutputAt"`
	Clients        int           `json:"clients"`
	ClientProfiles []struct{}    `json:"clientProfiles"`
	State          string        `json:"state"`
	Pinned         bool          `json:"pinned"`
	Question       string        `json:"question,omitempty"`
	QuestionID     string        `json:"questionId,omitempty"`
	Choices        []wire.Choice `json:"choices,omitempty"`
}

// ItemOf shows a status as an Item.
func ItemOf(s wire.Status) Item {
	program := cmp.Or(s.Path, s.Cmd)
	return Item{
		ID: s.ID, PID: s.ChildPID, Shell: program, ShellName: filepath.Base(program), Cwd: s.Cwd, Title: Title(s.Meta),
		CreatedAt: s.StartedAt, LastOutputAt: s.LastByteAt, Clients: s.Clients, ClientProfiles: []struct{}{},
		State: cmp.Or(s.Activity, wire.ActivityRunning), Pinned: !s.Unpinned,
		Question: QuestionOf(s), QuestionID: s.QuestionID, Choices: s.Choices,
		Name: schema.OrNull(s.Name), Note: schema.OrNull(s.Note),
	}
}

// Title is what a tab would show: the session's own title, or else its directory.
func Title(meta registry.Meta) string {
	home, _ := os.UserHomeDir()
	if meta.Title == "" && meta.Cwd == filepath.Clean(home) {
		return "~"
	}
	return cmp.Or(meta.Title, filepath.Base(meta.Cwd))
}

// Running is the statuses of the sessions that have not ended.
func Running(statuses []wire.Status) []wire.Status {
	return slices.DeleteFunc(statuses, func(s wire.Status) bool { return s.Status != registry.Running })
}

// Items shows the running ones among statuses.
func Items(statuses []wire.Status) []Item {
	items := []Item{}
	for _, status := range Running(statuses) {
		items = append(items, ItemOf(status))
	}
	return items
}

// LiveStatus is Status for whoever needs a running session.
func (s Session) LiveStatus(ctx context.Context) (wire.Status, error) {
	status, err := s.Status(ctx)
	if err == nil && status.Status != registry.Running {
		err = s.refuseEnded(errGone)
	}
	return status, err
}

// SetAccess changes where a session is shared, or rotates its tokens, whether it runs or has ended.
func (s Session) SetAccess(ctx context.Context, request wire.UpdateRequest) (registry.Meta, error) {
	status, err := s.Update(ctx, request)
	if wire.CodeOf(err) != wire.CodeExited {
		return status.Meta, err
	}
	claim, err := s.Dir.Claim()
	if errors.Is(err, registry.ErrClaimed) { // it may have been revived meanwhile
		status, err = s.Update(ctx, request)
		return status.Meta, err
	}
	if err != nil {
		return registry.Meta{}, err
	}
	defer claim.Release()
	meta, err := claim.ReadEnded() // under the lock, or the write could undo another's
	if err != nil {
		return meta, err
	}
	request.ApplyAccess(&meta)
	return meta, claim.Write(meta)
}

// Update changes a running session. A new label becomes its name too, where it can be one. A blank label is ignored.
func (s Session) Update(ctx context.Context, request wire.UpdateRequest) (wire.Status, error) {
	return s.update(ctx, request, false)
}

// UpdateStrictly is Update that refuses a label which is blank or cannot be the session's name, and then changes nothing.
func (s Session) UpdateStrictly(ctx context.Context, request wire.UpdateRequest) (wire.Status, error) {
	if request.Label != nil && strings.TrimSpace(*request.Label) == "" {
		return wire.Status{}, wire.Errorf(wire.CodeInvalid, "the name is blank")
	}
	return s.update(ctx, request, true)
}

func (s Session) update(ctx context.Context, request wire.UpdateRequest, labelMustBeName bool) (status wire.Status, err error) {
	update := func() error { return s.refuseEnded(s.call(ctx, answerTimeout, "/update", request, &status)) }
	if request.Label == nil || strings.TrimSpace(*request.Label) == "" {
		request.Label = nil
		err = update()
		return status, err
	}
	label := vt.Printable([]byte(strings.TrimSpace(*request.Label)), len(*request.Label))
	if err := CheckLabel(label); err != nil {
		return status, err
	}
	if meta, err := s.Dir.Meta(); err == nil && meta.Status == registry.Running && procs.IsStopped(meta.PID) {
		return status, s.errUnresponsive(meta.PID) // waiting for it would hold the lock on all names
	}
	err = s.Dir.Home().WithNames(func() error {
		request.Label = &label
		refusal := CheckFreeName(s.Dir.Home(), label, s.ID())
		if refusal == nil {
			request.Name = &label
		} else if labelMustBeName {
			return refusal
		}
		return update()
	})
	return status, err
}

// RereadGrace makes the hosts of unpinned sessions reload graceSeconds. One that misses it does so at its next detach.
func RereadGrace(ctx context.Context, home registry.Home) {
	metas, _ := home.Running()
	for _, meta := range metas {
		if meta.Unpinned && !procs.IsStopped(meta.PID) {
			_, _ = Session{home.Dir(meta.ID)}.Update(ctx, wire.UpdateRequest{}) // any update will do
		}
	}
}
