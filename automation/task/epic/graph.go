package epic

import (
	"math/bits"
	"slices"
)

// A graph has the members as their positions in key order.
type graph struct {
	needs, neededBy [][]int
	// order has each member after all that it needs. Those on or behind a cycle are missing.
	order  []int
	cyclic []int // the members that order lacks
	wave   []int
}

func newGraph(members []Facts) graph {
	n := len(members)
	g := graph{needs: make([][]int, n), neededBy: make([][]int, n), wave: make([]int, n)}
	position := make(map[string]int, n)
	for i, m := range members {
		position[m.Key] = i
	}
	waiting := make([]int, n)
	for i, m := range members {
		for _, key := range m.Needs {
			if j, ok := position[key]; ok && j != i {
				g.needs[i] = append(g.needs[i], j)
			}
		}
		slices.Sort(g.needs[i])
		g.needs[i] = slices.Compact(g.needs[i])
		for _, j := range g.needs[i] {
			g.neededBy[j] = append(g.neededBy[j], i)
		}
		waiting[i] = len(g.needs[i])
		if waiting[i] == 0 {
			g.order = append(g.order, i)
		}
	}
	last := -1
	for next := 0; next < len(g.order); next++ {
		j := g.order[next]
		last = max(last, g.wave[j])
		for _, i := range g.neededBy[j] {
			g.wave[i] = max(g.wave[i], g.wave[j]+1)
			waiting[i]--
			if waiting[i] == 0 {
				g.order = append(g.order, i)
			}
		}
	}
	for i := range members {
		if waiting[i] > 0 {
			g.cyclic = append(g.cyclic, i)
			g.wave[i] = last + 1
		}
	}
	slices.SortFunc(g.order, func(a, b int) int { return (g.wave[a]-g.wave[b])*n + a - b })
	return g
}

// blockedByCycle is the members on or behind a cycle that no finished member breaks.
func (g graph) blockedByCycle(members []Facts) map[int]bool {
	if len(g.cyclic) == 0 {
		return nil
	}
	open := slices.Clone(members)
	blockedByCycle := map[int]bool{}
	for i := range open {
		if open[i].Done {
			open[i].Needs = nil
		}
	}
	for _, i := range newGraph(open).cyclic {
		blockedByCycle[i] = true
	}
	return blockedByCycle
}

// criticalPath is the longest chain, first dependency first. Of equals, the member with the lower key wins at each step back.
func (g graph) criticalPath() (path []int) {
	if len(g.order) == 0 {
		return nil
	}
	deepest := g.wave[g.order[len(g.order)-1]]
	candidates := g.order
	for wave := deepest; wave >= 0; wave-- {
		i := candidates[slices.IndexFunc(candidates, func(j int) bool { return g.wave[j] == wave })]
		path = append(path, i)
		candidates = g.needs[i]
	}
	slices.Reverse(path)
	return path
}

// A bitSet has one bit for each member.
type bitSet []uint64

// add adds member i and all of other, and says whether the set has grown.
func (s bitSet) add(i int, other bitSet) (grew bool) {
	grew = s[i/64]&(1<<(i%64)) == 0
	s[i/64] |= 1 << (i % 64)
	for w, word := range other {
		grew = grew || word&^s[w] != 0
		s[w] |= word
	}
	return grew
}

// countWaiting counts, for each unfinished member, the others that wait for it through unfinished members.
func (g graph) countWaiting(members []Facts) []int {
	words := len(members)/64 + 1
	all := make(bitSet, words*len(members))
	of := func(i int) bitSet { return all[i*words : (i+1)*words] }
	collect := func(j int) (grew bool) {
		for _, i := range g.neededBy[j] {
			if !members[j].Done && !members[i].Done {
				grew = of(j).add(i, of(i)) || grew
			}
		}
		return grew
	}
	for todo := slices.Clone(g.cyclic); len(todo) > 0; { // these have no order, so they go round until nothing is new
		j := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if collect(j) {
			todo = append(todo, g.needs[j]...)
		}
	}
	for _, j := range slices.Backward(g.order) {
		collect(j)
	}
	counts := make([]int, len(members))
	for j := range members {
		of(j)[j/64] &^= 1 << (j % 64)
		for _, word := range of(j) {
			counts[j] += bits.OnesCount64(word)
		}
	}
	return counts
}
