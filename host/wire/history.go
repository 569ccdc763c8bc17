package wire

// HistoryProtocol is the first in which a host keeps a history of commands.
const HistoryProtocol = 2

// How a command came into a session.
const (
	SourcePerson = "person" // typed on a page or in an attached terminal
	SourceTurn   = "turn"
	SourceSend   = "send"
	SourceExec   = "exec"
)

// HistoryEntry is one command of a session, as its host stores it. Times are epoch milliseconds.
type HistoryEntry struct {
	N         int64  `json:"n"`
	Command   string `json:"command"`
	Source    string `json:"source"`
	Cwd       string `json:"cwd"`
	StartedAt int64  `json:"started_at"`
	EndedAt   int64  `json:"ended_at,omitempty"`
	ExitCode  *int   `json:"exit_code,omitempty"`
	// Its output lies between these offsets in the log. To is 0 until it has ended.
	From int64 `json:"from"`
	To   int64 `json:"to,omitempty"`
	// Prompt ends that output, and is no part of it.
	Prompt string `json:"prompt,omitempty"`
}
