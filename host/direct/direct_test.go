package direct

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

func TestConnKeepsASocketsManners(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	dialed, dialErr := net.Dial("tcp4", listener.Addr().String())
	accepted, err := listener.Accept()
	if err := errors.Join(dialErr, err); err != nil {
		t.Fatal(err)
	}
	writer, reader := Conn(dialed), Conn(accepted)

	_ = reader.SetReadDeadline(time.Now().Add(time.Millisecond))
	if _, err := reader.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("past the deadline: %v", err)
	}
	_ = reader.SetReadDeadline(time.Time{})

	sent := bytes.Repeat([]byte("more than the buffers hold "), 1<<19)
	go func() {
		defer writer.Close()
		if n, err := writer.Write(sent); n != len(sent) || err != nil {
			t.Errorf("wrote %d bytes: %v", n, err)
		}
	}()
	if got, err := io.ReadAll(reader); !bytes.Equal(got, sent) || err != nil {
		t.Errorf("read %d of %d bytes: %v", len(got), len(sent), err)
	}
	reader.Close()
	if _, err := reader.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
		t.Errorf("after closing: %v", err)
	}
}
