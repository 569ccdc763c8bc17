// Package wire is what a host and its clients say to each other: HTTP and JSON on host.sock.
// Hosts outlive the binary that started them, so fields and routes are only ever added.
package wire

import (
	"cmp"
	"time"

	"localterm/host/ready"
	"localterm/registry"
)

// Protocol grows when a route is added, or a promise that clients rely on. A host records its own in meta.json.
const Protocol = 3

// DeadlineProtocol is the first in which a host does not begin to type after a request's deadline, or once its caller has hung up.
const DeadlineProtocol = 2

// MaskProtocol is the first in which a host masks the secret that a send has typed.
const MaskProtocol = 2

// NestedProtocol is the first in which exec reaches a shell that the caller vouches for.
const NestedProtocol = 2

// The first argument of a host's process, and of a detached supervisor's.
const (
	HostArg       = "__host"
	SupervisorArg = "__supervisor"
	AgentRunArg   = "__agent"
)

// IsDetached says whether argv is that of a process of ours that outlives whatever has started it.
func IsDetached(argv []string) bool {
	return len(argv) > 1 && (argv[1] == HostArg || argv[1] == SupervisorArg || argv[1] == AgentRunArg)
}

// Limits and defaults that both sides know.
const (
	MaxTextBytes = 16 << 20
	MaxSize      = 1000 // columns or rows
	MaxWait      = 30 * 24 * time.Hour
	MaxTurnBytes = 64 << 20

	DefaultCols      = 120
	DefaultRows      = 32
	DefaultTimeout   = 2 * time.Minute
	DefaultIdleQuiet = 5 * time.Second
	DefaultTurnBytes = 1 << 20
)

// Launch tells a new host, on its standard input, what to run.
// Paths, arguments and variables are bytes, as JSON strings would mangle those that are not UTF-8.
type Launch struct {
	Dir  []byte   `json:"dir"`
	Name string   `json:"name,omitempty"`
	Path []byte   `json:"path"` // the program's file
	Argv [][]byte `json:"argv"`
	Env  [][]byte `json:"env"`
	Cwd  []byte   `json:"cwd"`
	Size
	Options
	// Revive takes over the folder of an ended session, with its name, tokens and log.
	Revive bool `json:"revive,omitempty"`
	// EnvNames is the variables that the starter has set, and SealedEnv their encrypted values.
	EnvNames  []string `json:"env_names,omitempty"`
	SealedEnv []byte   `json:"sealed_env,omitempty"`
}

// Options is the rest of what a new session can be given.
type Options struct {
	Label    string          `json:"label,omitempty"`
	Note     string          `json:"note,omitempty"`
	Owner    string          `json:"owner,omitempty"`
	Spawn    *registry.Spawn `json:"spawn,omitempty"`
	Scope    string          `json:"scope,omitempty"` // the directory that it is made for, if not its first one
	Login    bool            `json:"login,omitempty"` // the program is a shell, whatever its name, and loads its profile
	Unpinned bool            `json:"unpinned,omitempty"`
	// Command is run by the shell at its first prompt, for up to CommandTimeoutMS if that is set.
	Command          string `json:"command,omitempty"`
	CommandTimeoutMS int64  `json:"command_timeout_ms,omitempty"`
	EndAfterCommand  bool   `json:"end_after_command,omitempty"`
	// Ticket is a path at which the host puts a link that holds its id, before it runs Command.
	// If one is there, it does not start. So a launcher that cannot know whether it has tried may try again.
	Ticket []byte `json:"ticket,omitempty"`
	// Masked is the values that the host keeps out of the output. It stores them nowhere.
	Masked [][]byte `json:"masked,omitempty"`
	// Attached says that the launcher will open a stream with FromStart. The host keeps the output for it, even past the program's end.
	Attached bool `json:"attached,omitempty"`
	// OneShot makes a session that serves one exec, and then ends and removes its folder.
	OneShot bool `json:"one_shot,omitempty"`
}

// KillRequest is the body of POST /kill.
type KillRequest struct {
	Cause string `json:"cause,omitempty"` // if no person has asked for it
}

// KillReply is the status of the session that has ended.
type KillReply struct {
	Status
	// Orphans are the processes that had lost their parent and left the session, and so still run.
	Orphans []int `json:"orphans,omitempty"`
}

// KillGrace is how long a session's processes get to end before SIGKILL.
const KillGrace = 2 * time.Second

// Launched is the host's answer, on its standard output, once the program runs or cannot.
type Launched struct {
	Meta  registry.Meta `json:"meta"`
	Error string        `json:"error,omitempty"`
}

