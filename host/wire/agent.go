package wire

import (
	"time"

	"localterm/host/agentstate"
)

// ReasonBlocked ends a wait or a turn when an agent asks a question.
const ReasonBlocked = "blocked"

// Agent is what a host knows of the coding agent in its session.
type Agent struct {
	agentstate.Status
	// Turns counts the turns that have ended.
	Turns        int64  `json:"turns"`
	LastPrompt   string `json:"last_prompt,omitempty"` // kept in memory only
	LastPromptAt int64  `json:"last_prompt_at,omitempty"`
	LastAnswer   string `json:"last_answer,omitempty"` // of the last turn, if a hook has given it
}

// Limits of an inject.
const (
	MaxInjectBytes    = 1 << 20
	DefaultInjectHold = 2 * time.Minute
)

// InjectRequest is the body of POST /inject: text for an agent that must never answer one of its prompts.
type InjectRequest struct {
	Text string `json:"text"`
	// Key names the delivery in its event. Text that came with one key is delivered once.
	Key      string `json:"key"`
	NoSubmit bool   `json:"no_submit,omitempty"`
	// AfterTurn also holds it while the agent works.
	AfterTurn bool  `json:"after_turn,omitempty"`
	HoldMS    int64 `json:"hold_ms,omitempty"` // how long it may be held; 0 is the default
	// Wait answers when it is delivered or dropped. Otherwise only an event tells that.
	Wait bool `json:"wait,omitempty"`
	// Deadline is for the delivery of a request that waits, and otherwise for its acceptance.
	Deadline Deadline `json:"deadline,omitempty"`
}

// Check refuses what is past the limits.
func (r InjectRequest) Check() error {
	if len(r.Text) > MaxInjectBytes {
		return Errorf(CodeTooLarge, "the text is over the limit of %d MiB: name a file instead", MaxInjectBytes>>20)
	}
	return checkKey(r.Key)
}

// Hold is the given time or the default. A text that nobody waits for is kept, since nobody would learn of its loss.
func (r InjectRequest) Hold() time.Duration {
	if r.HoldMS <= 0 && r.Wait {
		return DefaultInjectHold
	}
	if r.HoldMS <= 0 {
		return MaxWait
	}
	return time.Duration(min(r.HoldMS, MaxWait.Milliseconds())) * time.Millisecond
}

// InjectReply is empty unless the request waited.
type InjectReply struct {
	Delivered bool  `json:"delivered"`
	Turns     int64 `json:"turns"` // the agent's count at that moment
}
