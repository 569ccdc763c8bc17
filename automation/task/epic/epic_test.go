package epic

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func member(key string, needs ...string) Facts { return Facts{About: About{Key: key}, Needs: needs} }

// randomEpic has cycles, links to itself and links to nobody in every third case.
func randomEpic(seed uint64) []Facts {
	random := rand.New(rand.NewPCG(seed, 0))
	members := make([]Facts, random.IntN([]int{12, 12, 12, 12, 90}[seed%5]))
	names := random.Perm(len(members) + 1)
	for i := range members {
		m := member(fmt.Sprint("m", names[i]))
		for range random.IntN(3) {
			if seed%3 == 0 {
				m.Needs = append(m.Needs, fmt.Sprint("m", random.IntN(len(names))))
			} else if i > 0 {
				m.Needs = append(m.Needs, members[random.IntN(i)].Key)
			}
		}
		m.Done = random.IntN(4) == 0
		if random.IntN(3) == 0 {
			m.Agent, m.PR, m.Claimed = Agent(random.IntN(5)), PullRequest(random.IntN(5)), random.IntN(4) == 0
		}
		if random.IntN(10) == 0 {
			m.External = []string{"o/r#1"}
		}
		members[i] = m
	}
	return members
}

// An oracle answers by walking the links.
type oracle map[string]Facts

func (o oracle) needs(key string) []string {
	return slices.DeleteFunc(slices.Clone(o[key].Needs), func(need string) bool { return need == key || o[need].Key == "" })
}

func (o oracle) reach(from string, through func(Facts) bool) map[string]bool {
	seen := map[string]bool{}
	for todo := []string{from}; len(todo) > 0; todo = todo[1:] {
		for _, need := range o.needs(todo[0]) {
			if through(o[need]) && !seen[need] {
				seen[need], todo = true, append(todo, need)
			}
		}
	}
	return seen
}

func forRandomEpics(t *testing.T, check func(t *testing.T, members []Facts, o oracle, s Status)) {
	for seed := range uint64(150) {
		members, o := randomEpic(seed), oracle{}
		for _, m := range members {
			o[m.Key] = m
		}
		check(t, members, o, Derive(members))
		if t.Failed() {
			t.Fatal("at seed", seed)
		}
	}
}

func hasBlocker(m Member, kind string) bool {
	return slices.ContainsFunc(m.Blockers, func(b Blocker) bool { return b.Kind == kind })
}

func TestWavesCyclesAndTheCriticalPath(t *testing.T) {
	cycles := 0
	forRandomEpics(t, func(t *testing.T, _ []Facts, o oracle, s Status) {
		wave, reach, longest, anyCycle := map[string]int{}, map[string]map[string]bool{}, 0, false
		openReach := map[string]map[string]bool{}
		for _, m := range s.Members {
			wave[m.Key], reach[m.Key] = m.Wave, o.reach(m.Key, func(Facts) bool { return true })
			openReach[m.Key] = o.reach(m.Key, func(f Facts) bool { return !f.Done })
		}
		for _, m := range s.Members {
			cyclic, blockedByCycle, want := false, false, 0
			for need := range reach[m.Key] {
				cyclic = cyclic || reach[need][need]
				blockedByCycle = blockedByCycle || m.Status != Done && openReach[m.Key][need] && openReach[need][need]
			}
			anyCycle = anyCycle || blockedByCycle
			if hasBlocker(m, "cycle") != blockedByCycle {
				t.Errorf("%s is behind a cycle: %v, but has %v", m.Key, blockedByCycle, m.Blockers)
			}
			for _, need := range o.needs(m.Key) {
				want = max(want, wave[need]+1)
			}
			if !cyclic {
				longest = max(longest, want+1)
				if m.Wave != want {
					t.Errorf("%s is in wave %d, want %d", m.Key, m.Wave, want)
				}
			}
		}
		if s.Cycle != anyCycle || len(s.CriticalPath) != longest {
			t.Errorf("cycle %v and path %v, want %v and %d members", s.Cycle, s.CriticalPath, anyCycle, longest)
		}
		for i := 1; i < len(s.CriticalPath); i++ {
			if !slices.Contains(o.needs(s.CriticalPath[i]), s.CriticalPath[i-1]) {
				t.Errorf("%v is no chain", s.CriticalPath)
			}
		}
		if s.Cycle {
			cycles++
		}
	})
	if cycles < 5 {
		t.Errorf("only %d of the epics had a cycle", cycles)
	}
}

