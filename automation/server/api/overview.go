package api

import (
	"cmp"
	"encoding/json"
	"net/http"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/viewer/phone"
)

const maxQuestionBytes = 500

// An overview is a session, running or ended, as the control room shows it.
type overview struct {
	ID         string `json:"id"`
	Title      string `json:"title"`
	Command    string `json:"command"`
	Foreground string `json:"foreground"`
	Cwd        string `json:"cwd"`
	Kind       string `json:"kind" is:"oneof=password|question|waiting|working|failed|exited"`
	Words      string `json:"words"`
	Question   string `json:"question,omitempty"`
	Running    bool   `json:"running"`
	Pinned     bool   `json:"pinned"`
	LAN        bool   `json:"lan"`
	Tunnel     bool   `json:"tunnel"`
	Clients    int    `json:"clients"`
	Owner      string `json:"owner,omitempty"`
	StartedAt  int64  `json:"startedAt"`
	ActiveAt   int64  `json:"activeAt"`
}

type overviewsReply struct {
	Sessions []overview `json:"sessions"`
}

type previewReply struct {
	Rows []wire.Row `json:"rows"`
}

func (a api) addOverview(t *route.Table) {
	route.Add(t, "GET /api/desktop/sessions", route.Doc{Summary: "Describe all sessions, ended ones too"},
		func(r *http.Request, _ route.None) (overviewsReply, error) {
			statuses, _, err := client.List(r.Context(), a.home)
			reply := overviewsReply{[]overview{}}
			for _, status := range statuses {
				if status.Owner != registry.OneShotOwner {
					reply.Sessions = append(reply.Sessions, a.overviewOf(status))
				}
			}
			return reply, err
		})
	route.Add(t, "GET /api/desktop/sessions/{id}", route.Doc{Summary: "Describe one session, also after its end"},
		on(a.open, func(r *http.Request, s client.Session, _ route.None) (overview, error) {
			status, err := s.Status(r.Context())
			return a.overviewOf(status), err
		}))
	route.Add(t, "DELETE /api/desktop/sessions/{id}", route.Doc{Summary: "Remove an ended session's files"},
		on(a.open, func(_ *http.Request, s client.Session, _ route.None) (route.OK, error) {
			if s.Dir.Alive() {
				return route.OK{}, route.Errorf(http.StatusConflict, wire.CodeBusy, "session %s still runs", s.ID())
			}
			return route.Done(s.Remove())
		}))
	route.Add(t, "GET /api/sessions/{id}/preview", route.Doc{Summary: "Read the screen as styled rows, also after the end"}, on(a.open, preview))
}

func (a api) overviewOf(s wire.Status) overview {
	need := client.Session{Dir: a.home.Dir(s.ID)}.Need(s)
	o := overview{
		ID: s.ID, Title: cmp.Or(s.Label, s.Name, client.Title(s.Meta)), Foreground: s.Foreground, Cwd: s.Cwd,
		Running: s.Status == registry.Running, Pinned: !s.Unpinned, LAN: s.Share.LAN, Tunnel: s.Share.Tunnel, Clients: s.Clients, Owner: s.Owner,
		StartedAt: s.StartedAt, ActiveAt: max(s.StartedAt, s.LastByteAt, s.EndedAt),
		Question: text.Shorten(need.Question, maxQuestionBytes),
	}
	o.Kind, o.Words, o.Command = phone.Describe(s, need)
	return o
}

func preview(r *http.Request, s client.Session, _ route.None) (previewReply, error) {
	rows, err := s.Rows(r.Context(), wire.RowsRequest{})
	reply := previewReply{make([]wire.Row, len(rows.Screen))}
	for i, row := range rows.Screen {
		err = cmp.Or(err, json.Unmarshal(row, &reply.Rows[i]))
	}
	return reply, err
}
