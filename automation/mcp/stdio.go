package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// stdio is standard input and output. The SDK's own transport ends at the first line that it
// cannot read, and every call under way with it, so this one answers such lines itself.
func stdio() sdk.Transport {
	messages, sift := io.Pipe()
	out := &lineWriter{to: os.Stdout}
	go func() { sift.CloseWithError(siftLines(os.Stdin, sift, out)) }()
	return &sdk.IOTransport{Reader: messages, Writer: out}
}

// siftLines passes on the lines that are JSON-RPC messages, and refuses the others.
func siftLines(in io.Reader, messages, refusals io.Writer) error {
	refuse := func(problem *jsonrpc.Error) {
		_ = json.NewEncoder(refusals).Encode(object{"jsonrpc": "2.0", "id": nil, "error": problem}) // the client may have gone
	}
	for lines := bufio.NewReaderSize(in, maxRequestBytes); ; {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) { // at once, as the line may never end
			refuse(&jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("the message is over the limit of %d MiB", maxRequestBytes>>20)})
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			line = nil
			_, err = lines.ReadSlice('\n')
		}
		if line = bytes.TrimSpace(line); len(line) > 0 {
			if problem := checkMessage(line); problem != nil {
				refuse(problem)
			} else if _, err := fmt.Fprintf(messages, "%s\n", line); err != nil {
				return err
			}
		}
		if err != nil {
			return err
		}
	}
}

func checkMessage(line []byte) *jsonrpc.Error {
	if !json.Valid(line) {
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON"}
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("the line is not one JSON-RPC message: %.200s", err)}
	}
	return nil
}

// A lineWriter keeps each write whole.
type lineWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lineWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(line)
}

func (*lineWriter) Close() error { return nil }
