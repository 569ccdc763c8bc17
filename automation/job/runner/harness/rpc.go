package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// maxRecord is the longest line that is read. Longer ones hold pictures, which nothing here needs.
	maxRecord = 8 << 20
	// shutdownGrace is how long pi may take to read a command, to abort or to exit.
	shutdownGrace = 2 * time.Second
)

// A record is a line from pi, or of its thread's file. Its type says which fields it has.
type record struct {
	Type, ID, Method, Timestamp, Cwd string
	Success, Aborted                 bool
	Error, Summary                   string
	TokensBefore                     *int64
	Data                             json.RawMessage
	Message                          message
	ToolCallID, ToolName             string
	Result                           struct{ Content content }
}

// parseRecord leaves out a field of an unexpected type, since pi's records change.
func parseRecord(line []byte) (r record, ok bool) {
	if line[0] == '{' {
		_ = json.Unmarshal(line, &r)
	}
	return r, r.Type != ""
}

// rpc is a pi in its RPC mode.
type rpc struct {
	*child
	ctx                 context.Context // also ends if pi floods its output
	stop                context.CancelCauseFunc
	redactor            Redactor
	stdin               *os.File
	records             chan record
	stderr, nonProtocol capture // to be read only after close
}

var errPiEnded = errors.New("pi has ended before its work was done")

func (c Call) startPi(ctx context.Context, args ...string) (*rpc, error) {
	program, path, err := c.findPi(ctx)
	if err != nil {
		return nil, err
	}
	theirs, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p := &rpc{redactor: NewRedactor(c.Secrets), stdin: stdin, records: make(chan record)}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	p.stderr.overflow = p.stop
	p.nonProtocol.overflow = p.stop
	output, stdout := io.Pipe()
	cmd := command(c.Cwd, append([]string{"PATH=" + path}, c.Secrets...), slices.Concat([]string{program, "--mode", "rpc"}, args)...)
	cmd.Stdin = theirs
	cmd.Stdout = stdout
	cmd.Stderr = &p.stderr
	p.child, err = start(cmd)
	if err != nil {
		p.stop(nil)
		stdin.Close()
		return nil, err
	}
	go func() {
		<-p.exited
		stdout.Close()
	}()
	go p.read(output)
	return p, nil
}

func (p *rpc) read(output io.Reader) {
	defer close(p.records)
	_ = eachLine(output, maxRecord, func(line []byte, whole bool) { // this pipe gives no error but its end
		if whole {
			if r, ok := parseRecord(line); ok {
				p.records <- r
				return
			}
		}
		_, _ = p.nonProtocol.Write(line)
	})
}

// send ignores a failure, which shows as pi's end or as its silence.
func (p *rpc) send(fields map[string]any) {
	_ = p.stdin.SetWriteDeadline(time.Now().Add(shutdownGrace))
	_ = json.NewEncoder(p.stdin).Encode(fields)
}

// until hands records to done until that is true. Nobody is there to answer a dialog, so each is cancelled.
func (p *rpc) until(ctx context.Context, done func(record) bool) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case r, open := <-p.records:
			switch {
			case !open:
				return cmp.Or(context.Cause(ctx), fmt.Errorf("%w (%v)", errPiEnded, p.cmd.ProcessState))
			case r.Type == "extension_ui_request" && slices.Contains([]string{"select", "confirm", "input", "editor"}, r.Method):
				p.send(map[string]any{"type": "extension_ui_response", "id": r.ID, "cancelled": true})
			case done(r):
				return nil
			}
		}
	}
}

// call sends a command, and returns the data of its answer.
func (p *rpc) call(kind string, fields map[string]any) (json.RawMessage, error) {
	fields["type"] = kind
	fields["id"] = kind
	p.send(fields)
	var answer record
	err := p.until(p.ctx, func(r record) bool {
		answer = r
		return r.Type == "response" && r.ID == kind
	})
	if err == nil && !answer.Success {
		err = rpcError(answer)
	}
	return answer.Data, err
}

func rpcError(answer record) error { return errors.New(cmp.Or(answer.Error, "pi gave no reason")) }

// close ends pi. Where pi has died or was stopped, what it has printed is added to failure.
func (p *rpc) close(failure error) error {
	stopped := p.ctx.Err() != nil
	defer p.stop(nil)
	ctx, cancel := context.WithTimeout(p.ctx, shutdownGrace)
	defer cancel()
	p.stdin.Close()
	var ending sync.WaitGroup
	ending.Go(func() { _ = p.wait(ctx) }) // a slow exit is no failure
	// Drain its output, or it could block on a write and never exit.
	for range p.records {
	}
	ending.Wait()
	endedEarly := stopped || errors.Is(failure, errPiEnded)
	if failure == nil || !endedEarly {
		return failure
	}
	failure = withDetail(failure, "it printed what is not pi's protocol", p.nonProtocol.text(p.redactor))
	return withDetail(failure, "stderr", p.stderr.text(p.redactor))
}
