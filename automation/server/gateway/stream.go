package gateway

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"localterm/automation/server/route"
	"localterm/host/bus"
	"localterm/registry"
)

const (
	streamPath   = "/v1/stream"
	terminalPath = "/v1/terminal"
	ndjson       = "application/x-ndjson"

	maxStreamCommands = 256
	// writeTimeout is how long a client may leave a write unread before it is dropped.
	writeTimeout = time.Minute
)

// allowDuplex lets a two-way route answer while its body still comes. release ends whatever then reads the body.
func allowDuplex(w http.ResponseWriter, r *http.Request) (release func()) {
	if r.URL.Path != streamPath && r.URL.Path != terminalPath {
		return func() {}
	}
	if strings.EqualFold(r.Header.Get("Expect"), "100-continue") { // or curl would take the reply for a refusal of the body
		w.WriteHeader(http.StatusContinue)
	}
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex() // HTTP/1 has it, and nothing else is served
	w.Header().Set("Connection", "close")
	return func() { _ = control.SetReadDeadline(time.Now()) } // a closed connection has no reader
}

// A stream is one long reply, and the work that feeds it.
type stream struct {
	id      string
	request *http.Request
	ctx     context.Context
	end     context.CancelFunc
	events  *bus.Subscription
	working sync.WaitGroup

	mu sync.Mutex // keeps each write whole
	w  http.ResponseWriter
}

func (g *Gateway) streaming(mediaType string, serve func(*stream)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		select {
		case g.streams <- struct{}{}:
			defer func() { <-g.streams }()
		default:
			return refuse(http.StatusServiceUnavailable, "%d streams are open, which is the limit: close one first", maxStreams)
		}
		s := &stream{id: registry.NewToken(), request: r, w: w, events: g.feed.events.Subscribe()}
		s.ctx, s.end = context.WithCancel(r.Context())
		w.Header().Set("Content-Type", mediaType)
		s.write(nil)
		serve(s)
		s.end()
		if r.Method == http.MethodPost {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now()) // ends the reader of the body
		}
		s.working.Wait()
		return nil
	}
}

// write ends the stream if its client has left or stalled.
func (s *stream) write(data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	control := http.NewResponseController(s.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // a closed connection fails the write too
	if _, err := s.w.Write(data); err != nil || control.Flush() != nil {
		s.end()
	}
}

// listen has read take the body. A client may finish that and go on reading; one that breaks it has left.
func (s *stream) listen(read func(body io.Reader)) {
	s.working.Go(func() {
		read(s.request.Body)
		if _, err := io.Copy(io.Discard, s.request.Body); err != nil {
			s.end()
		}
	})
}

// nextPayload waits for the next event on the bus. It gives nil for a host's event, and once the stream has ended.
func (s *stream) nextPayload() any {
	next, err := s.events.Next(s.ctx)
	if errors.Is(err, bus.ErrMissed) {
		return eventsMissed{}
	}
	return next.Payload
}

// streamEvents starts with a snapshot, and sends another wherever events were lost.
func (g *Gateway) streamEvents(s *stream) {
	g.sendSnapshot(s)
	for s.ctx.Err() == nil {
		switch payload := s.nextPayload().(type) {
		case eventsMissed:
			g.sendSnapshot(s)
		case event:
			s.write(payload.line())
		case terminalSpawned:
			s.write(payload.event.line())
		case commandRefused:
			if payload.stream != s.id {
				continue
			}
			s.write(payload.event.line())
			if payload.endsStream {
				return
			}
		}
	}
}

func (g *Gateway) sendSnapshot(s *stream) {
	snapshot := readState(s.ctx, g.Manager).snapshot()
	s.write(snapshot.line())
}

func (g *Gateway) streamCommands(s *stream) {
	s.listen(func(body io.Reader) { g.readCommands(s, body) })
	g.streamEvents(s)
}

// readCommands runs one command a line. Refusals go over the bus like outcomes, which keeps the two in order.
func (g *Gateway) readCommands(s *stream, body io.Reader) {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxBodyBytes)
	count := 0
	for lines.Scan() && s.ctx.Err() == nil {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		parsed, err := parseCommand(lines.Bytes())
		count++
		if count > maxStreamCommands {
			err = fmt.Errorf("a stream takes %d commands: connect again for more", maxStreamCommands)
			g.feed.events.Announce(commandRefused{event: parsed.failed(err), stream: s.id, endsStream: true})
			return
		}
		if err != nil {
			g.feed.events.Announce(commandRefused{event: parsed.failed(err), stream: s.id})
			continue
		}
		_, _ = g.execute(s.ctx, parsed, route.OwnOrigin(s.request)) // it publishes the outcome itself
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		err := fmt.Errorf("a command is over the limit of %d MiB", maxBodyBytes>>20)
		g.feed.events.Announce(commandRefused{event: parsedCommand{}.failed(err), stream: s.id, endsStream: true})
	}
}
