// Package control finds, starts, stops and calls the supervisor from another process.
package control

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"localterm/automation/install/service"
	"localterm/automation/server/route"
	"localterm/registry"
)

// The supervisor's files in the state folder. It holds the lock for its whole life, and
// writes the port once it serves.
const (
	LockFile = registry.SupervisorLockFile
	PortFile = registry.SupervisorPortFile
	PIDFile  = "server.pid"
	HostFile = "server.host"
	LogFile  = "server.log"
)

// Address is where the owner's listener is bound.
const Address = "127.0.0.1"

// stopGrace is how long a supervisor has between SIGTERM and SIGKILL.
const stopGrace = 5 * time.Second

// Supervisor is one that runs.
type Supervisor struct {
	home      registry.Home
	PID, Port int
}

// Status is what a supervisor says of itself, at GET /api/status.
type Status struct {
	Running  bool   `json:"running"`
	PID      int    `json:"pid"`
	Port     int    `json:"port"`
	Version  string `json:"version"`
	URL      string `json:"url"`
	Surface  string `json:"surface" is:"oneof=tailnet|local|loopback"`
	Sessions int    `json:"sessions"`
	// Goroutines shows a leak to whoever watches it over time.
	Goroutines int `json:"goroutines,omitempty"`
	// Warnings says which notifications have not arrived.
	Warnings []string `json:"warnings,omitempty"`
}

// Login is the reply of POST /api/login.
type Login struct {
	Path string `json:"path"`
}

func isAlive(home registry.Home) bool { return registry.IsLocked(home.Path(LockFile)) }

// Find is the supervisor that serves home, if any. Its files count only while the lock is held.
func Find(home registry.Home) (s Supervisor, ok bool) {
	alive := isAlive(home) // first, since a new one removes a dead one's files just before it takes the lock
	s = Supervisor{home: home, PID: readNumber(home.Path(PIDFile)), Port: readNumber(home.Path(PortFile))}
	return s, alive && s.PID > 1 && s.Port > 0
}

func readNumber(path string) int {
	text, _ := os.ReadFile(path) // none reads as 0
	number, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return number
}

// URL is the supervisor's own address.
func (s Supervisor) URL() string { return fmt.Sprintf("http://%s:%d", Address, s.Port) }

// Call makes a request as the owner. body and reply may be nil. A refusal is a *route.Error.
func (s Supervisor) Call(ctx context.Context, method, path string, body, reply any) error {
	token, err := s.home.Token(false)
	if err != nil {
		return err
	}
	var data []byte
	if body != nil {
		data, err = json.Marshal(body)
		if err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, s.URL()+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	direct := &http.Transport{DisableKeepAlives: true} // unlike the default one, it uses no proxy
	response, err := direct.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		data, err = io.ReadAll(response.Body)
	}
	switch {
	case err != nil:
		return fmt.Errorf("the supervisor (pid %d) does not answer: %w (try `localterm restart`)", s.PID, err)
	case response.StatusCode >= http.StatusBadRequest:
		refusal := &route.Error{Status: response.StatusCode, Message: string(data)}
		_ = json.Unmarshal(data, refusal) // some refusals are plain text
		return refusal
	case reply == nil:
		return nil
	}
	return json.Unmarshal(data, reply)
}

// Status asks the supervisor how it is.
func (s Supervisor) Status(ctx context.Context) (status Status, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err = s.Call(ctx, http.MethodGet, "/api/status", nil, &status)
	return status, err
}

// Stop ends the supervisor, and returns once it is gone. Sessions go on. pid is 0 if none ran.
func Stop(home registry.Home) (pid int, err error) {
	if installed, ok := service.Find(home); ok {
		if s, running := Find(home); running {
			defer func() { pid = cmp.Or(pid, s.PID) }()
		}
		_ = installed.Stop(context.Background()) // whatever still runs gets the signals
	}
	began := time.Now()
	killed := false
	for ; isAlive(home); time.Sleep(pollInterval) {
		holder := readNumber(home.Path(PIDFile)) // it is current, since the lock is held
		waited := time.Since(began)
		switch {
		case pid != 0 && holder != 0 && holder != pid: // another has started since
			return pid, nil
		case waited > 2*stopGrace:
			return pid, fmt.Errorf("the supervisor (pid %d) does not end", pid)
		case pid == 0 && holder > 1:
			pid = holder
			err = sendSignal(pid, syscall.SIGTERM)
		case pid != 0 && waited > stopGrace && !killed:
			killed = true
			err = sendSignal(pid, syscall.SIGKILL)
		}
		if err != nil {
			return pid, err
		}
	}
	return pid, nil
}

func sendSignal(pid int, signal syscall.Signal) error {
	err := syscall.Kill(pid, signal)
	if err != nil && !errors.Is(err, syscall.ESRCH) {
		return fmt.Errorf("stop the supervisor (pid %d): %w", pid, err)
	}
	_ = syscall.Kill(pid, syscall.SIGCONT) // in case it was stopped
	return nil
}

// NoticeRotation has a running supervisor drop what the old token has opened. Any request makes it do that.
func NoticeRotation(ctx context.Context, home registry.Home) (err error) {
	if s, ok := Find(home); ok {
		_, err = s.Status(ctx)
	}
	return err
}
