package vt

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// The parser follows the state machine at https://vt100.net/emu/dec_ansi_parser, with UTF-8 in place of 8-bit controls.
type parserState uint8

const (
	ground parserState = iota
	inRune
	inEscape
	inCSI
	inString    // OSC, DCS, APC, PM or SOS
	afterString // an ESC has come inside a string
)

const (
	esc = 0x1b
	bel = 0x07
	can = 0x18
	sub = 0x1a
	del = 0x7f

	maxParams   = 32
	maxParam    = 1<<16 - 1
	maxSequence = 256
	// maxString is the longest string that is interpreted. A longer one, such as an image, only passes through.
	maxString = 16 << 10
)

type parser struct {
	state parserState
	held  []byte // the unfinished sequence or character
	out   []byte // for Forward
	fed   int64  // the bytes before the step under way
	at    int    // those of this step, when a hook is called

	params       [maxParams]int
	count        int
	colons       uint64 // bit i is set if a colon stands before params[i]
	private      byte
	intermediate byte
	malformed    bool
	answered     bool // the sequence was a query, which viewers must not see

	stringKind byte // what followed its ESC
	streaming  bool // the string is past maxString
}

// Feed takes the next part of the program's output, cut anywhere.
func (t *Terminal) Feed(output []byte) {
	t.palette = nil
	p := &t.parser
	for len(output) > 0 {
		var n int
		switch p.state {
		case ground:
			n = t.readGround(output)
		case inRune:
			n = t.readRune(output[0])
		case inString:
			n = t.readString(output)
		case afterString:
			n = t.readStringEnd(output[0])
		case inEscape, inCSI:
			n = t.readSequence(output)
		}
		output = output[n:]
		p.fed += int64(n)
		p.at = 0
	}
	if len(p.out) > 0 && t.Forward != nil {
		t.Forward(p.out)
	}
	p.out = p.out[:0]
}

// Fed counts the bytes that were fed. In OnOSC, OnPaste and OnLineFeed it ends with the sequence or the line feed.
func (t *Terminal) Fed() int64 { return t.parser.fed + int64(t.parser.at) }

func (t *Terminal) forward(output []byte) {
	if t.Forward != nil {
		t.parser.out = append(t.parser.out, output...)
	}
}

// finish ends the held sequence, and passes it on unless it was a query.
func (t *Terminal) finish() {
	p := &t.parser
	if !p.answered {
		t.forward(p.held)
	}
	p.state = ground
	p.held = p.held[:0]
	p.answered = false
}

// readGround takes text and controls, up to the start of a sequence.
func (t *Terminal) readGround(output []byte) int {
	for i := 0; i < len(output); {
		start, c := i, output[i]
		switch {
		case c >= ' ' && c < del:
			i += printableLength(output[i:])
			t.printASCII(output[start:i])
		case c == esc:
			if n := t.readPlainSGR(output[i:]); n > 0 {
				i += n
				continue
			}
			t.forward(output[:i])
			if t.previous == afterNul { // viewers may not get this sequence, so a DEL ends the NUL's effect for them
				t.previous = afterOther
				t.forward([]byte{del})
			}
			t.parser.begin()
			return i + 1
		case c < utf8.RuneSelf:
			i++
			t.parser.at = i
			t.control(c)
		case !utf8.FullRune(output[i:]):
			t.forward(output[:i])
			t.parser.state = inRune
			t.parser.held = append(t.parser.held, output[i:]...)
			return len(output)
		default:
			r, size := utf8.DecodeRune(output[i:])
			for size == 1 && i+1 < len(output) && !utf8.FullRune(output[start:i+2]) {
				i++ // an incomplete character becomes one U+FFFD, whatever its length
			}
			i += size
			if r < 0xa0 { // a C1 control, which some viewers would obey
				t.forward(output[:start])
				return i
			}
			if t.print(r) && size > 1 {
				i += t.printMarked(output[i:])
			}
			if size == 1 && i < len(output) && mayBeHeldBack(output[i]) {
				t.forward(output[:start])
				t.forward([]byte(string(utf8.RuneError)))
				return i
			}
		}
	}
	t.forward(output)
	return len(output)
}

// mayBeHeldBack says whether c can start something that viewers do not get: a query or a C1 control. They
// might complete an incomplete character before it with later bytes, so they get U+FFFD instead.
func mayBeHeldBack(c byte) bool { return c == esc || c == 0xc2 }

// printableLength counts the printable ASCII at the start of text, eight bytes at a time.
func printableLength(text []byte) (n int) {
	const ones = 0x0101010101010101
	for ; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64(text[n:])
		// A byte's top bit is set by the subtraction if it is below a space, and by the addition from DEL on.
		if others := ((word - ' '*ones) | (word + ones)) & (0x80 * ones); others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for n < len(text) && text[n]-' ' < del-' ' {
		n++
	}
	return n
}

