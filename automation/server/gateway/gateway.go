// Package gateway is the /v1 dialect: workspaces, their agents, commands, and streams of events and
// of terminal bytes. The supervisor serves it; Front passes it on under a token of its own.
package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"localterm/automation/server/route"
	"localterm/automation/task/assign"
	"localterm/host/bus"
)

// Path is the start of every route.
const Path = "/v1/"

const (
	protocolVersion = 4
	versionHeader   = "x-localterm-protocol-version"

	maxBodyBytes   = 2 << 20
	maxDiscarded   = 256 << 20
	maxStreams     = 32
	requestTimeout = 5 * time.Minute
)

// Gateway serves the routes under Path, while Run runs.
type Gateway struct {
	assign.Manager
	feed    *feed
	streams chan struct{} // holds one value for each that is open
	routes  map[string]handler
}

type handler func(http.ResponseWriter, *http.Request) error

// New begins to follow the sessions' events.
func New(manager assign.Manager, events *bus.Bus) *Gateway {
	g := &Gateway{Manager: manager, feed: newFeed(manager, events), streams: make(chan struct{}, maxStreams)}
	g.routes = map[string]handler{
		"GET /v1/health":         withoutBody(health),
		"GET /v1/protocol":       withoutBody(protocol),
		"GET /v1/info":           withoutBody(g.info),
		"GET /v1/workspaces":     withoutBody(g.workspaces),
		"GET /v1/agents":         withoutBody(g.agents),
		"POST /v1/agents/output": withBody(g.output),
		"POST /v1/agents/inject": withBody(g.inject),
		"POST /v1/commands":      withBody(g.command),
		"GET /v1/events":         g.streaming(ndjson, g.streamEvents),
		"POST " + streamPath:     g.streaming(ndjson, g.streamCommands),
		"POST " + terminalPath:   g.streaming(terminalMediaType, g.streamTerminals),
	}
	return g
}

// Run feeds the streams until ctx ends.
func (g *Gateway) Run(ctx context.Context) { g.feed.run(ctx) }

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer allowDuplex(w, r)()
	w.Header().Set(versionHeader, strconv.Itoa(protocolVersion))
	serve := g.routes[r.Method+" "+r.URL.Path]
	switch requested := r.Header.Get(versionHeader); {
	case requested != "" && requested != strconv.Itoa(protocolVersion):
		route.WriteJSON(w, http.StatusUpgradeRequired, object{
			"error": "unsupported protocol version", "requested": requested, "supported": protocolVersion,
			"remediation": "use a client of the same release as this localterm, or leave the header " + versionHeader + " out",
		})
	case serve == nil:
		writeError(w, refuse(http.StatusNotFound, "there is no route %s %.200s", r.Method, r.URL.Path))
	default:
		if err := serve(w, r); err != nil {
			writeError(w, err)
		}
	}
}

type object = map[string]any

// withoutBody makes a route of a function that needs no body.
func withoutBody(serve func(context.Context) (object, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		reply, err := serve(ctx)
		if err == nil {
			route.WriteJSON(w, http.StatusOK, reply)
		}
		return err
	}
}

// withBody makes a route of a function of its body. Fields that it does not know are ignored, as newer clients may send them.
func withBody[In any](serve func(*http.Request, In) (object, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		data, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
		if len(data) > maxBodyBytes {
			_, _ = io.CopyN(io.Discard, r.Body, maxDiscarded) // a caller that is cut off as it sends sees a reset, not the reply
			return refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d MiB", maxBodyBytes>>20)
		}
		if err != nil {
			return invalid("the body cannot be read: %v", err)
		}
		var body In
		if err := decode(data, &body); err != nil {
			return err
		}
		return withoutBody(func(ctx context.Context) (object, error) { return serve(r.WithContext(ctx), body) })(w, r)
	}
}

func decode(data []byte, target any) error {
	err := json.Unmarshal(data, target)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isMismatch && mismatch.Field != "":
		return invalid("%s cannot be a JSON %.100s", mismatch.Field, mismatch.Value)
	case isMismatch:
		return invalid("expected a JSON object, not a JSON %.100s", mismatch.Value)
	case err != nil:
		return invalid("this is not JSON: %v", err)
	}
	return nil
}