func TestHoldsCountsThoseWhoWait(t *testing.T) {
	forRandomEpics(t, func(t *testing.T, members []Facts, o oracle, s Status) {
		want := map[string]int{}
		for _, m := range members {
			for need := range o.reach(m.Key, func(f Facts) bool { return !f.Done }) {
				if !m.Done && need != m.Key {
					want[need]++
				}
			}
		}
		for _, m := range s.Members {
			if m.Unblocks != want[m.Key] || slices.ContainsFunc(m.Blockers, func(b Blocker) bool { return b.Holds != want[m.Key] }) {
				t.Errorf("%s unblocks %d with %v, want %d", m.Key, m.Unblocks, m.Blockers, want[m.Key])
			}
		}
	})
}

func TestOnlyWhatIsFreeAndNobodysIsReady(t *testing.T) {
	forRandomEpics(t, func(t *testing.T, members []Facts, o oracle, s Status) {
		counts := map[string]int{}
		for _, m := range s.Members {
			f := o[m.Key]
			waits := len(f.External) > 0 || hasBlocker(m, "cycle") || slices.ContainsFunc(o.needs(m.Key), func(need string) bool { return !o[need].Done })
			counts[m.Status]++
			if (m.Status == Ready) != (!f.Done && !waits && f.Agent == NoAgent && f.PR < PROpen && !f.Claimed) {
				t.Errorf("%+v is %s", f, m.Status)
			}
		}
		queue := s.Queue()
		if got, want := []int{s.Total, s.Done, s.Ready, len(queue), s.Blocked, s.Asking, s.Failing},
			[]int{len(members), counts[Done], counts[Ready], counts[Ready], counts[Blocked], counts[Asking], counts[Failed]}; !slices.Equal(got, want) {
			t.Errorf("counts %v, want %v", got, want)
		}
		if !slices.IsSortedFunc(queue, func(a, b Member) int { return b.Unblocks - a.Unblocks }) {
			t.Errorf("the queue is out of order: %v", queue)
		}
	})
}

func TestTheOrderOfFactsDoesNotMatter(t *testing.T) {
	forRandomEpics(t, func(t *testing.T, members []Facts, _ oracle, s Status) {
		slices.Reverse(members)
		for _, m := range members {
			slices.Reverse(m.Needs)
		}
		if again := Derive(members); !reflect.DeepEqual(again, s) {
			t.Errorf("got %+v\nthen %+v", s, again)
		}
	})
}

func TestTiesOfTheCriticalPathGoByKey(t *testing.T) {
	s := Derive([]Facts{member("z", "c", "b"), member("y", "c", "b"), member("c"), member("b"), member("a")})
	if got := fmt.Sprint(s.CriticalPath); got != "[b y]" {
		t.Error(got)
	}
}

func TestTheFirstStatusThatFitsCounts(t *testing.T) {
	declared := []Blocker{{Kind: "decision", Owner: Operator}}
	for _, test := range []struct {
		facts Facts
		want  string
	}{
		{Facts{Done: true, Agent: AgentAsking, Blockers: declared}, Done},
		{Facts{Agent: AgentFailed}, Failed},
		{Facts{Agent: AgentFailed, PR: PROpen}, PrOpen},
		{Facts{Agent: AgentAsking, PR: PRMergeable}, Asking},
		{Facts{Agent: AgentWorking, PR: PRChangesRequested, Blockers: declared}, InProgress},
		{Facts{Agent: AgentIdle, PR: PRChangesRequested}, ReviewBlocked},
		{Facts{PR: PRMergeable, Claimed: true}, Mergeable},
		{Facts{Claimed: true, Blockers: declared}, Claimed},
		{Facts{Agent: AgentIdle, Blockers: declared}, Blocked},
		{Facts{Agent: AgentIdle, Claimed: true}, InProgress},
		{Facts{PR: PRClosed}, Ready},
	} {
		if got := Derive([]Facts{test.facts}).Members[0].Status; got != test.want {
			t.Errorf("%+v is %s, want %s", test.facts, got, test.want)
		}
	}
}

func TestTheMergeOrderHoldsUntilTheEarlierOneIsMergedOrClosed(t *testing.T) {
	for earlier, want := range map[PullRequest]string{PROpen: "[b a] true true", PRClosed: "[a] false true"} {
		first, second := member("b"), member("a", "b")
		first.PR, second.PR = earlier, PRMergeable
		s := Derive([]Facts{first, second})
		if got := fmt.Sprint(s.MergeOrder, hasBlocker(s.Members[1], "merge-order"), hasBlocker(s.Members[1], "dependency")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
