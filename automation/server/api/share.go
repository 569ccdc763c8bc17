package api

import (
	"errors"
	"net/http"
	"time"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/viewer/notify"
	"localterm/viewer/share"
)

// ShareBody says where a session is shared from now on.
type ShareBody struct {
	LAN    bool   `json:"lan"`
	Tunnel bool   `json:"tunnel"`
	ForMS  int64  `json:"for_ms,omitempty" is:"min=1,max=31536000000" doc:"Without it, until the session ends."`
	Path   string `json:"path,omitempty" is:"max=65536" doc:"The PATH on which to find the tunnel's program, if not the supervisor's."`
}

func (b ShareBody) where() registry.Share {
	where := registry.Share{LAN: b.LAN, Tunnel: b.Tunnel}
	if b.ForMS > 0 && (b.LAN || b.Tunnel) {
		where.Until = time.Now().UnixMilli() + b.ForMS
	}
	return where
}

// RegisterSharing adds the routes of links and notifications to t.
func RegisterSharing(t *route.Table, home registry.Home, shares *share.Manager, notifier *notify.Notifier) {
	a := api{home: home}
	route.Add(t, "GET /api/sessions/{id}/urls", route.Doc{Summary: "Give a session's links"},
		on(a.open, func(r *http.Request, s client.Session, _ route.None) (share.Links, error) {
			return shares.Links(r.Context(), s)
		}))
	route.Add(t, "POST /api/sessions/{id}/urls/rotate", route.Doc{Summary: "Replace a session's links, which cuts off the old ones"},
		on(a.open, func(r *http.Request, s client.Session, _ route.None) (share.Links, error) {
			if _, err := s.SetAccess(r.Context(), wire.UpdateRequest{Rotate: true}); err != nil {
				return share.Links{}, err
			}
			return shares.Links(r.Context(), s)
		}))
	route.Add(t, "PUT /api/sessions/{id}/share", route.Doc{Summary: "Share a session on the local network, through a tunnel, or with {} nowhere"},
		on(a.open, func(r *http.Request, s client.Session, body ShareBody) (share.Links, error) {
			if body.ForMS > 0 && !body.LAN && !body.Tunnel {
				return share.Links{}, route.Invalid("a time limit needs a way to share: choose the local network or a tunnel first")
			}
			if (body.LAN || body.Tunnel) && !s.Dir.Alive() {
				return share.Links{}, route.NotFound("session %s has ended, so there is nothing to share", s.ID())
			}
			if err := shares.Set(r.Context(), s, body.where(), body.Path); err != nil {
				return share.Links{}, err
			}
			return shares.Links(r.Context(), s)
		}))
	route.Add(t, "POST /api/notify/test", route.Doc{Summary: "Send a notification as a test"}, func(r *http.Request, _ route.None) (route.OK, error) {
		err := notifier.Test(r.Context())
		if errors.Is(err, notify.ErrNotSetUp) {
			err = route.Errorf(http.StatusConflict, "not_set_up", "%v", err)
		} else if err != nil {
			err = route.Errorf(http.StatusBadGateway, "not_delivered", "%v", err)
		}
		return route.Done(err)
	})
}
