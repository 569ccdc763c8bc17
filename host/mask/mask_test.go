package mask

import (
	"bytes"
	"crypto/rand"
	"strings"
	"testing"

	"localterm/host/vt"
)

func maskOf(values ...string) *Mask {
	m := &Mask{}
	for _, value := range values {
		m.Add(value)
	}
	return m
}

func (m *Mask) pass(piece string) string {
	m.Feed([]byte(piece))
	buffer := make([]byte, 4096)
	return string(buffer[:m.Take(buffer)])
}

func TestValuesAreMaskedWhereverTheOutputIsCut(t *testing.T) {
	far := strings.Repeat(".", 2*lookBehind)
	for _, c := range []struct{ name, value, text, want string }{
		{"each time", "hunter2", "a hunter2 hunhunter2hunter2 hunter", "a * hun** hunter"},
		{"in a long output", "hunter2", far + "hunter2" + far, far + "*" + far},
		{"short values stay", "abc", "abc", "abc"},
		{"it ends as it begins", "abca", "<abca>", "<*>"},
		{"CR LF", "one\n\ntwo\n", "<one\r\n\r\ntwo\r\n>", "<*\r\n>"},
		{"through two terminals", "{\r\n a: 1\r\n}", "<{\r\r\n a: 1\r\r\n}>", "<*>"},
		{"lines joined", "one\ntwo", "one two onetwo", "* onetwo"},
		{"long lines, whole", "0123456789abcdef\nend", "<0123456789abcdef\r\nend>", "<*>"},
		{"a long line alone", "0123456789abcdef\nend", "0123456789abcdef\r\nelse", "*\r\nelse"},
		{"not text", "\xffab\xfecd", "<\xffab\xfecd>", "<*>"},
		{"its start found by grep", "hunter2", "<\x1b[01;31m\x1b[Khun\x1b[m\x1b[Kter2>", "<\x1b[01;31m\x1b[K*\x1b[m\x1b[K>"},
		{"in many colours", "hunter2", "h\x1b[38:5:1mun\x1b[0mter\x1b[1m2\x1b[m", "*\x1b[38:5:1m\x1b[0m\x1b[1m\x1b[m"},
		{"colours between words", "one two", "one\x1b[1m \x1b[mtwo one\x1b[mtwo", "*\x1b[1m\x1b[m one\x1b[mtwo"},
		{"the cursor moves away", "hunter2", "hun\x1b[2Bter2", "hun\x1b[2Bter2"},
		{"in a title", "hunter2", "\x1b]0;hunter2\a", "\x1b]0;*\a"},
		{"a mode's number", "2004", "\x1b[?2004h\x1b[1m2004", "\x1b[?2004h\x1b[1m*"},
		{"the directory", "admin", "\x1b]7;file:///home/admin\aadmin", "\x1b]7;file:///home/admin\a*"},
	} {
		for size := 1; size <= len(c.text); size++ {
			m, got := maskOf(c.value), ""
			for rest := c.text; rest != ""; rest = rest[min(size, len(rest)):] {
				got += m.pass(rest[:min(size, len(rest))])
			}
			m.Release()
			got += m.pass("")
			if got != c.want {
				t.Errorf("%s, in pieces of %d: got %q, want %q", c.name, size, got, c.want)
				break
			}
		}
	}
}

func TestTheRestIsMaskedAfterARelease(t *testing.T) {
	m := maskOf("hunter2")
	if got := m.pass("<hun"); got != "<" || m.Held() != 3 {
		t.Errorf("got %q, with %d held", got, m.Held())
	}
	m.Release()
	if got := m.pass("te") + m.pass("r2>"); got != "hun*>" {
		t.Errorf("got %q", got)
	}
}

func TestAColourThatAReleaseHasCutStaysWhole(t *testing.T) {
	m := maskOf("hunter2")
	if got := m.pass("<h\x1b[1;31m"); got != "<" || m.Held() != 1 {
		t.Errorf("got %q, with %d held", got, m.Held())
	}
	m.Feed([]byte("un\x1b[3"))
	m.Release()
	if got := m.pass("2mter2>"); got != "h\x1b[1;31mun\x1b[32m*>" {
		t.Errorf("got %q", got)
	}
}

func TestAnEchoIsNotHeldBack(t *testing.T) {
	m := maskOf("hunter 2")
	for _, key := range "hunter " {
		m.Typed([]byte{byte(key)})
		echo := string(key)
		if key == 'n' { // as a line editor highlights
			echo = "\x1b[31mn\x1b[m"
		}
		if got := m.pass(echo); got != echo {
			t.Errorf("the echo of %q is %q", key, got)
		}
	}
}

// BenchmarkFlood is the emulator, which sets a flood's pace, behind a mask.
func BenchmarkFlood(b *testing.B) {
	piece := bytes.Repeat([]byte("\x1b[1;32m   Compiling\x1b[0m some-crate v1.2.3 (/home/me/project/crates/some-crate) in 0.42s\r\n"), 45)
	key := ""
	for range 50 {
		key += rand.Text() + rand.Text() + "\n"
	}
	for name, m := range map[string]*Mask{"none": nil, "token": maskOf("sk-" + rand.Text()), "key of 50 lines": maskOf(key)} {
		b.Run(name, func(b *testing.B) {
			terminal, buffer := vt.New(120, 32), make([]byte, 2*len(piece))
			b.SetBytes(int64(len(piece)))
			for b.Loop() {
				shown := piece
				if m != nil {
					m.Feed(piece)
					shown = buffer[:m.Take(buffer)]
				}
				terminal.Feed(shown)
			}
		})
	}
}
