package server_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

var afterAllAreas = flag.Bool("after-all-areas", false, "check what all areas of this run have covered")

// scripts/test runs this last, after a whole run. Tests can skip outside CI, so there it only names the gaps.
func TestEveryOperationWasTried(t *testing.T) {
	if !*afterAllAreas {
		t.Skip("it needs a whole run of scripts/test")
	}
	u := e2e.NewUser(t)
	u.Serve()
	report := t.Logf
	if os.Getenv("CI") == "true" {
		report = t.Errorf
	}
	tried := u.TriedOperations()
	for _, pattern := range u.Routes() {
		for status, reply := range e2e.OpenAPI.Operations[pattern].Responses {
			givesJSON := status[0] == '2' && reply.Content["application/json"] != nil
			if givesJSON && !slices.Contains(tried, pattern) {
				report("no test has got a successful reply from %s through Fetch or API", pattern)
			}
		}
	}
}

func TestOpenAPIDescribesRoutesThatExist(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	e2e.Contains(t, "document", u.API(200, "GET", "/api/openapi.json", ""), `"openapi":"3.1.0"`)
	routes := u.Routes()
	for _, pattern := range []string{"GET /api/health", "POST /api/sessions/{id}/turn", "GET /api/events", "GET /pty/{id}/connect"} {
		e2e.Equal(t, "has "+pattern, slices.Contains(routes, pattern), true)
	}
	for _, pattern := range routes {
		// Routes with a parameter or a body refuse this request, so it changes nothing.
		if method, path, _ := strings.Cut(pattern, " "); strings.Contains(path, "{") || e2e.OpenAPI.Operations[pattern].RequestBody != nil {
			reply := u.Fetch(method, u.Base()+withUnknownIDs(path), "{")
			e2e.Equal(t, pattern+" has no route", strings.Contains(reply.Body, "there is no route"), false)
		}
	}
	e2e.Contains(t, "an unknown path", u.API(404, "GET", "/api/nothing", ""), `"error":"not_found","message":"there is no route`)
}

func withUnknownIDs(path string) string {
	return strings.NewReplacer("{", "no-", "...}", "", "}", "").Replace(path)
}
