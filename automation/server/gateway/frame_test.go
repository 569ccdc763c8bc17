package gateway

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"testing"
)

func (f clientFrame) appendTo(out []byte) []byte {
	out = binary.BigEndian.AppendUint32(out, uint32(clientHeaderBytes+len(f.payload)))
	return append(binary.BigEndian.AppendUint64(append(out, f.kind), uint64(f.terminal)), f.payload...)
}

// FuzzClientFrames checks that an accepted frame is all of its bytes, and has the payload that its handler takes for granted.
func FuzzClientFrames(f *testing.F) {
	var stream []byte
	for kind, payload := range []string{"", "\x01hello", "\x00\x50\x00\x18", "12345678", "", ""} {
		f.Add(clientFrame{byte(kind), -1, []byte(payload)}.appendTo(nil))
		stream = append(clientFrame{byte(kind), 7, []byte(payload)}.appendTo(nil), stream...)
	}
	f.Add(stream)
	f.Fuzz(func(t *testing.T, stream []byte) {
		var again []byte
		for input := bytes.NewReader(stream); ; {
			frame, err := readClientFrame(input)
			if err != nil {
				if !bytes.HasPrefix(stream, again) || errors.Is(err, io.EOF) != (len(again) == len(stream)) {
					t.Fatalf("%v after %q", err, again)
				}
				return
			}
			least, known := map[byte]int{requestWrite: 1, requestResize: 4, requestResync: 8, requestClose: 0, requestScrollback: 0}[frame.kind]
			if !known || len(frame.payload) < least || len(frame.payload) > 1+maxWriteBytes {
				t.Fatalf("accepted %+v", frame)
			}
			again = frame.appendTo(again)
		}
	})
}
