package e2e

import (
	"encoding/json"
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

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// OpenAPI is the binary's own document. Every reply that fetch or api gets is held to it, so a
// new route needs only a test that calls it.
var OpenAPI struct {
	sync.Mutex
	Operations map[string]Operation // by pattern
	router     http.ServeMux
	schemas    *jsonschema.Compiler
	succeeded  map[string]bool
}

type Operation struct {
	RequestBody *struct{}
	Responses   map[string]struct{ Content map[string]any }
}

func (u *User) loadOpenAPI() {
	if OpenAPI.Operations != nil {
		return
	}
	reply, err := http.Get(u.Base() + "/api/openapi.json?token=" + u.StateFile("token"))
	u.Must(err)
	defer reply.Body.Close()
	document, err := jsonschema.UnmarshalJSON(reply.Body)
	u.Must(err)
	OpenAPI.schemas = jsonschema.NewCompiler()
	u.Must(OpenAPI.schemas.AddResource("urn:api", document))
	text, err := json.Marshal(document)
	u.Must(err)
	OpenAPI.Operations, OpenAPI.succeeded = map[string]Operation{}, map[string]bool{}
	for path, methods := range Decode[struct {
		Paths map[string]map[string]Operation
	}](u, string(text)).Paths {
		for method, op := range methods {
			pattern := strings.ToUpper(method) + " " + path
			OpenAPI.Operations[pattern] = op
			OpenAPI.router.Handle(pattern, http.NotFoundHandler())
		}
	}
}

// Routes is the pattern of every operation, such as "GET /pty/{id}".
func (u *User) Routes() []string {
	OpenAPI.Lock()
	defer OpenAPI.Unlock()
	u.loadOpenAPI()
	return slices.Sorted(maps.Keys(OpenAPI.Operations))
}

func (u *User) holdToOpenAPI(request *http.Request, body string, reply Response) {
	u.Helper()
	port, _ := os.ReadFile(filepath.Join(u.State, "server.port"))
	if request.URL.Port() != string(port) || request.Method == http.MethodHead {
		return
	}
	OpenAPI.Lock()
	defer OpenAPI.Unlock()
	u.loadOpenAPI()
	_, pattern := OpenAPI.router.Handler(request)
	op, described := OpenAPI.Operations[pattern]
	status, succeeded := strconv.Itoa(reply.Status), reply.Status < 300
	kind, _, _ := strings.Cut(reply.Header.Get("Content-Type"), ";")
	if !described {
		if succeeded && kind == "application/json" && strings.HasPrefix(request.URL.Path, "/api/") {
			u.Errorf("the OpenAPI document lacks %s %s", request.Method, request.URL.Path)
		}
		return
	}
	if _, listed := op.Responses[status]; !listed && !succeeded {
		status = "default"
	}
	if declared, ok := op.Responses[status]; !ok || reply.Body != "" && declared.Content[kind] == nil {
		u.Errorf("%s: the OpenAPI document has no reply %d in %s", pattern, reply.Status, kind)
	} else if kind == "application/json" {
		u.fitSchema(pattern, "responses/"+status, reply.Body)
	}
	if succeeded && op.RequestBody != nil && body != "" {
		u.fitSchema(pattern, "requestBody", strings.TrimPrefix(body, "\ufeff"))
	}
	OpenAPI.succeeded[pattern] = OpenAPI.succeeded[pattern] || succeeded
}

func (u *User) fitSchema(pattern, part, text string) {
	u.Helper()
	method, path, _ := strings.Cut(pattern, " ")
	schema, err := OpenAPI.schemas.Compile(fmt.Sprintf("urn:api#/paths/%s/%s/%s/content/application~1json/schema",
		url.PathEscape(strings.ReplaceAll(path, "/", "~1")), strings.ToLower(method), part))
	u.Must(err)
	if err := schema.Validate(Decode[any](u, text)); err != nil {
		u.Errorf("%s: %s does not fit the OpenAPI document: %v\n%.2000s", pattern, part, err, text)
	}
}

// saveTriedOperations notes the operations that gave this area a successful reply, for TriedOperations.
func saveTriedOperations(dir string) error {
	file, err := os.CreateTemp(dir, "operations-")
	if err != nil {
		return err
	}
	for pattern, succeeded := range OpenAPI.succeeded {
		if succeeded {
			fmt.Fprintln(file, pattern)
		}
	}
	return file.Close()
}

// TriedOperations lists the operations that have given a successful reply in the areas that have finished.
func (u *User) TriedOperations() (patterns []string) {
	paths, err := filepath.Glob(filepath.Join(RunDir, "operations-*"))
	u.Must(err)
	for _, path := range paths {
		lines, err := os.ReadFile(path)
		u.Must(err)
		patterns = append(patterns, strings.Split(string(lines), "\n")...)
	}
	return patterns
}
