package mcp

import (
	"context"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"localterm/automation/agent"
	"localterm/automation/agent/messages"
	"localterm/automation/server/route"
	"localterm/automation/task/assign"
	"localterm/host/bus"
)

// AgentServer is the MCP server of spawned agents. An agent's bearer token identifies it.
type AgentServer struct {
	assign.Manager
	Requests *messages.Requests
	Events   *bus.Bus
}

// A caller is the server together with the agent that has sent a request.
type caller struct {
	AgentServer
	self   agent.Terminal
	origin string // of the supervisor
	// requestCtx ends when the supervisor stops, or the agent hangs up.
	requestCtx context.Context
}

// ServeHTTP keeps no state between requests, so a restart costs a client nothing.
func (s AgentServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	self, found, err := s.Agents.ByBearer(r.Context(), strings.TrimSpace(bearer))
	if err != nil { // not a 401, on which a client gives up its bearer and looks for OAuth
		route.WriteJSON(w, http.StatusServiceUnavailable, route.Error{Code: "unavailable", Message: "the bearer cannot be checked: " + err.Error()})
		return
	}
	if !found || !strings.EqualFold(scheme, "Bearer") {
		route.WriteJSON(w, http.StatusUnauthorized, route.Error{Code: "unauthorized", Message: "the bearer is not that of a running agent (see `localterm spawn`)"})
		return
	}
	server := newServer(instructionsFor(self))
	c := caller{AgentServer: s, self: self, origin: route.OwnOrigin(r), requestCtx: r.Context()}
	c.addSessionTools(server)
	c.addNoteTools(server)
	c.addMessageTools(server)
	c.addTaskTools(server)
	server.AddReceivingMiddleware(encodeLongResultsOnce)
	serveStateless(server, w, r)
}

func serveStateless(server *sdk.Server, w http.ResponseWriter, r *http.Request) {
	r.Header.Set("Accept", "application/json, text/event-stream") // the SDK wants both, though the answer is always JSON
	options := &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxRequestBytes}
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options)
	// The call outlasts a stop of the supervisor, so that an agent that waits in ask_session still gets its request's id.
	handler.ServeHTTP(w, r.WithContext(context.WithoutCancel(r.Context())))
}
