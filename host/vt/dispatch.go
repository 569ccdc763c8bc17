package vt

func (t *Terminal) control(c byte) {
	t.previous = afterOther
	switch c {
	case 0:
		t.previous = afterNul
	case '\r':
		t.carriageReturn()
	case '\n', '\v', '\f':
		if t.OnLineFeed != nil {
			t.OnLineFeed()
		}
		t.lineFeed()
		if t.modes.NewLine {
			t.carriageReturn()
		}
	case '\b':
		t.moveBy(-1, 0)
	case '\t':
		t.horizontalTab()
	case 0x0e: // SO
		t.shift = 1
	case 0x0f: // SI
		t.shift = 0
	}
}

// escape runs a sequence that is no CSI, or begins a string.
func (t *Terminal) escape(final byte) {
	p := &t.parser
	t.previous = afterOther
	switch {
	case p.malformed:
	case p.intermediate == '(' || p.intermediate == ')':
		t.graphics[p.intermediate-'('] = final == '0'
	case p.intermediate == '#' && final == '8':
		t.alignmentTest()
	case p.intermediate != 0:
	case final == ']' || final == 'P' || final == '_' || final == '^' || final == 'X' || final == 'k': // k is screen's title
		p.state = inString
		p.stringKind = final
		return
	default:
		t.simpleEscape(final)
	}
	t.finish()
}

func (t *Terminal) simpleEscape(final byte) {
	switch final {
	case '7': // DECSC
		t.saveCursor()
	case '8': // DECRC
		t.restoreCursor()
	case 'D': // IND
		t.lineFeed()
	case 'E': // NEL
		t.lineFeed()
		t.carriageReturn()
	case 'H': // HTS
		t.tabs[t.x] = true
	case 'M': // RI
		t.reverseIndex()
	case 'Z': // DECID
		t.answer(deviceAttributes)
	case 'c': // RIS
		t.retireScreen()
		t.reset()
	case '=', '>': // DECKPAM, DECKPNM
		t.modes.AppKeypad = final == '='
	}
}

func (t *Terminal) controlSequence(final byte) {
	p := &t.parser
	switch {
	case p.private == 0 && p.intermediate == 0:
		t.plainSequence(final)
	case p.intermediate == 0:
		t.privateSequence(final)
	default:
		t.intermediateSequence(final)
	}
	t.previous = afterOther
	if final == 'H' {
		t.previous = afterHome
	}
}

func (t *Terminal) plainSequence(final byte) {
	p := &t.parser
	if final == 'm' {
		t.selectRendition()
		return
	}
	n := p.param(0, 1)
	mode := p.params[0]
	switch final {
	case '@': // ICH
		t.shiftCharacters(n)
	case 'P': // DCH
		t.shiftCharacters(-n)
	case 'X': // ECH
		t.active.rows[t.y].fill(t.x, min(t.x+n, t.cols), t.erasedCell())
		t.wrapPending = false
	case 'J': // ED
		t.eraseInDisplay(mode)
	case 'K': // EL
		t.eraseInLine(mode)
	case 'L': // IL
		t.shiftLines(-n)
	case 'M': // DL
		t.shiftLines(n)
	case 'S': // SU
		t.advances++
		t.scrollOff(n)
	case 'T': // SD
		t.scroll(t.top, -n)
	case 'b': // REP
		t.repeat(n)
	case 'g': // TBC
		if mode == 3 {
			clear(t.tabs)
		}
		t.tabs[t.x] = t.tabs[t.x] && mode != 0
	case 'h', 'l': // SM, RM
		t.setModes(false, final == 'h')
	case 'r': // DECSTBM
		t.setRowMargins(n, p.param(1, t.rows))
	case 's': // DECSLRM, SCOSC
		if t.modes.SideMargins {
			t.setColumnMargins(n, p.param(1, t.cols))
		} else {
			t.saveCursor()
		}
	case 'u': // SCORC
		t.restoreCursor()
	case 't':
		t.windowOperation(mode)
	case 'c', 'n', 'x':
		t.report(final)
	default:
		t.motion(final, n)
	}
}

func (t *Terminal) motion(final byte, n int) {
	homeX, homeY := t.home()
	switch final {
	case 'A': // CUU
		t.moveBy(0, -n)
	case 'B': // CUD
		t.moveBy(0, n)
	case 'C': // CUF
		t.moveBy(n, 0)
	case 'D': // CUB
		t.moveBy(-n, 0)
	case 'E': // CNL
		t.moveBy(0, n)
		t.carriageReturn()
	case 'F': // CPL
		t.moveBy(0, -n)
		t.carriageReturn()
	case 'G', '`': // CHA, HPA
		t.moveTo(homeX+n-1, t.y)
	case 'a': // HPR
		t.moveTo(t.x+n, t.y)
	case 'd': // VPA
		t.moveTo(t.x, homeY+n-1)
	case 'e': // VPR
		t.moveTo(t.x, t.y+n)
	case 'H', 'f': // CUP, HVP
		t.moveTo(homeX+t.parser.param(1, 1)-1, homeY+n-1)
	case 'I': // CHT
		t.tab(n)
	case 'Z': // CBT
		t.tab(-n)
	}
}

func (t *Terminal) privateSequence(final byte) {
	p := &t.parser
	isDEC := p.private == '?'
	switch {
	case isDEC && (final == 'h' || final == 'l'): // DECSET, DECRST
		t.setModes(true, final == 'h')
	case isDEC && (final == 'J' || final == 'K'): // DECSED, DECSEL: no cell is protected
		t.plainSequence(final)
	case !isDEC && final == 'u':
		t.setKittyKeyboard(p.private, p.params[0], p.param(1, 1))
	case p.private == '>' && (final == 'm' || final == 'n'): // XTMODKEYS
		if p.params[0] == 4 || p.params[0] == 0 {
			t.modes.ModifyOtherKeys = p.param(1, 0)
		}
	default:
		t.report(final)
	}
}

func (t *Terminal) intermediateSequence(final byte) {
	p := &t.parser
	n := p.param(0, 1)
	switch string([]byte{p.intermediate, final}) {
	case " @": // SL
		t.shiftColumns(t.left, -n)
	case " A": // SR
		t.shiftColumns(t.left, n)
	case "'}": // DECIC
		t.shiftColumns(t.x, n)
	case "'~": // DECDC
		t.shiftColumns(t.x, -n)
	case " q": // DECSCUSR
		t.modes.CursorShape = p.params[0]
	case "!p": // DECSTR
		t.softReset()
	case "$p": // DECRQM
		t.reportMode(p.private == '?', p.params[0])
	case "*y", "$w", "$u", "\"v", "'|": // reports that are not offered
		p.answered = true
	}
}
