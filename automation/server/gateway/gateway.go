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
func New(team assign.Manager, events *bus.Bus) *Gateway {
	g := &Gateway{Manager: team, feed: newFeed(team, events), streams: make(chan struct{}, maxStreams)}
	g.routes = map[string]handler{
		"GET /v1/health":         reading(health),
		"GET /v1/protocol":       reading(protocol),
		"GET /v1/info":           reading(g.info),
		"GET /v1/workspaces":     reading(g.workspaces),
		"GET /v1/agents":         reading(g.agents),
		"POST /v1/agents/output": taking(g.output),
		"POST /v1/agents/inject": taking(g.inject),
		"POST /v1/commands":      taking(g.command),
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

// reading makes a route of a function that needs no body.
func reading(serve func(context.Context) (object, error)) handler {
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

// taking makes a route of a function of its body. Fields that it does not know are ignored, as newer clients may send them.
func taking[In any](serve func(*http.Request, In) (object, error)) handler {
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
		return reading(func(ctx context.Context) (object, error) { return serve(r.WithContext(ctx), body) })(w, r)
	}
}

func decode(data []byte, target any) error {
	err := json.Unmarshal(data, target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return invalid("%s cannot be a JSON %.100s", mismatch.Field, mismatch.Value)
	} else if ok {
		return invalid("expected a JSON object, not a JSON %.100s", mismatch.Value)
	} else if err != nil {
		return invalid("this is not JSON: %v", err)
	}
	return nil
}
