package text

import "bytes"

// Head collects the start of a text, up to a limit.
type Head struct {
	Limit int
	text  []byte
	cut   bool
}

// Add appends text.
func (h *Head) Add(text []byte) {
	room := min(len(text), h.Limit+1-len(h.text)) // one more, to find where a character begins
	h.text = append(h.text, text[:room]...)
	h.cut = h.cut || len(bytes.Trim(text[room:], "\n")) > 0
}

// Text is what was added, less the newlines at its end, in whole characters.
func (h *Head) Text() (text string, truncated bool) {
	if whole := bytes.TrimRight(h.text, "\n"); !h.cut && len(whole) <= h.Limit {
		return string(whole), false
	}
	return string(cutStart(h.text, h.Limit)), true
}
