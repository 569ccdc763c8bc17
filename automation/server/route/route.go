// Package route is the table of the supervisor's HTTP routes. A route is a typed function, so all
// read bodies and fail alike, and the OpenAPI document is made from the table itself.
package route

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"time"

	"localterm/registry/schema"
)

const (
	defaultMaxBody = 2 << 20
	maxDiscarded   = 256 << 20
	// bodyTimeout is how long a caller may take to send a body.
	bodyTimeout = time.Minute
)

// Table is a set of routes, and their handler.
type Table struct {
	mux    http.ServeMux
	routes []described
}

// Doc describes a route, and holds its few settings.
type Doc struct {
	Summary string
	Status  int               // of a success; 200 if 0
	Query   map[string]string // its parameters, with what they mean
	Also    string            // a content type that it gives beside, or instead of, JSON
	MaxBody int64             // 2 MiB if 0
	// EmptyBody takes no body for {}.
	EmptyBody bool
	// CheckPath, if set, may refuse a request before its body is read.
	CheckPath func(*http.Request) error
}

type described struct {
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
	in := reflect.TypeFor[In]()
	if in == reflect.TypeFor[None]() {
		in = nil
	}
	t.add(described{doc, pattern, in, reflect.TypeFor[Out]()}, func(w http.ResponseWriter, r *http.Request) error {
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
		reply, err := serve(r, body)
		if err == nil {
			WriteJSON(w, cmp.Or(doc.Status, http.StatusOK), reply)
		}
		return err
	})
}

// AddRaw adds a route that writes its own reply, unless it fails first. Out is its JSON, or None.
func AddRaw[Out any](t *Table, pattern string, doc Doc, serve func(http.ResponseWriter, *http.Request) error) {
	out := reflect.TypeFor[Out]()
	if out == reflect.TypeFor[None]() {
		out = nil
	}
	t.add(described{doc, pattern, nil, out}, serve)
}

func (t *Table) add(route described, serve func(http.ResponseWriter, *http.Request) error) {
	t.routes = append(t.routes, route)
	t.mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
		if err := serve(w, r); err != nil && r.Context().Err() == nil {
			writeError(w, r, err)
		} else if err != nil {
			panic(http.ErrAbortHandler) // a broken connection, so that nobody takes an empty 200 for a result
		}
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

func readBody(w http.ResponseWriter, r *http.Request, doc Doc, target any) error {
	limit := cmp.Or(doc.MaxBody, defaultMaxBody)
	tooLarge := Errorf(http.StatusRequestEntityTooLarge, "too_large", "the body is over this route's limit of %d MiB", limit>>20)
	if r.ContentLength > limit && r.Header.Get("Expect") != "" { // the caller has not begun to send it
		return tooLarge
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout)) // without it, a slow caller only holds its own connection
	var data []byte
	var err error
	if r.ContentLength <= limit {
		data, err = io.ReadAll(io.LimitReader(r.Body, limit+1))
	}
	if max(r.ContentLength, int64(len(data))) > limit {
		_, _ = io.CopyN(io.Discard, r.Body, maxDiscarded) // a caller that is cut off as it sends sees a reset, not the reply
		return tooLarge
	}
	_ = control.SetReadDeadline(time.Time{})
	if len(bytes.TrimSpace(data)) == 0 && err == nil {
		if doc.EmptyBody {
			return nil
		}
		return Invalid("the body is missing: send a JSON object, {} at least")
	}
	if err == nil {
		err = schema.Decode(data, target)
	}
	if err != nil {
		return Invalid("%v", err)
	}
	return nil
}

// OwnOrigin is the address of the listener that a request has come to, whatever its headers say.
func OwnOrigin(r *http.Request) string {
	return fmt.Sprint("http://", r.Context().Value(http.LocalAddrContextKey))
}

// WriteJSON sends a reply.
func WriteJSON(w http.ResponseWriter, status int, reply any) {
	body := encode(reply)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // the caller may have hung up
}

// SendJSON is WriteJSON for a handler that must know whether the connection has taken the reply.
// It names no length, so for the caller the reply ends only when the handler has.
func SendJSON(w http.ResponseWriter, reply any) error {
	w.Header().Set("Content-Type", "application/json")
	if _, err := w.Write(encode(reply)); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}

func encode(reply any) []byte {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(reply); err != nil {
		panic(err) // a reply's type is wrong
	}
	return body.Bytes()[:body.Len()-1]
}
