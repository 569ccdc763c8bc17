package gateway

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

// Rows of history in a snapshot, and at most in a scrollback frame.
const (
	snapshotRows   = 1000
	scrollbackRows = 10_000
)

// terminals is one stream's view of all running terminals. Each has a connection to its host,
// which skips output for a reader that falls behind, and gives it a fresh snapshot instead.
type terminals struct {
	*Gateway
	*stream

	attaching sync.Mutex // guards attached
	attached  map[int64]*terminal
}

type terminal struct {
	session   client.Session
	host      *client.Stream
	startedAt int64         // tells a revived terminal from the run before it
	seq       atomic.Uint64 // of its last output frame on this stream
}

func (g *Gateway) streamTerminals(s *stream) {
	all := &terminals{Gateway: g, stream: s, attached: map[int64]*terminal{}}
	all.attachAll()
	s.listen(all.readFrames)
	for s.ctx.Err() == nil {
		switch payload := s.nextPayload().(type) {
		case eventsMissed:
			all.attachAll()
		case terminalSpawned:
			meta, _ := g.Agents.Home.Dir(payload.session).Meta() // one that is gone is no terminal
			all.attachIfTerminal(meta)
		}
	}
}

func (all *terminals) attachAll() {
	metas, _ := all.Agents.Home.Running() // those that can be read
	for _, meta := range metas {
		all.attachIfTerminal(meta)
	}
}

// attachIfTerminal attaches a session if it is a running terminal. A host that does not answer holds up no other.
func (all *terminals) attachIfTerminal(meta registry.Meta) {
	if meta.Spawn != nil && meta.Status == registry.Running {
		all.working.Go(func() {
			if _, err := all.attach(meta); wire.CodeOf(err) == wire.CodeUnresponsive {
				all.write(serverFrame(frameNoResync, meta.Spawn.Terminal, 0, nil))
			}
		})
	}
}

func (all *terminals) attach(meta registry.Meta) (*terminal, error) {
	session := client.Session{Dir: all.Agents.Home.Dir(meta.ID)}
	number := meta.Spawn.Terminal
	host, err := session.Stream(wire.StreamRequest{History: snapshotRows})
	if err != nil {
		return nil, err
	}
	all.attaching.Lock()
	defer all.attaching.Unlock()
	if t := all.attached[number]; t != nil && t.startedAt == meta.StartedAt {
		host.Close()
		return t, nil
	}
	t := &terminal{session: session, host: host, startedAt: meta.StartedAt}
	all.attached[number] = t
	all.working.Go(func() { all.relay(number, t) })
	return t, nil
}

func (all *terminals) relay(number int64, t *terminal) {
	defer t.host.Close()
	defer context.AfterFunc(all.ctx, t.host.Close)()
	for paint := frameSnapshot; ; paint = frameResync {
		update, err := t.host.Next()
		if err != nil || update.Ended != nil {
			break
		}
		if update.Size != nil { // what does not fit one frame follows as output
			head := update.Data[:min(len(update.Data), maxPayloadBytes)]
			all.write(serverFrame(paint, number, t.seq.Load(), head))
			update.Data = update.Data[len(head):]
		}
		for piece := range slices.Chunk(update.Data, maxPayloadBytes) {
			all.write(serverFrame(frameOutput, number, t.seq.Add(1), piece))
		}
	}
	all.attaching.Lock()
	defer all.attaching.Unlock()
	if all.attached[number] == t {
		delete(all.attached, number)
	}
}

// find also gives a terminal that is too new to have been attached.
func (all *terminals) find(number int64) (*terminal, error) {
	all.attaching.Lock()
	t := all.attached[number]
	all.attaching.Unlock()
	if t != nil {
		return t, nil
	}
	running, err := byNumber(all.ctx, all.Agents, number)
	if err != nil {
		return nil, err
	}
	return all.attach(running.Meta)
}

// readFrames reports failures as events, since no frame carries an error.
func (all *terminals) readFrames(body io.Reader) {
	reject := func(f clientFrame, err error) {
		all.feed.publish(event{"TerminalInputRejected": {"terminal_id": f.terminal, "session_key": nil, "message": err.Error()}})
	}
	frames := bufio.NewReader(body)
	for {
		f, err := readClientFrame(frames)
		if errors.Is(err, io.EOF) || all.ctx.Err() != nil {
			return
		} else if err != nil {
			reject(f, fmt.Errorf("%w; the rest of this stream's input is ignored", err))
			return
		}
		err = all.handleFrame(f)
		expectsFrame := f.kind == requestResync || f.kind == requestScrollback
		if err != nil && expectsFrame {
			all.write(serverFrame(frameNoResync, f.terminal, 0, nil))
		} else if err != nil {
			reject(f, err)
		}
	}
}

func (all *terminals) handleFrame(f clientFrame) error {
	t, err := all.find(f.terminal)
	if err != nil {
		return err
	}
	switch f.kind {
	case requestWrite:
		return t.host.Type(f.payload[1:])
	case requestResize:
		size, _ := wire.CutSize(f.payload)
		if err := size.Check(); err != nil {
			return err
		}
		return t.host.Resize(size)
	case requestResync:
		return t.host.Repaint(true)
	case requestClose:
		_, err := t.session.Kill(all.ctx)
		return err
	}
	return all.sendScrollback(f.terminal, t)
}

// sendScrollback sends the screen with as much history as one frame holds.
func (all *terminals) sendScrollback(number int64, t *terminal) error {
	screen, err := t.session.Screen(all.ctx, scrollbackRows)
	if err != nil {
		return err
	}
	for rows := scrollbackRows; rows > 0; rows /= 2 {
		if data := screen.Snapshot(rows); len(data) <= maxPayloadBytes {
			all.write(serverFrame(frameScrollback, number, t.seq.Load(), data))
			return nil
		}
	}
	return errors.New("the screen does not fit a frame")
}
