package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"localterm/registry"
)

const longText = 16 << 10

// A splicer carries long results past the SDK, which scans each one three times on its way out. That was half
// the time of a large epic's status. The SDK gets a mark in their place, and writes each reply in one piece.
type splicer struct {
	http.ResponseWriter
	texts sync.Map // of JSON strings, by their marks
}

func (s *splicer) takeLongTexts(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		if called, ok := result.(*sdk.CallToolResult); ok && called != nil && len(called.Content) == 1 {
			if content, ok := called.Content[0].(*sdk.TextContent); ok && len(content.Text) > longText {
				encoded, _ := json.Marshal(content.Text) // a string always encodes
				content.Text = registry.NewToken()
				s.texts.Store(`"`+content.Text+`"`, encoded)
			}
		}
		return result, err
	}
}

func (s *splicer) Write(reply []byte) (int, error) {
	whole := reply
	s.texts.Range(func(mark, text any) bool {
		whole = bytes.Replace(whole, []byte(mark.(string)), text.([]byte), 1)
		return true
	})
	_, err := s.ResponseWriter.Write(whole)
	return len(reply), err
}

// Unwrap lets the SDK flush.
func (s *splicer) Unwrap() http.ResponseWriter { return s.ResponseWriter }
