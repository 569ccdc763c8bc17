package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"localterm/host/keys"
	"localterm/host/text"
	"localterm/host/wire"
)

// Rows is the screen and history as styled rows. An ended session's come from its log.
func (s Session) Rows(ctx context.Context, request wire.RowsRequest) (reply wire.RowsReply, err error) {
	err = s.call(ctx, answerTimeout, "/rows", request, &reply)
	if !errors.Is(err, errGone) {
		return reply, err
	}
	screen, err := s.Screen(ctx, wire.MaxRowsPerRequest*10)
	if err != nil {
		return reply, err
	}
	return text.Rows(screen, request), nil
}

// AwaitChange waits until there is output past mark, or the screen was resized. ended is true once no host runs the session.
func (s Session) AwaitChange(ctx context.Context, mark wire.Mark) (ended bool, err error) {
	err = s.call(ctx, 0, "/changes", wire.ChangesRequest{Output: &mark.Output, Resizes: &mark.Resizes}, &wire.Mark{})
	if errors.Is(err, errGone) {
		return true, nil
	}
	return false, err
}

// Attend counts as a client of the session until ctx or the session ends.
func (s Session) Attend(ctx context.Context) {
	_ = s.call(ctx, 0, "/attend", nil, &struct{}{}) // however it ends, the visit is over
}

// HoldSize gives the session a size until ctx or the session ends.
func (s Session) HoldSize(ctx context.Context, size wire.Size) error {
	return s.refuseEnded(s.call(ctx, 0, "/fit", size, &struct{}{}))
}

// PressAsPerson is Press for one key on a person's keyboard. Whatever comes with the same retryKey is typed once.
func (s Session) PressAsPerson(ctx context.Context, name, retryKey string) (queued bool, err error) {
	if err := wire.CheckKeys(name); err != nil {
		return false, err
	}
	screen, err := s.liveScreen(ctx)
	if err != nil {
		return false, err
	}
	input := wire.Input{Data: slices.Concat(keys.Named(name, screen.Modes())...), Key: retryKey}
	return s.Send(ctx, wire.SendRequest{Input: input, Person: true, Press: name})
}

// FollowEvents gives handle the host's events after number after, until the connection or ctx ends.
func (s Session) FollowEvents(ctx context.Context, after int64, handle func(wire.Event)) error {
	conn, err := s.Dir.Dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	response, err := exchange(conn, bufio.NewReaderSize(conn, 1024), "/events", wire.EventsRequest{After: after})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	lines := json.NewDecoder(response.Body)
	for {
		var event wire.Event
		if err := lines.Decode(&event); err != nil {
			return err
		}
		handle(event)
	}
}
