package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"localterm/automation/task/github/githubfake"
	"localterm/automation/task/tracker"
	"localterm/registry/testkit"
)

// usedOperations is each one that localterm calls, after /repos/{owner}/{repo}.
var usedOperations = []string{
	"GET ", "GET /issues", "POST /issues", "GET /issues/{issue_number}",
	"GET /issues/{issue_number}/sub_issues", "POST /issues/{issue_number}/sub_issues",
	"GET /issues/{issue_number}/dependencies/blocked_by", "POST /issues/{issue_number}/dependencies/blocked_by",
	"POST /issues/{issue_number}/labels", "DELETE /issues/{issue_number}/labels/{name}", "DELETE /labels/{name}",
	"GET /pulls/{pull_number}", "GET /pulls/{pull_number}/reviews", "GET /commits/{ref}/check-runs", "GET /commits/{ref}/status",
}

// A description is GitHub's own. Under -race, decoding all its 13 MB takes many seconds, so only what is used gets decoded.
type description struct {
	t       *testing.T
	text    []byte
	decoded map[string]any
}

// at finds an object by the indentation of its keys.
func (d description) at(keys ...string) (node any) {
	if known, ok := d.decoded[fmt.Sprint(keys)]; ok {
		return known
	}
	rest, margin := d.text, "\n"
	for _, key := range keys {
		margin += "  "
		_, rest, _ = bytes.Cut(rest, fmt.Appendf(nil, "%s%q: ", margin, key))
	}
	if err := json.NewDecoder(bytes.NewReader(rest)).Decode(&node); err != nil {
		d.t.Fatalf("the description lacks %v: %v", keys, err)
	}
	d.decoded[fmt.Sprint(keys)] = d.inline(node)
	return d.decoded[fmt.Sprint(keys)]
}

// inline replaces references by what they name, and OpenAPI 3.0's nullable by what JSON Schema has for it.
func (d description) inline(node any) any {
	switch node := node.(type) {
	case []any:
		for i := range node {
			node[i] = d.inline(node[i])
		}
	case map[string]any:
		if ref, ok := node["$ref"].(string); ok {
			return d.at(strings.Split(ref, "/")[1:]...)
		}
		delete(node, "examples")
		for key := range node {
			node[key] = d.inline(node[key])
		}
		if node["nullable"] == true {
			return map[string]any{"anyOf": []any{map[string]any{"type": "null"}, node}}
		}
	}
	return node
}

func dig(node any, keys ...string) any {
	for _, key := range keys {
		fields, _ := node.(map[string]any)
		node = fields[key]
	}
	return node
}

// A referee holds requests and replies to the description.
type referee struct {
	mu         sync.Mutex
	router     http.ServeMux
	operations map[string]any                // by pattern
	schemas    map[string]*jsonschema.Schema // by pattern and part
	untried    map[string]bool
}

func newReferee(t *testing.T) *referee {
	text, err := os.ReadFile(filepath.Join(testkit.CachedTool(t, "github-openapi"), "api.github.com.json"))
	if err != nil {
		t.Fatal(err)
	}
	d := description{t, text, map[string]any{}}
	r := &referee{operations: map[string]any{}, schemas: map[string]*jsonschema.Schema{}, untried: map[string]bool{}}
	for _, name := range usedOperations {
		pattern := strings.Replace(name, " ", " /repos/{owner}/{repo}", 1)
		method, path, _ := strings.Cut(pattern, " ")
		r.operations[pattern], r.untried[pattern] = d.at("paths", path, strings.ToLower(method)), true
		r.router.Handle(pattern, http.NotFoundHandler())
	}
	return r
}

func (r *referee) fit(pattern string, value []byte, part ...string) (err error) {
	key := fmt.Sprint(pattern, part)
	if r.schemas[key] == nil {
		compiler := jsonschema.NewCompiler()
		compiler.DefaultDraft(jsonschema.Draft4) // the closest to OpenAPI 3.0, and one that checks formats
		if err := compiler.AddResource("urn:part", dig(dig(r.operations[pattern], part...), "content", "application/json", "schema")); err != nil {
			return err
		}
		r.schemas[key], err = compiler.Compile("urn:part")
		if err != nil {
			return fmt.Errorf("%v is not described: %w", part, err)
		}
	}
	decoded, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	return errors.Join(err, r.schemas[key].Validate(decoded))
}

func (r *referee) judge(method, address string, body []byte, status int, reply []byte) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Links name a repository by its id, which the description leaves out.
	request := httptest.NewRequest(method, regexp.MustCompile(`^/repositories/\d+`).ReplaceAllString(address, "/repos/o/r"), nil)
	_, pattern := r.router.Handler(request)
	if r.operations[pattern] == nil {
		return errors.New("it is not among the operations")
	}
	err = checkQuery(r.operations[pattern], request.URL.Query())
	if len(body) > 0 {
		err = errors.Join(err, r.fit(pattern, body, "requestBody"))
	}
	if len(reply) > 0 {
		err = errors.Join(err, r.fit(pattern, reply, "responses", strconv.Itoa(status)))
	}
	if status < http.StatusMultipleChoices && dig(r.operations[pattern], "responses", strconv.Itoa(status)) != nil {
		delete(r.untried, pattern)
	}
	return err
}

