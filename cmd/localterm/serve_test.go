package main_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"localterm/registry/testkit"
)

// serve starts the user's supervisor, stops it after the test, and returns its URL.
func (u *user) serve(flags ...string) string {
	u.Helper()
	u.stopAfterwards()
	u.ok(append([]string{"start"}, flags...)...)
	return u.base()
}

// stopAfterwards is for a test in which a verb starts the supervisor.
func (u *user) stopAfterwards() { u.Cleanup(func() { u.try("stop") }) }

func (u *user) base() string {
	u.Helper()
	return "http://127.0.0.1:" + u.stateFile("server.port")
}

func (u *user) stateFile(name string) string {
	u.Helper()
	data, err := os.ReadFile(filepath.Join(u.state, name))
	u.must(err)
	return string(data)
}

// homeFile reads a file in the user's home. A missing one is empty.
func (u *user) homeFile(name string) string {
	data, _ := os.ReadFile(filepath.Join(u.home, name))
	return string(data)
}

type supervisorStatus struct {
	Running             bool
	PID, Port, Sessions int
	Version, URL        string
}

func (u *user) supervisor() supervisorStatus {
	u.Helper()
	return ask[supervisorStatus](u, "status")
}

// A response is an HTTP reply, read whole.
type response struct {
	status int
	body   string
	header http.Header
}

// fetch makes one request. headers are names and values in turn. A reply of the API must fit its OpenAPI document.
func (u *user) fetch(method, url, body string, headers ...string) response {
	u.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	u.must(err)
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
		if headers[0] == "Host" {
			request.Host = headers[1]
		}
	}
	reply, err := (&http.Client{Timeout: testkit.WaitOptions, Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	u.must(err)
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	u.must(err)
	got := response{reply.StatusCode, string(data), reply.Header}
	u.holdToOpenAPI(request, body, got)
	return got
}

// api calls the user's supervisor, which must answer with this status, and returns the body.
func (u *user) api(status int, method, path, body string) string {
	u.Helper()
	reply := u.fetch(method, u.base()+path, body)
	if reply.status != status {
		u.Fatalf("%s %s %.200s: want %d, got %d %.2000s", method, path, body, status, reply.status, reply.body)
	}
	return reply.body
}
