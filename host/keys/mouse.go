package keys

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"localterm/host/vt"
)

const (
	maxClicks     = 3
	maxAmount     = 1000
	defaultAmount = 3

	noButton  = 3
	motion    = 32
	wheelUp   = 64
	wheelDown = 65

	pressesOnly = 9 // the X10 tracking mode

	utf8Encoding  = 1005
	sgrEncoding   = 1006
	urxvtEncoding = 1015
	pixelEncoding = 1016

	legacyOffset = 32 // what the older encodings add to their numbers
)

// Mouse is one gesture. Cells count from 0.
type Mouse struct {
	Action       string // click, drag, move or scroll
	Col, Row     int
	ToCol, ToRow int    // where a drag ends
	Button       string // left (the default), middle or right
	Clicks       int    // 0 means 1
	Direction    string // up or down
	Amount       int    // steps of the wheel; 0 means 3
}

type report struct {
	code, col, row int
	release        bool
}

// Reports is the gesture in the encoding that the program enabled.
func (m Mouse) Reports(modes vt.Modes) ([]byte, error) {
	reports, err := m.reports()
	if err != nil {
		return nil, err
	}
	if modes.MouseTracking == pressesOnly {
		reports = slices.DeleteFunc(reports, func(r report) bool { return r.release || r.code&motion != 0 })
		if len(reports) == 0 {
			return nil, errors.New("the program asked for mouse presses only, and a move has none")
		}
	}
	var out []byte
	for _, r := range reports {
		out, err = r.appendTo(out, modes.MouseEncoding)
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (m Mouse) reports() ([]report, error) {
	button := slices.Index([]string{"left", "middle", "right"}, cmp.Or(m.Button, "left"))
	if button < 0 {
		return nil, fmt.Errorf("unknown mouse button %q (use left, middle or right)", m.Button)
	}
	at := func(code int) report { return report{code: code, col: m.Col, row: m.Row} }
	switch m.Action {
	case "click":
		presses, err := repeat(at(button), "clicks", cmp.Or(m.Clicks, 1), maxClicks)
		return append(presses, report{button, m.Col, m.Row, true}), err
	case "drag":
		return []report{at(button), {button + motion, m.ToCol, m.ToRow, false}, {button, m.ToCol, m.ToRow, true}}, nil
	case "move":
		return []report{at(noButton + motion)}, nil
	case "scroll":
		wheel := wheelUp
		if m.Direction == "down" {
			wheel = wheelDown
		} else if m.Direction != "up" {
			return nil, fmt.Errorf("unknown scroll direction %q (use up or down)", m.Direction)
		}
		return repeat(at(wheel), "amount", cmp.Or(m.Amount, defaultAmount), maxAmount)
	}
	return nil, fmt.Errorf("unknown mouse action %q (use click, drag, move or scroll)", m.Action)
}

func repeat(r report, field string, count, most int) ([]report, error) {
	if count < 1 || count > most {
		return nil, fmt.Errorf("%s must be from 1 to %d, not %d", field, most, count)
	}
	return slices.Repeat([]report{r}, count), nil
}

func (r report) appendTo(out []byte, encoding int) ([]byte, error) {
	last := vt.MaxSize - 1
	if encoding == 0 {
		last = 0xff - legacyOffset - 1
	}
	if min(r.col, r.row) < 0 || max(r.col, r.row) > last {
		return nil, fmt.Errorf("the program's mouse encoding cannot express col %d, row %d: it counts from 0 to %d",
			r.col, r.row, last)
	}

	x, y := r.col+1, r.row+1
	if encoding == pixelEncoding {
		x = r.col*vt.CellWidth + vt.CellWidth/2
		y = r.row*vt.CellHeight + vt.CellHeight/2
	}
	final := 'M'
	legacyCode := r.code + legacyOffset
	if r.release {
		final = 'm'
		legacyCode = noButton + legacyOffset // the older encodings do not say which button
	}
	switch encoding {
	case sgrEncoding, pixelEncoding:
		return fmt.Appendf(out, "\x1b[<%d;%d;%d%c", r.code, x, y, final), nil
	case urxvtEncoding:
		return fmt.Appendf(out, "\x1b[%d;%d;%dM", legacyCode, x, y), nil
	}
	out = append(out, "\x1b[M"...)
	for _, number := range []int{legacyCode, x + legacyOffset, y + legacyOffset} {
		if encoding == utf8Encoding {
			out = utf8.AppendRune(out, rune(number))
		} else {
			out = append(out, byte(number))
		}
	}
	return out, nil
}
