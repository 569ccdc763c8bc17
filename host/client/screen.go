package client

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"localterm/host/picture"
	"localterm/host/scrollback"
	"localterm/host/text"
	"localterm/host/vt"
	"localterm/host/wire"
	"localterm/registry/appearance"
)

// Screen is a copy of the session's terminal with up to historyRows above it. An ended session's comes from its log.
func (s Session) Screen(ctx context.Context, historyRows int) (*vt.Terminal, error) {
	screen, _, err := s.screen(ctx, historyRows)
	return screen, err
}

// screen also says whether output is missing from the screen, or from a pane of that many rows.
func (s Session) screen(ctx context.Context, rows int) (screen *vt.Terminal, dropped bool, err error) {
	var reply wire.Screen
	err = s.call(ctx, answerTimeout, "/screen", wire.ScreenRequest{History: rows}, &reply)
	if !errors.Is(err, errGone) {
		screen = vt.New(reply.Cols, reply.Rows)
		screen.Feed(reply.Snapshot)
		return screen, reply.Cut, err
	}
	return s.replayScreen(rows)
}

// replayScreen is screen from the log, whose lines have the session's own numbers.
func (s Session) replayScreen(rows int) (screen *vt.Terminal, dropped bool, err error) {
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return nil, false, err
	}
	defer log.Close()
	screen, err = log.Replay(log.RecentLine()-int64(rows), nil)
	if err != nil {
		return nil, false, err
	}
	return screen, text.PaneIsCut(screen, rows) || s.logEndsEarly(), nil
}

// Capture is rows as they stand, with the screen that they come from.
type Capture struct {
	Text    string
	Screen  *vt.Terminal
	Dropped bool // some of the rows that were asked for are no longer to be had
}

// Capture takes the last rows, or for 0 the visible ones.
func (s Session) Capture(ctx context.Context, rows int, ansi bool) (Capture, error) {
	screen, dropped, err := s.screen(ctx, rows)
	if err != nil {
		return Capture{}, err
	}
	screen.Theme = appearance.Store{Home: s.Dir.Home()}.Recolor // for PNG
	if rows == 0 {
		_, rows = screen.Size()
	}
	return Capture{Text: text.Pane(screen.Pane(rows), ansi), Screen: screen, Dropped: dropped}, nil
}

// PNG is a picture of the screen, in the active theme.
func (c Capture) PNG() ([]byte, error) { return picture.PNG(c.Screen) }

// Pane is the text and the screen of a Capture.
func (s Session) Pane(ctx context.Context, rows int, ansi bool) (string, *vt.Terminal, error) {
	capture, err := s.Capture(ctx, rows, ansi)
	return capture.Text, capture.Screen, err
}

// Export writes the session's output as an asciicast v2 recording, and says whether the log lacks some of it.
func (s Session) Export(ctx context.Context, w io.Writer) (dropped bool, err error) {
	meta, err := s.Record()
	if err != nil {
		return false, err
	}
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return false, err
	}
	defer log.Close()
	start, end := log.Span()
	dropped = start > 0 || log.Gaps(start, end) > 0 || s.logHasStopped(ctx)
	command := strings.Join(append([]string{meta.Cmd}, meta.Args...), " ")
	return dropped, log.WriteCast(w, scrollback.CastHeader{Command: command, Title: meta.Name, Dropped: dropped})
}

// Limits and defaults of a ScreenWait.
const (
	DefaultScreenWait = 30 * time.Second
	MaxScreenWait     = 5 * time.Minute
	DefaultIdleMS     = 750
)

// ScreenWait is a wait by text, else by regex, else for a TCP port, else for IdleMS without output.
type ScreenWait struct {
	Text, Regex   string
	CaseSensitive bool   // of Text
	Since         string // a cursor, after which the match must come
	New           bool   // it must come after the wait has begun
	Listening     bool
	IdleMS        int64
	TimeoutMS     int64
}

// Waited is the outcome of a ScreenWait, in the shape that the CLI and the API share.
type Waited struct {
	Matched        bool   `json:"matched"`
	ElapsedMS      int64  `json:"elapsedMs"`
	Snapshot       string `json:"snapshot"`
	Ended          string `json:"ended,omitempty" is:"oneof=exited|lost" doc:"Only if the session has ended without a match; lost if its host died."`
	Match          string `json:"match,omitempty" doc:"The line that has matched."`
	Cursor         string `json:"cursor,omitempty" doc:"The place after that line, for since."`
	ListeningPorts []int  `json:"listeningPorts,omitempty"`
}

// Request checks the wait, and puts it in the host's terms.
func (w ScreenWait) Request() (request wire.WaitRequest, err error) {
	request = wire.WaitRequest{Since: w.Since, New: w.New, Listening: w.Listening}
	request.TimeoutMS = w.TimeoutMS
	if w.TimeoutMS == 0 {
		request.TimeoutMS = DefaultScreenWait.Milliseconds()
	}
	switch {
	case w.Text != "" && w.CaseSensitive:
		request.Pattern = regexp.QuoteMeta(w.Text)
	case w.Text != "":
		request.Pattern = "(?i)" + regexp.QuoteMeta(w.Text)
	case w.Regex != "":
		request.Pattern = w.Regex
		_, err = CompileRegex(w.Regex)
	case w.IdleMS == 0:
		request.QuietMS = new(int64(DefaultIdleMS))
	default:
		request.QuietMS = &w.IdleMS
	}
	return request, err
}

// WaitOnScreen runs a ScreenWait.
func (s Session) WaitOnScreen(ctx context.Context, wait ScreenWait) (Waited, error) {
	request, err := wait.Request()
	if err != nil {
		return Waited{}, err
	}
	began := time.Now()
	reply, err := s.Wait(ctx, request)
	waited := Waited{
		Matched:   slices.Contains([]string{wire.ReasonMatched, wire.ReasonQuiet, wire.ReasonListening}, reply.Reason),
		ElapsedMS: time.Since(began).Milliseconds(), Snapshot: reply.Screen,
		Match: reply.Match, Cursor: reply.Cursor, ListeningPorts: reply.Ports,
	}
	if wait.Listening && err == nil {
		waited.Snapshot, _, _ = s.Pane(ctx, 0, false) // the ports hold without it
	}
	if reply.Reason == wire.ReasonExited || reply.Reason == wire.ReasonLost {
		waited.Ended = reply.Reason
	}
	return waited, err
}
