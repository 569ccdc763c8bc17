package wire

import (
	"bytes"
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"localterm/registry"
	"localterm/registry/plaintext"
)

// Limits and defaults of exec.
const (
	MaxCommandBytes  = 1 << 20
	MaxExecTimeout   = 24 * time.Hour
	DefaultExecBytes = 1 << 20
)

// ExecRequest is the body of POST /exec.
type ExecRequest struct {
	Command     []byte `json:"command"`
	TimeoutMS   int64  `json:"timeout_ms,omitempty"`   // 0 is the default
	OutputLimit int    `json:"output_limit,omitempty"` // likewise
	// Nested vouches that the prompt is a POSIX shell's, where its process is out of sight.
	Nested   bool     `json:"nested,omitempty"`
	Key      string   `json:"key,omitempty"`
	Deadline Deadline `json:"deadline,omitempty"`
}

// Check refuses a request past the limits.
func (r ExecRequest) Check() error {
	if r.TimeoutMS < 0 || r.TimeoutMS > MaxExecTimeout.Milliseconds() {
		return Errorf(CodeInvalid, "the timeout of %d ms is out of range: an exec may take up to 24 hours", r.TimeoutMS)
	}
	if r.OutputLimit < 0 || r.OutputLimit > MaxTurnBytes {
		return Errorf(CodeInvalid, "the output limit of %d bytes is out of range: it goes up to %d MiB", r.OutputLimit, MaxTurnBytes>>20)
	}
	return cmp.Or(checkKey(r.Key), CheckCommand(string(r.Command)))
}

// CheckCommand refuses a command that no shell could be given.
func CheckCommand(command string) error {
	if len(command) > MaxCommandBytes {
		return Errorf(CodeTooLarge, "the command is over the limit of %d MiB: put it in a file", MaxCommandBytes>>20)
	}
	if strings.Contains(command, "\x00") {
		return Errorf(CodeInvalid, "the command has a NUL byte, which no shell can take")
	}
	return nil
}

// Timeout is the given timeout or the default.
func (r ExecRequest) Timeout() time.Duration { return WaitOptions{TimeoutMS: r.TimeoutMS}.Timeout() }

// ExecReply is how a command has ended.
type ExecReply struct {
	ExitCode  *int   `json:"exit_code"` // null after a timeout
	Output    string `json:"output"`
	TimedOut  bool   `json:"timed_out"`
	Truncated bool   `json:"truncated"`
	Ended     bool   `json:"ended"` // the shell ended with it
	// WaitingForInput is true of a command that asks for something, and goes on.
	WaitingForInput bool `json:"waiting_for_input,omitempty"`
	// Earlier is what came between the last turn or exec and this one.
	Earlier string `json:"earlier,omitempty"`
	// Output lacks one final newline. Unfinished is true if there was none, and OnlyNewline if there was nothing else.
	Unfinished  bool `json:"unfinished,omitempty"`
	OnlyNewline bool `json:"only_newline,omitempty"`
	// Binary is the whole output if it is not text. Output then has replacement marks.
	Binary []byte `json:"binary,omitempty"`
}

// SetOutput fills in what a command has written.
func (r *ExecReply) SetOutput(written []byte) {
	lines, hasNewline := bytes.CutSuffix(written, []byte{'\n'})
	r.Output = plaintext.Repair(string(lines))
	r.Unfinished = !hasNewline && len(written) > 0
	r.OnlyNewline = hasNewline && len(lines) == 0
	if !utf8.Valid(written) || bytes.IndexByte(written, 0) >= 0 {
		r.Binary = written
	}
}

// Written is the output as the command wrote it.
func (r ExecReply) Written() []byte {
	switch {
	case r.Binary != nil:
		return r.Binary
	case r.Unfinished, r.Output == "" && !r.OnlyNewline:
		return []byte(r.Output)
	}
	return []byte(r.Output + "\n")
}

// WaitRequest is the body of POST /wait. It waits for Pattern (RE2) on the screen, or without one
// for QuietMS with no output. Without either, it waits for the end.
type WaitRequest struct {
	WaitOptions
	Pattern string `json:"pattern,omitempty"`
	// With Since, a cursor, or with New, only later output matches. These go to POST /later,
	// since a host that ignored a field would match old text.
	Since string `json:"since,omitempty"`
	New   bool   `json:"new,omitempty"`
	// SkipMissing takes a cursor from before the host's memory, which is otherwise refused with CodeNotInMemory.
	SkipMissing bool `json:"skip_missing,omitempty"`
	// Listening waits for a TCP port. The client does that itself.
	Listening bool `json:"-"`
}

// Check refuses a request that contradicts itself, or is past the limits.
func (r WaitRequest) Check() error {
	switch {
	case r.Since != "" && r.New:
		return Errorf(CodeInvalid, "give since or new, not both")
	case r.Pattern == "" && (r.Since != "" || r.New):
		return Errorf(CodeInvalid, "since and new need a text or a regex to wait for")
	case r.Pattern != "" && r.Listening:
		return Errorf(CodeInvalid, "wait for a match or for a port, not both")
	}
	return r.WaitOptions.Check()
}

// WaitReply says why a wait has ended, and shows the screen row by row.
type WaitReply struct {
	Reason   string `json:"reason"`
	ExitCode *int   `json:"exit_code"`
	Screen   string `json:"screen"`
	// Match is the line that has matched, and Cursor the place after it.
	Match  string `json:"match,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	Ports  []int  `json:"-"`
}

// ScreenRequest is the body of POST /screen.
type ScreenRequest struct {
	History int `json:"history,omitempty"` // rows above the screen
}

// Screen is the sequences that rebuild a session's screen in a terminal of this size.
type Screen struct {
	Size
	Snapshot []byte `json:"snapshot"`
	Cut      bool   `json:"cut,omitempty"` // rows are missing from a pane as high as the history that was asked for
}

// UpdateRequest is the body of POST /update, which answers with a Status. What is nil stays as it is.
type UpdateRequest struct {
	Name   *string `json:"name,omitempty"`
	Label  *string `json:"label,omitempty"`
	Pinned *bool   `json:"pinned,omitempty"`
	Size   *Size   `json:"size,omitempty"`

	Share *registry.Share `json:"share,omitempty"`
	// Rotate replaces both of the session's tokens.
	Rotate bool `json:"rotate,omitempty"`
}

// ApplyAccess makes the changes to who may reach a session, which an ended one takes too.
func (r UpdateRequest) ApplyAccess(meta *registry.Meta) {
	if r.Share != nil {
		meta.Share = *r.Share
	}
	if r.Rotate {
		meta.Token = registry.NewToken()
		meta.WatchToken = registry.NewToken()
	}
}
