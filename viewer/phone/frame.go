package phone

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry/inbox"
)

const (
	// maxShownBytes limits how much of a message or a reply the page gets.
	maxShownBytes = 32 << 10
	// floodRows is the history sent when rows are skipped anyway: with the screen, enough to fill a display.
	floodRows = 40
)

// A frame is what has changed since the one before it on the same socket. An empty one is a heartbeat.
type frame struct {
	Session  *sessionFrame   `json:"session,omitempty"`
	Rows     *rowsFrame      `json:"rows,omitempty"`
	Messages []inbox.Message `json:"messages,omitempty"`
	Colors   *colorsFrame    `json:"colors,omitempty"`
	// FitProblem is why the session has not taken the page's size.
	FitProblem string `json:"fit_problem,omitempty"`
}

type sessionFrame struct {
	summary
	Control bool `json:"control"`
}

type rowsFrame struct {
	Run     int               `json:"run"`
	Cols    int               `json:"cols"`
	Alt     bool              `json:"alt"`
	Oldest  int64             `json:"oldest"`
	From    int64             `json:"from"` // the number of History[0]; past what the page has, if rows were skipped
	History []json.RawMessage `json:"history"`
	// Screen has for each row either the row, or its index in the screen before.
	Screen []json.RawMessage `json:"screen"`
}

// A differ remembers what one page has been sent.
type differ struct {
	role     role
	sent     snapshot
	messages map[string]messageState
}

// messageState is the part of a message that can change.
type messageState struct {
	delivered bool
	seen      bool
	replies   int
}

// next is nil if the page is up to date.
func (d *differ) next(now snapshot) *frame {
	var f frame
	if !now.summary.equals(d.sent.summary) {
		f.Session = &sessionFrame{now.summary, d.role == controller}
	}
	if now.rows != d.sent.rows {
		f.Rows = diffRows(d.sent, now)
	}
	if d.role == controller && now.meta != d.sent.meta { // the two are read together
		f.Messages = d.diffMessages(now.messages)
	}
	if now.meta != nil && (d.sent.meta == nil || now.colors != d.sent.colors) {
		f.Colors = &now.colors
	}
	d.sent = now
	if f.Session == nil && f.Rows == nil && f.Messages == nil && f.Colors == nil {
		return nil
	}
	return &f
}

func (d *differ) diffMessages(messages []inbox.Message) (changed []inbox.Message) {
	states := make(map[string]messageState, len(messages))
	for _, m := range messages {
		states[m.ID] = messageState{m.DeliveredAt != nil, m.SeenAt != 0, len(m.Replies())}
		if old, known := d.messages[m.ID]; !known || old != states[m.ID] {
			m.Text = text.Shorten(m.Text, maxShownBytes)
			m.Reply = text.Shorten(m.Reply, maxShownBytes)
			m.EarlierReplies = slices.Clone(m.EarlierReplies) // other viewers have them too
			for i, reply := range m.EarlierReplies {
				m.EarlierReplies[i].Text = text.Shorten(reply.Text, maxShownBytes)
			}
			changed = append(changed, m)
		}
	}
	d.messages = states
	return changed
}

func historyEnd(rows *wire.RowsReply) int64 { return rows.From + int64(len(rows.History)) }

func diffRows(sent, now snapshot) *rowsFrame {
	rows := now.rows
	f := &rowsFrame{
		Run: now.run, Cols: rows.Cols, Alt: rows.Alt, Oldest: rows.Oldest,
		From: rows.From, History: rows.History, Screen: rows.Screen,
	}
	if sent.rows == nil || sent.run != now.run {
		return f
	}
	f.From = min(historyEnd(sent.rows), historyEnd(rows))
	if f.From < rows.From {
		f.From = max(historyEnd(rows)-floodRows, rows.From)
	}
	f.History = rows.History[f.From-rows.From:]
	f.Screen = slices.Clone(rows.Screen)
	for y, row := range rows.Screen {
		if i := slices.IndexFunc(sent.rows.Screen, func(old json.RawMessage) bool { return bytes.Equal(old, row) }); i >= 0 {
			f.Screen[y] = strconv.AppendInt(nil, int64(i), 10)
		}
	}
	return f
}
