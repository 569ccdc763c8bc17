package assign

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"localterm/automation/agent"
	"localterm/automation/task/tracker"
	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry/schema"
)

const maxEvidence = 8

// TaskStatus says who works on a record: the separate facts, and the verdict that follows from them.
type TaskStatus struct {
	SchemaVersion int      `json:"schema_version"`
	Task          string   `json:"task"`
	ObservedAt    int64    `json:"observed_at"`
	Tracker       *Summary `json:"tracker"`
	Claim         Claims   `json:"claim"`
	Workspaces    []Holder `json:"workspaces"`
	Verdict       Verdict  `json:"verdict"`
	Warnings      []string `json:"warnings,omitempty"`
}

// Holder is a workspace that holds the record.
type Holder struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	// Matched is "primary" if the record leads the workspace, or "linked" if it is the issue that its pull request closes.
	Matched        string         `json:"matched"`
	Tracker        *Summary       `json:"tracker"`         // the record that leads it
	MatchedTracker *Summary       `json:"matched_tracker"` // the one that was asked for
	Role           *string        `json:"role"`
	Claim          Claims         `json:"claim"`
	Blocker        *agent.Blocker `json:"blocker"`
	Sessions       []Session      `json:"sessions"` // ended ones and shells too
	Agents         []Session      `json:"agents"`   // those that run
}

// Claims is the leases on a record.
type Claims struct {
	Active      []Claim `json:"active"`
	Expired     []Claim `json:"expired"`
	Unqualified bool    `json:"unqualified"` // it has a label that only says "working"
}

// Claim is a lease, and whether it is this machine's.
type Claim struct {
	tracker.Claim
	Here bool `json:"here"`
}

// Session is an agent or a shell of a workspace.
type Session struct {
	ID       string  `json:"session_id"`
	Terminal int64   `json:"terminal_id"`
	Agent    *string `json:"agent"`
	State    *string `json:"state"`
	Question string  `json:"question,omitempty"`
	ExitCode *int    `json:"exit_code"`
}

// Verdict never says "finished": only the tracker knows that.
type Verdict struct {
	State    string   `json:"state"`
	Reason   string   `json:"reason"`
	Evidence []string `json:"evidence"`
}

func stateOf(session wire.Status) string {
	if !isRunning(session) {
		return "Exited"
	}
	return agent.StateName(session.Agent)
}

func sessionOf(s wire.Status) Session {
	session := Session{
		ID:       s.ID,
		Terminal: s.Spawn.Terminal,
		Agent:    schema.OrNull(s.Spawn.Agent),
		State:    schema.OrNull(stateOf(s)),
		ExitCode: s.ExitCode,
	}
	if s.Agent != nil {
		session.Question = s.Agent.Question
	}
	return session
}

// TaskStatus fails where something cannot be read, rather than say that nobody is on the record.
func (m Manager) TaskStatus(ctx context.Context, ref tracker.Ref) (TaskStatus, error) {
	s, err := m.takeSnapshot(ctx)
	if err == nil {
		err = s.checkComplete(ref)
	}
	if err != nil {
		return TaskStatus{}, err
	}
	ref = s.Canonical(ref)
	status := TaskStatus{
		SchemaVersion: 1, Task: ref.String(), ObservedAt: s.now.UnixMilli(), Tracker: Summarize(s.Index, s.Get(ref)),
		Claim: s.claimsOn(ref), Workspaces: []Holder{}, Warnings: warningsOf(s.Index, ref.Repo),
	}
	if _, err := s.Need(ref); err != nil {
		status.Warnings = append(status.Warnings, "only this machine's workspaces were looked at: "+err.Error())
	}
	for _, w := range s.workspacesOf(ref) {
		status.Workspaces = append(status.Workspaces, s.holder(w, ref))
	}
	status.Verdict.State, status.Verdict.Reason = s.verdict(ref, status.Claim)
	evidence := s.evidence(ref, status)
	status.Verdict.Evidence = evidence[:min(len(evidence), maxEvidence)]
	return status, nil
}

func (s *snapshot) claimsOn(ref tracker.Ref) Claims {
	claims := Claims{Active: []Claim{}, Expired: []Claim{}}
	for _, part := range s.Unit(ref) {
		r := cmp.Or(s.Get(part), &tracker.Record{})
		claims.Unqualified = claims.Unqualified || slices.Contains(r.Labels, tracker.BareClaim)
		for _, claim := range r.Claims() {
			into := &claims.Active
			if claim.Expired(s.now) {
				into = &claims.Expired
			}
			*into = append(*into, Claim{claim, claim.Device == s.Device})
		}
	}
	return claims
}