// readPlainSGR is a short cut for the commonest sequence: a whole SGR of digits and semicolons.
// It returns 0, having done nothing, for any other.
func (t *Terminal) readPlainSGR(output []byte) (used int) {
	if len(output) < 3 || output[1] != '[' {
		return 0
	}
	p := &t.parser
	count, value := 0, 0
	for i, c := range output[2:min(len(output), maxParams)] {
		if c-'0' <= 9 {
			value = min(value*10+int(c-'0'), maxParam)
			continue
		}
		p.params[count] = value
		count++
		value = 0
		if c == 'm' {
			p.count = count
			p.colons = 0
			t.previous = afterOther
			t.selectRendition()
			return i + 3
		}
		if c != ';' {
			break
		}
	}
	return 0
}

// readRune goes on with a character that was cut between two feeds.
func (t *Terminal) readRune(c byte) (used int) {
	p := &t.parser
	longer := append(p.held, c)
	r, size := utf8.DecodeRune(longer)
	switch {
	case !utf8.FullRune(longer):
		p.held = longer
		return 1
	case size > 1:
		p.held = longer
		used = 1
	case mayBeHeldBack(c):
		p.held = utf8.AppendRune(p.held[:0], utf8.RuneError)
	}
	p.answered = r < 0xa0
	if !p.answered {
		t.print(r)
	}
	t.finish()
	return used
}

func (p *parser) begin() {
	p.state = inEscape
	p.held = append(p.held[:0], esc)
	p.params[0] = 0
	p.count = 1
	p.colons = 0
	p.private = 0
	p.intermediate = 0
	p.malformed = false
}

// readSequence takes bytes of an escape or control sequence.
func (t *Terminal) readSequence(output []byte) int {
	p := &t.parser
	for i, c := range output {
		if c < ' ' || c >= del {
			switch {
			case c == esc:
				p.begin()
			case c == can || c == sub || c > del:
				p.state = ground
				p.held = p.held[:0]
				return i
			case c != 0:
				t.control(c)
				t.forward(output[i : i+1])
			}
			continue
		}
		if len(p.held) < maxSequence {
			p.held = append(p.held, c)
		}
		switch {
		case c < '0':
			p.malformed = p.malformed || p.intermediate != 0
			p.intermediate = c
		case p.state == inEscape && c == '[' && p.intermediate == 0:
			p.state = inCSI
		case p.state == inEscape:
			t.escape(c)
			return i + 1
		case c <= '9':
			p.params[p.count-1] = min(p.params[p.count-1]*10+int(c-'0'), maxParam)
		case c <= ';':
			p.nextParam(c == ':')
		case c < '@':
			p.malformed = p.malformed || len(p.held) != 3 // it must follow ESC [ directly
			p.private = c
		default:
			p.answered = p.malformed || len(p.held) == maxSequence
			if !p.answered {
				p.at = i + 1
				t.controlSequence(c)
			}
			t.finish()
			return i + 1
		}
	}
	return len(output)
}

func (p *parser) nextParam(afterColon bool) {
	if p.count == maxParams {
		p.malformed = true
		return
	}
	if afterColon {
		p.colons |= 1 << p.count
	}
	p.params[p.count] = 0
	p.count++
}

// param is parameter i, or fallback if it is missing or 0.
func (p *parser) param(i, fallback int) int {
	if i < p.count && p.params[i] != 0 {
		return p.params[i]
	}
	return fallback
}

// subParams is the parameters that colons join to parameter i.
func (p *parser) subParams(i int) []int {
	end := i + 1
	for p.colons&(1<<end) != 0 {
		end++
	}
	return p.params[i+1 : end]
}

func (t *Terminal) readString(output []byte) int {
	p := &t.parser
	n := 0
	for n < len(output) && !p.endsString(output[n]) {
		n++
	}
	if !p.streaming && len(p.held)+n > maxString {
		t.forward(p.held)
		p.streaming = true
		p.held = p.held[:0]
	}
	if p.streaming {
		t.forward(output[:n])
	} else {
		p.held = append(p.held, output[:n]...)
	}
	switch {
	case n == len(output):
		return n
	case output[n] == esc:
		p.state = afterString
	case output[n] == bel:
		p.at = n + 1
		t.endString("\a")
	default:
		t.abortString()
	}
	return n + 1
}

func (p *parser) endsString(c byte) bool {
	return c < ' ' && (c == esc || c == can || c == sub || c == bel && p.stringKind == ']')
}

func (t *Terminal) readStringEnd(c byte) (used int) {
	if c == '\\' {
		t.parser.at = 1
		t.endString("\x1b\\")
		return 1
	}
	t.abortString()
	t.parser.begin()
	return 0
}

func (t *Terminal) endString(terminator string) {
	p := &t.parser
	if !p.streaming {
		t.command(p.stringKind, p.held[2:], terminator)
	}
	p.held = append(p.held, terminator...)
	p.streaming = false
	t.finish()
}

func (t *Terminal) abortString() {
	p := &t.parser
	if p.streaming {
		t.forward([]byte{can})
	}
	p.state = ground
	p.held = p.held[:0]
	p.streaming = false
}
