package text

import "bytes"

// A Transcript turns the bytes that a command wrote to its terminal back into the text that it wrote.
// Escape sequences go, overwritten text is resolved, and the rest passes through, whether it is text or not.
// It has no screen and no width, so nothing that came before the command has a bearing on it.
type Transcript struct {
	// OnOSC gets each operating system command. The payload is valid only during the call, which may use Reset and Close.
	OnOSC func(code int, payload []byte)

	sequence  sequence
	lines     openLines
	alternate bool // the alternate screen is up
	closed    bool
}

// NewTranscript makes a Transcript. out gets text once it is final, in pieces that are cut anywhere and valid only during the call.
func NewTranscript(out func([]byte)) *Transcript {
	return &Transcript{lines: openLines{out: out}}
}

// Write takes the next part of the output, cut anywhere.
func (t *Transcript) Write(raw []byte) {
	for len(raw) > 0 && !t.closed {
		switch {
		case t.sequence.state != inText:
			if t.readSequence(raw[0]) {
				raw = raw[1:]
			}
		case raw[0] == esc:
			t.sequence.begin(inEscape)
			raw = raw[1:]
		default:
			n := lengthBeforeEscape(raw[:min(len(raw), windowBytes)])
			t.writeText(raw[:n])
			raw = raw[n:]
		}
	}
}

func lengthBeforeEscape(raw []byte) int {
	if n := bytes.IndexByte(raw, esc); n >= 0 {
		return n
	}
	return len(raw)
}

func (t *Transcript) writeText(text []byte) {
	if !t.alternate {
		t.lines.write(text)
	}
}

// Reset forgets the lines that are not yet final, and that the alternate screen is up.
func (t *Transcript) Reset() {
	t.lines = openLines{out: t.lines.out}
	t.alternate = false
}

// Close gives out the rest. Later writes are ignored.
func (t *Transcript) Close() {
	t.closed = true
	t.lines.finish()
}
