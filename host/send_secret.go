package host

import (
	"context"
	"strings"
	"unicode"

	"localterm/host/calls"
	"localterm/host/ready"
	"localterm/host/wire"
)

// typeSecret answers a password prompt. That the kernel's echo is off is not enough: a line editor
// has it off too and shows the keys itself, and what a busy program leaves unread goes to its shell.
func (h *Host) typeSecret(ctx context.Context, caller calls.Caller, value []byte) error {
	line := strings.TrimRight(string(value), "\r\n")
	if len(line) >= ready.MaxLine || strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
		return wire.Errorf(wire.CodeInvalid, "nothing was typed: a password prompt takes one line of under %d bytes, with no control characters", ready.MaxLine)
	}
	patience, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	// The moment itself is busy for as long as this call holds the keyboard.
	asking := func(moment) bool { return h.prober.Line().Password() && h.prober.Probe() != ready.Busy }
	if _, err := h.await(patience, asking); err != nil {
		return wire.Errorf(wire.CodeBusy, "nothing was typed: the program is not asking for a password with echo off, so the secret could show")
	}
	if err := caller.BeforeTyping(); err != nil {
		return err
	}
	return h.typeKeys(ctx, []byte(line+"\r"))
}
