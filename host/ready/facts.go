package ready

import "localterm/host/procs"

// Facts is what the kernel says of a session's terminal at one moment.
type Facts struct {
	// State is the probe's result for the innermost terminal that it can reach.
	State State `json:"state"`
	// Pending is true while typed input has not reached its reader.
	Pending bool `json:"pending,omitempty"`
	// Computing is true, where there is no probe, of a job in line mode that keeps a processor busy.
	// It is weaker than Busy, since another of its threads may be reading.
	Computing bool `json:"computing,omitempty"`
	// Line and Job describe the session's own terminal.
	Line Line `json:"line"`
	Job  Job  `json:"job"`
	// Inner describes the terminal behind a local relay such as sudo or script, where the kernel lets the probe follow.
	Inner *Inner `json:"inner,omitempty"`
}

// Job is a terminal's foreground process group.
type Job struct {
	Group int      `json:"group"`
	Args  []string `json:"args,omitempty"` // of its leader
}

// Inner is a terminal behind a relay.
type Inner struct {
	Line Line `json:"line"`
	Job  Job  `json:"job"`
}

// Reader is the terminal and the job that the keys end up at, as far as the kernel shows.
func (f Facts) Reader() (Line, Job) {
	if f.Inner != nil {
		return f.Inner.Line, f.Inner.Job
	}
	return f.Line, f.Job
}

// Look gathers the facts. Whether the program's output has all been read is for the caller to check.
func (p *Prober) Look() Facts {
	if p.slavePath == "" {
		return p.unprobedFacts()
	}
	return p.probedFacts()
}

func (p *Prober) unprobedFacts() Facts {
	facts := Facts{State: Unknown, Pending: p.InputPending(), Line: p.Line(), Job: p.job()}
	// A program that has asked for each key listens while it works.
	facts.Computing = p.meter != nil && facts.Line.Canonical && p.meter.computes(facts.Job.Group)
	return facts
}

func (p *Prober) job() Job {
	group := p.ForegroundGroup()
	return Job{Group: group, Args: procs.Args(group)}
}
