package vt

import (
	"bytes"
	"encoding/base64"
	"fmt"
)

// retractCode is an OSC of our own. It takes text that was typed for the user's sake off the screen.
// A program could not do that with the usual sequences, as it does not know where its line editor has drawn the text.
const retractCode = 7771

// Retraction is the body of the OSC that blanks the last place above the cursor that shows text.
func Retraction(text string) string {
	return fmt.Sprintf("%d;%s", retractCode, base64.StdEncoding.EncodeToString([]byte(text)))
}

// retract blanks the text, and has viewers do the same. Blanks do not count, as line editors wrap lines in ways of their own.
func (t *Terminal) retract(payload []byte) {
	const spareRows = 16 // for what a shell's hooks have printed since
	t.parser.answered = true
	text, err := base64.StdEncoding.AppendDecode(nil, payload)
	text = bytes.ReplaceAll(text, []byte{' '}, nil)
	if err != nil || len(text) == 0 {
		return
	}
	type place struct{ x, y int }
	var shown []byte
	var places []place // for each byte of shown
	for y := max(t.y-len(payload)/t.cols-spareRows, 0); y < t.y; y++ {
		for x, c := range t.active.rows[y].used() {
			if c.char > ' ' {
				shown = t.clusters.appendChar(shown, c.char)
			}
			for len(places) < len(shown) {
				places = append(places, place{x, y})
			}
		}
	}
	at := bytes.LastIndex(shown, text)
	if at < 0 {
		return
	}
	first, last := places[at], places[at+len(text)-1]
	for y := first.y; y <= last.y; y++ {
		from, to := 0, t.cols
		if y == first.y {
			from = first.x
		}
		if y == last.y {
			to = last.x + 1
		}
		t.active.rows[y].fill(from, to, blank)
		t.forward(fmt.Appendf(nil, "\x1b[%[1]dA\x1b[%[2]dG\x1b[%[3]dX\x1b[%[1]dB\x1b[%[4]dG", t.y-y, from+1, to-from, t.x+1))
	}
}
