package desktop

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/viewer/socket"
)

const (
	historyRows = 10000
	pieceBytes  = 32 << 10
	// window is how much a page may have been sent and not yet drawn. Pictures get more, as they cannot be repainted.
	window, pictureWindow = 128 << 10, 32 << 20
	// backlog is how much waiting output makes it quicker to repaint the screen than to send it all.
	backlog = 512 << 10
)

// A report is a text message to the page. Binary messages are output one way and keys the other.
type report struct {
	Type string `json:"type"`
	wire.Size
	Whole   bool   `json:"whole,omitempty"` // the screen that follows has its history
	Outcome string `json:"outcome,omitempty"`
}

// An inputReport tells a page that has named itself about its keys: "ready" follows the first screen, and "taken" each input.
type inputReport struct {
	Type string `json:"type"`
	// Taken counts the bytes that the host has had from this page, over all its connections. A host of 0.1 does not count.
	Taken *int64 `json:"taken,omitempty"`
	// StartedAt changes when the session is revived, and keys that waited were meant for another program.
	StartedAt int64 `json:"startedAt,omitempty"`
}

// A request is a text message from the page.
type request struct {
	wire.Size
	Drawn   int64 `json:"drawn"` // bytes, since it last said so
	Repaint bool  `json:"repaint"`
}

type terminal struct {
	conn     *socket.Conn
	typist   string
	undrawn  atomic.Int64
	progress chan struct{}
}

// RelayTerminal joins a page of this size to a session, until either leaves. An ended session gives its last screen.
func RelayTerminal(ctx context.Context, conn *socket.Conn, session client.Session, size wire.Size, typist string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t := &terminal{conn: conn, typist: typist, progress: make(chan struct{}, 1)}
	stream, err := session.Stream(wire.StreamRequest{History: historyRows, Size: size, Typist: typist})
	if err != nil && session.Dir.Alive() {
		return err
	}
	go func() {
		defer cancel()
		t.listen(ctx, stream)
	}()
	go t.sendHeartbeats(ctx)
	if err != nil {
		return t.replay(ctx, session)
	}
	context.AfterFunc(ctx, stream.Close)
	return t.follow(ctx, session, stream)
}

// listen never waits for output, so Ctrl-C gets through a flood. stream is nil after the session's end.
func (t *terminal) listen(ctx context.Context, stream *client.Stream) {
	for {
		data, isText, err := t.conn.Read(ctx)
		var asked request
		if err != nil || isText && json.Unmarshal(data, &asked) != nil {
			return
		}
		// A write to the host fails only on a broken stream, which its reader reports.
		switch {
		case asked.Drawn > 0:
			t.undrawn.Add(-asked.Drawn)
			select {
			case t.progress <- struct{}{}:
			default:
			}
		case stream == nil:
		case !isText:
			_ = stream.Type(data)
		case asked.Repaint:
			_ = stream.Repaint(true)
		case asked.Check() == nil:
			_ = stream.Resize(asked.Size)
		}
	}
}

func (t *terminal) sendHeartbeats(ctx context.Context) {
	for ticks := time.Tick(heartbeat); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			_ = writeJSON(ctx, t.conn, report{Type: "heartbeat"}) // listen notices a closed socket
		}
	}
}

func (t *terminal) follow(ctx context.Context, session client.Session, stream *client.Stream) error {
	whole := false    // the page has missed nothing
	skipping := false // it waits for a repaint
	painted := false
	var taken *int64
	for {
		update, err := stream.Next()
		switch {
		case err != nil:
		case update.Ended != nil && !whole:
			return t.replay(ctx, session)
		case update.Ended != nil:
			return t.end(ctx, *update.Ended)
		case update.Taken != nil && !painted:
			taken = update.Taken
		case update.Taken != nil:
			err = writeJSON(ctx, t.conn, inputReport{Type: "taken", Taken: update.Taken})
		case update.Size != nil && !painted:
			painted = true
			whole = true
			err = t.paint(ctx, *update.Size, whole, update.Data)
			if err == nil {
				err = t.reportReady(ctx, session, taken)
			}
		case update.Size != nil:
			whole = update.Whole
			skipping = false
			err = t.paint(ctx, *update.Size, whole, update.Data)
		case skipping:
		case len(update.Data) > backlog && !hasPicture(update.Data):
			whole = false
			skipping = true
			_ = stream.Repaint(false) // a host that has gone still has its last frame to be read
		default:
			err = t.send(ctx, update.Data)
		}
		if err != nil {
			return err
		}
	}
}

// reportReady comes after the screen, whose modes say how the page must encode keys.
func (t *terminal) reportReady(ctx context.Context, session client.Session, taken *int64) error {
	if t.typist == "" {
		return nil
	}
	meta, _ := session.Record() // a host puts a deleted one back, and typing must not wait for that
	return writeJSON(ctx, t.conn, inputReport{Type: "ready", Taken: taken, StartedAt: meta.StartedAt})
}

func hasPicture(output []byte) bool { return bytes.Contains(output, []byte("\x1b_G")) }

func (t *terminal) replay(ctx context.Context, session client.Session) error {
	status, err := session.Status(ctx)
	if err != nil {
		return err
	}
	screen, err := session.Screen(ctx, historyRows)
	if err != nil {
		return err
	}
	cols, rows := screen.Size()
	if err := t.paint(ctx, wire.Size{Cols: cols, Rows: rows}, true, screen.Snapshot(historyRows)); err != nil {
		return err
	}
	return t.end(ctx, status.Meta)
}

func (t *terminal) paint(ctx context.Context, size wire.Size, whole bool, snapshot []byte) error {
	if err := writeJSON(ctx, t.conn, report{Type: "screen", Size: size, Whole: whole}); err != nil {
		return err
	}
	return t.send(ctx, snapshot)
}

// end waits for the page to close the socket, so that nothing on its way there is lost.
func (t *terminal) end(ctx context.Context, meta registry.Meta) error {
	if err := writeJSON(ctx, t.conn, report{Type: "ended", Outcome: client.Outcome(meta)}); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (t *terminal) send(ctx context.Context, output []byte) error {
	limit := int64(window)
	if hasPicture(output) {
		limit = pictureWindow
	}
	for piece := range slices.Chunk(output, pieceBytes) {
		for t.undrawn.Load() >= limit {
			select {
			case <-t.progress:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		t.undrawn.Add(int64(len(piece)))
		if err := t.conn.WriteBinary(ctx, piece); err != nil {
			return err
		}
	}
	return nil
}
