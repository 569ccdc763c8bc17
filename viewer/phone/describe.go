package phone

import "localterm/host/wire"

// Describe gives another page the words that this one has for a session.
func Describe(status wire.Status) (kind, words, command string) {
	s := summarize(status)
	return s.Kind, s.Words, s.Command
}

// Question is what the session's agent waits for an answer to, or "".
func Question(status wire.Status) string {
	if status.Agent == nil {
		return ""
	}
	return clip(status.Agent.Question, 300)
}
