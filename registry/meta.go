package registry

import (
	"fmt"
	"os"

	"localterm/registry/atomicfile"
)

const metaVersion = 1

// A session's status.
const (
	Running = "running"
	Exited  = "exited"
)

// Why a session ended.
const (
	ReasonExit   = "exit"   // the program exited
	ReasonSignal = "signal" // a signal ended the program
	ReasonKilled = "killed" // localterm was asked to end it
	ReasonLost   = "lost"   // its host died, or a shutdown ended it
)

// Why localterm has killed a session that nobody asked it to.
const (
	CauseIdle     = "idle"     // it was unpinned, and sat unwatched at its prompt
	CauseCapacity = "capacity" // it was unpinned, and made way for a new one
)

// OneShotOwner is the owner of a session that serves one exec.
const OneShotOwner = "exec"

// Meta is a session's record, meta.json. Times are epoch milliseconds.
type Meta struct {
	atomicfile.Versioned
	Protocol   int      `json:"protocol"` // the version of its host's protocol
	ID         string   `json:"id"`
	Name       string   `json:"name,omitempty"`
	Cmd        string   `json:"cmd"`
	Args       []string `json:"args"`
	Cwd        string   `json:"cwd"`
	PID        int      `json:"pid"`
	ChildPID   int      `json:"child_pid"`
	StartedAt  int64    `json:"started_at"`
	LastByteAt int64    `json:"last_byte_at"`
	EndedAt    int64    `json:"ended_at,omitempty"`
	Token      string   `json:"token"`
	Status     string   `json:"status"`
	ExitCode   *int     `json:"exit_code"`
	Reason     string   `json:"reason,omitempty"`
	Cause      string   `json:"cause,omitempty"`
	Title      string   `json:"title,omitempty"`
	Cols       int      `json:"cols"`
	Rows       int      `json:"rows"`
	Warning    string   `json:"warning,omitempty"`

	Path     string `json:"path,omitempty"`     // the program's file
	Login    bool   `json:"login,omitempty"`    // a shell that loads its profile
	Label    string `json:"label,omitempty"`    // the title that a person gave it, which no program changes
	Note     string `json:"note,omitempty"`     // what it is for, in its starter's words
	Unpinned bool   `json:"unpinned,omitempty"` // it ends when it has sat unwatched at its prompt
	Owner    string `json:"owner,omitempty"`    // the part of localterm that started it for its own use
	Scope    string `json:"scope,omitempty"`    // the directory that it was made for
	// FirstLine is where this run's output begins, which after a revival is not 0.
	FirstLine int64 `json:"first_line,omitempty"`
	// EnvNames is the variables that its starter set. Their values are in EnvFile.
	EnvNames []string `json:"env_names,omitempty"`
	// WatchToken only shows the session, where Token also controls it.
	WatchToken string `json:"watch_token"`
	Share      Share  `json:"share,omitzero"`
	Spawn      *Spawn `json:"spawn,omitempty"`
	// StartCommand is what a shell was given to run first, which a restart repeats.
	StartCommand string `json:"start_command,omitempty"`
	// Command is how the command that a shell was started with has ended.
	Command *CommandResult `json:"command_result,omitempty"`
}

// Spawn ties a session to a workspace.
type Spawn struct {
	Workspace string `json:"workspace"`
	Terminal  int64  `json:"terminal"`        // its number in the gateway
	Agent     string `json:"agent,omitempty"` // "" for a shell
	Role      string `json:"role,omitempty"`
	// Args is what the user has added to the agent's command line.
	Args []string `json:"args,omitempty"`
	// Conversation is what the agent is given to resume.
	Conversation string `json:"conversation,omitempty"`
	// BearerHash is the SHA-256, in hex, of the token that the agent shows to the MCP server.
	BearerHash string `json:"bearer_hash,omitempty"`
}

// Share says where beyond this machine a session can be reached.
type Share struct {
	LAN    bool  `json:"lan,omitempty"`
	Tunnel bool  `json:"tunnel,omitempty"`
	Until  int64 `json:"until,omitempty"` // when that ends by itself, if ever
}

// CommandResult is the outcome of a session's start command.
type CommandResult struct {
	ExitCode *int   `json:"exit_code"`
	TimedOut bool   `json:"timed_out,omitempty"`
	Error    string `json:"error,omitempty"` // why it did not run, or not to its end
	EndedAt  int64  `json:"ended_at"`
	// Its output, with the line that shows the command, lies between these cursors.
	FromLine int64 `json:"from_line"`
	ToLine   int64 `json:"to_line"`
	// LastLineBytes is the length of the output's last line, if that has no newline.
	LastLineBytes int `json:"last_line_bytes,omitempty"`
}

// Meta reads the session's record. One that says running while nobody holds the lock reads as lost,
// and so does one whose host was ended just after its program.
func (d Dir) Meta() (Meta, error) {
	meta, err := d.currentMeta()
	if err == nil && meta.MayBeShutdown() && d.lingerWasInterrupted(meta.PID) {
		meta.Reason = ReasonLost
	}
	return meta, err
}

func (d Dir) currentMeta() (Meta, error) {
	meta, err := d.storedMeta()
	if err != nil || meta.Status != Running || d.Alive() {
		return meta, err
	}
	// The host may have recorded its outcome and left between the read and the check of the lock.
	meta, err = d.storedMeta()
	if err != nil || meta.Status != Running {
		return meta, err
	}
	return d.asLost(meta), nil
}

func (d Dir) asLost(meta Meta) Meta {
	meta.Status = Exited
	meta.Reason = ReasonLost
	if log, err := os.Stat(d.Path(ScrollbackFile)); err == nil {
		meta.LastByteAt = max(meta.StartedAt, log.ModTime().UnixMilli())
	}
	return meta
}

func (d Dir) storedMeta() (Meta, error) {
	var meta Meta
	if err := atomicfile.ReadJSON(d.Path(metaFile), &meta, metaVersion); err != nil {
		return meta, err
	}
	if meta.Status != Running && meta.Status != Exited {
		return meta, fmt.Errorf("%s is not a session's record", d.Path(metaFile))
	}
	meta.ID = d.ID()
	return meta, nil
}
