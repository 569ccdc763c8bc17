package wire

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

// FuzzFrames checks that frames are read as they were written, and that only a whole one passes for the end.
func FuzzFrames(f *testing.F) {
	for _, seed := range []string{"", "I\x00\x00\x00\x02hiR\x00\x00\x00\x04\x00\x50\x00\x18", "P\x00\x00\x00\x00", "O\xff\xff\xff\xff", "O\x00\x00\x00\x05", "O\x0f\xff\xff\xffx"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		var again bytes.Buffer
		for input := bytes.NewReader(stream); ; {
			kind, payload, err := ReadFrame(input)
			if cap(payload) > 2*len(stream)+trustedFrameBytes {
				t.Fatalf("%d bytes of input took %d of memory", len(stream), cap(payload))
			}
			if err != nil {
				if !bytes.HasPrefix(stream, again.Bytes()) || errors.Is(err, io.EOF) != (again.Len() == len(stream)) {
					t.Fatalf("%v after %q", err, again.Bytes())
				}
				return
			}
			if size, rest := CutSize(payload); len(payload) >= 4 && !bytes.Equal(append(size.Bytes(), rest...), payload) {
				t.Fatalf("%q is read as %v and %q", payload, size, rest)
			}
			_ = WriteFrame(&again, kind, payload) // a buffer takes all
		}
	})
}

func TestALargeFrameComesWhole(t *testing.T) {
	var stream bytes.Buffer
	sent := bytes.Repeat([]byte("0123456"), trustedFrameBytes/2)
	_ = WriteFrame(&stream, FrameSnapshot, sent) // a buffer takes all
	if kind, got, err := ReadFrame(&stream); kind != FrameSnapshot || !bytes.Equal(got, sent) || err != nil {
		t.Errorf("got %d of %d bytes in a frame of kind %c: %v", len(got), len(sent), kind, err)
	}
}
