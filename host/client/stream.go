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
	"strconv"
	"time"

	"localterm/host/wire"
	"localterm/registry"
)

// A Stream is a live view of a session, and a keyboard to it. One goroutine may read while others write.
type Stream struct {
	session Session
	conn    net.Conn
	frames  *bufio.Reader
}

// An Update is one step of a Stream: a snapshot, more output, a count of input, or the end.
type Update struct {
	Size  *wire.Size // set for a snapshot
	Whole bool       // the snapshot has the history that Repaint asked for
	Data  []byte
	Taken *int64 // only for a request with a Typist, and never from a host of 0.1
	Ended *registry.Meta
}

// Stream connects to a running session. Its first update, but for a Typist's count, is a snapshot.
func (s Session) Stream(request wire.StreamRequest) (*Stream, error) {
	stream, err := s.openStream(request)
	if err == nil {
		return stream, nil
	}
	if !s.Dir.Alive() {
		return nil, s.refuseEnded(errGone)
	}
	return nil, wire.Errorf(wire.CodeUnresponsive, "the host of %s does not answer: %v", s.ID(), err)
}

func (s Session) openStream(request wire.StreamRequest) (*Stream, error) {
	conn, err := s.Dir.Dial()
	if err != nil {
		return nil, err
	}
	frames := bufio.NewReaderSize(conn, 32<<10)
	_ = conn.SetDeadline(time.Now().Add(answerTimeout)) // a closed connection fails the exchange too

	_, err = exchange(conn, frames, "/stream", request) //nolint:bodyclose // the connection is the body
	if err == nil {
		err = conn.SetDeadline(time.Time{})
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &Stream{session: s, conn: conn, frames: frames}, nil
}

// Next waits for the next update.
func (s *Stream) Next() (Update, error) { return s.NextInto(nil) }

// NextInto is Next, whose Data uses buffer if it fits.
func (s *Stream) NextInto(buffer []byte) (Update, error) {
	for {
		kind, payload, err := wire.ReadFrameInto(s.frames, buffer)
		switch {
		case err != nil:
			return s.broken(err)
		case kind == wire.FrameSnapshot, kind == wire.FrameWhole:
			size, data := wire.CutSize(payload)
			return Update{Size: &size, Whole: kind == wire.FrameWhole, Data: data}, size.Check()
		case kind == wire.FrameOutput:
			return Update{Data: payload}, nil
		case kind == wire.FrameTaken:
			taken, err := strconv.ParseInt(string(payload), 10, 64)
			return Update{Taken: &taken}, err
		case kind == wire.FrameExit:
			var meta registry.Meta
			return Update{Ended: &meta}, json.Unmarshal(payload, &meta)
		}
	}
}

// broken reports a read error as the session's end if the host has died, and otherwise as a broken connection.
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
	_, err := os.Lstat(link)
	if err != nil || socket == link || !filepath.IsAbs(socket) {
		return nil //nolint:nilerr // no link means that the program has no agent to keep
	}
	fresh := link + "." + registry.NewToken()
	if err := os.Symlink(socket, fresh); err != nil {
		return err
	}
	return os.Rename(fresh, link)
}
