package api

import (
	"cmp"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/schema"
)

type ptyItem struct {
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Cwd     string   `json:"cwd"`
	Status  string   `json:"status" is:"oneof=running|exited"`
	PID     int      `json:"pid"`
}

type ptyCreateBody struct {
	Title   string            `json:"title" is:"max=4096"`
	Cwd     *string           `json:"cwd" doc:"An absolute path. The default is the directory of the request, else the owner's home."`
	Command string            `json:"command" is:"max=4096" doc:"The default is the owner's shell."`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

type ptyUpdateBody struct {
	Title *string   `json:"title" is:"max=4096"`
	Size  *sizeBody `json:"size"`
}

func asPTY(s wire.Status, err error) (ptyItem, error) {
	return ptyItem{s.ID, cmp.Or(s.Label, client.Title(s.Meta)), s.Cmd, schema.OrEmpty(s.Args), s.Cwd, s.Status, s.ChildPID}, err
}

func (a api) addPTY(t *route.Table) {
	doc := func(summary string) route.Doc {
		return route.Doc{Summary: summary, EmptyBody: true, Query: map[string]string{
			"directory": "As the x-nikcli-directory header: only terminals that were made for this directory are in scope.",
		}}
	}
	route.Add(t, "POST /pty", doc("Start a terminal"), a.createPTY)
	route.Add(t, "GET /pty", doc("List the running terminals"), a.listPTYs)
	route.Add(t, "GET /pty/{id}", doc("Show a terminal"), on(a.openInScope, func(r *http.Request, s client.Session, _ route.None) (ptyItem, error) {
		return asPTY(s.LiveStatus(r.Context()))
	}))
	route.Add(t, "PUT /pty/{id}", doc("Retitle or resize a terminal"), on(a.openInScope, func(r *http.Request, s client.Session, body ptyUpdateBody) (ptyItem, error) {
		return asPTY(s.Update(r.Context(), wire.UpdateRequest{Label: body.Title, Size: (*wire.Size)(body.Size)}))
	}))
	route.Add(t, "DELETE /pty/{id}", doc("End a terminal"), on(a.openInScope, func(r *http.Request, s client.Session, _ route.None) (bool, error) {
		_, err := s.Kill(r.Context())
		return true, err
	}))
	connect := doc("Open a websocket: first the screen, then live output; what is sent is typed")
	connect.Status = http.StatusSwitchingProtocols
	route.AddRaw[route.None](t, "GET /pty/{id}/connect", connect, a.connect)
}

// scopeOf is the directory that a request is about, or "".
func scopeOf(r *http.Request) string {
	directory := r.URL.Query().Get("directory")
	if directory == "" {
		header := r.Header.Get("X-Nikcli-Directory")
		directory, _ = url.PathUnescape(header)
		if directory == "" { // clients escape what a header cannot hold
			directory = header
		}
	}
	if directory == "" {
		return ""
	}
	return filepath.Clean(directory)
}

func inScope(r *http.Request, meta registry.Meta) bool {
	scope := scopeOf(r)
	return scope == "" || scope == meta.Scope
}

func (a api) openInScope(r *http.Request) (client.Session, error) {
	session, err := a.openRunning(r)
	if err != nil || scopeOf(r) == "" {
		return session, err
	}
	meta, err := session.Dir.Meta()
	if err == nil && !inScope(r, meta) {
		err = route.NotFound("terminal %s was not made for the directory %q", session.ID(), scopeOf(r))
	}
	return session, err
}

func (a api) createPTY(r *http.Request, body ptyCreateBody) (ptyItem, error) {
	scope := scopeOf(r)
	if body.Cwd == nil && scope != "" {
		body.Cwd = &scope
	}
	spec, err := shellBody{Cwd: body.Cwd, Env: body.Env}.spec()
	if err != nil {
		return ptyItem{}, err
	}
	if body.Command != "" || len(body.Args) > 0 {
		spec.Argv = append([]string{cmp.Or(body.Command, launch.DefaultShell())}, body.Args...)
	}
	if slices.ContainsFunc(spec.Argv, func(arg string) bool { return strings.Contains(arg, "\x00") }) {
		return ptyItem{}, route.Invalid("command and args cannot have a NUL")
	}
	spec.Label = strings.TrimSpace(body.Title)
	spec.Scope = scope
	return asPTY(a.start(spec))
}

func (a api) listPTYs(r *http.Request, _ route.None) ([]ptyItem, error) {
	statuses, err := a.running(r)
	items := []ptyItem{}
	for _, status := range statuses {
		if inScope(r, status.Meta) {
			item, _ := asPTY(status, nil)
			items = append(items, item)
		}
	}
	return items, err
}
