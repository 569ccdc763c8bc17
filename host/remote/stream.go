package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

// A Stream is a client.Stream of a session on a remote. It outlives its links.
type Stream struct {
	remote Remote
	ctx    context.Context
	cancel context.CancelFunc

	// reading is held by Next, which has the link to itself, and by Close.
	reading sync.Mutex
	link    *link // nil between a drop and the next try
	first   *client.Update
	dropped time.Time
	notes   string // what the verb has printed on stderr before the last screen

	mu      sync.Mutex // guards the two below
	request Request
	// inputLink is the link once it has brought a screen. Keys typed blind are dropped, never saved up.
	inputLink *link
}

// Attach runs a command line of `attach` or `run --attach` there, for a terminal of this size.
func (r Remote) Attach(ctx context.Context, args []string, size wire.Size) (s *Stream, err error) {
	s = &Stream{remote: r, request: r.request(args)}
	s.request.Size = size
	s.ctx, s.cancel = context.WithCancel(ctx)
	var first client.Update
	s.link, err = r.dial(s.ctx)
	if err == nil {
		s.link.sendRequest(s.request)
		first, err = s.read()
	}
	s.first = &first
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Session is the id of the session.
func (s *Stream) Session() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.request.Session
}

// Notes is what the verb has printed on stderr before the first screen. It must be called before Next.
func (s *Stream) Notes() string { return s.notes }

// Next waits for the next update. A drop shows as a notice in the top row, and its end as a snapshot.
func (s *Stream) Next() (client.Update, error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if first := s.first; first != nil {
		s.first = nil
		return *first, nil
	}
	if s.link == nil {
		var err error
		s.link, err = s.remote.redial(s.ctx, backoff{since: s.dropped}, nil)
		if err != nil {
			return client.Update{}, err
		}
		s.mu.Lock()
		s.link.sendRequest(s.request)
		s.mu.Unlock()
	}
	update, err := s.read()
	if s.link != nil || s.ctx.Err() != nil {
		return update, err
	}
	notice := fmt.Sprintf("\x1b7\x1b[H\x1b[0;7m\x1b[2K[the link to %s dropped; reconnecting; Ctrl-] detaches]\x1b8", s.remote.Name)
	return client.Update{Data: []byte(notice)}, nil
}

// read returns the next update. If the link fails, it sets s.link to nil.
func (s *Stream) read() (client.Update, error) {
	var stderr strings.Builder
	for {
		kind, payload, err := wire.ReadFrame(s.link.frames)
		if err != nil {
			s.mu.Lock()
			if s.inputLink != nil {
				s.inputLink = nil
				s.dropped = time.Now()
			}
			s.mu.Unlock()
			if s.ctx.Err() == nil { // otherwise Close hangs up
				err = s.link.drop(err)
				s.link = nil
			}
			return client.Update{}, fmt.Errorf("the link to %s dropped (%w)", s.remote.Name, err)
		}
		switch kind {
		case wire.FrameSnapshot:
			size, data := wire.CutSize(payload)
			s.mu.Lock()
			s.inputLink = s.link
			s.mu.Unlock()
			s.notes = stderr.String()
			return client.Update{Size: &size, Data: data}, size.Check()
		case wire.FrameOutput:
			if s.inputLink != nil { // only this goroutine sets it
				return client.Update{Data: payload}, nil
			}
		case wire.FrameExit:
			var meta registry.Meta
			return client.Update{Ended: &meta}, json.Unmarshal(payload, &meta)
		case frameFound:
			s.mu.Lock()
			s.request.Session = string(payload)
			s.mu.Unlock()
		case frameStderr:
			stderr.Write(payload)
		case frameExit:
			return client.Update{}, errors.New(strings.TrimSpace(strings.Replace(stderr.String(), "error: ", "", 1)))
		}
	}
}

// Type sends a person's keys.
func (s *Stream) Type(keys []byte) error { return s.send(wire.FrameInput, keys) }

// Resize reports the viewer's new size.
func (s *Stream) Resize(size wire.Size) error {
	s.mu.Lock()
	s.request.Size = size
	s.mu.Unlock()
	return s.send(wire.FrameResize, size.Bytes())
}

func (s *Stream) send(kind byte, payload []byte) error {
	s.mu.Lock()
	l := s.inputLink
	s.mu.Unlock()
	if l == nil {
		return fmt.Errorf("there is no link to %s", s.remote.Name)
	}
	return l.send(kind, payload)
}

// Close detaches.
func (s *Stream) Close() {
	s.cancel()
	s.reading.Lock()
	defer s.reading.Unlock()
	if s.link != nil {
		s.link.hangUp()
	}
}

// Relay is the far end of a Stream. It returns when the session ends or the caller leaves.
func (c *Caller) Relay(ctx context.Context, stream *client.Stream) error {
	c.keyboard.Store(stream)
	defer context.AfterFunc(ctx, stream.Close)()
	for {
		update, err := stream.Next()
		switch {
		case err != nil:
		case update.Ended != nil:
			return c.Ended(*update.Ended)
		case update.Size != nil:
			err = c.send(wire.FrameSnapshot, append(update.Size.Bytes(), update.Data...))
		default:
			err = c.send(wire.FrameOutput, update.Data)
		}
		if err != nil {
			return err
		}
	}
}

// Ended tells a Stream how its session has ended.
func (c *Caller) Ended(meta registry.Meta) error {
	record, err := json.Marshal(meta)
	if err != nil {
		return err
	}
	return c.send(wire.FrameExit, record)
}
