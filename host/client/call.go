package client

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"localterm/host/wire"
)

// answerTimeout is how long a healthy host may take over what needs no waiting.
const answerTimeout = 5 * time.Second

// errGone means that no host runs the session, so its files are all there is.
var errGone = errors.New("the session's host is gone")

// errCutOff is errGone for a request that may have reached the host.
var errCutOff = fmt.Errorf("%w, and has not answered", errGone)

// call sends one request and waits up to limit (0 for no limit) for the reply. It tries again
// after a broken connection, which is safe since whatever types carries a key.
func (s Session) call(ctx context.Context, limit time.Duration, path string, request, reply any) error {
	callCtx := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		callCtx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	var err error
	var sentAt time.Time // of the first try that got a connection
	for pause := time.Millisecond; pause < time.Second && callCtx.Err() == nil; pause *= 2 {
		// A host that has been revived since does not know the key.
		if !sentAt.IsZero() && s.StartedAfter(sentAt) {
			return errCutOff
		}
		var conn net.Conn
		conn, err = s.Dir.Dial()
		if err == nil {
			sentAt = cmp.Or(sentAt, time.Now())
			err = callOnce(callCtx, conn, path, request, reply)
		}
		if err == nil || wire.CodeOf(err) != "" {
			return s.explainUnsupported(err)
		}
		alive := s.Dir.Alive()
		if !alive && sentAt.IsZero() {
			return errGone
		}
		if !alive {
			return errCutOff
		}
		select {
		case <-time.After(pause):
		case <-callCtx.Done():
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	meta, _ := s.Dir.Meta()
	if callCtx.Err() != nil {
		return s.errUnresponsive(meta.PID)
	}
	return wire.Errorf(wire.CodeUnresponsive, "the host of %s (pid %d) cannot be reached: %v", s.ID(), meta.PID, err)
}

func (s Session) errUnresponsive(pid int) error {
	return wire.Errorf(wire.CodeUnresponsive, "the host of %s does not answer (if it was stopped: kill -CONT %d)", s.ID(), pid)
}

// explainUnsupported names both versions when a host is too old for a request.
func (s Session) explainUnsupported(err error) error {
	if wire.CodeOf(err) != wire.CodeUnsupported {
		return err
	}
	meta, _ := s.Dir.Meta()
	return wire.Errorf(wire.CodeUnsupported, "the host of %s speaks protocol %d, and this needs %d: start a new session for it",
		s.ID(), meta.Protocol, wire.Protocol)
}

func callOnce(ctx context.Context, conn net.Conn, path string, request, reply any) error {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	response, err := exchange(conn, bufio.NewReader(conn), path, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(reply)
}

// exchange does one HTTP request by hand, as a Transport's goroutines would cost more than the whole call.
func exchange(conn net.Conn, reader *bufio.Reader, path string, request any) (*http.Response, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	head := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localterm\r\nConnection: close\r\nContent-Length: %d\r\n\r\n", path, len(body))
	if _, err := (&net.Buffers{head, body}).WriteTo(conn); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(reader, nil)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	defer response.Body.Close()
	refusal := &wire.Error{}
	if err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(refusal); err != nil {
		return nil, err
	}
	return nil, refusal
}