func (s *snapshot) holder(w *agent.Workspace, asked tracker.Ref) Holder {
	lead := cmp.Or(s.PullRequest(w.Task), s.Get(w.Task))
	h := Holder{
		Key: w.Key, Name: w.Name, Matched: "primary", Tracker: Summarize(s.Index, lead), MatchedTracker: Summarize(s.Index, s.Get(asked)),
		Role: schema.OrNull(w.Role), Claim: s.claimsOn(w.Task), Blocker: w.Blocker, Sessions: []Session{}, Agents: []Session{},
	}
	if lead != nil && s.Canonical(lead.Task) != asked {
		h.Matched = "linked"
	}
	for _, session := range s.sessions[w.Key] {
		h.Sessions = append(h.Sessions, sessionOf(session))
		if isRunning(session) && session.Spawn.Agent != "" {
			h.Agents = append(h.Agents, sessionOf(session))
		}
	}
	return h
}

func (s *snapshot) verdict(ref tracker.Ref, claims Claims) (state, reason string) {
	workspaces := s.workspacesOf(ref)
	agents := s.agentsOf(workspaces...)
	for _, rule := range []struct{ agent, state, words string }{
		{"Working", "Working", "is working"},
		{"Stalled", "Stalled", "was stopped by an error"},
		{"InputNeeded", "AwaitingInput", "waits for an answer"},
		{"Done", "TurnEnded", "has ended its turn, which does not say that the task is finished"},
		{"Idle", "TurnEnded", "is idle"},
		{"", "Unknown", "runs, but has reported no state"},
	} {
		if i := slices.IndexFunc(agents, func(a wire.Status) bool { return stateOf(a) == rule.agent }); i >= 0 {
			return rule.state, fmt.Sprintf("%s in %s %s", agents[i].Spawn.Agent, agents[i].Spawn.Workspace, rule.words)
		}
	}
	_, claimed := s.claimElsewhere(ref)
	switch {
	case claimed:
		return "ClaimedElsewhere", "another machine holds a claim, which is a lease and no proof of a process"
	case claims.Unqualified && len(claims.Active) == 0:
		return "Unknown", `it is labelled "working", which says neither who nor until when`
	case len(workspaces) == 0 && slices.ContainsFunc(s.Unit(ref), func(part tracker.Ref) bool { return s.archived[part].Key != "" }):
		return "Archived", "its workspace has been removed"
	case len(workspaces) == 0:
		return "NoWorkspace", "no workspace here holds it"
	case len(agents)+len(claims.Expired)+len(claims.Active) > 0:
		return "AgentExited", "an agent was on it, and no longer runs"
	}
	return "NotStarted", "it has a workspace, and no agent has run there lately"
}

func (s *snapshot) evidence(ref tracker.Ref, status TaskStatus) (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	at := func(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339) }
	if r, err := s.Need(ref); err != nil {
		say("%v", err)
	} else if pr := s.PullRequest(ref); pr != nil && pr != r {
		say("%s is %s, and %s, which closes it, is %s", ref, r.State, pr.Task, pr.State)
	} else {
		say("%s is %s", ref, r.State)
	}
	for _, w := range s.workspacesOf(ref) {
		for _, a := range s.agentsOf(w) {
			if isRunning(a) {
				say("%s runs in %s as session %s: %s", a.Spawn.Agent, w.Key, a.ID, cmp.Or(stateOf(a), "no state yet"))
			} else {
				say("%s ran in %s as session %s: %s", a.Spawn.Agent, w.Key, a.ID, client.Outcome(a.Meta))
			}
		}
		if w.Blocker != nil {
			say("%s has reported a blocker (%s): %.200s", w.Key, w.Blocker.Kind, w.Blocker.Reason)
		}
	}
	for _, claim := range slices.Concat(status.Claim.Active, status.Claim.Expired) {
		whose := "this machine"
		if !claim.Here {
			whose = fmt.Sprintf("device %.20q", claim.Device)
		}
		say("%s has claimed it until %s", whose, at(claim.ExpiresAt))
	}
	if old := s.archived[ref]; old.Key != "" && len(status.Workspaces) == 0 {
		say("workspace %s was removed at %s", old.Key, at(old.At))
	}
	return lines
}
