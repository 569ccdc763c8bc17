package gateway

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	terminalMediaType = "application/vnd.localterm.terminal.v1"

	serverHeaderBytes = 1 + 3*8
	clientHeaderBytes = 1 + 8
	maxPayloadBytes   = 2 << 20
	maxWriteBytes     = 128 << 10
	lastIntent        = 2 // compose, submit and view are typed alike
)

// Kinds of frame from the server.
const (
	frameSnapshot byte = iota + 1
	frameOutput
	frameResync
	frameScrollback
	frameNoResync
)

// Kinds of frame from a client.
const (
	requestWrite byte = iota + 1
	requestResize
	requestResync
	requestClose
	requestScrollback
)

func serverFrame(kind byte, terminal int64, seq uint64, payload []byte) []byte {
	var first uint64
	if kind == frameOutput {
		first = seq
	}
	frame := binary.BigEndian.AppendUint32(make([]byte, 0, 4+serverHeaderBytes+len(payload)), uint32(serverHeaderBytes+len(payload)))
	frame = append(frame, kind)
	for _, number := range []uint64{uint64(terminal), first, seq} {
		frame = binary.BigEndian.AppendUint64(frame, number)
	}
	return append(frame, payload...)
}

type clientFrame struct {
	kind     byte
	terminal int64
	payload  []byte
}

var errTruncatedFrame = errors.New("the input ends inside a frame")

// readClientFrame gives io.EOF where the input ends between frames. Any other error is about a malformed one.
func readClientFrame(r io.Reader) (f clientFrame, err error) {
	var prefix [4]byte
	if n, err := io.ReadFull(r, prefix[:]); n == 0 {
		return f, io.EOF
	} else if err != nil {
		return f, errTruncatedFrame
	}
	length := binary.BigEndian.Uint32(prefix[:])
	if length < clientHeaderBytes || length > clientHeaderBytes+1+maxWriteBytes {
		return f, fmt.Errorf("a frame's length of %d is out of range: it has %d bytes of header, and a write up to %d KiB", length, clientHeaderBytes, maxWriteBytes>>10)
	}
	data := make([]byte, length)
	if _, err := io.ReadFull(r, data); err != nil {
		return f, errTruncatedFrame
	}
	f = clientFrame{data[0], int64(binary.BigEndian.Uint64(data[1:])), data[clientHeaderBytes:]}
	return f, f.check()
}

func (f clientFrame) check() error {
	want := 0
	switch f.kind {
	case requestWrite:
		if len(f.payload) == 0 || f.payload[0] > lastIntent {
			return fmt.Errorf("a write must start with an intent of 0 to %d", lastIntent)
		}
		return nil
	case requestResize:
		want = 4
	case requestResync:
		want = 8
	case requestClose, requestScrollback:
	default:
		return fmt.Errorf("there is no frame of kind %d", f.kind)
	}
	if len(f.payload) != want {
		return fmt.Errorf("a frame of kind %d has a payload of %d bytes, not %d", f.kind, want, len(f.payload))
	}
	return nil
}
