//go:build !linux || !(amd64 || arm64)

package ready

// There is no probe on this system.

func probedPath(int) string { return "" }

type history struct{}

func (*Prober) ownState() State { return Unknown }

func (p *Prober) probedFacts() Facts { return p.unprobedFacts() }

// SleepingThreads is always nil here.
func (*Prober) SleepingThreads() SleepingThreads { return nil }

// Unchanged is always false here.
func (SleepingThreads) Unchanged() bool { return false }
