package program

// A Step is one line to type, followed by Enter.
type Step struct {
	Text string
	When Condition
}

// A Condition says at which prompt a step is typed. Text is only ever changed by the prompt that the
// program really shows, so one that merely looks like a known REPL gets its lines as they are.
type Condition int

// The conditions.
const (
	Always           Condition = iota
	OnlyInBlock                // at a continuation prompt
	OnlyOutsideBlock           // at any other
)

// Applies says whether the step is typed at a prompt of this kind.
func (s Step) Applies(inBlock bool) bool {
	return s.When == Always || inBlock == (s.When == OnlyInBlock)
}

// Plan is the steps that put lines into the program.
func (p Program) Plan(lines []string) []Step {
	if p.Steps != nil {
		return p.Steps(lines)
	}
	steps := make([]Step, len(lines))
	for i, line := range lines {
		steps[i].Text = line
	}
	return steps
}
