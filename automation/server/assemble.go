package server

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"runtime"

	"localterm/automation/agent"
	"localterm/automation/agent/messages"
	"localterm/automation/server/api"
	"localterm/automation/server/control"
	"localterm/automation/server/gateway"
	"localterm/automation/server/mcp"
	"localterm/automation/server/route"
	"localterm/automation/task/assign"
	"localterm/host/bus"
	"localterm/registry"
	"localterm/registry/secret"
	"localterm/viewer/desktop"
	"localterm/viewer/guard"
	"localterm/viewer/notify"
	"localterm/viewer/phone"
	"localterm/viewer/share"
)

// A worker runs beside the requests until its context ends.
type worker func(context.Context)

// assemble puts the supervisor's parts together.
func assemble(home registry.Home, port int) (http.Handler, []worker) {
	table := &route.Table{}
	events := bus.New()
	gate := guard.New(home)
	workers := []worker{bus.NewFinder(events, home).Run, announceFileChanges(home, events)}
	api.Register(table, home, events)

	pages := phone.New(home, events)
	everySession := func(registry.Meta) bool { return true }
	table.Mount(gate.ByUser(pages.Handler(everySession), pages.Handler(share.IsShared)), "/view/", "/kill/")
	list := pages.ListHandler(phoneAgents{agent.Manager{Home: home}})
	table.Mount(list, "GET /sessions.json", "GET /sessions/new", "POST /sessions/new")
	table.Mount(desktop.Handler(list), "GET /{$}", "GET "+desktop.ListPath, "GET "+desktop.AssetsPath)
	workers = append(workers, desktop.OpenRuns(home, events, port))
	shares := share.New(home, events, port, pages.Handler)
	notifier := notify.New(home, events, shares.Addresses)
	workers = append(workers, shares.Run, notifier.Run)
	api.RegisterSharing(table, home, shares, notifier)
	engine, engineWorkers := assembleAutomations(home, table, events, shares, notifier)
	workers = append(workers, engineWorkers...)
	pages.HideFromWatchers(gate.Tokens, engine.WebhookTokens)
	if err := secret.Open(home).RebuildShims(); err != nil {
		slog.Warn("the shims were not rebuilt", "err", err)
	}
	api.RegisterSecrets(table, home, engine.DropUnknownSecrets)

	tasks := assign.New(home)
	workers = append(workers, func(ctx context.Context) { tasks.Run(ctx, events) })
	api.RegisterEpics(table, tasks)
	requests := messages.OpenRequests(home, events)
	workers = append(workers, requests.Run)
	table.Mount(mcp.AgentServer{Manager: tasks, Requests: requests, Events: events}, agent.MCPPath)
	v1 := gateway.New(tasks, events)
	workers = append(workers, v1.Run)
	table.Mount(v1, gateway.Path)

	route.Add(table, "GET /api/status", route.Doc{Summary: "Describe the supervisor"}, func(r *http.Request, _ route.None) (control.Status, error) {
		count, err := home.CountRunning()
		url, surface := shares.Owner(r.Context())
		return control.Status{
			Running: true, PID: os.Getpid(), Port: port, Version: registry.Version(), URL: url, Surface: surface, Sessions: count, Goroutines: runtime.NumGoroutine(),
			Warnings: notify.Problems(home),
		}, err
	})
	route.Add(table, "POST /api/login", route.Doc{Summary: "Make the path of a one-time link that logs a browser in"},
		func(*http.Request, route.None) (control.Login, error) {
			return control.Login{Path: gate.NewLogin()}, nil
		})
	route.Add(table, "GET /api/openapi.json", route.Doc{Summary: "Describe these routes"}, func(*http.Request, route.None) (map[string]any, error) {
		return table.OpenAPI(registry.Version()), nil
	})
	return gate.Wrap(table, "/view/", "/kill/", api.WebhookPath, agent.MCPPath), workers
}
