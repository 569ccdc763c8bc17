package api

import (
	"net/http"
	"strings"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/wire"
)

type sessionReply struct {
	Session client.Item `json:"session"`
}

type statusReply struct {
	Session        client.Item `json:"session"`
	ListeningPorts []int       `json:"listeningPorts" doc:"The TCP ports of its processes."`
}

type sessionsReply struct {
	Sessions []client.Item `json:"sessions"`
}

type createBody struct {
	shellBody
	Command string `json:"command" is:"max=65536" doc:"Runs once; the shell lives on."`
	Note    string `json:"note" is:"max=1000" doc:"What the session is for."`
	changeBody
}

type changeBody struct {
	Name   *string `json:"name" is:"max=4096" doc:"The title. It stands for the id too, unless it is in use or has a ':'."`
	Pinned *bool   `json:"pinned"`
}

type patchBody struct {
	changeBody
	Strict bool `json:"strict" doc:"Refuse a name that is blank, in use or has a ':'."`
}

type sizeBody struct {
	Cols int `json:"cols" is:"required,min=1,max=1000"`
	Rows int `json:"rows" is:"required,min=1,max=1000"`
}

type killReply struct {
	OK      bool   `json:"ok"`
	Warning string `json:"warning,omitempty" doc:"Names the processes that had left the session, and still run."`
}

func asSession(status wire.Status, err error) (sessionReply, error) {
	return sessionReply{client.ItemOf(status)}, err
}

func (a api) addSessions(t *route.Table) {
	route.Add(t, "GET /api/sessions", route.Doc{Summary: "List the running sessions, oldest first"},
		func(r *http.Request, _ route.None) (sessionsReply, error) {
			statuses, err := a.running(r)
			return sessionsReply{client.Items(statuses)}, err
		})
	route.Add(t, "POST /api/sessions", route.Doc{Summary: "Start a shell", Status: http.StatusCreated}, a.create)
	route.Add(t, "GET /api/sessions/{id}", route.Doc{Summary: "Show a session"}, on(a.openRunning, showSession))
	route.Add(t, "PATCH /api/sessions/{id}", route.Doc{Summary: "Rename, pin or unpin a session"},
		on(a.openRunning, func(r *http.Request, s client.Session, body patchBody) (sessionReply, error) {
			request := wire.UpdateRequest{Label: body.Name, Pinned: body.Pinned}
			if body.Strict {
				return asSession(s.UpdateStrictly(r.Context(), request))
			}
			return asSession(s.Update(r.Context(), request))
		}))
	route.Add(t, "DELETE /api/sessions/{id}", route.Doc{Summary: "End a session and all its jobs"},
		on(a.openRunning, func(r *http.Request, s client.Session, _ route.None) (killReply, error) {
			meta, err := s.Kill(r.Context())
			return killReply{OK: true, Warning: meta.Warning}, err
		}))
	route.Add(t, "DELETE /api/ended-sessions", route.Doc{Summary: "Remove the ended sessions, but for lost ones and those with unread messages"},
		func(*http.Request, route.None) (client.Cleanup, error) { return client.RemoveEnded(a.home) })
	route.Add(t, "POST /api/sessions/{id}/resize", route.Doc{Summary: "Resize a session's terminal"},
		on(a.openRunning, func(r *http.Request, s client.Session, body sizeBody) (route.OK, error) {
			_, err := s.Update(r.Context(), wire.UpdateRequest{Size: (*wire.Size)(&body)})
			return route.Done(err)
		}))
}

func showSession(r *http.Request, s client.Session, _ route.None) (statusReply, error) {
	status, err := s.LiveStatus(r.Context())
	if err != nil {
		return statusReply{}, err
	}
	ports, err := client.ListeningPorts(status.Meta)
	if err != nil {
		logWarnings([]string{err.Error()})
	}
	return statusReply{client.ItemOf(status), ports}, nil
}

func (a api) create(_ *http.Request, body createBody) (sessionReply, error) {
	spec, err := body.spec()
	if err != nil {
		return sessionReply{}, err
	}
	spec.Command = strings.TrimSpace(body.Command)
	spec.Note = body.Note
	spec.Unpinned = body.Pinned != nil && !*body.Pinned
	if body.Name != nil {
		spec.Label = strings.TrimSpace(*body.Name)
	}
	return asSession(a.start(spec))
}
