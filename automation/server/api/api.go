// Package api is sessions over HTTP: /api and /pty. It only translates to and from the client.
package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strconv"

	"localterm/automation/server/route"
	"localterm/host/bus"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
)

type api struct {
	home   registry.Home
	events *bus.Bus
}

// Register adds the routes to t.
func Register(t *route.Table, home registry.Home, events *bus.Bus) {
	a := api{home, events}
	a.addSettings(t)
	a.addSessions(t)
	a.addDriving(t)
	a.addTurns(t)
	a.addHistory(t)
	a.addQuestions(t)
	a.addInbox(t)
	a.addEvents(t)
	a.addPTY(t)
	a.addThemes(t)
	a.addFonts(t)
	a.addDesktop(t)
	addGit(t)
}

func (a api) open(r *http.Request) (client.Session, error) {
	return client.Open(a.home, r.PathValue("id"))
}

// openRunning is open for the routes to which an ended session is unknown.
func (a api) openRunning(r *http.Request) (client.Session, error) {
	session, err := a.open(r)
	if err == nil && !session.Dir.Alive() {
		err = route.NotFound("session %s has ended (its tail can still be read)", session.ID())
	}
	return session, err
}

// on makes a route's function of one that works on the session that open finds.
func on[In, Out any](open func(*http.Request) (client.Session, error), serve func(*http.Request, client.Session, In) (Out, error)) func(*http.Request, In) (Out, error) {
	return func(r *http.Request, body In) (out Out, err error) {
		if checked, ok := any(body).(interface{ check() error }); ok { // a bad body is reported before an unknown id
			if err := checked.check(); err != nil {
				return out, err
			}
		}
		session, err := open(r)
		if err != nil {
			return out, err
		}
		return serve(r, session, body)
	}
}

// shellBody is what the routes that start a shell share.
type shellBody struct {
	Cwd   *string           `json:"cwd" doc:"An absolute path. The default is the owner's home."`
	Shell string            `json:"shell" is:"min=1,max=4096" doc:"An absolute path."`
	Cols  int               `json:"cols" is:"min=1,max=1000"`
	Rows  int               `json:"rows" is:"min=1,max=1000"`
	Env   map[string]string `json:"env"`
}

func (b shellBody) spec() (launch.Spec, error) {
	env, err := launch.EnvEntries(b.Env)
	spec := launch.Spec{Shell: b.Shell, Env: env, Size: wire.Size{Cols: cmp.Or(b.Cols, wire.DefaultCols), Rows: cmp.Or(b.Rows, wire.DefaultRows)}}
	if err != nil {
		return spec, err
	}
	spec.Cwd, _ = os.UserHomeDir()
	if b.Cwd != nil {
		spec.Cwd = *b.Cwd
		if err := wire.CheckCwd(spec.Cwd); err != nil {
			return spec, err
		}
	}
	if b.Shell != "" && !filepath.IsAbs(b.Shell) {
		return spec, route.Errorf(http.StatusBadRequest, wire.CodeInvalidShell, "shell must be an absolute path, and %q is not", b.Shell)
	}
	return spec, nil
}

func (a api) start(spec launch.Spec) (wire.Status, error) {
	started, err := launch.Start(a.home, spec)
	logWarnings(started.Warnings)
	return wire.Status{Meta: started.Meta}, err
}

func logWarnings(warnings []string) {
	for _, warning := range warnings {
		slog.Warn(warning)
	}
}

func (a api) running(r *http.Request) ([]wire.Status, error) {
	return client.ListRunning(r.Context(), a.home)
}

// linesOf is the query's count of lines, or 0 if it gives none.
func linesOf(r *http.Request) (int, error) {
	if !r.URL.Query().Has("lines") {
		return 0, nil
	}
	lines, _ := strconv.ParseInt(r.URL.Query().Get("lines"), 10, 32) // 0 for no number, and the largest for a larger one
	if lines < 1 {
		return 0, route.Errorf(http.StatusBadRequest, "invalid_lines", "lines must be a whole number of at least 1")
	}
	return int(lines), nil
}