// Size is a terminal's size in cells.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// Check refuses a size past the limits.
func (s Size) Check() error {
	if s.Cols < 1 || s.Rows < 1 || s.Cols > MaxSize || s.Rows > MaxSize {
		return Errorf(CodeInvalid, "the size %dx%d is out of range: cols and rows go from 1 to %d", s.Cols, s.Rows, MaxSize)
	}
	return nil
}

// Status answers GET /status: the record as it stands now, and what the program wants.
type Status struct {
	registry.Meta
	Asked
	Ready      ready.State `json:"ready"`
	Foreground string      `json:"foreground,omitempty"` // the command that has the terminal
	Password   bool        `json:"password,omitempty"`   // it is reading a line without showing it
	// WaitingForInput is true while the command of an exec or of an automation asks for something.
	WaitingForInput bool   `json:"waiting_for_input,omitempty"`
	Agent           *Agent `json:"agent,omitempty"`
	Activity        string `json:"activity,omitempty"`
	Clients         int    `json:"clients,omitempty"` // attached terminals and pages
}

// What a running session is doing, in coarse terms.
const (
	ActivityRunning = "running"     // it has printed just now
	ActivityQuiet   = "alive-quiet" // a command runs in silence
	ActivityReady   = "ready"       // a shell sits at its prompt
)

// Input is what to type: Text, or Data for bytes that are not UTF-8.
type Input struct {
	Text string `json:"text,omitempty"`
	Data []byte `json:"data,omitempty"`
	// Key makes a retry safe: a host types what came with one key only once.
	Key      string   `json:"key,omitempty"`
	Deadline Deadline `json:"deadline,omitempty"`
}

// Bytes is the whole input.
func (in Input) Bytes() []byte {
	if in.Text == "" {
		return in.Data
	}
	return append([]byte(in.Text), in.Data...)
}

// Check refuses input past the limit.
func (in Input) Check() error {
	if len(in.Text)+len(in.Data) > MaxTextBytes {
		return Errorf(CodeTooLarge, "the text is over the limit of %d MiB a call: send it in parts, or through a file", MaxTextBytes>>20)
	}
	return checkKey(in.Key)
}

// SendRequest is the body of POST /send.
type SendRequest struct {
	Input
	Enter bool `json:"enter,omitempty"`
	Paste bool `json:"paste,omitempty"`
	// Person marks the keys as a person's: they wait for nobody, and agents wait for them.
	Person bool `json:"person,omitempty"`
	// Secret types the input and Enter at a password prompt, and refuses anywhere else.
	Secret bool `json:"secret,omitempty"`
	// Press names the key that the input encodes. A retry is known by it, as the encoding follows the program's modes.
	Press string `json:"press,omitempty"`
}

// SendReply says whether the program has stopped reading, so that the host holds the rest for it.
type SendReply struct {
	Queued bool `json:"queued"`
}

// Why a wait or a turn ended.
const (
	ReasonPrompt    = "prompt"
	ReasonQuiet     = "quiet"
	ReasonMatched   = "matched"
	ReasonListening = "listening" // a process has a TCP port; clients find that out
	ReasonExited    = "exited"
	ReasonLost      = "lost" // the host died; clients find that out
	ReasonTimeout   = "timeout"
	ReasonFailed    = "failed" // the command has failed, so what a turn waited for cannot come
)

// WaitOptions is how long a wait goes on.
type WaitOptions struct {
	QuietMS   *int64 `json:"quiet_ms,omitempty"`   // when given, that much quiet ends it in any state
	TimeoutMS int64  `json:"timeout_ms,omitempty"` // 0 is the default
}

// Check refuses times past the limits.
func (p WaitOptions) Check() error {
	limit := MaxWait.Milliseconds()
	if p.TimeoutMS < 0 || p.TimeoutMS > limit {
		return Errorf(CodeInvalid, "the timeout of %d ms is out of range: it goes up to %d (30 days)", p.TimeoutMS, limit)
	}
	if p.QuietMS != nil && (*p.QuietMS < 0 || *p.QuietMS > limit) {
		return Errorf(CodeInvalid, "the quiet time of %d ms is out of range: it goes from 0 to %d (30 days)", *p.QuietMS, limit)
	}
	return nil
}

// Timeout is the given timeout or the default.
func (p WaitOptions) Timeout() time.Duration {
	if p.TimeoutMS == 0 {
		return DefaultTimeout
	}
	return time.Duration(p.TimeoutMS) * time.Millisecond
}

// Quiet is the given quiet time, or else fallback.
func (p WaitOptions) Quiet(fallback time.Duration) time.Duration {
	if p.QuietMS == nil {
		return fallback
	}
	return time.Duration(*p.QuietMS) * time.Millisecond
}

