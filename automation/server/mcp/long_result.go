package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const longResultBytes = 16 << 10

// A longResult has the JSON of an sdk.CallToolResult with one text. That type and its content each have a
// MarshalJSON, whose output encoding/json scans again, which is slow for the status of a large epic.
type longResult struct {
	sdk.ResultBase
	Content    []textBlock `json:"content"`
	ResultType string      `json:"resultType,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// encodeLongResultsOnce is middleware that gives the SDK a longResult in place of a tool's long text.
func encodeLongResultsOnce(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		text := textOf(result)
		if err != nil || len(text) <= longResultBytes {
			return result, err
		}
		long := &longResult{Content: []textBlock{{Type: "text", Text: text}}}
		// The versions of the protocol that each request names are those in which a result names its type.
		if request.GetParams().GetMeta()[sdk.MetaKeyProtocolVersion] != nil {
			long.ResultType = "complete"
		}
		return long, nil
	}
}

// textOf is the text of a tool's successful result, or "" for any other result.
func textOf(result sdk.Result) string {
	called, _ := result.(*sdk.CallToolResult)
	if called == nil || called.IsError || len(called.Content) != 1 {
		return ""
	}
	if content, ok := called.Content[0].(*sdk.TextContent); ok {
		return content.Text
	}
	return ""
}
