package server_test

import (
	endian "encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

func v1Frame(kind byte, terminal uint64, payload string) string {
	frame := append(endian.BigEndian.AppendUint32(nil, uint32(9+len(payload))), kind)
	return string(endian.BigEndian.AppendUint64(frame, terminal)) + payload
}

type v1Header struct {
	Length                uint32
	Kind                  byte
	Terminal, First, Last uint64
}

// awaitFrames reads until one terminal's frames of these kinds have shown text, and returns the last one's header.
func awaitFrames(s *e2e.V1Stream, kinds string, terminal uint64, text string) (h v1Header) {
	s.Helper()
	for shown := ""; ; {
		if err := endian.Read(s, endian.BigEndian, &h); err != nil || h.Length > 2<<20+25 {
			s.Fatalf("no %q in frames of kind %s: %v, %+v after %.2000q", text, kinds, err, h, shown)
		}
		payload := make([]byte, h.Length-25)
		_, err := io.ReadFull(s, payload)
		s.Must(err)
		if h.Terminal != terminal || !strings.Contains(kinds, fmt.Sprint(h.Kind)) {
			continue
		}
		shown = shown[max(0, len(shown)-1000):] + string(payload)
		if strings.Contains(shown, text) {
			return h
		}
	}
}

func spawnShell(c *e2e.V1, prompt string) {
	c.Helper()
	c.Run("Spawn", fmt.Sprintf(`{"cwd":%q,"kind":"Shell","initial_prompt":%q}`, c.Home, prompt))
}

func TestGatewayCarriesTerminals(t *testing.T) {
	c := e2e.NewUser(t).OpenV1()
	spawnShell(c, "")
	events, s := c.Stream("/v1/events"), c.Stream("/v1/terminal")
	snapshot := awaitFrames(s, "1", 1, "")
	e2e.Equal(t, "a snapshot's numbers", snapshot.First+snapshot.Last, 0)
	s.Send(v1Frame(2, 1, "\x00\x64\x00\x14") + v1Frame(1, 1, "\x01seq 7001 7100; stty size\r"))
	output := awaitFrames(s, "23", 1, "20 100")
	s.Send(v1Frame(3, 1, strings.Repeat("\x00", 8)))
	e2e.Equal(t, "a resync is not behind the output", awaitFrames(s, "3", 1, "7002").Last >= output.Last, true)
	s.Send(v1Frame(5, 1, ""))
	awaitFrames(s, "4", 1, "7002")

	spawnShell(c, "")
	awaitFrames(s, "1", 2, "")
	s.Send(v1Frame(1, 2, "\x00echo $((6*7))x\r"))
	output = awaitFrames(s, "2", 2, "42x")
	e2e.Equal(t, "output is numbered", output.First > 0 && output.Last == output.First, true)
	s.Send(v1Frame(3, 9, strings.Repeat("\x00", 8)) + v1Frame(1, 9, "\x00a") + v1Frame(2, 2, "\x00\x00\x00\x00") + v1Frame(4, 2, ""))
	awaitFrames(s, "5", 9, "")
	events.Await("TerminalInputRejected", "no terminal 9")
	events.Await("TerminalInputRejected", "out of range")
	events.Await("TerminalExited", `"terminal_id":2`)

	var bad *e2e.V1Stream
	for frame, want := range map[string]string{
		"\xff\xff\xff\xff": "length", "\x00\x00\x00\x01x": "length", v1Frame(9, 1, ""): "kind 9",
		v1Frame(1, 1, "\x07a"): "intent", v1Frame(2, 1, "a"): "4 bytes", v1Frame(1, 1, "\x00"+strings.Repeat("a", 128<<10+1)): "128 KiB",
	} {
		bad = c.Stream("/v1/terminal")
		bad.Send(frame + v1Frame(4, 1, ""))
		events.Await("TerminalInputRejected", want)
	}
	s.Send(v1Frame(1, 1, "\x01echo $((7*8))x\r"))
	awaitFrames(s, "2", 1, "56x")
	awaitFrames(bad, "12", 1, "56x")
}

func TestGatewayResyncsASlowReader(t *testing.T) {
	u := e2e.NewUser(t)
	c := &e2e.V1{User: u, URL: u.Serve(), Token: u.OK("token")} // no front, whose buffers the flood would have to fill too
	spawnShell(c, "")
	s := c.Stream("/v1/terminal")
	awaitFrames(s, "1", 1, "")
	s.Send(v1Frame(1, 1, "\x01head -c 14000000 /dev/zero; echo flood$((1+1))\r"))
	c.AwaitText(e2e.Ask[[]e2e.Session](c.User, "list")[0].ID, "flood2")
	awaitFrames(s, "3", 1, "")
}
