package host

import (
	"context"
	"net"
	"syscall"
	"time"

	"localterm/host/drive"
	"localterm/host/drive/calls"
	"localterm/host/wire"
)

// The requests that type. Each handler checks its request, starts or joins the call for its key,
// and leaves the typing to a verb, which knows of keys and deadlines only through calls.Caller.

// send types the request whole. If the program stops reading, it returns and the host goes on alone.
func (h *Host) send(ctx context.Context, request wire.SendRequest) (reply wire.SendReply, err error) {
	if err := request.Check(); err != nil {
		return reply, err
	}
	content := calls.Fingerprint("send", request.Bytes(), request.Enter, request.Paste, request.Secret)
	if request.Press != "" {
		content = calls.Fingerprint("press", []byte(request.Press))
	}
	attempt, err := h.joinCall(ctx, request.Key, content, request.Deadline)
	if err != nil {
		return reply, err
	}
	defer attempt.Leave()
	if attempt.First {
		run(attempt, func(caller calls.Caller) calls.Result {
			return calls.Result{Err: h.driver.Send(caller, request)}
		})
	}
	if h.stallsBefore(ctx, attempt.Done()) {
		return wire.SendReply{Queued: true}, attempt.Accept()
	}
	return calls.Await[wire.SendReply](ctx, attempt)
}

func (h *Host) turn(ctx context.Context, request wire.TurnRequest) (reply wire.TurnReply, err error) {
	if err := request.Check(); err != nil {
		return reply, err
	}
	content := calls.Fingerprint("turn", request.Bytes(), request.Interrupt, request.Continue)
	if request.Keys != "" {
		content = calls.Fingerprint("keys", []byte(request.Keys), request.Interrupt)
	}
	attempt, err := h.joinCall(ctx, request.Key, content, request.Deadline)
	if err != nil {
		return reply, err
	}
	defer attempt.Leave()
	if attempt.First {
		request.TimeoutMS = request.Deadline.Shorten(request.Timeout())
		run(attempt, func(caller calls.Caller) calls.Result {
			reply, err := h.driver.Turn(caller, request)
			return calls.Result{Reply: reply, Bytes: len(reply.Output), Err: err}
		})
	}
	return calls.Await[wire.TurnReply](ctx, attempt)
}

func (h *Host) continueTurn(ctx context.Context, request wire.TurnRequest) (wire.TurnReply, error) {
	request.Continue = true
	return h.turn(ctx, request)
}

func (h *Host) exec(ctx context.Context, request wire.ExecRequest) (reply wire.ExecReply, err error) {
	if err := request.Check(); err != nil {
		return reply, err
	}
	if h.options.OneShot {
		h.oneShotUsed.Store(true)
		defer func() {
			if !reply.WaitingForInput { // or else its command's end does this
				h.endOneShot(ctx)
			}
		}()
	}
	content := calls.Fingerprint("exec", request.Command, request.Nested)
	attempt, err := h.joinCall(ctx, request.Key, content, request.Deadline)
	if err != nil {
		return reply, err
	}
	defer attempt.Leave()
	if attempt.First {
		request.TimeoutMS = request.Deadline.Shorten(request.Timeout())
		run(attempt, func(caller calls.Caller) calls.Result {
			reply, err := h.driver.Exec(caller, request, h.execOptions())
			h.locked(func() { h.recordActivity(4 * len(reply.Output)) })
			return calls.Result{Reply: reply, Bytes: len(reply.Output), Err: err}
		})
	}
	return calls.Await[wire.ExecReply](ctx, attempt)
}

// inject hands text to an agent. Unless the caller waits for the delivery, the host sees it through alone.
func (h *Host) inject(ctx context.Context, request wire.InjectRequest) (reply wire.InjectReply, err error) {
	if err := request.Check(); err != nil {
		return reply, err
	}
	content := calls.Fingerprint("inject", []byte(request.Text), request.NoSubmit)
	attempt, err := h.joinCall(ctx, request.Key, content, request.Deadline)
	if err != nil {
		return reply, err
	}
	defer attempt.Leave()
	if !request.Wait {
		err = attempt.Accept()
	}
	if attempt.First {
		err = h.startInject(attempt, request, err)
	}
	if err != nil {
		return reply, err
	}
	if request.Wait || hasEnded(attempt) {
		return calls.Await[wire.InjectReply](ctx, attempt)
	}
	return reply, nil
}

// startInject takes the delivery's place in line before the caller has an answer, so that texts arrive
// in the order of their calls. After a refusal, it only ends the call.
func (h *Host) startInject(attempt *calls.Try, request wire.InjectRequest, refusal error) error {
	var deliver func(calls.Caller) (wire.InjectReply, error)
	if refusal == nil {
		deliver, refusal = h.driver.QueueTell(request)
	}
	run(attempt, func(caller calls.Caller) calls.Result {
		if refusal != nil {
			return calls.Result{Err: refusal}
		}
		reply, err := deliver(caller)
		return calls.Result{Reply: reply, Err: err}
	})
	return refusal
}

// run starts a call's work. A panic becomes the call's error.
func run(attempt *calls.Try, work func(calls.Caller) calls.Result) {
	attempt.Run(func(caller calls.Caller) (result calls.Result) {
		if fault := recoverPanic(func() { result = work(caller) }); fault != nil {
			return calls.Result{Err: fault}
		}
		return result
	})
}

// hasEnded is true for a repeat of a call that is over, whose outcome costs no wait.
func hasEnded(attempt *calls.Try) bool {
	select {
	case <-attempt.Done():
		return !attempt.First
	default:
		return false
	}
}

func (h *Host) joinCall(ctx context.Context, key string, content uint64, deadline wire.Deadline) (*calls.Try, error) {
	hungUp := func() bool { return ctx.Err() != nil || peerHasClosed(ctx) }
	if hungUp() { // such as a caller that timed out while this host was stopped
		return nil, calls.ErrGone
	}
	return h.calls.Join(calls.Request{Key: key, Content: content, Deadline: deadline.Time(), HungUp: hungUp})
}

type connectionKey struct{}

// withConnection lets a request's handler look at its connection.
func withConnection(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, conn)
}

// peerHasClosed asks the kernel. The server cancels ctx for that too, but a host that has just
// been continued may get to type first.
func peerHasClosed(ctx context.Context) bool {
	conn, ok := ctx.Value(connectionKey{}).(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return true
	}
	closed := false
	err = raw.Control(func(fd uintptr) {
		n, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK|syscall.MSG_DONTWAIT)
		closed = err == nil && n == 0
	})
	return closed || err != nil
}

// stallsBefore says whether the program stops reading before done is closed.
func (h *Host) stallsBefore(ctx context.Context, done <-chan struct{}) bool {
	ticker := time.NewTicker(drive.StallLimit)
	defer ticker.Stop()
	typedBytes := h.keyboard.typedBytes.Load()
	for {
		select {
		case <-done:
			return false
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		now := h.keyboard.typedBytes.Load()
		if now == typedBytes && h.keyboard.blocked.Load() {
			return true
		}
		typedBytes = now
	}
}
