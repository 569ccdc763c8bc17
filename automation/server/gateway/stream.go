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
	// stalledReader is how long a client may leave a write unread before it is dropped.
	stalledReader = time.Minute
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
	entries *bus.Subscription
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
		s := &stream{id: registry.NewToken(), request: r, w: w, entries: g.feed.entries.Subscribe()}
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
	_ = control.SetWriteDeadline(time.Now().Add(stalledReader)) // a closed connection fails the write too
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

// streamEvents starts again from a snapshot wherever events were lost.
func (g *Gateway) streamEvents(s *stream) {
	for e, err := entry(entryMissed, ""), error(nil); s.ctx.Err() == nil; e, err = s.entries.Next(s.ctx) {
		switch {
		case errors.Is(err, bus.ErrMissed), e.Type == entryMissed:
			s.write([]byte(survey(s.ctx, g.Manager).snapshot().line()))
		case e.Owner != "" && e.Owner != s.id:
		case e.Type == entryEnd:
			s.write([]byte(e.Text))
			return
		default:
			s.write([]byte(e.Text))
		}
	}
}

func (g *Gateway) streamCommands(s *stream) {
	s.listen(func(body io.Reader) { g.readCommands(s, body) })
	g.streamEvents(s)
}

func (g *Gateway) readCommands(s *stream, body io.Reader) {
	// Refusals take the same way as other events, which keeps them in order.
	tell := func(kind string, o order, err error) {
		refused := entry(kind, o.failed(err).line())
		refused.Owner = s.id
		g.feed.entries.Publish(refused)
	}
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxBodyBytes)
	for count := 0; lines.Scan() && s.ctx.Err() == nil; {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var sent envelope
		var o order
		err := decode(lines.Bytes(), &sent)
		if err == nil {
			o, err = sent.open()
		}
		count++
		if count > maxStreamCommands {
			tell(entryEnd, o, fmt.Errorf("a stream takes %d commands: connect again for more", maxStreamCommands))
			return
		} else if err != nil {
			tell(entryLine, o, err)
		} else {
			_, _ = g.execute(s.ctx, o, route.OwnOrigin(s.request)) // it tells the outcome itself
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		tell(entryEnd, order{}, fmt.Errorf("a command is over the limit of %d MiB", maxBodyBytes>>20))
	}
}
