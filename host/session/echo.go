package session

import (
	"bytes"
	"time"

	"localterm/host/ready"
)

// roundTrip is how long keys may take to cross a bad link, and their echo to come back.
const roundTrip = 2 * time.Second

// An echo follows the keys of a draft through the output. Behind a relay it is all that tells
// whether the far kernel holds them as a line, and the program's own output can part it anywhere.
type echo struct {
	inOrder int // how many of the keys have shown one after another
	seen    bool
}

// follow looks for text in the next piece of output. A key or two are found in any output, so those must come by themselves.
func (e *echo) follow(text, piece []byte) {
	if e.seen || len(text) == 0 {
		return
	}
	cameAlone := len(piece) > 0 && bytes.Contains(text, piece)
	for e.inOrder < len(text) {
		_, rest, found := bytes.Cut(piece, text[e.inOrder:e.inOrder+1])
		if !found {
			break
		}
		piece = rest
		e.inOrder++
	}
	e.seen = cameAlone || e.inOrder > maxCommandKeys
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
	return idle < roundTrip || d.echo.seen && !editorWouldShowThem
}
