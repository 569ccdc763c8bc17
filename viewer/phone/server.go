// Package phone serves the page on which a person watches a session, types into it and messages its agent.
//
// The websocket pushes what changes. What a person does is a POST with a key of the page's making, so that it can be retried.
package phone

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/inbox"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; manifest-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Server holds what all listeners share. It works only while a request is under way.
type Server struct {
	home   registry.Home
	events *bus.Bus
	tokens tokenIndex
	assets func() map[string]asset

	mu        sync.Mutex
	feeds     map[registry.Dir]*feed
	lastLines map[ending]string
}

// New makes a server for the sessions of home.
func New(home registry.Home, events *bus.Bus) *Server {
	return &Server{home: home, events: events, tokens: tokenIndex{home: home}, assets: sync.OnceValue(loadAssets), feeds: map[registry.Dir]*feed{}}
}

// HideFromWatchers adds to the sessions' own tokens those that sources give. Call it before the first request.
func (s *Server) HideFromWatchers(sources ...func() []string) { s.tokens.others = sources }

// Handler serves everything under /view/ and /kill/ to whoever has a session's token.
// A session that admit refuses does not exist there.
func (s *Server) Handler(admit func(registry.Meta) bool) http.Handler {
	sessions := http.NewServeMux()
	add := func(pattern string, needs role, serve func(http.ResponseWriter, *http.Request, access) error) {
		sessions.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			a, err := s.authorize(r.Context(), r.PathValue("token"), admit)
			if err == nil && a.role < needs {
				err = errWatchOnly
			}
			if err == nil {
				err = serve(w, r, a)
			}
			if err != nil {
				refuse(w, r, err)
			}
		})
	}
	add("GET /view/{token}", watcher, s.servePage)
	add("GET /view/{token}/manifest.json", watcher, s.serveManifest)
	add("GET /view/{token}/socket", watcher, s.serveSocket)
	add("GET /view/{token}/history", watcher, s.serveHistory)
	add("POST /view/{token}/input", controller, serveInput)
	add("POST /view/{token}/message", controller, serveMessage)
	add("POST /view/{token}/answer", controller, serveAnswer)
	add("POST /view/{token}/seen", controller, serveSeen)
	add("POST /view/{token}/upload", controller, serveUpload)
	add("GET /kill/{token}", controller, serveKillQuestion)
	add("POST /kill/{token}", controller, serveKill)

	all := http.NewServeMux()
	all.HandleFunc("GET "+assetsPath+"{name}", func(w http.ResponseWriter, r *http.Request) { s.serveAsset(w, r, r.PathValue("name")) })
	all.Handle("/", sessions)
	return withPolicy(all)
}

// ListHandler serves the list of all sessions, at / and /sessions.json, and starts new ones at /sessions/new.
// It is for the owner alone. Its page needs Handler on the same origin.
func (s *Server) ListHandler(agents Agents) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { s.serveAsset(w, r, "list.html") })
	mux.HandleFunc("GET /sessions.json", s.serveList)
	start := starter{s.home, agents}
	mux.HandleFunc("GET /sessions/new", start.serveRecent)
	mux.HandleFunc("POST /sessions/new", start.serveStart)
	return withPolicy(mux)
}

func withPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Robots-Tag", "noindex")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

var (
	errNoSession = errors.New("this link leads to no session: it was replaced, the session was removed, or it is not shared with you")
	errWatchOnly = errors.New("this link can only watch")
)

// refuse answers with an error. The page retries those from 500 up.
func refuse(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusInternalServerError
	code := wire.CodeOf(err)
	switch {
	case errors.Is(err, errNoSession), errors.Is(err, registry.ErrNoSession):
		status = http.StatusNotFound
		code = "not_found"
		err = errNoSession
	case errors.Is(err, errWatchOnly):
		status = http.StatusForbidden
		code = "watch_only"
	case errors.Is(err, inbox.ErrRefused), code == wire.CodeInvalid:
		status = http.StatusBadRequest
		code = wire.CodeInvalid
	case code == wire.CodeTooLarge:
		status = http.StatusRequestEntityTooLarge
	case errors.Is(err, inbox.ErrClosed), code == wire.CodeQuestionGone:
		status = http.StatusConflict
		code = wire.CodeQuestionGone
	case code == wire.CodeExited, code == wire.CodeBusy, code == wire.CodeUnsupported:
		status = http.StatusConflict
	case code == "":
		code = wire.CodeInternal
	}
	if wantsPage(r) {
		writeNotice(w, status, "Can’t open this", err.Error(), "")
		return
	}
	writeJSON(w, status, wire.Error{Code: code, Message: err.Error()})
}

func wantsPage(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), "text/html") }

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the caller may have hung up
}

// pause returns false if ctx ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
