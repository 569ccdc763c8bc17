// Package epic derives an epic's status from facts about its members. It does no I/O and reads no clock.
package epic

import (
	"cmp"
	"slices"
)

// Agent is the combined state of a member's agents.
type Agent int

// The states of Agent. Of several agents, the latest in this list counts.
const (
	NoAgent Agent = iota
	AgentFailed
	AgentIdle // it runs, and is between turns
	AgentWorking
	AgentAsking
)

// PullRequest is how far a member's is.
type PullRequest int

// The states of PullRequest. Those from PROpen on are open.
const (
	NoPR PullRequest = iota
	PRClosed
	PROpen
	PRMergeable
	PRChangesRequested
)

// A member's status. The first that fits counts.
const (
	Done          = "Done"
	Failed        = "Failed"
	Asking        = "Asking"
	InProgress    = "InProgress"
	ReviewBlocked = "ReviewBlocked"
	Mergeable     = "Mergeable"
	PrOpen        = "PrOpen"
	Claimed       = "Claimed"
	Blocked       = "Blocked"
	Ready         = "Ready"
)

// Operator owns the blockers that only a person can lift.
const Operator = "operator"

// About is what a status passes on of a member, unchanged.
type About struct {
	Key       string  `json:"key"`
	Task      *string `json:"task"`
	Title     string  `json:"title"`
	URL       string  `json:"url,omitempty"`
	Workspace *string `json:"workspace"`
	Role      string  `json:"role,omitempty"`
	Session   string  `json:"session_id,omitempty"` // of its agent
	State     string  `json:"agent_state,omitempty"`
	Question  string  `json:"question,omitempty"`
}

// Facts is all that is known of a member. Keys are unique in an epic.
type Facts struct {
	About
	Done     bool
	Needs    []string  // the keys of the members that it is blocked by
	External []string  // unfinished records outside the epic that it is blocked by
	Blockers []Blocker // those that the graph does not tell
	Agent    Agent
	PR       PullRequest
	Claimed  bool  // on another machine
	Since    int64 // when its links last changed
}

// Blocker is one reason why a member cannot go on.
type Blocker struct {
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
	Owner  string `json:"owner"` // Operator, a member's key, or a record outside the epic
	Since  int64  `json:"since"`
	Holds  int    `json:"holds"` // unfinished members that wait behind this one
}

// Member is a member's derived state.
type Member struct {
	About
	Wave             int       `json:"wave"`
	Status           string    `json:"status"`
	BlockedBy        []string  `json:"blocked_by"` // finished ones too
	ExternalBlockers []string  `json:"external_blockers"`
	Blockers         []Blocker `json:"blockers"`
	Unblocks         int       `json:"unblocks"`
}

// Edge says that To is blocked by From.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Status is an epic's derived state.
type Status struct {
	Members                 []Member `json:"members"` // by wave, then key
	Done                    int      `json:"done"`
	Total                   int      `json:"total"`
	Ready                   int      `json:"ready"`
	Blocked                 int      `json:"blocked"`
	Asking                  int      `json:"asking"`
	Failing                 int      `json:"failing"`
	BlockersNeedingOperator int      `json:"blockers_needing_operator"`
	Cycle                   bool     `json:"cycle"`
	CriticalPath            []string `json:"critical_path"`
	Edges                   []Edge   `json:"edges"`
	MergeOrder              []string `json:"merge_order"` // the members with an open pull request
}

// Derive gives the same status for the same facts, in whatever order they come.
func Derive(members []Facts) Status {
	members = slices.SortedFunc(slices.Values(members), func(a, b Facts) int { return cmp.Compare(a.Key, b.Key) })
	g := newGraph(members)
	waiting := g.countWaiting(members)
	blockedByCycle := g.blockedByCycle(members)
	s := Status{
		Members:      make([]Member, 0, len(members)),
		Total:        len(members),
		Cycle:        len(blockedByCycle) > 0,
		CriticalPath: []string{},
		Edges:        []Edge{},
		MergeOrder:   []string{},
	}
	for _, i := range slices.Concat(g.order, g.cyclic) {
		facts := members[i]
		m := Member{About: facts.About, Wave: g.wave[i], BlockedBy: []string{}, ExternalBlockers: []string{}, Blockers: []Blocker{}, Unblocks: waiting[i]}
		for _, j := range g.needs[i] {
			m.BlockedBy = append(m.BlockedBy, members[j].Key)
			s.Edges = append(s.Edges, Edge{From: members[j].Key, To: m.Key})
			m.block(facts, facts.blockerFrom(members[j])...)
		}
		for _, task := range facts.External {
			m.block(facts, Blocker{Kind: "external", Reason: "waits for " + task + ", which is outside the epic", Owner: task, Since: facts.Since})
		}
		if blockedByCycle[i] {
			m.block(facts, Blocker{Kind: "cycle", Reason: "is on or behind a cycle of dependencies", Owner: Operator, Since: facts.Since})
		}
		m.block(facts, facts.Blockers...)
		if !facts.Done {
			m.ExternalBlockers = append(m.ExternalBlockers, facts.External...)
		}
		m.Status = facts.status(len(m.Blockers) > 0)
		if facts.PR >= PROpen && !facts.Done {
			s.MergeOrder = append(s.MergeOrder, m.Key)
		}
		s.add(m)
	}
	for _, i := range g.criticalPath() {
		s.CriticalPath = append(s.CriticalPath, members[i].Key)
	}
	return s
}

func (m *Member) block(facts Facts, blockers ...Blocker) {
	for _, b := range blockers {
		b.Holds = m.Unblocks
		if !facts.Done {
			m.Blockers = append(m.Blockers, b)
		}
	}
}

func (f Facts) blockerFrom(need Facts) (blockers []Blocker) {
	if need.Done {
		return nil
	}
	blockers = []Blocker{{Kind: "dependency", Reason: "waits for " + need.Key, Owner: need.Key, Since: f.Since}}
	if f.PR >= PROpen && need.PR >= PROpen {
		blockers = append(blockers, Blocker{Kind: "merge-order", Reason: "merges after " + need.Key, Owner: need.Key, Since: f.Since})
	}
	return blockers
}

func (f Facts) status(blocked bool) string {
	switch {
	case f.Done:
		return Done
	case f.Agent == AgentFailed && f.PR < PROpen:
		return Failed
	case f.Agent == AgentAsking:
		return Asking
	case f.Agent == AgentWorking:
		return InProgress
	case f.PR == PRChangesRequested:
		return ReviewBlocked
	case f.PR == PRMergeable:
		return Mergeable
	case f.PR == PROpen:
		return PrOpen
	case f.Claimed && f.Agent != AgentIdle:
		return Claimed
	case blocked:
		return Blocked
	case f.Agent == AgentIdle: // the task is still its own, so nobody else should start it
		return InProgress
	}
	return Ready
}

func (s *Status) add(m Member) {
	s.Members = append(s.Members, m)
	switch m.Status {
	case Done:
		s.Done++
	case Ready:
		s.Ready++
	case Blocked:
		s.Blocked++
	case Asking:
		s.Asking++
	case Failed:
		s.Failing++
	}
	for _, b := range m.Blockers {
		if b.Owner == Operator {
			s.BlockersNeedingOperator++
		}
	}
}

// Queue is the members that can start now, those that most others wait for first.
func (s Status) Queue() []Member {
	queue := slices.DeleteFunc(slices.Clone(s.Members), func(m Member) bool { return m.Status != Ready })
	slices.SortFunc(queue, func(a, b Member) int { return cmp.Or(b.Unblocks-a.Unblocks, cmp.Compare(a.Key, b.Key)) })
	return queue
}
