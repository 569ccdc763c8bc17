package main_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// openAPI is the binary's own document. Every reply that fetch or api gets is held to it, so a
// new route needs only a test that calls it.
var openAPI struct {
	sync.Mutex
	operations map[string]operation // by pattern
	router     http.ServeMux
	schemas    *jsonschema.Compiler
	succeeded  map[string]bool
}

type operation struct {
	RequestBody *struct{}
	Responses   map[string]struct{ Content map[string]any }
}

func (u *user) loadOpenAPI() {
	if openAPI.operations != nil {
		return
	}
	reply, err := http.Get(u.base() + "/api/openapi.json?token=" + u.stateFile("token"))
	u.must(err)
	defer reply.Body.Close()
	document, err := jsonschema.UnmarshalJSON(reply.Body)
	u.must(err)
	openAPI.schemas = jsonschema.NewCompiler()
	u.must(openAPI.schemas.AddResource("urn:api", document))
	text, err := json.Marshal(document)
	u.must(err)
	openAPI.operations, openAPI.succeeded = map[string]operation{}, map[string]bool{}
	for path, methods := range decode[struct {
		Paths map[string]map[string]operation
	}](u, string(text)).Paths {
		for method, op := range methods {
			pattern := strings.ToUpper(method) + " " + path
			openAPI.operations[pattern] = op
			openAPI.router.Handle(pattern, http.NotFoundHandler())
		}
	}
}

// routes is the pattern of every operation, such as "GET /pty/{id}".
func (u *user) routes() []string {
	openAPI.Lock()
	defer openAPI.Unlock()
	u.loadOpenAPI()
	return slices.Sorted(maps.Keys(openAPI.operations))
}

func (u *user) holdToOpenAPI(request *http.Request, body string, reply response) {
	u.Helper()
	port, _ := os.ReadFile(filepath.Join(u.state, "server.port"))
	if request.URL.Port() != string(port) || request.Method == http.MethodHead {
		return
	}
	openAPI.Lock()
	defer openAPI.Unlock()
	u.loadOpenAPI()
	_, pattern := openAPI.router.Handler(request)
	op, described := openAPI.operations[pattern]
	status, succeeded := strconv.Itoa(reply.status), reply.status < 300
	kind, _, _ := strings.Cut(reply.header.Get("Content-Type"), ";")
	if !described {
		if succeeded && kind == "application/json" && strings.HasPrefix(request.URL.Path, "/api/") {
			u.Errorf("the OpenAPI document lacks %s %s", request.Method, request.URL.Path)
		}
		return
	}
	if _, listed := op.Responses[status]; !listed && !succeeded {
		status = "default"
	}
	if declared, ok := op.Responses[status]; !ok || reply.body != "" && declared.Content[kind] == nil {
		u.Errorf("%s: the OpenAPI document has no reply %d in %s", pattern, reply.status, kind)
	} else if kind == "application/json" {
		u.fitSchema(pattern, "responses/"+status, reply.body)
	}
	if succeeded && op.RequestBody != nil && body != "" {
		u.fitSchema(pattern, "requestBody", strings.TrimPrefix(body, "\ufeff"))
	}
	openAPI.succeeded[pattern] = openAPI.succeeded[pattern] || succeeded
}

func (u *user) fitSchema(pattern, part, text string) {
	u.Helper()
	method, path, _ := strings.Cut(pattern, " ")
	schema, err := openAPI.schemas.Compile(fmt.Sprintf("urn:api#/paths/%s/%s/%s/content/application~1json/schema",
		url.PathEscape(strings.ReplaceAll(path, "/", "~1")), strings.ToLower(method), part))
	u.must(err)
	if err := schema.Validate(decode[any](u, text)); err != nil {
		u.Errorf("%s: %s does not fit the OpenAPI document: %v\n%.2000s", pattern, part, err, text)
	}
}

// everyOperationWasTried checks, after a whole run, that each operation with a JSON reply has given a successful one.
// Tests can skip outside CI, so there it only names the others.
func everyOperationWasTried() bool {
	if flag.Lookup("test.run").Value.String()+flag.Lookup("test.skip").Value.String() != "" {
		return true
	}
	complete := true
	for pattern, op := range openAPI.operations {
		for status, reply := range op.Responses {
			if status[0] == '2' && reply.Content["application/json"] != nil && !openAPI.succeeded[pattern] {
				fmt.Printf("no test has got a successful reply from %s through fetch or api\n", pattern)
				complete = false
			}
		}
	}
	return complete || os.Getenv("CI") != "true"
}

func TestOpenAPIDescribesRoutesThatExist(t *testing.T) {
	u := newUser(t)
	u.serve()
	contains(t, "document", u.api(200, "GET", "/api/openapi.json", ""), `"openapi":"3.1.0"`)
	routes := u.routes()
	for _, pattern := range []string{"GET /api/health", "POST /api/sessions/{id}/turn", "GET /api/events", "GET /pty/{id}/connect"} {
		equal(t, "has "+pattern, slices.Contains(routes, pattern), true)
	}
	for _, pattern := range routes {
		// Routes with a parameter or a body refuse this request, so it changes nothing.
		if method, path, _ := strings.Cut(pattern, " "); strings.Contains(path, "{") || openAPI.operations[pattern].RequestBody != nil {
			reply := u.fetch(method, u.base()+withUnknownIDs(path), "{")
			equal(t, pattern+" has no route", strings.Contains(reply.body, "there is no route"), false)
		}
	}
	contains(t, "an unknown path", u.api(404, "GET", "/api/nothing", ""), `"error":"not_found","message":"there is no route`)
}

func withUnknownIDs(path string) string {
	return strings.NewReplacer("{", "no-", "...}", "", "}", "").Replace(path)
}
