package session

import (
	"bytes"
	"time"

	"localterm/host/ready"
)

// Behind a relay, keys that come ahead of a prompt are either taken one by one, or held as a line by the far kernel.
// Only the kernel's echo tells which, and the program's own output can part or hide that.

// roundTrip is how long keys may take to cross a bad link, and their echo to come back.
const roundTrip = 2 * time.Second

// isEcho says whether a piece of output shows some of text. A key or two are found in any output, so those must come by themselves.
func isEcho(piece, text []byte) bool {
	const word = maxCommandKeys + 1
	if len(piece) > 0 && bytes.Contains(text, piece) {
		return true
	}
	for start := 0; start+word <= len(text); start++ {
		if bytes.Contains(piece, text[start:start+word]) {
			return true
		}
	}
	return false
}

// followEcho takes the next piece of output.
func (d *draft) followEcho(piece []byte) {
	const latestKeys = 16
	if d.byPerson && !d.echoed {
		d.echoed = isEcho(piece, d.text[max(len(d.text)-latestKeys, 0):])
	}
}

// mayStandUnseen says whether a person's keys may be in the way, though the input line is bare.
func (m *Model) mayStandUnseen(prompt Prompt, waits bool, idle time.Duration) bool {
	d := &m.draft
	line, _ := m.facts.Reader()
	switch {
	case !d.byPerson || len(d.text) == 0 || m.facts.State == ready.Prompt:
		return false
	case !line.Transparent:
		return idle < echoLag
	}
	editorWouldShowThem := waits && m.editsLines(prompt)
	return idle < roundTrip || d.echoed && !editorWouldShowThem
}

// forgetTypeAhead takes the keys for read. Without a line editor behind a relay that is a guess, as the echo may have been off.
func (m *Model) forgetTypeAhead(prompt Prompt) {
	line, _ := m.facts.Reader()
	mayBeHeld := m.draft.byPerson && len(m.draft.text) > 0 && line.Transparent && !m.editsLines(prompt)
	m.draft = draft{inDoubt: mayBeHeld && prompt.Kind.TakesCommand(), escaped: m.draft.escaped}
}

// BeforeKeys is what must be typed before the next keys, so that they join nothing unseen.
func (m *Model) BeforeKeys(from Typist) []byte {
	if from == Caller && m.draft.inDoubt {
		return []byte{ctrlU}
	}
	return nil
}
