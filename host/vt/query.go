package vt

import (
	"bytes"
	"encoding/hex"
	"fmt"
)

// The size of a cell in pixels, as told to programs that ask.
const (
	CellWidth  = 10
	CellHeight = 20
)

const deviceAttributes = "\x1b[?62;22c" // a VT220 with colour

// answer replies to the sequence being read, and keeps it from viewers, who would reply too.
func (t *Terminal) answer(format string, args ...any) {
	t.parser.answered = true
	if t.Reply != nil {
		t.Reply(fmt.Appendf(nil, format, args...))
	}
}

// report answers DA, DSR and the like. A query that gets no answer reads as an absent feature.
func (t *Terminal) report(final byte) {
	p := &t.parser
	homeX, homeY := t.home()
	query := string([]byte{max(p.private, ' '), final})
	switch {
	case query == " c":
		t.answer(deviceAttributes)
	case query == ">c":
		t.answer("\x1b[>1;10;0c")
	case query == "=c":
		t.answer("\x1bP!|00000000\x1b\\")
	case query == ">q":
		t.answer("\x1bP>|localterm\x1b\\")
	case query == " n" && p.params[0] == 5:
		t.answer("\x1b[0n")
	case query == " n" && p.params[0] == 6:
		t.answer("\x1b[%d;%dR", t.y-homeY+1, t.x-homeX+1)
	case query == "?n" && p.params[0] == 6:
		t.answer("\x1b[?%d;%d;1R", t.y-homeY+1, t.x-homeX+1)
	case query == "?n" && p.params[0] == 996:
		t.reportScheme()
	case query == "?m" && p.params[0] == 4:
		t.answer("\x1b[>4;%dm", t.modes.ModifyOtherKeys)
	case final == 'n' || final == 'x' || query == "?u" || query == "?S" || query == "?m":
		p.answered = true
	}
}

func (t *Terminal) reportMode(dec bool, number int) {
	const unknown, set, reset, always = 0, 1, 2, 3
	modes := t.Modes()
	flag := modes.flag(dec, number)
	choice := modes.choice(number)
	state := unknown
	switch {
	case flag != nil && *flag, dec && choice != nil && *choice == number:
		state = set
	case flag != nil, dec && choice != nil:
		state = reset
	case dec && number == 2027: // grapheme clusters
		state = always
	}
	prefix := ""
	if dec {
		prefix = "?"
	}
	t.answer("\x1b[%s%d;%d$y", prefix, number, state)
}

const maxTitles = 10

// windowOperation is XTWINOPS. The title is never reported, as it would come back as keys.
func (t *Terminal) windowOperation(operation int) {
	switch operation {
	case 11:
		t.answer("\x1b[1t")
	case 14, 15:
		t.answer("\x1b[%d;%d;%dt", operation-10, t.rows*CellHeight, t.cols*CellWidth)
	case 16:
		t.answer("\x1b[6;%d;%dt", CellHeight, CellWidth)
	case 18, 19:
		t.answer("\x1b[%d;%d;%dt", operation-10, t.rows, t.cols)
	case 22:
		t.parser.answered = t.KeepsTitle
		if t.parser.param(1, 2) == 2 {
			t.titles = append(t.titles[max(len(t.titles)-maxTitles+1, 0):], t.title)
		}
	case 23:
		t.parser.answered = t.KeepsTitle
		if last := len(t.titles) - 1; last >= 0 && t.parser.param(1, 2) == 2 {
			t.title = t.titles[last]
			t.titles = t.titles[:last]
		}
	default:
		t.parser.answered = true // nor does a program get to move or resize a viewer's window
	}
}

// reportSetting is DECRQSS.
func (t *Terminal) reportSetting(name string) {
	switch name {
	case "m":
		t.answer("\x1bP1$r%sm\x1b\\", t.style.appendSGR(nil))
	case "r":
		t.answer("\x1bP1$r%d;%dr\x1b\\", t.top+1, t.bottom+1)
	case "s":
		t.answer("\x1bP1$r%d;%ds\x1b\\", t.left+1, t.right+1)
	case " q":
		t.answer("\x1bP1$r%d q\x1b\\", t.modes.CursorShape)
	default:
		t.answer("\x1bP0$r\x1b\\")
	}
}

// reportCapabilities is XTGETTCAP.
func (t *Terminal) reportCapabilities(names []byte) {
	for encoded := range bytes.SplitSeq(names, []byte{';'}) {
		name, _ := hex.DecodeString(string(encoded)) // a bad name is an unknown one
		value, known := map[string]string{"TN": "xterm-256color", "Co": "256", "colors": "256", "RGB": "8"}[string(name)]
		if !known {
			t.answer("\x1bP0+r%X\x1b\\", name)
			return
		}
		t.answer("\x1bP1+r%X=%X\x1b\\", name, value)
	}
}
