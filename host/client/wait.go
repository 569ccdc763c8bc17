package client

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"localterm/host/scrollback"
	"localterm/host/text"
	"localterm/host/vt"
	"localterm/host/wire"
)

// Wait waits for a pattern, for a TCP port, for quiet, or for the end. An ended session's output can still match,
// but for what stands there from before a revival.
func (s Session) Wait(ctx context.Context, request wire.WaitRequest) (reply wire.WaitReply, err error) {
	if err := request.Check(); err != nil {
		return reply, err
	}
	if request.Listening {
		return s.awaitListening(ctx, request.Timeout())
	}
	if request.Since != "" {
		since, err := resolveCursor(s.Dir, request.Since)
		if err != nil {
			return reply, err
		}
		request.Since = since.String()
	}
	reply, err = s.waitInHost(ctx, request)
	if errors.Is(err, errGone) {
		reply, err = s.waitInEnded(request)
	}
	reply.Cursor = shortenCursor(s.Dir, reply.Cursor)
	return reply, err
}

// waitInHost reads from the log what the host no longer has in memory.
func (s Session) waitInHost(ctx context.Context, request wire.WaitRequest) (reply wire.WaitReply, err error) {
	path := "/wait"
	if request.Since != "" || request.New {
		path = "/later"
	}
	deadline := time.Now().Add(request.Timeout())
	err = s.callLong(ctx, request.Timeout(), path, request, &reply)
	for wire.CodeOf(err) == wire.CodeNotInMemory {
		var screen *vt.Terminal
		reply, screen, err = s.searchLog(request)
		if err != nil || reply.Reason == wire.ReasonMatched {
			return reply, err
		}
		rest := text.CursorAt(screen).String()
		request.SkipMissing = rest == request.Since || time.Now().After(deadline) // the log has stopped, or cannot keep up
		request.Since = rest
		request.TimeoutMS = max(time.Until(deadline).Milliseconds(), 1)
		err = s.callLong(ctx, request.Timeout(), path, request, &reply)
	}
	if wire.CodeOf(err) == wire.CodeUnsupported {
		return reply, wire.Errorf(wire.CodeUnsupported, "the host of %s is of an older version, which cannot wait for later output alone: "+
			"give it a new one with `localterm revive %[1]s --restart`", s.ID())
	}
	if reply.Reason == wire.ReasonMatched && reply.Cursor == "" {
		reply.Match = lastMatchingRow(request.Pattern, reply.Screen) // an older host does not say
	}
	reply.Reason = s.exitedOrLost(reply.Reason)
	return reply, err
}

func lastMatchingRow(pattern, screen string) (match string) {
	compiled, err := regexp.Compile(pattern)
	for row := range strings.SplitSeq(screen, "\n") {
		if err == nil && compiled.MatchString(row) {
			match = row
		}
	}
	return match
}

func (s Session) waitInEnded(request wire.WaitRequest) (reply wire.WaitReply, err error) {
	meta, err := s.Record()
	if err != nil {
		return reply, err
	}
	reply, _, err = s.searchLog(request)
	reply.ExitCode = meta.ExitCode
	if reply.Reason == "" {
		reply.Reason = endReason(meta)
	}
	return reply, err
}

// searchLog answers a wait from the log. The reply has a reason only if there is a match.
func (s Session) searchLog(request wire.WaitRequest) (reply wire.WaitReply, screen *vt.Terminal, err error) {
	meta, err := s.Record()
	if err != nil {
		return reply, nil, err
	}
	pattern, err := CompileRegex(request.Pattern)
	if err != nil {
		return reply, nil, err
	}
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return reply, nil, err
	}
	defer log.Close()
	var finder *text.Finder
	if request.Since == "" {
		screen, err = log.Replay(log.RecentLine(), nil)
	} else {
		since, _ := text.ParseCursor(request.Since) // Wait has written it
		finder = text.FindSince(pattern, since, meta.FirstLine)
		screen, err = log.Replay(min(finder.From(), log.RecentLine()), finder.Row)
	}
	if err != nil {
		return reply, nil, err
	}
	reply.Screen = text.Pane(screen.Screen(), false)
	if request.Pattern == "" || request.New {
		return reply, screen, nil
	}
	if finder == nil {
		finder = text.FindOnScreen(pattern, screen, meta.FirstLine)
	}
	finder.Look(screen)
	if match := finder.Found(); match != nil {
		reply.Reason = wire.ReasonMatched
		reply.Match = match.Line
		reply.Cursor = match.After.String()
	}
	return reply, screen, nil
}
