package route_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"localterm/automation/server/route"
	"localterm/host/wire"
	"localterm/registry"
)

type note struct {
	Text string `json:"text"`
}

func TestRoutesAnswerAndFailAlike(t *testing.T) {
	failures := map[string]error{
		"own":     route.Errorf(http.StatusGone, "gone", "it has left"),
		"unknown": fmt.Errorf("look: %w", registry.ErrNoSession),
		"full":    wire.Errorf(wire.CodeCapacity, "no room"),
		"silent":  wire.Errorf(wire.CodeUnresponsive, "no answer"),
		"other":   errors.New("the disk burns"),
	}
	echo := func(_ *http.Request, body note) (note, error) { return body, failures[body.Text] }
	table := &route.Table{}
	route.Add(table, "POST /notes", route.Doc{Status: http.StatusCreated, MaxBody: 1 << 20}, echo)
	route.Add(table, "PUT /notes", route.Doc{EmptyBody: true}, echo)
	for _, c := range []struct{ method, body, want string }{
		{"POST", `{"text":"<é>"}`, `201 {"text":"<é>"}`},
		{"PUT", " \n", `200 {"text":""}`},
		{"POST", "", `400 {"error":"invalid_body","message":"the body is missing`},
		{"POST", `{"text":1}`, `400 {"error":"invalid_body","message":"text must`},
		{"POST", strings.Repeat(" ", 1<<20) + "{}", `413 {"error":"too_large"`},
		{"DELETE", "", `404 {"error":"not_found"`},
		{"POST", `{"text":"own"}`, `410 {"error":"gone","message":"it has left"}`},
		{"POST", `{"text":"unknown"}`, `404 {"error":"not_found"`},
		{"POST", `{"text":"full"}`, `409 {"error":"capacity"`},
		{"POST", `{"text":"silent"}`, `503 `},
		{"POST", `{"text":"other"}`, `500 {"error":"internal","message":"the disk burns"}`},
	} {
		reply := httptest.NewRecorder()
		ofUnknownLength := io.MultiReader(strings.NewReader(c.body))
		table.ServeHTTP(reply, httptest.NewRequest(c.method, "/notes", ofUnknownLength))
		if got := fmt.Sprint(reply.Code, " ", reply.Body); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %.40q: got %s, want %s", c.method, c.body, got, c.want)
		}
	}
}
