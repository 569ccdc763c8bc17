package mcp

import (
	"encoding/json"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// receipts tell a tool whether its result has been written out. The SDK does not, so a result is known by its text.
type receipts struct {
	mu      sync.Mutex
	waiting map[string]func(written bool)
}

// expect calls settle after the write of a result that is like no other under way.
func (r *receipts) expect(result object, settle func(written bool)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting[resultOf(result, nil).Content[0].(*sdk.TextContent).Text] = settle
}

// settle hears of each line that the SDK has tried to write.
func (r *receipts) settle(line []byte, written bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var answer struct {
		Result struct{ Content []struct{ Text string } }
	}
	if len(r.waiting) == 0 || json.Unmarshal(line, &answer) != nil {
		return
	}
	for _, content := range answer.Result.Content {
		if settle := r.waiting[content.Text]; settle != nil {
			delete(r.waiting, content.Text)
			settle(written)
		}
	}
}
