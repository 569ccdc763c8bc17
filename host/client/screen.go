package client

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

	"localterm/host/scrollback"
	"localterm/host/text"
	"localterm/host/vt"
	"localterm/host/wire"
	"localterm/registry/appearance"
)

// Screen is a copy of the session's terminal with up to historyRows above it. An ended session's comes from its log.
func (s Session) Screen(ctx context.Context, historyRows int) (*vt.Terminal, error) {
	var reply wire.Screen
	err := s.call(ctx, answerTimeout, "/screen", wire.ScreenRequest{History: historyRows}, &reply)
	if errors.Is(err, errGone) {
		log, err := scrollback.Open(s.Dir)
		if err != nil {
			return nil, err
		}
		defer log.Close()
		return log.Replay(log.RecentLine()-int64(historyRows), nil)
	}
	screen := vt.New(reply.Cols, reply.Rows)
	screen.Feed(reply.Snapshot)
	return screen, err
}

// Pane is the last rows as they stand, with the screen that they come from. For 0 rows it is the visible ones.
func (s Session) Pane(ctx context.Context, rows int, ansi bool) (string, *vt.Terminal, error) {
	screen, err := s.Screen(ctx, rows)
	if err != nil {
		return "", nil, err
	}
	screen.Theme = appearance.Store{Home: s.Dir.Home()}.Recolor // for a picture
	if rows == 0 {
		_, rows = screen.Size()
	}
	return text.Pane(screen.Pane(rows), ansi), screen, nil
}

// Export writes the session's output as an asciicast v2 recording.
func (s Session) Export(w io.Writer) error {
	meta, err := s.meta()
	if err != nil {
		return err
	}
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return err
	}
	defer log.Close()
	return log.WriteCast(w, scrollback.CastHeader{Command: strings.Join(append([]string{meta.Cmd}, meta.Args...), " "), Title: meta.Name})
}

// Wait waits for a pattern on the screen, for quiet, or for the end. An ended session's last screen can still match.
func (s Session) Wait(ctx context.Context, request wire.WaitRequest) (reply wire.WaitReply, err error) {
	if err := request.Check(); err != nil {
		return reply, err
	}
	err = s.callPatiently(ctx, request.Timeout(), "/wait", request, &reply)
	if !errors.Is(err, errGone) {
		reply.Reason = s.exitedOrLost(reply.Reason)
		return reply, err
	}
	meta, err := s.meta()
	if err != nil {
		return reply, err
	}
	pane, screen, err := s.Pane(ctx, 0, false)
	reply = wire.WaitReply{Reason: endReason(meta), ExitCode: meta.ExitCode, Screen: pane}
	if err == nil && request.Pattern != "" {
		if matched, _ := regexp.MatchString(request.Pattern, screen.ScreenText()); matched {
			reply.Reason = wire.ReasonMatched
		}
	}
	return reply, err
}

// Limits and defaults of a ScreenWait.
const (
	DefaultScreenWait = 30 * time.Second
	MaxScreenWait     = 5 * time.Minute
	DefaultIdleMS     = 750
)

// ScreenWait is a wait by text, else by regex, else for IdleMS without output.
type ScreenWait struct {
	Text, Regex   string
	CaseSensitive bool // of Text
	IdleMS        int64
	TimeoutMS     int64
}

// Waited is the outcome of a ScreenWait, in the shape that the CLI and the API share.
type Waited struct {
	Matched   bool   `json:"matched"`
	ElapsedMS int64  `json:"elapsedMs"`
	Snapshot  string `json:"snapshot"`
	Ended     string `json:"ended,omitempty" is:"oneof=exited|lost" doc:"Only if the session has ended without a match; lost if its host died."`
}

// Request checks the wait, and puts it in the host's terms.
func (w ScreenWait) Request() (request wire.WaitRequest, err error) {
	if request.TimeoutMS = w.TimeoutMS; w.TimeoutMS == 0 {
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
	matched := reply.Reason == wire.ReasonMatched || reply.Reason == wire.ReasonQuiet
	waited := Waited{Matched: matched, ElapsedMS: time.Since(began).Milliseconds(), Snapshot: reply.Screen}
	if reply.Reason == wire.ReasonExited || reply.Reason == wire.ReasonLost {
		waited.Ended = reply.Reason
	}
	return waited, err
}
