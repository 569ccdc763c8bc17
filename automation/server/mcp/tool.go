// Package mcp serves localterm to agents over the Model Context Protocol: AgentServer joins spawned
// agents over HTTP, and ServeTerminals gives any client terminals over standard input and output.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"localterm/automation/agent/messages"
	"localterm/registry"
	"localterm/registry/schema"
)

const maxRequestBytes = 1 << 20

// none is the arguments of a tool that takes none.
type none struct{}

// An image is a result that is a PNG.
type image []byte

func newServer(instructions string) *sdk.Server {
	return sdk.NewServer(&sdk.Implementation{Name: "localterm", Version: registry.Version()}, &sdk.ServerOptions{Instructions: instructions})
}

// addTool adds a tool whose result is JSON in one text block. Bad arguments are a protocol
// error, and any other failure is a result with the error flag.
func addTool[In any](server *sdk.Server, name, description string, run func(context.Context, In) (any, error)) {
	tool := &sdk.Tool{Name: name, Description: description, InputSchema: schema.OfInput(reflect.TypeFor[In]())}
	server.AddTool(tool, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var arguments In
		if err := schema.Decode(withoutNulls(request.Params.Arguments), &arguments); err != nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
		}
		result, err := run(ctx, arguments)
		if errors.Is(err, messages.ErrRefused) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
		}
		return resultOf(result, err), nil
	})
}

// withoutNulls drops the nulls that models give for arguments which they mean to leave out.
func withoutNulls(arguments json.RawMessage) []byte {
	var fields map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &fields) != nil {
		return arguments
	}
	given := map[string]json.RawMessage{}
	for name, value := range fields {
		if string(value) != "null" {
			given[name] = value
		}
	}
	data, _ := json.Marshal(given) // it came from JSON
	return data
}

func resultOf(result any, err error) *sdk.CallToolResult {
	if png, ok := result.(image); ok && err == nil {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.ImageContent{Data: png, MIMEType: "image/png"}}}
	}
	var text strings.Builder
	if err == nil {
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(result)
	}
	if err != nil {
		return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: err.Error()}}}
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: strings.TrimSuffix(text.String(), "\n")}}}
}

// object is a result that has no type of its own.
type object = map[string]any
