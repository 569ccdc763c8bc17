package realagent_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

type object = map[string]any

// A request is what an agent has sent to the model, whatever its API. The texts are still JSON.
type request struct {
	whole  string
	newest string // the messages since the model last spoke
	tools  string
}

// A reply is a text, or the call of a tool.
type reply struct {
	text      string
	namespace string // of the tool, for an agent that groups them
	tool      string
	arguments object
}

// A model is a provider on loopback. It answers by what a prompt says, and not by the order of the requests,
// since agents also ask it for titles, summaries and the like.
type model struct {
	mu       sync.Mutex
	rules    []*rule
	requests []request
}

// A rule answers the first request whose newest messages have its words.
type rule struct {
	words   string
	reply   reply
	asked   chan struct{} // closed when the request has come
	release chan struct{} // the reply waits until this is closed
}

// answersLater adds a rule whose reply is held back.
func (m *model) answersLater(words string, with reply) *rule {
	m.mu.Lock()
	defer m.mu.Unlock()
	added := &rule{words: words, reply: with, asked: make(chan struct{}), release: make(chan struct{})}
	m.rules = append(m.rules, added)
	return added
}

func (m *model) answers(words string, with reply) { close(m.answersLater(words, with).release) }

// heard finds the last request whose newest messages have these words.
func (m *model) heard(words string) (last request, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, asked := range m.requests {
		if strings.Contains(asked.newest, words) {
			last = asked
			found = true
		}
	}
	return last, found
}

// takeRule records a request, and removes the rule for it, if there is one.
func (m *model) takeRule(asked request) *rule {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, asked)
	for i, candidate := range m.rules {
		if strings.Contains(asked.newest, candidate.words) {
			m.rules = append(m.rules[:i], m.rules[i+1:]...)
			return candidate
		}
	}
	return nil
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var stream func(answer reply, id string) []object
	switch {
	case strings.HasSuffix(r.URL.Path, "/chat/completions"):
		stream = chatCompletionEvents
	case strings.HasSuffix(r.URL.Path, "/responses"):
		stream = responsesEvents
	case strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
		stream = geminiEvents
	default:
		http.NotFound(w, r)
		return
	}
	asked, err := readRequest(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	answer := reply{text: "Nothing to add."}
	isTurn := asked.tools != "" // and not a request for a title, say
	if isTurn {
		if matched := m.takeRule(asked); matched != nil {
			close(matched.asked)
			select {
			case <-matched.release:
				answer = matched.reply
			case <-r.Context().Done():
				return
			}
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range stream(answer, fmt.Sprint("id", len(asked.whole))) {
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
}

func readRequest(body io.Reader) (request, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return request{}, err
	}
	var fields struct {
		Messages, Input, Contents []json.RawMessage // each API has one of these
		Tools                     []json.RawMessage
	}
	if err := json.Unmarshal(data, &fields); err != nil {
		return request{}, err
	}
	asked := request{whole: string(data)}
	for _, tool := range fields.Tools {
		asked.tools += string(tool)
	}
	for _, raw := range append(append(fields.Messages, fields.Input...), fields.Contents...) {
		var message struct{ Role, Type string }
		if err := json.Unmarshal(raw, &message); err != nil {
			return request{}, err
		}
		asked.newest += string(raw)
		if message.Role == "assistant" || message.Role == "model" || message.Type == "function_call" {
			asked.newest = ""
		}
	}
	return asked, nil
}

func (r reply) encodedArguments() string {
	data, _ := json.Marshal(r.arguments)
	return string(data)
}

// chatCompletionEvents speaks OpenAI's Chat Completions API.
func chatCompletionEvents(answer reply, id string) []object {
	delta := object{"role": "assistant", "content": answer.text}
	finish := "stop"
	if answer.tool != "" {
		function := object{"name": answer.tool, "arguments": answer.encodedArguments()}
		delta["tool_calls"] = []object{{"index": 0, "id": id, "type": "function", "function": function}}
		finish = "tool_calls"
	}
	usage := object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
	return []object{
		{"id": id, "choices": []object{{"index": 0, "delta": delta}}},
		{"id": id, "choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}, "usage": usage},
	}
}

// responsesEvents speaks OpenAI's Responses API.
func responsesEvents(answer reply, id string) []object {
	item := object{"type": "message", "id": id, "role": "assistant", "content": []object{{"type": "output_text", "text": answer.text}}}
	if answer.tool != "" {
		item = object{"type": "function_call", "call_id": id, "name": answer.tool, "arguments": answer.encodedArguments()}
	}
	if answer.namespace != "" {
		item["namespace"] = answer.namespace
	}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id}},
	}
}

// geminiEvents speaks the Gemini API.
func geminiEvents(answer reply, _ string) []object {
	part := object{"text": answer.text}
	if answer.tool != "" {
		part = object{"functionCall": object{"name": answer.tool, "args": answer.arguments}}
	}
	content := object{"role": "model", "parts": []object{part}}
	return []object{{"candidates": []object{{"content": content, "finishReason": "STOP"}}}}
}
