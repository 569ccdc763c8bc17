package vt

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
)

const maxTitleBytes, maxLinkBytes = 4096, 4096

// command runs a whole string: an OSC, a DCS or an APC.
func (t *Terminal) command(kind byte, body []byte, terminator string) {
	switch {
	case kind == ']':
		digits, payload, _ := bytes.Cut(body, []byte{';'})
		if code, err := strconv.Atoi(string(digits)); err == nil {
			t.systemCommand(code, payload, terminator)
		}
	case kind == 'P' && bytes.HasPrefix(body, []byte("$q")):
		t.reportSetting(string(body[2:]))
	case kind == 'P' && bytes.HasPrefix(body, []byte("+q")):
		t.reportCapabilities(body[2:])
	case kind == '_': // kitty's graphics: only the question whether they work is held back
		keys, _, _ := bytes.Cut(body, []byte{';'})
		t.parser.answered = bytes.Contains(keys, []byte("a=q"))
	case kind == 'k': // other terminals would print it
		t.parser.answered = true
	}
}

func (t *Terminal) systemCommand(code int, payload []byte, terminator string) {
	switch code {
	case 0, 2:
		t.title = Printable(payload, maxTitleBytes)
		t.parser.answered = t.KeepsTitle
	case 1: // the icon's name, which tabs show
		t.parser.answered = t.KeepsTitle
	case 8:
		_, target, _ := bytes.Cut(payload, []byte{';'})
		t.style.Link = ""
		if len(target) <= maxLinkBytes {
			t.style.Link = Printable(target, maxLinkBytes)
		}
	case 4:
		for fields := strings.Split(string(payload), ";"); len(fields) >= 2; fields = fields[2:] {
			if n, err := strconv.ParseUint(fields[0], 10, 8); err == nil && fields[1] == "?" {
				t.reportColor("4;"+fields[0], Indexed(uint8(n)).In(t.cachedPalette()), terminator)
			}
		}
	case 10, 11, 12: // each further field is about the next code
		places := []int{Foreground, Background, CursorColor}[code-10:]
		for i, field := range strings.Split(string(payload), ";") {
			if field == "?" && i < len(places) {
				t.reportColor(strconv.Itoa(code+i), t.cachedPalette()[places[i]], terminator)
			}
		}
	case retractCode:
		t.retract(payload)
	case 7501: // a program asks whether it may report its state
		if string(payload) == "?" {
			t.answer("\x1b]7501;?%s", terminator)
		}
	case 5, 13, 14, 17, 19, 21, 22, 50, 52: // among them the clipboard, which is not a program's to read
		t.parser.answered = bytes.HasSuffix(payload, []byte{'?'})
	}
	if t.OnOSC != nil {
		t.OnOSC(code, payload)
	}
}

// Printable is up to limit bytes of text, as valid UTF-8 without control characters.
func Printable(text []byte, limit int) string {
	valid := strings.ToValidUTF8(string(text[:min(len(text), limit)]), "")
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, valid)
}
