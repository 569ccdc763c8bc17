package text

import (
	"bytes"
	"strconv"
)

// This file is a Transcript's reader of escape sequences, after https://vt100.net/emu/dec_ansi_parser.
// Unlike a terminal's, it ends a sequence at the first byte that cannot be part of it, so that a stray ESC costs little text.

const (
	esc = 0x1b
	bel = 0x07
	can = 0x18
	sub = 0x1a
	del = 0x7f

	maxSequence = 16 << 10 // a longer one, such as an image, is skipped unread
)

type escapeState uint8

const (
	inText escapeState = iota
	inEscape
	inCSI
	inString    // OSC, DCS, APC, PM, SOS or screen's title
	afterString // an ESC has come inside a string
)

// A sequence is the escape sequence that is being read.
type sequence struct {
	state escapeState
	isOSC bool
	body  []byte // without its introducer and its end
}

func (s *sequence) begin(state escapeState) {
	s.state = state
	s.body = s.body[:0]
}

func (s *sequence) add(c byte) {
	if len(s.body) < maxSequence {
		s.body = append(s.body, c)
	}
}

// readSequence takes the next byte of a sequence. One that it does not use must be read again.
func (t *Transcript) readSequence(c byte) (used bool) {
	s := &t.sequence
	switch {
	case s.state == inString:
		t.readString(c)
	case s.state == afterString && c == '\\':
		t.endString()
	case s.state == afterString:
		s.begin(inEscape)
		return false
	case c < ' ' || c >= del:
		s.state = inText
		return false
	case c < '0' || s.state == inCSI && c < '@':
		s.add(c)
	case s.state == inCSI:
		s.state = inText
		t.controlSequence(s.body, c)
	case len(s.body) > 0: // such as the choice of a character set
		s.state = inText
	default:
		s.state = inText
		t.escape(c)
	}
	return true
}

func (t *Transcript) readString(c byte) {
	s := &t.sequence
	switch {
	case c == esc:
		s.state = afterString
	case c == bel && s.isOSC:
		t.endString()
	case c == can || c == sub:
		s.state = inText
	default:
		s.add(c)
	}
}

func (t *Transcript) endString() {
	s := &t.sequence
	s.state = inText
	if !s.isOSC || len(s.body) == maxSequence || t.OnOSC == nil {
		return
	}
	digits, payload, _ := bytes.Cut(s.body, []byte{';'})
	if code, err := strconv.Atoi(string(digits)); err == nil {
		t.OnOSC(code, payload)
	}
}

func (t *Transcript) escape(final byte) {
	switch final {
	case '[':
		t.sequence.begin(inCSI)
	case ']', 'P', '_', '^', 'X', 'k':
		t.sequence.begin(inString)
		t.sequence.isOSC = final == ']'
	case 'c': // RIS
		t.alternate = false
		t.lines.jump()
	case '7': // DECSC
		t.controlSequence(nil, 's')
	case '8': // DECRC
		t.controlSequence(nil, 'u')
	case 'M': // RI
		t.controlSequence(nil, 'A')
	case 'D', 'E': // IND, NEL
		t.writeText([]byte{'\n'})
	}
}

func (t *Transcript) controlSequence(params []byte, final byte) {
	if final == 'm' {
		return
	}
	if modes, private := bytes.CutPrefix(params, []byte{'?'}); private {
		t.setModes(modes, final)
		return
	}
	mode, plain := firstParam(params)
	if !plain || t.alternate {
		return
	}
	n := max(mode, 1)
	lines := &t.lines
	switch final {
	case 'A': // CUU
		lines.moveRows(-n)
	case 'B', 'e': // CUD, VPR
		lines.moveRows(n)
	case 'C', 'a': // CUF, HPR
		lines.moveColumns(n)
	case 'D': // CUB
		lines.moveColumns(-n)
	case 'E': // CNL
		lines.moveRows(n)
		lines.moveToColumn(0)
	case 'F': // CPL
		lines.moveRows(-n)
		lines.moveToColumn(0)
	case 'G', '`': // CHA, HPA
		lines.moveToColumn(n - 1)
	case 'H', 'f', 'd': // CUP, HVP, VPA
		lines.jump()
	case 'J': // ED
		lines.eraseInDisplay(mode)
	case 'K': // EL
		lines.eraseInLine(mode)
	case 'M': // DL
		lines.deleteRows(n)
	case 'P': // DCH
		lines.deleteCharacters(n)
	case 'X': // ECH
		lines.eraseCharacters(n)
	case 's': // SCOSC
		lines.saveCursor()
	case 'u': // SCORC
		lines.restoreCursor()
	}
}

// setModes follows the switch to the alternate screen and back.
func (t *Transcript) setModes(modes []byte, final byte) {
	if final != 'h' && final != 'l' {
		return
	}
	for mode := range bytes.SplitSeq(modes, []byte{';'}) {
		switch string(mode) {
		case "47", "1047", "1049":
			t.alternate = final == 'h'
		}
	}
}

// firstParam is a sequence's first number, or 0. The sequence is plain if it has nothing but numbers.
func firstParam(params []byte) (n int, plain bool) {
	const maxParam = 1000 // no screen is larger
	if len(bytes.Trim(params, "0123456789;")) > 0 {
		return 0, false
	}
	digits, _, _ := bytes.Cut(params, []byte{';'})
	for _, c := range digits {
		n = min(n*10+int(c-'0'), maxParam)
	}
	return n, true
}
