package assign

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"localterm/automation/agent"
	"localterm/automation/task/epic"
	"localterm/automation/task/tracker"
	"localterm/host/wire"
)

// maxMembers bounds the work of deriving a status.
const maxMembers = 20_000

// EpicStatus is how one epic stands.
type EpicStatus struct {
	Key    string  `json:"key"`
	Name   string  `json:"name"`
	Anchor *string `json:"anchor"`
	epic.Status
	// Coordinators do no task, so they are not counted among the members.
	Coordinators []epic.Member `json:"coordinators"`
}

// EpicReport is how epics stand.
type EpicReport struct {
	Epics    []EpicStatus `json:"epics"`
	Warnings []string     `json:"warnings,omitempty"`
}

// ReadyReport is what can start now.
type ReadyReport struct {
	Ready    []Queue  `json:"ready"`
	Warnings []string `json:"warnings,omitempty"`
}

// Queue is one epic's part of a ReadyReport.
type Queue struct {
	Epic  string   `json:"epic"`
	Name  string   `json:"name"`
	Queue []Queued `json:"queue"`
}

// Queued is a member that can start. Workspace is the key that it has, or will get.
type Queued struct {
	Workspace string  `json:"workspace"`
	Task      *string `json:"task"`
	Title     string  `json:"title"`
	Unblocks  int     `json:"unblocks"`
}

// EpicStatus derives the status of the epic with this key, or of all for "".
func (m Manager) EpicStatus(ctx context.Context, key string) (EpicReport, error) {
	epics, err := m.Epics(key)
	report := EpicReport{Epics: []EpicStatus{}}
	if err != nil || len(epics) == 0 {
		return report, err
	}
	s, err := m.takeSnapshot(ctx)
	if err != nil {
		return report, err
	}
	report.Warnings = s.Warnings(s.now)
	if s.unreadable != nil {
		report.Warnings = append(report.Warnings, s.unreadable.Error())
	}
	for _, e := range epics {
		status, err := s.epicStatus(e)
		if err != nil {
			return report, fmt.Errorf("the status of epic %s cannot be told: %w", e.Key, err)
		}
		report.Epics = append(report.Epics, status)
	}
	return report, nil
}

// EpicReady is EpicStatus, cut down to the members that can start now.
func (m Manager) EpicReady(ctx context.Context, key string) (ReadyReport, error) {
	status, err := m.EpicStatus(ctx, key)
	report := ReadyReport{[]Queue{}, status.Warnings}
	for _, e := range status.Epics {
		queue := Queue{e.Key, e.Name, []Queued{}}
		for _, member := range e.Queue() {
			queue.Queue = append(queue.Queue, Queued{Workspace: member.Key, Task: member.Task, Title: member.Title, Unblocks: member.Unblocks})
		}
		report.Ready = append(report.Ready, queue)
	}
	return report, err
}

// tasksOf is the records that are members. A pull request is folded into the issue that it closes.
func (s *snapshot) tasksOf(e Epic) []tracker.Ref {
	tasks := slices.Clone(e.Tasks)
	if e.Anchor != (tracker.Ref{}) {
		tasks = append(tasks, s.Descendants(e.Anchor)...)
	}
	label := "epic:" + e.Key
	for _, r := range s.All() {
		if slices.Contains(r.Labels, label) && s.Canonical(r.Task) != s.Canonical(e.Anchor) {
			tasks = append(tasks, r.Task)
		}
	}
	for _, key := range e.Workspaces {
		if w := s.workspaces[key]; w != nil && w.Task != (tracker.Ref{}) && w.Role != agent.Coordinator {
			tasks = append(tasks, w.Task)
		}
	}
	members := map[tracker.Ref]bool{}
	for i, ref := range tasks {
		tasks[i] = s.Canonical(ref)
		members[tasks[i]] = true
	}
	slices.SortFunc(tasks, func(a, b tracker.Ref) int { return cmp.Or(cmp.Compare(a.Repo, b.Repo), a.Number-b.Number) })
	return slices.DeleteFunc(slices.Compact(tasks), func(ref tracker.Ref) bool {
		r := s.Get(ref)
		if r == nil { // a local one has gone with its project
			return ref.IsLocal() && s.Readable(ref.Repo) == nil
		}
		closesAnotherMember := slices.ContainsFunc(r.Closes, func(issue tracker.Ref) bool {
			issue = s.Canonical(issue)
			return members[issue] && issue != ref
		})
		return r.Gone() || closesAnotherMember
	})
}

// keysOf gives each task the key of its workspace, or the one that this will get. A pull request has its issue's.
func (s *snapshot) keysOf(tasks []tracker.Ref) map[tracker.Ref]string {
	keys := make(map[tracker.Ref]string, len(tasks))
	used := make(map[string]bool, len(tasks))
	for _, ref := range tasks {
		if own := s.holders[ref]; own != nil {
			keys[ref] = own[0].Key
		} else {
			keys[ref] = newKey(ref, func(key string) bool { return used[key] || s.workspaces[key] != nil })
		}
		used[keys[ref]] = true
		if pr := s.PullRequest(ref); pr != nil && keys[s.Canonical(pr.Task)] == "" {
			keys[s.Canonical(pr.Task)] = keys[ref]
		}
	}
	return keys
}

