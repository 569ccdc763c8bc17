package api

import (
	"net/http"
	"strconv"
	"time"

	"localterm/automation/agent"
	"localterm/automation/job"
	"localterm/automation/job/trigger"
	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/viewer/desktop"
	"localterm/viewer/socket"
)

type desktopSettings struct {
	OpenRunTabs bool `json:"openRunTabs" is:"required" doc:"Open a browser tab for each shell run of an automation."`
}

type scheduleBody struct {
	Schedule *trigger.Schedule `json:"schedule" is:"required"`
	Timezone string            `json:"timezone" is:"max=64"`
}

type scheduleReply struct {
	Words string  `json:"words"`
	Next  []int64 `json:"next"`
}

// addDesktop adds what the desktop page needs beyond the other routes.
func (a api) addDesktop(t *route.Table) {
	a.addOverview(t)
	route.AddRaw[route.None](t, "GET /api/sessions/{id}/terminal", route.Doc{
		Summary: "Attach the desktop page by a websocket with flow control", Status: http.StatusSwitchingProtocols,
		Query: map[string]string{"cols": "The page's width.", "rows": "Its height.", "typist": "Names the page, to learn which of its keys have arrived."},
	}, a.serveTerminal)
	route.AddRaw[route.None](t, "GET /api/desktop/events", route.Doc{Summary: "Follow the events by a websocket", Status: http.StatusSwitchingProtocols},
		func(w http.ResponseWriter, r *http.Request) error {
			return withSocket(w, r, func(conn *socket.Conn) { desktop.RelayEvents(r.Context(), conn, a.home, a.events) })
		})
	route.Add(t, "POST /api/sessions/{id}/upload", route.Doc{
		Summary: "Store the body, of up to 64 MiB, as a file that goes with the session", Status: http.StatusCreated,
		Query: map[string]string{"name": "The file's name."},
	}, on(a.openRunning, func(r *http.Request, s client.Session, _ route.None) (client.Upload, error) {
		return s.Upload(r.URL.Query().Get("name"), r.Body)
	}))
	route.Add(t, "POST /api/sessions/{id}/revive", route.Doc{Summary: "Start an ended session's command again, below its old output", EmptyBody: true},
		on(a.open, a.revive))
	route.Add(t, "POST /api/desktop/schedule", route.Doc{Summary: "Put a schedule into words, and give its next times"}, explainSchedule)
	route.Add(t, "GET /api/desktop/settings", route.Doc{Summary: "Read the desktop's settings"}, func(*http.Request, route.None) (desktopSettings, error) {
		config, err := a.home.Config()
		return desktopSettings{config.OpenRunTabs}, err
	})
	route.Add(t, "PUT /api/desktop/settings", route.Doc{Summary: "Change the desktop's settings"}, func(_ *http.Request, body desktopSettings) (desktopSettings, error) {
		return body, a.home.SetConfig(map[string]any{"openRunTabs": body.OpenRunTabs})
	})
}

type reviveBody struct {
	Cwd     string            `json:"cwd" is:"min=1" doc:"An absolute path. The default is its last directory."`
	Env     map[string]string `json:"env" doc:"Over the variables that it was started with."`
	Restart bool              `json:"restart" doc:"Kill it first if it runs, and repeat the command that its shell was started with."`
}

func (a api) revive(r *http.Request, s client.Session, body reviveBody) (sessionReply, error) {
	env, err := launch.EnvEntries(body.Env)
	if err == nil && body.Cwd != "" {
		err = wire.CheckCwd(body.Cwd)
	}
	if err != nil {
		return sessionReply{}, err
	}
	origin := func() (string, error) { return route.OwnOrigin(r), nil }
	started, err := agent.Manager{Home: a.home}.Revive(s, launch.Revival{Cwd: body.Cwd, Env: env, Restart: body.Restart}, origin)
	logWarnings(started.Warnings)
	return asSession(wire.Status{Meta: started.Meta}, err)
}

func withSocket(w http.ResponseWriter, r *http.Request, serve func(*socket.Conn)) error {
	if conn, err := socket.Accept(w, r); err == nil { // or else Accept has answered
		defer conn.Drop()
		serve(conn)
	}
	return nil
}

func (a api) serveTerminal(w http.ResponseWriter, r *http.Request) error {
	session, err := a.open(r)
	if err != nil {
		return err
	}
	var size wire.Size // without a valid one, the page leaves the session's alone
	size.Cols, _ = strconv.Atoi(r.URL.Query().Get("cols"))
	size.Rows, _ = strconv.Atoi(r.URL.Query().Get("rows"))
	typist := r.URL.Query().Get("typist")
	if len(typist) > wire.MaxKeyLength {
		return wire.Errorf(wire.CodeInvalid, "typist is over the limit of %d bytes", wire.MaxKeyLength)
	}
	return withSocket(w, r, func(conn *socket.Conn) {
		_ = desktop.RelayTerminal(r.Context(), conn, session, size, typist) // the page connects again, whatever the cause
	})
}

func explainSchedule(_ *http.Request, body scheduleBody) (scheduleReply, error) {
	const shown = 5
	table, err := body.Schedule.Compile(body.Timezone)
	if err != nil {
		return scheduleReply{}, route.Errorf(http.StatusBadRequest, job.CodeInvalidSchedule, "%v", err)
	}
	reply := scheduleReply{body.Schedule.String(), []int64{}}
	for _, next := range table.Upcoming(shown, time.Now()) {
		reply.Next = append(reply.Next, next.UnixMilli())
	}
	return reply, nil
}
