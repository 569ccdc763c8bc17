package e2e

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"localterm/registry/testkit"
)

// Serve starts the user's supervisor, stops it after the test, and returns its URL.
func (u *User) Serve(flags ...string) string {
	u.Helper()
	u.StopAfterwards()
	u.OK(append([]string{"start"}, flags...)...)
	return u.Base()
}

// StopAfterwards is for a test in which a verb starts the supervisor.
func (u *User) StopAfterwards() { u.Cleanup(func() { u.Try("stop") }) }

func (u *User) Base() string {
	u.Helper()
	return "http://127.0.0.1:" + u.StateFile("server.port")
}

func (u *User) StateFile(name string) string {
	u.Helper()
	data, err := os.ReadFile(filepath.Join(u.State, name))
	u.Must(err)
	return string(data)
}

// HomeFile reads a file in the user's home. A missing one is empty.
func (u *User) HomeFile(name string) string {
	data, _ := os.ReadFile(filepath.Join(u.Home, name))
	return string(data)
}

type SupervisorStatus struct {
	Running             bool
	PID, Port, Sessions int
	Version, URL        string
}

func (u *User) Supervisor() SupervisorStatus {
	u.Helper()
	return Ask[SupervisorStatus](u, "status")
}

// A response is an HTTP reply, read whole.
type Response struct {
	Status int
	Body   string
	Header http.Header
}

// Fetch makes one request. headers are names and values in turn. A reply of the API must fit its OpenAPI document.
func (u *User) Fetch(method, url, body string, headers ...string) Response {
	u.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	u.Must(err)
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
		if headers[0] == "Host" {
			request.Host = headers[1]
		}
	}
	reply, err := (&http.Client{Timeout: testkit.Timeout, Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	u.Must(err)
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	u.Must(err)
	got := Response{reply.StatusCode, string(data), reply.Header}
	u.holdToOpenAPI(request, body, got)
	return got
}

// API calls the user's supervisor, which must answer with this status, and returns the body.
func (u *User) API(status int, method, path, body string) string {
	u.Helper()
	reply := u.Fetch(method, u.Base()+path, body)
	if reply.Status != status {
		u.Fatalf("%s %s %.200s: want %d, got %d %.2000s", method, path, body, status, reply.Status, reply.Body)
	}
	return reply.Body
}

// OccupyPort listens on a free port until the test ends.
func (u *User) OccupyPort() string {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	u.Must(err)
	u.Cleanup(func() { listener.Close() })
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
