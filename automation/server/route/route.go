// Package route is the table of the supervisor's HTTP routes. A route is a typed function, so all
// read bodies and fail alike, and the OpenAPI document is made from the table itself.
package route

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
)

// Table is a set of routes, and their handler.
type Table struct {
	mux    http.ServeMux
	routes []routeInfo
}

// Doc describes a route, and holds its few settings.
type Doc struct {
	Summary string
	Status  int               // of a success; 200 if 0
	Query   map[string]string // its parameters, with what they mean
	Also    string            // a content type that it gives beside, or instead of, JSON
	MaxBody int64             // 2 MiB if 0
	// EmptyBody accepts a missing body as {}.
	EmptyBody bool
	// CheckPath, if set, may refuse a request before its body is read.
	CheckPath func(*http.Request) error
}

type routeInfo struct {
	Doc
	pattern string
	in, out reflect.Type // nil where there is no JSON
}

// None is the body of a route that reads none.
type None struct{}

// OK is the reply of a route that has nothing more to say.
type OK struct {
	OK bool `json:"ok"`
}

// Done is OK for a call that has ended with err.
func Done(err error) (OK, error) { return OK{true}, err }

// Add adds a route that takes and gives JSON. pattern is a method and a path, as http.ServeMux has them.
func Add[In, Out any](t *Table, pattern string, doc Doc, serve func(*http.Request, In) (Out, error)) {
	addTyped[In, Out](t, pattern, doc, func(w http.ResponseWriter, r *http.Request, body In) error {
		reply, err := serve(r, body)
		if err == nil {
			WriteJSON(w, cmp.Or(doc.Status, http.StatusOK), reply)
		}
		return err
	})
}

// AddSending is Add for a route that must know whether the connection has taken its reply, which send's error says.
func AddSending[In, Out any](t *Table, pattern string, doc Doc, serve func(r *http.Request, body In, send func(Out) error) error) {
	addTyped[In, Out](t, pattern, doc, func(w http.ResponseWriter, r *http.Request, body In) error {
		begun := false
		err := serve(r, body, func(reply Out) error {
			if err := r.Context().Err(); err != nil { // a write to a caller that has left may well succeed
				return err
			}
			begun = true
			return sendJSON(w, reply)
		})
		if begun { // no error can follow a reply
			return nil
		}
		return err
	})
}

// addTyped adds a route whose body is read and checked before serve is called.
func addTyped[In, Out any](t *Table, pattern string, doc Doc, serve func(http.ResponseWriter, *http.Request, In) error) {
	in := reflect.TypeFor[In]()
	if in == reflect.TypeFor[None]() {
		in = nil
	}
	t.add(routeInfo{doc, pattern, in, reflect.TypeFor[Out]()}, func(w http.ResponseWriter, r *http.Request) error {
		if doc.CheckPath != nil {
			if err := doc.CheckPath(r); err != nil {
				return err
			}
		}
		var body In
		if in != nil {
			if err := readBody(w, r, doc, &body); err != nil {
				return err
			}
		}
		return serve(w, r, body)
	})
}

// AddRaw adds a route that writes its own reply, unless it fails first. Out is its JSON, or None.
func AddRaw[Out any](t *Table, pattern string, doc Doc, serve func(http.ResponseWriter, *http.Request) error) {
	out := reflect.TypeFor[Out]()
	if out == reflect.TypeFor[None]() {
		out = nil
	}
	t.add(routeInfo{doc, pattern, nil, out}, serve)
}

func (t *Table) add(route routeInfo, serve func(http.ResponseWriter, *http.Request) error) {
	t.routes = append(t.routes, route)
	t.mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
		err := serve(w, r)
		if err == nil {
			return
		}
		if r.Context().Err() != nil {
			panic(http.ErrAbortHandler) // breaks the connection, so that nobody takes an empty 200 for a result
		}
		writeError(w, r, err)
	})
}

// Mount gives paths to a handler that is no part of the API, such as a page.
func (t *Table) Mount(handler http.Handler, patterns ...string) {
	for _, pattern := range patterns {
		t.mux.Handle(pattern, handler)
	}
}

func (t *Table) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if _, pattern := t.mux.Handler(r); pattern == "" {
		writeError(w, r, Errorf(http.StatusNotFound, "not_found", "there is no route %s %.200s (see /api/openapi.json)", r.Method, r.URL.Path))
		return
	}
	t.mux.ServeHTTP(w, r)
}

// OwnOrigin is the address of the listener that a request has come to, whatever its headers say.
func OwnOrigin(r *http.Request) string {
	return fmt.Sprint("http://", r.Context().Value(http.LocalAddrContextKey))
}
