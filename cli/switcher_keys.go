package cli

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

type keyAction int

const (
	keyIgnored keyAction = iota
	keyText
	keyErase
	keyEraseWord
	keyEraseAll
	keyUp
	keyDown
	keyPageUp
	keyPageDown
	keyFirst
	keyLast
	keyEnter
	keyEscape
	keyQuit
)

type switcherKey struct {
	action keyAction
	text   string // of keyText
}

func actionOf(sequence string) keyAction {
	switch sequence {
	case "\x7f", "\b":
		return keyErase
	case "\x17", "\x1b\x7f": // Ctrl-W, Alt-Backspace
		return keyEraseWord
	case "\x15": // Ctrl-U
		return keyEraseAll
	case "\x1b[A", "\x1bOA", "\x10", "\x1b[Z": // also Ctrl-P and Shift-Tab
		return keyUp
	case "\x1b[B", "\x1bOB", "\x0e", "\t": // also Ctrl-N
		return keyDown
	case "\x1b[5~":
		return keyPageUp
	case "\x1b[6~":
		return keyPageDown
	case "\x1b[H", "\x1bOH", "\x1b[1~", "\x1b[7~":
		return keyFirst
	case "\x1b[F", "\x1bOF", "\x1b[4~", "\x1b[8~":
		return keyLast
	case "\r", "\n":
		return keyEnter
	case "\x1b":
		return keyEscape
	case "\x03", "\x04", "\x1d": // Ctrl-C, Ctrl-D, Ctrl-]
		return keyQuit
	}
	return keyIgnored
}

// A keyReader cuts a terminal's input into keys.
type keyReader struct {
	pending []byte
	// nothingFollows says that the pending bytes have waited long enough for their rest.
	nothingFollows bool
	pasting        bool
}

func (r *keyReader) add(input []byte) {
	r.pending = append(r.pending, input...)
	r.nothingFollows = false
}

// isUnsure says whether bytes wait that may be Esc, or the start of another key.
func (r *keyReader) isUnsure() bool { return len(r.pending) > 0 && !r.pasting }

// next takes a whole key, if there is one. What is pasted is only ever text, so that a newline in it attaches nothing.
func (r *keyReader) next() (key switcherKey, found bool) {
	length := keyLength(r.pending)
	if length == 0 && r.nothingFollows {
		length = len(r.pending)
	}
	if length == 0 {
		return key, false
	}
	sequence := string(r.pending[:length])
	r.pending = r.pending[length:]
	first, _ := utf8.DecodeRuneInString(sequence)
	switch {
	case sequence == "\x1b[200~", sequence == "\x1b[201~":
		r.pasting = sequence == "\x1b[200~"
	case !unicode.IsControl(first) && utf8.ValidString(sequence):
		key = switcherKey{keyText, sequence}
	case !r.pasting:
		key.action = actionOf(sequence)
	case unicode.IsSpace(first):
		key = switcherKey{keyText, " "}
	}
	return key, true
}

// keyLength is the length of the first character or escape sequence, or 0 if that is not whole.
func keyLength(input []byte) int {
	rest, escaped := bytes.CutPrefix(input, []byte("\x1b"))
	if !utf8.FullRune(rest) {
		return 0
	}
	first, size := utf8.DecodeRune(rest)
	switch {
	case !escaped:
		return size
	case first < ' ': // Esc, and then another key
		return 1
	case first != '[' && first != 'O': // a key with Alt
		return 1 + size
	}
	isFinal := func(r rune) bool { return r < ' ' || r >= '@' }
	end := bytes.IndexFunc(rest[1:], isFinal)
	if end < 0 {
		return 0
	}
	return len("\x1b[") + end + 1
}
