package drive

import (
	"bytes"
	"context"
	"strings"
	"time"
	"unicode"

	"localterm/host/drive/calls"
	"localterm/host/keys/typing"
	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/wire"
)

// maxQueuedBytes bounds the input held for a program that does not read.
const maxQueuedBytes = 4 * wire.MaxTextBytes

// lineEnders submit or discard the line being typed: Enter, Ctrl-C, Ctrl-D and Ctrl-U.
const lineEnders = "\r\n\x03\x04\x15"

// Send types a request whole, however long the program takes to read it.
func (d *Driver) Send(caller calls.Caller, request wire.SendRequest) error {
	data := request.Bytes()
	defer d.queuedBytes.Add(-int64(len(data)))
	if d.queuedBytes.Add(int64(len(data))) > maxQueuedBytes {
		return wire.Errorf(wire.CodeBusy, "the program is not reading, and %d MiB of input wait already: interrupt it, or wait", maxQueuedBytes>>20)
	}
	if len(data) == 1 && data[0] < ' ' { // an interrupt drops what waits, which is as good as typing
		if err := caller.BeforeTyping(); err != nil {
			return err
		}
		d.terminal.FlushOnInterrupt(data)
	}
	ctx := d.terminal.TypingContext()
	d.awaitStartCommand(ctx)
	if err := d.checkLineLength(ctx, data); err != nil {
		return err
	}
	state, err := d.lockForSend(ctx, request, data)
	if err != nil {
		return err
	}
	defer d.inputLock.Leave()
	d.terminal.Locked(d.model.BeginSend)
	defer d.terminal.Locked(d.model.EndSend)

	from := session.Caller
	if request.Person {
		from = session.Person
	}
	if request.Secret {
		return d.typeSecret(ctx, caller, data, from)
	}
	if err := caller.BeforeTyping(); err != nil {
		return err
	}
	text := string(data)
	submitsSeveralLines := request.Enter && typing.HasSeveralLines(text)
	if request.Paste || submitsSeveralLines {
		data = d.asPaste(text)
	}
	watch := d.watchKeys(text, state)
	if err := d.terminal.Type(ctx, data, from); err != nil || !request.Enter {
		return err
	}
	if len(data) > 0 && !state.Reader.TakesLines {
		if err := d.pauseBeforeEnter(ctx); err != nil {
			return err
		}
	}
	if request.Person && len(data) > 0 && d.wereTaken(ctx, watch) { // a caller's Enter is as it has asked
		return nil
	}
	return d.terminal.Type(ctx, enterKey(state.Reader), from)
}

// lockForSend keeps keys from being joined to a person's line: it waits while they type, and refuses if they have stopped.
func (d *Driver) lockForSend(ctx context.Context, request wire.SendRequest, data []byte) (session.State, error) {
	endsLine := len(data) > 0 && (len(bytes.Trim(data, lineEnders)) == 0 || bytes.ContainsAny(data[:1], "\r\n\x03"))
	for {
		if err := d.inputLock.Enter(ctx); err != nil { // first, so that sends keep their order
			return session.State{}, err
		}
		state := d.observe()
		if request.Person || endsLine || !state.Draft.HalfTyped() {
			return state, nil
		}
		d.inputLock.Leave()
		state, err := d.terminal.Await(ctx, func(s session.State) bool { return !s.Draft.HalfTyped() || isAbandoned(s.Draft) })
		if err != nil {
			return state, err
		}
		if state.Draft.HalfTyped() {
			return state, d.errHalfTyped(state)
		}
	}
}

// checkLineLength refuses, before anything is typed, input that the kernel would cut.
func (d *Driver) checkLineLength(ctx context.Context, data []byte) error {
	if !d.terminal.CutsLine(data) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, StallLimit)
	defer cancel()
	_, err := d.terminal.Await(ctx, func(s session.State) bool {
		inLine := len(d.inputLock) > 0 // behind an earlier input, whose reader it will get
		return s.Facts.State != ready.Busy || !s.Facts.Line.Canonical || inLine
	})
	if err != nil {
		return wire.Errorf(wire.CodeBusy, "nothing was typed: the program is not reading, and in line mode the terminal "+
			"would cut a line to %d bytes (wait for its prompt, or send shorter lines)", ready.MaxLine)
	}
	return nil
}

// typeSecret answers a password prompt. That the kernel's echo is off is not enough: a line editor
// has it off too and shows the keys itself, and what a busy program leaves unread goes to its shell.
func (d *Driver) typeSecret(ctx context.Context, caller calls.Caller, value []byte, from session.Typist) error {
	line := strings.TrimRight(string(value), "\r\n")
	isControl := func(r rune) bool { return r != '\t' && unicode.IsControl(r) }
	if len(line) >= ready.MaxLine || strings.ContainsFunc(line, isControl) {
		return wire.Errorf(wire.CodeInvalid, "nothing was typed: a password prompt takes one line of under %d bytes, with no control characters", ready.MaxLine)
	}
	asking, cancel := context.WithTimeout(ctx, StallLimit)
	defer cancel()
	if _, err := d.terminal.Await(asking, func(s session.State) bool { return s.Reader.Password }); err != nil {
		return wire.Errorf(wire.CodeBusy, "nothing was typed: the program is not asking for a password with echo off, so the secret could show")
	}
	if err := caller.BeforeTyping(); err != nil {
		return err
	}
	if from == session.Caller { // a person's field takes every line while echo is off, passwords or not
		d.terminal.Hide(line)
	}
	return d.terminal.Type(ctx, []byte(line+"\r"), from)
}

// QueueKeys takes a viewer's keys. It returns what types them, which may block for as long as the program does not read.
// Past the limit it blocks itself, so that the viewer has to wait as it would at a terminal.
func (d *Driver) QueueKeys(keys []byte, from session.Typist) (typeThem func()) {
	d.terminal.FlushOnInterrupt(keys)
	ctx := d.terminal.TypingContext()
	for d.queuedBytes.Load() > maxQueuedBytes && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	d.queuedBytes.Add(int64(len(keys)))
	return func() {
		defer d.queuedBytes.Add(-int64(len(keys)))
		d.awaitStartCommand(ctx)
		if d.inputLock.Enter(ctx) != nil {
			return
		}
		defer d.inputLock.Leave()
		_ = d.terminal.Type(ctx, keys, from) // the viewer learns of the program's end by its frame
	}
}
