package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// StreamRequest is the body of POST /stream. After the reply's header, both sides send frames.
type StreamRequest struct {
	ReadOnly bool `json:"read_only,omitempty"`
	History  int  `json:"history,omitempty"` // rows above the screen in the first snapshot
	// FromStart asks for a blank screen and then all output, if the host has kept it for Options.Attached.
	FromStart bool `json:"from_start,omitempty"`
	// Typist names a viewer across its connections. Its stream begins with a FrameTaken, and ends any earlier one of that name.
	Typist string `json:"typist,omitempty"`
	Size          // of the viewer, if it is a full terminal
}

// Kinds of frame. A frame is its kind, four bytes of length (big-endian) and a payload.
// Both sides skip kinds that they do not know.
const (
	FrameSnapshot = 'S' // from the host: a size, then sequences that rebuild the screen
	FrameOutput   = 'O' // from the host: output, less the queries that it has answered
	FrameExit     = 'X' // from the host: the final record, as JSON
	FrameInput    = 'I' // to the host: keys
	FrameResize   = 'R' // to the host: the viewer's new size
	FrameRepaint  = 'P' // to the host: asks for a snapshot, or with any payload for a FrameWhole
	FrameWhole    = 'W' // from the host: a snapshot with history, as the first one has
	FrameTaken    = 'T' // from the host: how many bytes of input it has had from the Typist in all, in decimal
)

const (
	maxFrameBytes = 256 << 20
	// trustedFrameBytes is the most that is allocated before the payload arrives, since a header may be wrong.
	trustedFrameBytes = 2 << 20
)

// WriteFrame sends one frame in one write.
func WriteFrame(w io.Writer, kind byte, payload []byte) error {
	_, err := w.Write(AppendFrame(make([]byte, 0, 5+len(payload)), kind, payload, nil))
	return err
}

// AppendFrame adds a frame whose payload is in two parts.
func AppendFrame(to []byte, kind byte, first, second []byte) []byte {
	to = append(to, kind)
	to = binary.BigEndian.AppendUint32(to, uint32(len(first)+len(second)))
	to = append(to, first...)
	return append(to, second...)
}

// ReadFrame receives one frame. It gives io.EOF only between two.
func ReadFrame(r io.Reader) (kind byte, payload []byte, err error) { return ReadFrameInto(r, nil) }

// ReadFrameInto is ReadFrame with a buffer for the payload, so that a flood makes no garbage.
func ReadFrameInto(r io.Reader, buffer []byte) (kind byte, payload []byte, err error) {
	var header [5]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	length := binary.BigEndian.Uint32(header[1:])
	if length > maxFrameBytes {
		return 0, nil, fmt.Errorf("a frame of %d bytes is over the limit", length)
	}
	if int(length) <= cap(buffer) {
		payload = buffer[:length]
		_, err = io.ReadFull(r, payload)
	}
	for err == nil && len(payload) < int(length) {
		have := len(payload)
		more := min(int(length)-have, max(have, trustedFrameBytes))
		payload = append(make([]byte, 0, have+more), payload...)[:have+more]
		_, err = io.ReadFull(r, payload[have:])
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return header[0], payload, err
}

// Bytes is the size as it stands at the start of a payload.
func (s Size) Bytes() []byte {
	cols := binary.BigEndian.AppendUint16(nil, uint16(s.Cols))
	return binary.BigEndian.AppendUint16(cols, uint16(s.Rows))
}

// CutSize takes a size off the start of a payload.
func CutSize(payload []byte) (size Size, rest []byte) {
	if len(payload) < 4 {
		return Size{}, nil
	}
	return Size{int(binary.BigEndian.Uint16(payload)), int(binary.BigEndian.Uint16(payload[2:]))}, payload[4:]
}
