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
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainTimeout is how long calls may go on after the end of input, which comes at once when a script pipes its calls in.
const drainTimeout = 5 * time.Second

// stdio is standard input and output. The SDK's own transport ends at the first line that it
// cannot read, and every call under way with it, so this one answers such lines itself.
func stdio(receipts *receipts) sdk.Transport {
	reader, writer := io.Pipe()
	out := newReplyWriter(os.Stdout, receipts)
	go func() {
		err := filterLines(os.Stdin, writer, out)
		out.await(drainTimeout)
		writer.CloseWithError(err)
	}()
	return &sdk.IOTransport{Reader: reader, Writer: out}
}

// filterLines passes on the lines that are JSON-RPC messages, and refuses the others.
func filterLines(in io.Reader, messages io.Writer, out *replyWriter) error {
	refuse := func(problem *jsonrpc.Error) {
		_ = json.NewEncoder(&out.lineWriter).Encode(object{"jsonrpc": "2.0", "id": nil, "error": problem}) // the client may have gone
	}
	lines := bufio.NewReaderSize(in, maxRequestBytes)
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) { // at once, as the line may never end
			refuse(&jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("the message is over the limit of %d MiB", maxRequestBytes>>20)})
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			line = nil
			_, err = lines.ReadSlice('\n')
		}
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			message, problem := readMessage(line)
			if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
				out.unanswered.Add(1)
			}
			if problem != nil {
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

func readMessage(line []byte) (jsonrpc.Message, *jsonrpc.Error) {
	if !json.Valid(line) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON"}
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("the line is not one JSON-RPC message: %.200s", err)}
	}
	return message, nil
}

// A replyWriter takes what the SDK writes, which is one line for each call.
type replyWriter struct {
	lineWriter
	receipts   *receipts
	unanswered atomic.Int64
	written    chan struct{}
}

func newReplyWriter(to io.Writer, receipts *receipts) *replyWriter {
	return &replyWriter{lineWriter: lineWriter{to: to}, receipts: receipts, written: make(chan struct{}, 1)}
}

func (a *replyWriter) Write(line []byte) (int, error) {
	n, err := a.lineWriter.Write(line)
	a.receipts.settle(line, err == nil)
	a.unanswered.Add(-1)
	select {
	case a.written <- struct{}{}:
	default:
	}
	return n, err
}

// await waits until every call has its answer, or for limit.
func (a *replyWriter) await(limit time.Duration) {
	timeout := time.After(limit)
	for a.unanswered.Load() > 0 {
		select {
		case <-a.written:
		case <-timeout:
			return
		}
	}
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
