package e2e

// Waited is a result of `wait --json`.
type Waited struct {
	ID, Name, Reason, Match, Cursor, Question string
	ListeningPorts                            []int `json:"listening_ports"`
}

// Wait runs a wait that must succeed, and returns its first result.
func (u *User) Wait(args ...string) Waited {
	u.Helper()
	return Ask[[]Waited](u, "wait", args...)[0]
}
