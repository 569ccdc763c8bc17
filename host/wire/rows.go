package wire

import "encoding/json"

// MaxRowsPerRequest limits the history in one RowsReply.
const MaxRowsPerRequest = 1000

// RowsRequest is the body of POST /rows. It asks for the screen and for up to History rows above
// it or, with Before, only for up to History rows that come before the row of that number.
type RowsRequest struct {
	History int    `json:"history,omitempty"`
	Before  *int64 `json:"before,omitempty"`
}

// RowsReply is styled rows. Those of the history are numbered from the start of the session, and never change.
type RowsReply struct {
	Size
	Alt     bool              `json:"alt"`
	Oldest  int64             `json:"oldest"` // the first row that can still be asked for
	From    int64             `json:"from"`   // the number of History[0]
	History []json.RawMessage `json:"history"`
	Screen  []json.RawMessage `json:"screen"` // on the primary screen, only down to the cursor or the last text
	Mark    Mark              `json:"mark"`
}

// Row is one element of a RowsReply.
type Row struct {
	Spans   []Span `json:"s,omitempty"`
	Wrapped bool   `json:"w,omitempty"` // its line goes on in the next row
}

// Span is text in one style. A colour is the default if missing, else a number up to 15 or "#rrggbb".
type Span struct {
	Text      string `json:"t"`
	FG        any    `json:"f,omitempty"`
	BG        any    `json:"b,omitempty"`
	Attrs     uint8  `json:"a,omitempty"` // the bits of vt.Attrs
	Underline uint8  `json:"u,omitempty"`
	Link      string `json:"l,omitempty"`
	Cursor    bool   `json:"c,omitempty"` // it is the one character under the cursor
	// Width is set on the alternate screen for a single character that is not ASCII, so that a page can keep the grid.
	Width int `json:"n,omitempty"`
}
