package mcp

import (
	"encoding/json"
	"sync"
)

// receipts tell a tool whether its result has been written out. The SDK does not, so a result is recognised by its text.
type receipts struct {
	mu      sync.Mutex
	waiting map[string]func(written bool)
}

func newReceipts() *receipts { return &receipts{waiting: map[string]func(bool){}} }

// expect has settle called once result has been written, or has failed to be. No other result under way may be equal to it.
func (r *receipts) expect(result object, settle func(written bool)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting[textOf(resultOf(result, nil))] = settle
}

// settle is called with each line that the SDK has tried to write.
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