func (s *snapshot) epicStatus(e Epic) (EpicStatus, error) {
	tasks := s.tasksOf(e)
	if len(tasks) > maxMembers {
		return EpicStatus{}, fmt.Errorf("it has %d members, and the limit is %d", len(tasks), maxMembers)
	}
	status := EpicStatus{Key: e.Key, Name: e.Name}
	if e.Anchor != (tracker.Ref{}) {
		if err := s.Readable(e.Anchor.Repo); err != nil {
			return status, err
		}
		status.Anchor = new(s.Canonical(e.Anchor).String())
	}
	members := make([]epic.Facts, 0, len(tasks))
	keys := s.keysOf(tasks)
	for _, ref := range tasks {
		if err := s.Readable(ref.Repo); err != nil {
			return status, err
		}
		members = append(members, s.taskFacts(ref, keys))
	}
	var coordinators []epic.Facts
	for _, key := range e.Workspaces {
		w := s.workspaces[key]
		switch {
		case w == nil:
		case w.Role == agent.Coordinator:
			coordinators = append(coordinators, s.workFacts(epic.About{Key: key, Title: w.Name}, w))
		case w.Task == (tracker.Ref{}):
			members = append(members, s.workFacts(epic.About{Key: key, Title: w.Name}, w))
		}
	}
	ofCoordinators := epic.Derive(coordinators)
	status.Status = epic.Derive(members)
	status.Coordinators = ofCoordinators.Members
	status.BlockersNeedingOperator += ofCoordinators.BlockersNeedingOperator
	return status, nil
}

func (s *snapshot) taskFacts(ref tracker.Ref, keys map[tracker.Ref]string) epic.Facts {
	r := cmp.Or(s.Get(ref), &tracker.Record{})
	facts := s.workFacts(epic.About{Key: keys[ref], Task: new(ref.String()), Title: r.Title, URL: r.URL}, s.workspacesOf(ref)...)
	facts.Done = s.Done(ref)
	facts.PR = progressOf(s.PullRequest(ref))
	facts.Since = r.UpdatedAt
	_, facts.Claimed = s.claimElsewhere(ref)
	if _, err := s.Need(ref); err != nil { // so what it waits for is not known
		facts.Blockers = append(facts.Blockers, epic.Blocker{Kind: "external", Reason: err.Error(), Owner: epic.Operator, Since: r.UpdatedAt})
	}
	if pr := s.PullRequest(ref); r.State == tracker.Closed && pr != nil && pr.State != tracker.Merged {
		reason := fmt.Sprintf("it is closed, but %s is not merged: merge that, reopen this, or take the closing keyword out of its description", pr.Task)
		facts.Blockers = append(facts.Blockers, epic.Blocker{Kind: "decision", Reason: reason, Owner: epic.Operator, Since: r.UpdatedAt})
	}
	for _, need := range r.BlockedBy {
		if moved := s.Get(need); moved != nil && moved.State == tracker.Moved {
			need = moved.MovedTo
		}
		need = s.Canonical(need)
		key, isMember := keys[need]
		other := s.Get(need)
		isGone := other != nil && other.Gone()
		if isMember {
			facts.Needs = append(facts.Needs, key)
		} else if !s.Done(need) && !isGone {
			facts.External = append(facts.External, need.String())
		}
	}
	return facts
}

// workFacts is what a member's workspaces and their agents say.
func (s *snapshot) workFacts(about epic.About, workspaces ...*agent.Workspace) epic.Facts {
	facts := epic.Facts{About: about}
	for _, w := range slices.Backward(workspaces) {
		facts.Workspace = &w.Key
		facts.Role = w.Role
		if w.Blocker != nil {
			facts.Blockers = append(facts.Blockers, epic.Blocker{Kind: w.Blocker.Kind, Reason: w.Blocker.Reason, Owner: epic.Operator, Since: w.Blocker.Since})
		}
	}
	for _, a := range s.agentsOf(workspaces...) {
		if activity := activityOf(a); activity >= facts.Agent {
			facts.Agent = activity
			facts.Session = a.ID
			facts.State = stateOf(a)
			facts.Question = sessionOf(a).Question
		}
	}
	return facts
}

func activityOf(a wire.Status) epic.Agent {
	switch stateOf(a) {
	case "Exited":
		if a.ExitCode != nil && *a.ExitCode == 0 {
			return epic.NoAgent
		}
		return epic.AgentFailed
	case "InputNeeded", "Stalled":
		return epic.AgentAsking
	case "Working":
		return epic.AgentWorking
	}
	return epic.AgentIdle
}

func progressOf(pr *tracker.Record) epic.PullRequest {
	switch {
	case pr == nil:
		return epic.NoPR
	case pr.State != tracker.Open:
		return epic.PRClosed
	case pr.Review == tracker.ChangesRequested:
		return epic.PRChangesRequested
	case isMergeable(pr):
		return epic.PRMergeable
	}
	return epic.PROpen
}

func isMergeable(pr *tracker.Record) bool {
	checksPass := pr.CI == tracker.CIPassing || pr.CI == tracker.CINone
	hasNoConflict := pr.Conflict != nil && !*pr.Conflict
	return checksPass && hasNoConflict && !pr.Draft
}
