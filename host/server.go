package host

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"

	"localterm/host/procs"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
)

// maxBodyBytes leaves room for the longest text with every byte escaped.
const maxBodyBytes = 6*wire.MaxTextBytes + 1<<20

type empty struct{}

// serve answers on host.sock. Only the owner can reach it, as the session's folder is 0700.
func (h *Host) serve(listener net.Listener) {
	routes := map[string]http.HandlerFunc{
		"/status":    route(h, func(context.Context, empty) (wire.Status, error) { return h.status(), nil }),
		"/send":      route(h, h.send),
		"/wait-idle": route(h, h.driver.WaitIdle),
		"/turn":      route(h, h.turn),
		"/continue":  route(h, h.continueTurn),
		"/answer":    route(h, h.answer),
		"/press":     route(h, h.turn),
		"/question":  route(h, h.waitForQuestion),
		"/lines":     route(h, h.lines),
		"/changes":   route(h, h.changes),
		"/inbox":     route(h, h.inboxChanged),
		"/kill":      route(h, h.killAndWait),
		"/exec":      route(h, h.exec),
		"/wait":      route(h, h.driver.Wait),
		"/later":     route(h, h.driver.Wait),
		"/screen":    route(h, h.snapshot),
		"/update":    route(h, h.update),
		"/rows":      route(h, h.rows),
		"/attend":    route(h, h.holdPresence),
		"/fit":       route(h, h.holdSize),
		"/inject":    route(h, h.inject),
		"/hook":      route(h, h.agentHook),
		"/events":    h.serveEvents,
		"/stream":    h.serveStream,
	}
	server := http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			defer h.locked(func() { h.recordActivity(requestCost + int(max(r.ContentLength, 0))) })
			handler, known := routes[r.URL.Path]
			switch {
			case !known:
				writeReply(w, nil, wire.Errorf(wire.CodeUnsupported, "this host has no route %s", r.URL.Path))
			case r.Method != http.MethodPost && r.URL.Path != "/status":
				writeReply(w, nil, wire.Errorf(wire.CodeInvalid, "%s takes a POST", r.URL.Path))
			default:
				handler(w, r)
			}
		}),
		ConnContext: withConnection,
		ConnState: func(_ net.Conn, state http.ConnState) {
			defer h.locked(func() { h.recordActivity(0) }) // a stream's handler does not return for long
			switch state {
			case http.StateNew:
				h.callers.Add(1)
			case http.StateClosed: // serveStream counts its own down
				h.callers.Add(-1)
			}
		},
	}
	_ = server.Serve(listener) // it ends when the listener is closed
}

// route makes a handler of a function from request to reply.
func route[Request, Reply any](h *Host, answer func(context.Context, Request) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := readRequest(w, r, &request); err != nil {
			writeReply(w, nil, err)
			return
		}
		reply, err := recoverPanicFrom(func() (Reply, error) { return answer(r.Context(), request) })
		h.replies.Add(1)
		defer h.replies.Add(-1)
		writeReply(w, reply, err)
	}
}

func readRequest(w http.ResponseWriter, r *http.Request, request any) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err == nil && len(body) > 0 {
		err = json.Unmarshal(body, request)
	}
	if err != nil {
		return wire.Errorf(wire.CodeInvalid, "read the request: %v", err)
	}
	return nil
}

func writeReply(w http.ResponseWriter, reply any, err error) {
	status := http.StatusOK
	if err != nil {
		refusal, ok := errors.AsType[*wire.Error](err)
		if !ok {
			refusal = &wire.Error{Code: wire.CodeInternal, Message: err.Error()}
		}
		status = http.StatusBadRequest
		reply = refusal
	}
	body, _ := json.Marshal(reply) // the wire types always encode
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // the caller may have hung up
}

func (h *Host) lines(_ context.Context, request wire.LinesRequest) (wire.Page, error) {
	h.driver.AwaitExecShown()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.drain()
	from := h.screen.CursorLine() - int64(request.Last)
	if request.Since != nil {
		from = *request.Since
	}
	page := text.Page(h.screen, min(from, h.screen.TopLine()))
	page.Mark = h.progress
	h.recordActivity(64 * len(page.Lines))
	return page, nil
}

// changes waits until the session has passed a mark, or has ended.
func (h *Host) changes(ctx context.Context, request wire.ChangesRequest) (wire.Mark, error) {
	for {
		var mark wire.Mark
		var exited bool
		var changed <-chan struct{}
		h.locked(func() {
			mark = h.progress
			exited = h.exited()
			changed = h.nextChange()
		})
		if exited || request.Passed(mark) {
			return mark, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return mark, ctx.Err()
		}
	}
}

func (h *Host) rows(_ context.Context, request wire.RowsRequest) (wire.RowsReply, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	reply := text.Rows(h.screen, request)
	reply.Mark = h.progress
	h.recordActivity(64 * reply.Cols * reply.Rows)
	return reply, nil
}

func (h *Host) snapshot(_ context.Context, request wire.ScreenRequest) (reply wire.Screen, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.drain()
	reply.Cols, reply.Rows = h.screen.Size()
	reply.Snapshot = h.screen.Snapshot(request.History)
	reply.Cut = text.PaneIsCut(h.screen, request.History)
	h.recordActivity(8 * len(reply.Snapshot))
	return reply, nil
}

// inboxChanged is how whoever wrote the inbox wakes those who watch it.
func (h *Host) inboxChanged(_ context.Context, change wire.InboxChange) (empty, error) {
	h.locked(func() {
		h.progress.Inbox++
		h.announce(wire.Event{Type: wire.EventInbox, Change: change.Change, MessageID: change.ID})
	})
	return empty{}, nil
}

func (h *Host) killAndWait(_ context.Context, request wire.KillRequest) (wire.KillReply, error) {
	h.killFor(registry.ReasonKilled, request.Cause)
	<-h.running.Done()
	return wire.KillReply{Status: h.status(), Orphans: procs.Children(os.Getpid())}, nil
}