func checkQuery(operation any, query url.Values) error {
	parameters, _ := dig(operation, "parameters").([]any)
	for name := range query {
		i := slices.IndexFunc(parameters, func(p any) bool { return dig(p, "name") == name })
		if i < 0 {
			return fmt.Errorf("there is no parameter %s", name)
		} else if choices, ok := dig(parameters[i], "schema", "enum").([]any); ok && !slices.Contains(choices, any(query.Get(name))) {
			return fmt.Errorf("%s must be one of %v", name, choices)
		}
	}
	return nil
}

func TestRequestsAndTheFakesRepliesFitGitHubsDescription(t *testing.T) {
	var ref *referee
	m := newMachine(t, func(fake *githubfake.Server) http.Handler {
		ref = newReferee(t)
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			reply := httptest.NewRecorder()
			fake.ServeHTTP(reply, r)
			if err := ref.judge(r.Method, r.URL.RequestURI(), body, reply.Code, reply.Body.Bytes()); err != nil {
				t.Errorf("%s %s, answered with %d: %v", r.Method, r.URL, reply.Code, err)
			}
			maps.Copy(w.Header(), reply.Header())
			w.WriteHeader(reply.Code)
			_, _ = reply.Body.WriteTo(w)
		})
	})
	m.fill(4)
	m.fake.Add(shop, issue{Title: "closed", Body: "text", Closed: true, Labels: []string{"good first issue"}})
	m.fake.Add(shop, issue{Title: "merged", Pull: &pull{Merged: true}})
	m.fake.Add(shop, issue{Title: "bare", Pull: &pull{Branch: "a"}})
	m.fake.Add(shop, issue{Title: "open", Labels: []string{"bug"}, Pull: &pull{
		Branch: "b", Mergeable: new(true), Checks: []string{"success", ""}, Statuses: []string{"pending"}, Reviews: []githubfake.Review{{User: 2, State: "APPROVED"}},
	}})
	m.add(shop, true)
	r, err := CreateIssue(t.Context(), m.store, shop, tracker.Draft{Title: "new", Parent: at(1), BlockedBy: refs{at(2)}})
	m.must(errors.Join(err, Claim(t.Context(), m.store, r.Task, "key"), KeepClaims(t.Context(), m.store, nil)))
	m.fake.Delete(at(3))
	m.fake.Transfer(at(4), lib)
	m.fake.Rename(shop, "acme/store")
	m.sync()
	m.equal("operations that never succeeded", ref.untried, map[string]bool{})

	m.fails(ref.judge("GET", "/repos/o/r/issues?sort=number", nil, 304, nil), "sort must be")
	m.fails(ref.judge("POST", "/repos/o/r/issues/1/sub_issues", []byte(`{"issue_id":1}`), 201, nil), "sub_issue_id")
	m.fails(ref.judge("GET", "/repos/o/r/issues", nil, 200, []byte(`[{"number":1}]`)), "repository_url")
}

func TestFakeRefusesWhatItDoesNotKnow(t *testing.T) {
	m := newMachine(t)
	m.fill(2)
	for _, row := range []struct {
		method, path, body, without string
		want                        int
	}{
		{"GET", "/issues", "", "", 200},
		{"GET", "/issues", "", "Authorization", 401},
		{"GET", "/issues", "", "User-Agent", 403},
		{"GET", "/issues", "", "Accept", 415},
		{"GET", "/issues?perpage=5", "", "", 400},
		{"GET", "/issues?state=merged", "", "", 422},
		{"GET", "/tickets", "", "", 501},
		{"POST", "/issues", `{"title":"x","text":"y"}`, "", 422},
		{"POST", "/issues/1/sub_issues", `{"sub_issue_id":2}`, "", 422},
		{"POST", "/issues/1/dependencies/blocked_by", `{"issue_id":2}`, "", 422},
		{"POST", "/issues/1/labels", `{"labels":["` + strings.Repeat("x", 51) + `"]}`, "", 422},
	} {
		request, reply := httptest.NewRequest(row.method, "/repos/"+shop+row.path, strings.NewReader(row.body)), httptest.NewRecorder()
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "User-Agent": {"test"}, "Accept": {"application/vnd.github+json"}, "Content-Type": {"application/json"}}
		request.Header.Del(row.without)
		m.fake.ServeHTTP(reply, request)
		m.equal(fmt.Sprint(row), reply.Code, row.want)
	}
}
