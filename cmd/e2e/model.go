package e2e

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
type ModelRequest struct {
	Model           string
	ReasoningEffort string `json:"reasoning_effort"`
	Messages        []ModelMessage
	Tools           []struct{ Function struct{ Name string } }
	Authorization   string `json:"-"`
}

type ModelMessage struct {
	Role    string // system or developer, user, assistant, tool
	Content ModelText
}

// ModelText is content, whether it came as a string or as blocks.
type ModelText string

func (t *ModelText) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Text string }
	if json.Unmarshal(data, &blocks) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	for _, block := range blocks {
		*t += ModelText(block.Text)
	}
	return nil
}

// Last is the newest message: the prompt, or the result of a tool.
func (r ModelRequest) Last() string { return string(r.Messages[len(r.Messages)-1].Content) }

// Text is all the messages.
func (r ModelRequest) Text() string {
	var all strings.Builder
	for _, m := range r.Messages {
		fmt.Fprintf(&all, "%s: %s\n", m.Role, m.Content)
	}
	return all.String()
}

// A modelStep answers one request.
type ModelStep func(http.ResponseWriter, *http.Request, ModelRequest)

func streamDelta(w http.ResponseWriter, delta any, finish string) {
	w.Header().Set("Content-Type", "text/event-stream")
	data, _ := json.Marshal(delta)
	fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":%s}]}\n\n", data)
	fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":{},\"finish_reason\":%q}]}\n\ndata: [DONE]\n\n", finish)
}

// ModelSays ends the turn with text.
func ModelSays(text string) ModelStep {
	return func(w http.ResponseWriter, _ *http.Request, _ ModelRequest) {
		streamDelta(w, map[string]string{"content": text}, "stop")
	}
}

// ModelCalls has the agent run a tool, whose result comes with the next request.
func ModelCalls(tool string, arguments map[string]any) ModelStep {
	return func(w http.ResponseWriter, _ *http.Request, asked ModelRequest) {
		encoded, _ := json.Marshal(arguments)
		streamDelta(w, map[string]any{"tool_calls": []any{map[string]any{
			"index": 0, "id": fmt.Sprint("call", len(asked.Messages)), "type": "function",
			"function": map[string]string{"name": tool, "arguments": string(encoded)},
		}}}, "tool_calls")
	}
}

// ModelRuns calls the bash tool.
func ModelRuns(command string) ModelStep {
	return ModelCalls("bash", map[string]any{"command": command})
}

// ModelFails answers with an HTTP error. pi retries a 500 three times, and a 401 never.
func ModelFails(status int, message string) ModelStep {
	return func(w http.ResponseWriter, _ *http.Request, _ ModelRequest) {
		http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, message), status)
	}
}

// ModelWaits holds a step back until release is closed.
func ModelWaits(release <-chan struct{}, then ModelStep) ModelStep {
	return func(w http.ResponseWriter, r *http.Request, asked ModelRequest) {
		select {
		case <-release:
			then(w, r, asked)
		case <-r.Context().Done():
		}
	}
}

// A fakeModel is a provider on loopback that answers by a script.
type FakeModel struct {
	*User
	mu       sync.Mutex
	script   []ModelStep
	requests []ModelRequest
}

// Then adds steps to the script.
func (m *FakeModel) Then(steps ...ModelStep) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, steps...)
}

// Asked waits until there have been count requests, and returns all so far.
func (m *FakeModel) Asked(count int) (requests []ModelRequest) {
	m.Helper()
	testkit.Eventually(m, fmt.Sprint("request ", count, " to the model"), func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		requests = slices.Clone(m.requests)
		return len(requests) >= count
	})
	return requests
}

func (m *FakeModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	asked := ModelRequest{Authorization: r.Header.Get("Authorization")}
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	step := ModelFails(http.StatusUnauthorized, "the model's script has no step left")
	m.mu.Lock()
	m.requests = append(m.requests, asked)
	if len(m.script) > 0 {
		step, m.script = m.script[0], m.script[1:]
	}
	m.mu.Unlock()
	step(w, r, asked)
}

// PiSettings makes fake/m1 the default, retries quick, and any thread large enough to compact.
const PiSettings = `"defaultProvider":"fake","defaultModel":"m1","quietStartup":true,"enableInstallTelemetry":false,` +
	`"retry":{"baseDelayMs":10},"compaction":{"keepRecentTokens":1}`

// InstallPi puts the real pi on the user's PATH, offline, with the models fake/m1 and fake/m2, which follow
// the script. Call it before anything is started.
func (u *User) InstallPi(script ...ModelStep) *FakeModel {
	u.Helper()
	pi := testkit.CachedTool(u, "pi")
	model := &FakeModel{User: u, script: script}
	server := httptest.NewServer(model)
	u.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	u.Write(".pi/agent/models.json", `{"providers":{"fake":{"baseUrl":"`+server.URL+`/v1","api":"openai-completions","apiKey":"none",`+
		`"models":[{"id":"m1","reasoning":true},{"id":"m2","name":"Second"}]}}}`)
	u.Write(".pi/agent/settings.json", "{"+PiSettings+"}")
	// The switches are in the script, so that they hold however little environment it is given.
	wrapper := fmt.Sprintf("#!/bin/sh\nexport PI_OFFLINE=1 PI_SKIP_VERSION_CHECK=1 PI_TELEMETRY=0 NODE_COMPILE_CACHE='%s'\nexec '%s' \"$@\"\n",
		filepath.Join(filepath.Dir(Binary), "node-cache"), pi)
	bin := filepath.Dir(u.Write("pi-bin/pi", wrapper))
	for i, entry := range u.env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			u.env[i] = "PATH=" + bin + ":" + path
		}
	}
	return model
}
