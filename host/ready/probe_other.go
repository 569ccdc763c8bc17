//go:build !linux || !(amd64 || arm64)

package ready

// There is no probe on this system.

func probedPath(int) string { return "" }

type history struct{}

func (*Prober) ownState() State { return Unknown }

func (p *Prober) probedFacts() Facts { return p.unprobedFacts() }

// Stillness cannot be told.
func (*Prober) Stillness() Stillness { return nil }

// Holds cannot be told.
func (Stillness) Holds() bool { return false }
