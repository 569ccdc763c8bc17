package main_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"localterm/registry/testkit"
)

// A modelRequest is what an agent has sent to the model.
type modelRequest struct {
	Model           string
	ReasoningEffort string `json:"reasoning_effort"`
	Messages        []modelMessage
	Tools           []struct{ Function struct{ Name string } }
	Authorization   string `json:"-"`
}

type modelMessage struct {
	Role    string // system or developer, user, assistant, tool
	Content modelText
}

// modelText is content, whether it came as a string or as blocks.
type modelText string

func (t *modelText) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Text string }
	if json.Unmarshal(data, &blocks) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	for _, block := range blocks {
		*t += modelText(block.Text)
	}
	return nil
}

// last is the newest message: the prompt, or the result of a tool.
func (r modelRequest) last() string { return string(r.Messages[len(r.Messages)-1].Content) }

// text is all the messages.
func (r modelRequest) text() string {
	var all strings.Builder
	for _, m := range r.Messages {
		fmt.Fprintf(&all, "%s: %s\n", m.Role, m.Content)
	}
	return all.String()
}

// A modelStep answers one request.
type modelStep func(http.ResponseWriter, *http.Request, modelRequest)

func streamDelta(w http.ResponseWriter, delta any, finish string) {
	w.Header().Set("Content-Type", "text/event-stream")
	data, _ := json.Marshal(delta)
	fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":%s}]}\n\n", data)
	fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":{},\"finish_reason\":%q}]}\n\ndata: [DONE]\n\n", finish)
}

// modelSays ends the turn with text.
func modelSays(text string) modelStep {
	return func(w http.ResponseWriter, _ *http.Request, _ modelRequest) {
		streamDelta(w, map[string]string{"content": text}, "stop")
	}
}

// modelRepeats ends the turn with the newest message, after a prefix.
func modelRepeats(prefix string) modelStep {
	return func(w http.ResponseWriter, r *http.Request, asked modelRequest) {
		modelSays(prefix+asked.last())(w, r, asked)
	}
}

// modelCalls has the agent run a tool, whose result comes with the next request.
func modelCalls(tool string, arguments map[string]any) modelStep {
	return func(w http.ResponseWriter, _ *http.Request, asked modelRequest) {
		encoded, _ := json.Marshal(arguments)
		streamDelta(w, map[string]any{"tool_calls": []any{map[string]any{
			"index": 0, "id": fmt.Sprint("call", len(asked.Messages)), "type": "function",
			"function": map[string]string{"name": tool, "arguments": string(encoded)},
		}}}, "tool_calls")
	}
}

// modelRuns calls the bash tool.
func modelRuns(command string) modelStep {
	return modelCalls("bash", map[string]any{"command": command})
}

// modelFails answers with an HTTP error. pi retries a 500 three times, and a 401 never.
func modelFails(status int, message string) modelStep {
	return func(w http.ResponseWriter, _ *http.Request, _ modelRequest) {
		http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, message), status)
	}
}

// modelWaits holds a step back until release is closed.
func modelWaits(release <-chan struct{}, then modelStep) modelStep {
	return func(w http.ResponseWriter, r *http.Request, asked modelRequest) {
		select {
		case <-release:
			then(w, r, asked)
		case <-r.Context().Done():
		}
	}
}

// A fakeModel is a provider on loopback that answers by a script.
type fakeModel struct {
	*user
	mu       sync.Mutex
	script   []modelStep
	requests []modelRequest
}

// then adds steps to the script.
func (m *fakeModel) then(steps ...modelStep) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, steps...)
}

// asked waits until there have been count requests, and returns all so far.
func (m *fakeModel) asked(count int) (requests []modelRequest) {
	m.Helper()
	testkit.Eventually(m, fmt.Sprint("request ", count, " to the model"), func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		requests = slices.Clone(m.requests)
		return len(requests) >= count
	})
	return requests
}

func (m *fakeModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	asked := modelRequest{Authorization: r.Header.Get("Authorization")}
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	step := modelFails(http.StatusUnauthorized, "the model's script has no step left")
	m.mu.Lock()
	m.requests = append(m.requests, asked)
	if len(m.script) > 0 {
		step, m.script = m.script[0], m.script[1:]
	}
	m.mu.Unlock()
	step(w, r, asked)
}

// piSettings makes fake/m1 the default, retries quick, and any thread large enough to compact.
const piSettings = `"defaultProvider":"fake","defaultModel":"m1","quietStartup":true,"enableInstallTelemetry":false,` +
	`"retry":{"baseDelayMs":10},"compaction":{"keepRecentTokens":1}`

// installPi puts the real pi on the user's PATH, offline, with the models fake/m1 and fake/m2, which follow
// the script. Call it before anything is started.
func (u *user) installPi(script ...modelStep) *fakeModel {
	u.Helper()
	pi := testkit.CachedTool(u, "pi")
	model := &fakeModel{user: u, script: script}
	server := httptest.NewServer(model)
	u.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	u.write(".pi/agent/models.json", `{"providers":{"fake":{"baseUrl":"`+server.URL+`/v1","api":"openai-completions","apiKey":"none",`+
		`"models":[{"id":"m1","reasoning":true},{"id":"m2","name":"Second"}]}}}`)
	u.write(".pi/agent/settings.json", "{"+piSettings+"}")
	// The switches are in the script, so that they hold however little environment it is given.
	wrapper := fmt.Sprintf("#!/bin/sh\nexport PI_OFFLINE=1 PI_SKIP_VERSION_CHECK=1 PI_TELEMETRY=0 NODE_COMPILE_CACHE='%s'\nexec '%s' \"$@\"\n",
		filepath.Join(filepath.Dir(binary), "node-cache"), pi)
	bin := filepath.Dir(u.write("pi-bin/pi", wrapper))
	for i, entry := range u.env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			u.env[i] = "PATH=" + bin + ":" + path
		}
	}
	return model
}
