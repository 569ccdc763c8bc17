//go:build !linux || !(amd64 || arm64)

package ready

// There is no probe on this system.

func probedPath(int) string { return "" }

func (*Prober) foregroundState() State { return Unknown }

// Stillness cannot be told.
func (*Prober) Stillness() Stillness { return nil }

// Holds cannot be told.
func (Stillness) Holds() bool { return false }
