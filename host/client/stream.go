package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"localterm/host/direct"
	"localterm/host/wire"
	"localterm/registry"
)

// A Stream is a live view of a session, and a keyboard to it. One goroutine may read while others write.
type Stream struct {
	session Session
	conn    net.Conn
	frames  *bufio.Reader
}

// An Update is one step of a Stream: a snapshot, more output, or the end.
type Update struct {
	Size  *wire.Size // set for a snapshot
	Whole bool       // the snapshot has the history that Repaint asked for
	Data  []byte
	Ended *registry.Meta
}

// Stream connects to a running session. Its first update is a snapshot.
func (s Session) Stream(request wire.StreamRequest) (*Stream, error) {
	stream := &Stream{session: s}
	var err error
	stream.conn, err = s.Dir.Dial()
	if err == nil {
		stream.conn = direct.Conn(stream.conn)
		stream.frames = bufio.NewReaderSize(stream.conn, 32<<10)
		_ = stream.conn.SetDeadline(time.Now().Add(answerTimeout))                         // a closed connection fails the exchange too
		if _, err = exchange(stream.conn, stream.frames, "/stream", request); err == nil { //nolint:bodyclose // the connection is the body
			return stream, stream.conn.SetDeadline(time.Time{})
		}
		stream.Close()
	}
	if !s.Dir.Alive() {
		return nil, s.refuseEnded(errGone)
	}
	return nil, wire.Errorf(wire.CodeUnresponsive, "the host of %s does not answer: %v", s.ID(), err)
}

// Next waits for the next update.
func (s *Stream) Next() (Update, error) { return s.NextInto(nil) }

// NextInto is Next, whose Data lies in room if it fits.
func (s *Stream) NextInto(room []byte) (Update, error) {
	for {
		kind, payload, err := wire.ReadFrameInto(s.frames, room)
		switch {
		case err != nil:
			return s.broken(err)
		case kind == wire.FrameSnapshot, kind == wire.FrameWhole:
			size, data := wire.CutSize(payload)
			return Update{Size: &size, Whole: kind == wire.FrameWhole, Data: data}, size.Check()
		case kind == wire.FrameOutput:
			return Update{Data: payload}, nil
		case kind == wire.FrameExit:
			var meta registry.Meta
			return Update{Ended: &meta}, json.Unmarshal(payload, &meta)
		}
	}
}

// broken tells a host that has died from a connection that has.
func (s *Stream) broken(err error) (Update, error) {
	ctx, cancel := context.WithTimeout(context.Background(), statusTimeout)
	defer cancel()
	if !errors.Is(err, net.ErrClosed) && s.session.Dir.AwaitEnd(ctx) == nil {
		meta, err := s.session.Record()
		return Update{Ended: &meta}, err
	}
	return Update{}, fmt.Errorf("the connection to session %s broke: %w", s.session.ID(), err)
}

// Type sends a person's keys.
func (s *Stream) Type(keys []byte) error { return wire.WriteFrame(s.conn, wire.FrameInput, keys) }

// Resize reports the viewer's new size.
func (s *Stream) Resize(size wire.Size) error {
	return wire.WriteFrame(s.conn, wire.FrameResize, size.Bytes())
}

// Repaint asks for a snapshot in place of the output that the host has not sent yet.
func (s *Stream) Repaint(withHistory bool) error {
	if withHistory {
		return wire.WriteFrame(s.conn, wire.FrameRepaint, []byte{1})
	}
	return wire.WriteFrame(s.conn, wire.FrameRepaint, nil)
}

// Close detaches.
func (s *Stream) Close() { s.conn.Close() }

// LendAgent points the session's SSH_AUTH_SOCK, if it has one, at the agent behind socket.
func (s Session) LendAgent(socket string) error {
	link := s.Dir.Path(registry.AgentLinkFile)
	if _, err := os.Lstat(link); err != nil || socket == link || !filepath.IsAbs(socket) {
		return nil //nolint:nilerr // no link means that the program has no agent to keep
	}
	fresh := link + "." + registry.NewToken()
	if err := os.Symlink(socket, fresh); err != nil {
		return err
	}
	return os.Rename(fresh, link)
}
