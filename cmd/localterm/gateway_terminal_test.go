package main_test

import (
	endian "encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"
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
func (s *v1Stream) awaitFrames(kinds string, terminal uint64, text string) (h v1Header) {
	s.Helper()
	for shown := ""; ; {
		if err := endian.Read(s, endian.BigEndian, &h); err != nil || h.Length > 2<<20+25 {
			s.Fatalf("no %q in frames of kind %s: %v, %+v after %.2000q", text, kinds, err, h, shown)
		}
		payload := make([]byte, h.Length-25)
		_, err := io.ReadFull(s, payload)
		s.must(err)
		if h.Terminal != terminal || !strings.Contains(kinds, fmt.Sprint(h.Kind)) {
			continue
		}
		shown = shown[max(0, len(shown)-1000):] + string(payload)
		if strings.Contains(shown, text) {
			return h
		}
	}
}

func (c *v1) spawnShell(prompt string) {
	c.Helper()
	c.run("Spawn", fmt.Sprintf(`{"cwd":%q,"kind":"Shell","initial_prompt":%q}`, c.home, prompt))
}

func TestGatewayCarriesTerminals(t *testing.T) {
	c := newUser(t).openV1()
	c.spawnShell("")
	events, s := c.stream("/v1/events"), c.stream("/v1/terminal")
	snapshot := s.awaitFrames("1", 1, "")
	equal(t, "a snapshot's numbers", snapshot.First+snapshot.Last, 0)
	s.send(v1Frame(2, 1, "\x00\x64\x00\x14") + v1Frame(1, 1, "\x01seq 7001 7100; stty size\r"))
	output := s.awaitFrames("23", 1, "20 100")
	s.send(v1Frame(3, 1, strings.Repeat("\x00", 8)))
	equal(t, "a resync is not behind the output", s.awaitFrames("3", 1, "7002").Last >= output.Last, true)
	s.send(v1Frame(5, 1, ""))
	s.awaitFrames("4", 1, "7002")

	c.spawnShell("")
	s.awaitFrames("1", 2, "")
	s.send(v1Frame(1, 2, "\x00echo $((6*7))x\r"))
	output = s.awaitFrames("2", 2, "42x")
	equal(t, "output is numbered", output.First > 0 && output.Last == output.First, true)
	s.send(v1Frame(3, 9, strings.Repeat("\x00", 8)) + v1Frame(1, 9, "\x00a") + v1Frame(2, 2, "\x00\x00\x00\x00") + v1Frame(4, 2, ""))
	s.awaitFrames("5", 9, "")
	events.await("TerminalInputRejected", "no terminal 9")
	events.await("TerminalInputRejected", "out of range")
	events.await("TerminalExited", `"terminal_id":2`)

	var bad *v1Stream
	for frame, want := range map[string]string{
		"\xff\xff\xff\xff": "length", "\x00\x00\x00\x01x": "length", v1Frame(9, 1, ""): "kind 9",
		v1Frame(1, 1, "\x07a"): "intent", v1Frame(2, 1, "a"): "4 bytes", v1Frame(1, 1, "\x00"+strings.Repeat("a", 128<<10+1)): "128 KiB",
	} {
		bad = c.stream("/v1/terminal")
		bad.send(frame + v1Frame(4, 1, ""))
		events.await("TerminalInputRejected", want)
	}
	s.send(v1Frame(1, 1, "\x01echo $((7*8))x\r"))
	s.awaitFrames("2", 1, "56x")
	bad.awaitFrames("12", 1, "56x")
}

func TestGatewayResyncsASlowReader(t *testing.T) {
	u := newUser(t)
	c := &v1{u, u.serve(), u.ok("token")} // no front, whose buffers the flood would have to fill too
	c.spawnShell("")
	s := c.stream("/v1/terminal")
	s.awaitFrames("1", 1, "")
	s.send(v1Frame(1, 1, "\x01head -c 14000000 /dev/zero; echo flood$((1+1))\r"))
	c.awaitText(ask[[]session](c.user, "list")[0].ID, "flood2")
	s.awaitFrames("3", 1, "")
}