// IdleReply answers POST /wait-idle, whose body is a WaitOptions.
type IdleReply struct {
	IdleMS   int64       `json:"idle_ms"`
	Reason   string      `json:"reason"`
	Ready    ready.State `json:"ready"`
	ExitCode *int        `json:"exit_code"`
	Question string      `json:"question,omitempty"` // of a blocked agent
	Screen   string      `json:"screen,omitempty"`   // after a timeout
}

// TurnRequest is the body of POST /turn, and of POST /continue.
type TurnRequest struct {
	Input
	WaitOptions
	Until     string `json:"until,omitempty"` // RE2
	Interrupt bool   `json:"interrupt,omitempty"`
	MaxBytes  int    `json:"max_bytes,omitempty"` // 0 is the default
	// Continue types nothing. It travels as the route, since a host that ignored a field would press Enter.
	Continue bool `json:"-"`
	// Keys is named keys to press in place of the input and Enter. For the same reason it goes to POST /press.
	Keys string `json:"keys,omitempty"`
}

// Check refuses a request past the limits.
func (r TurnRequest) Check() error {
	if r.MaxBytes < 0 || r.MaxBytes > MaxTurnBytes {
		return Errorf(CodeInvalid, "%d bytes of output is out of range: the limit is %d MiB", r.MaxBytes, MaxTurnBytes>>20)
	}
	if r.Continue && len(r.Bytes()) > 0 {
		return Errorf(CodeInvalid, "a turn that continues types nothing: leave out the text")
	}
	if err := cmp.Or(r.Input.Check(), r.checkKeys()); err != nil {
		return err
	}
	return r.WaitOptions.Check()
}

// TurnReply is what a turn brought.
type TurnReply struct {
	Output   string      `json:"output"`
	Prompt   string      `json:"prompt"`
	Reason   string      `json:"reason"`
	Ready    ready.State `json:"ready"`
	ExitCode *int        `json:"exit_code"`
	Cursor   int64       `json:"cursor"`
	// TailCursor is Cursor with what it takes to notice rewritten lines.
	TailCursor  string      `json:"tail_cursor,omitempty"`
	Question    string      `json:"question,omitempty"` // that the turn has ended at, or that has kept it from typing
	Choices     []Choice    `json:"choices,omitempty"`
	Highlighted []Highlight `json:"highlighted,omitempty"`
	// Earlier is what came between the last turn or exec and this one. It is nil from a host that does not keep track.
	Earlier *string `json:"earlier,omitempty"`
	// CommandExitCode is what the shell has reported for the turn's last command.
	CommandExitCode *int `json:"command_exit_code,omitempty"`
	HumanInput      bool `json:"human_input"` // a person typed meanwhile
	Truncated       bool `json:"truncated"`
	Typed           bool `json:"typed"`                // false if the program never listened
	LinesLeft       int  `json:"lines_left,omitempty"` // not typed, as the turn ended before their prompt came
}

// LinesRequest is the body of POST /lines. It asks for the lines from Since on, or else for the Last ones.
// The page has those on the screen in any case.
type LinesRequest struct {
	Since *int64 `json:"since,omitempty"`
	Last  int    `json:"last,omitempty"`
}

// Page is the rendered text that a host has in memory.
type Page struct {
	First   int64    `json:"first"`               // the number of Lines[0]
	Lines   []string `json:"lines"`               // finished lines
	Partial []string `json:"partial"`             // the cursor's line and any below it, or the alternate screen
	Alt     bool     `json:"alternate,omitempty"` // the alternate screen is up
	Clears  int64    `json:"clears,omitempty"`    // the terminal's count, while that is so
	Top     *int64   `json:"top,omitempty"`       // the screen's first line; those above it are final
	Mark    Mark     `json:"mark"`
}

// Mark counts a session's changes. POST /changes takes one, and answers with a later one.
type Mark struct {
	Output  int64 `json:"output,omitempty"` // bytes of output
	Inbox   int64 `json:"inbox,omitempty"`  // changes to the inbox
	Resizes int64 `json:"resizes,omitempty"`
}

// ChangesRequest waits until one of the counts that it gives has passed a mark.
type ChangesRequest struct {
	Output  *int64 `json:"output,omitempty"`
	Inbox   *int64 `json:"inbox,omitempty"`
	Resizes *int64 `json:"resizes,omitempty"`
}

// Passed says whether mark is later than the request's.
func (r ChangesRequest) Passed(mark Mark) bool {
	passed := func(count int64, since *int64) bool { return since != nil && count > *since }
	return passed(mark.Output, r.Output) || passed(mark.Inbox, r.Inbox) || passed(mark.Resizes, r.Resizes)
}
