package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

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
	ReasonLost   = "lost"   // its host died
)

// Meta is a session's record, meta.json. Times are epoch milliseconds.
type Meta struct {
	atomicfile.Versioned
	Protocol   int      `json:"protocol"` // what its host speaks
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
	Title      string   `json:"title,omitempty"`
	Cols       int      `json:"cols"`
	Rows       int      `json:"rows"`
	Warning    string   `json:"warning,omitempty"`

	Path     string `json:"path,omitempty"`     // the program's file
	Login    bool   `json:"login,omitempty"`    // a shell that loads its profile
	Label    string `json:"label,omitempty"`    // the title that a person gave it, which no program changes
	Unpinned bool   `json:"unpinned,omitempty"` // it ends when it has sat unwatched at its prompt
	Owner    string `json:"owner,omitempty"`    // the part of localterm that started it for its own ends
	Scope    string `json:"scope,omitempty"`    // the directory that it was made for
	// WatchToken only shows the session, where Token also controls it.
	WatchToken string `json:"watch_token"`
	Share      Share  `json:"share,omitzero"`
	Spawn      *Spawn `json:"spawn,omitempty"`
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

// Dir is the absolute path of one session's folder.
type Dir string

// Files of a session that more than one package names.
const (
	SocketFile     = "host.sock"
	ScrollbackFile = "scrollback.log"
	AgentLinkFile  = "agent"
	metaFile       = "meta.json"
	lockFile       = "host.lock"
)

// MaxSocketPath is the longest address that a socket can have on every system that localterm runs on.
const MaxSocketPath = 103

// ID is the id of the session.
func (d Dir) ID() string { return filepath.Base(string(d)) }

// Home is the state folder that the session belongs to.
func (d Dir) Home() Home { return Home(filepath.Dir(filepath.Dir(string(d)))) }

// Path names a file of the session.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// Meta reads the session's record. One that says running while nobody holds the lock reads as lost.
func (d Dir) Meta() (Meta, error) {
	meta, err := d.storedMeta()
	if err != nil || meta.Status != Running || d.Alive() {
		return meta, err
	}
	// The host may have recorded its outcome and left between the two looks.
	if meta, err = d.storedMeta(); err != nil || meta.Status != Running {
		return meta, err
	}
	meta.Status, meta.Reason = Exited, ReasonLost
	if log, err := os.Stat(d.Path(ScrollbackFile)); err == nil {
		meta.LastByteAt = max(meta.StartedAt, log.ModTime().UnixMilli())
	}
	return meta, nil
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

// Alive says whether a host holds the session's lock. A pid proves nothing: pids are reused.
func (d Dir) Alive() bool { return IsLocked(d.Path(lockFile)) }

// IsLocked says whether some process holds the exclusive lock on the file at path.
func IsLocked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) // in doubt, nothing may be cleaned up
	}
	return !free
}

// AwaitEnd returns once no host holds the session's lock.
func (d Dir) AwaitEnd(ctx context.Context) error {
	for pause := 200 * time.Microsecond; d.Alive(); pause = min(2*pause, 20*time.Millisecond) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
	return nil
}

// A Claim is the right to write a session's files. A host keeps one for its whole life.
type Claim struct {
	dir    Dir
	lock   *flock.Flock
	marked bool // as running
}

// ErrClaimed means that a host holds the session.
var ErrClaimed = errors.New("the session is running")

// Claim takes the session's lock. It waits out readers, who hold it for an instant.
func (d Dir) Claim() (*Claim, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	lock := flock.New(d.Path(lockFile))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrClaimed
	} else if err != nil {
		return nil, fmt.Errorf("lock session %s: %w", d.ID(), err)
	}
	return &Claim{dir: d, lock: lock}, nil
}

// Read is the session's record as it was last stored.
func (c *Claim) Read() (Meta, error) { return c.dir.storedMeta() }

// Write replaces the session's record.
func (c *Claim) Write(meta Meta) error {
	if err := c.prepare(&meta); err != nil {
		return err
	}
	return atomicfile.WriteJSON(c.dir.Path(metaFile), meta)
}

func (c *Claim) prepare(meta *Meta) (err error) {
	if meta.Version = metaVersion; meta.Status == Running && !c.marked {
		err = c.dir.markRunning()
		c.marked = err == nil
	}
	return err
}

// WriteUnsynced is Write for a session that will be gone before a sync could matter.
func (c *Claim) WriteUnsynced(meta Meta) error {
	if err := c.prepare(&meta); err != nil {
		return err
	}
	data, _ := json.Marshal(meta) // a Meta always encodes
	temp := c.dir.Path("." + metaFile)
	if err := os.WriteFile(temp, data, 0o600); err != nil {
		return err
	}
	return os.Rename(temp, c.dir.Path(metaFile))
}

// Reserve pads the lock file, so that WriteLast finds room on a disk that has filled since.
func (c *Claim) Reserve() error {
	return os.WriteFile(c.dir.Path(lockFile), make([]byte, 8<<10), 0o600)
}

// WriteLast is Write with the reserved room given back first.
func (c *Claim) WriteLast(meta Meta) error {
	_ = os.Truncate(c.dir.Path(lockFile), 0) // without the room, the write may still succeed
	return c.Write(meta)
}

// Release gives the lock up.
func (c *Claim) Release() {
	os.Remove(c.dir.runningMark())
	c.lock.Close()
}

// Remove deletes an ended session. It fails with ErrClaimed for one that runs.
func (d Dir) Remove() error {
	claim, err := d.Claim()
	if err != nil {
		return err
	}
	defer claim.Release()
	// The record goes first, so that readers see a whole session or none.
	if err := os.Remove(d.Path(metaFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(string(d))
}
