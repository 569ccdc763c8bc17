package vt

// Modes is what the program has switched on.
type Modes struct {
	AltScreen      bool `json:"altScreen"`
	AppCursor      bool `json:"appCursor"`
	AppKeypad      bool `json:"appKeypad"`
	AutoWrap       bool `json:"autoWrap"`
	BracketedPaste bool `json:"bracketedPaste"`
	CursorVisible  bool `json:"cursorVisible"`
	FocusEvents    bool `json:"focusEvents"`
	Insert         bool `json:"insert"`
	NewLine        bool `json:"newLine"`
	Origin         bool `json:"origin"`
	ReverseVideo   bool `json:"reverseVideo"`
	SideMargins    bool `json:"sideMargins"`
	Synchronized   bool `json:"synchronized"`

	MouseTracking   int `json:"mouseTracking"` // the DEC mode that is set: 9, 1000, 1002, 1003, or 0
	MouseEncoding   int `json:"mouseEncoding"` // likewise: 1005, 1006, 1015, 1016, or 0
	KittyKeyboard   int `json:"kittyKeyboard"` // kitty's flags
	ModifyOtherKeys int `json:"modifyOtherKeys"`
	CursorShape     int `json:"cursorShape"` // as in DECSCUSR
}

const maxKittyStack = 8

// Modes is the terminal's modes.
func (t *Terminal) Modes() Modes {
	modes := t.modes
	modes.AltScreen = t.active != &t.primary
	modes.Origin = t.origin
	if stack := t.active.kitty; len(stack) > 0 {
		modes.KittyKeyboard = stack[len(stack)-1]
	}
	return modes
}

// flag is the switch behind a mode's number, or nil.
func (m *Modes) flag(dec bool, number int) *bool {
	if !dec {
		number = -number
	}
	switch number {
	case -4:
		return &m.Insert
	case -20:
		return &m.NewLine
	case 1:
		return &m.AppCursor
	case 5:
		return &m.ReverseVideo
	case 6:
		return &m.Origin
	case 7:
		return &m.AutoWrap
	case 25:
		return &m.CursorVisible
	case 47, 1047, 1049:
		return &m.AltScreen
	case 66:
		return &m.AppKeypad
	case 69:
		return &m.SideMargins
	case 1004:
		return &m.FocusEvents
	case 2004:
		return &m.BracketedPaste
	case 2026:
		return &m.Synchronized
	}
	return nil
}

// choice is the setting of which a DEC mode is one value, or nil.
func (m *Modes) choice(number int) *int {
	switch number {
	case 9, 1000, 1002, 1003:
		return &m.MouseTracking
	case 1005, 1006, 1015, 1016:
		return &m.MouseEncoding
	}
	return nil
}

func (t *Terminal) setModes(dec, on bool) {
	for _, number := range t.parser.params[:t.parser.count] {
		pasted := t.modes.BracketedPaste
		if flag := t.modes.flag(dec, number); flag != nil {
			*flag = on
		}
		if t.modes.BracketedPaste != pasted && t.OnPaste != nil {
			t.OnPaste(on)
		}
		if dec {
			t.setDECMode(number, on)
		}
	}
}

// setDECMode does what a DEC mode means beyond its switch.
func (t *Terminal) setDECMode(number int, on bool) {
	choice := t.modes.choice(number)
	switch {
	case choice != nil && on:
		*choice = number
	case choice == &t.modes.MouseTracking || choice != nil && *choice == number:
		*choice = 0
	}
	switch number {
	case 3: // DECCOLM: the width stays, but the screen is cleared
		t.resetMargins()
		t.moveTo(0, 0)
		t.eraseInDisplay(2)
	case 6:
		t.origin = on
		t.moveTo(t.home())
	case 69:
		if !on {
			t.left = 0
			t.right = t.cols - 1
			t.wrapPending = t.wrapPending && t.x == t.cols-1
		}
	case 47, 1047:
		t.showAlternate(on)
	case 1048, 1049:
		if on {
			t.saveCursor()
		}
		if number == 1049 {
			t.showAlternate(on)
		}
		if !on {
			t.restoreCursor()
		}
	case 2031, 2048: // a viewer would report its own theme or size
		t.parser.answered = t.parser.count == 1
	}
}

// showAlternate switches screens. The alternate one starts blank each time, and costs nothing while it is down.
func (t *Terminal) showAlternate(on bool) {
	switch {
	case !on:
		t.active = &t.primary
		t.alternate = screen{}
	case t.active == &t.primary:
		t.active = &t.alternate
		t.alternate = screen{rows: blankRows(t.rows)}
		t.primaryCursorRow = t.y
		t.eraseRows(0, t.rows)
		t.clears++
	}
}

func (t *Terminal) setKittyKeyboard(operation byte, flags, how int) {
	stack := t.active.kitty
	switch operation {
	case '>':
		stack = append(stack[max(len(stack)-maxKittyStack+1, 0):], flags)
	case '<':
		stack = stack[:max(len(stack)-max(flags, 1), 0)]
	case '=':
		if len(stack) == 0 {
			stack = append(stack, 0)
		}
		last := &stack[len(stack)-1]
		switch how {
		case 1:
			*last = flags
		case 2:
			*last |= flags
		case 3:
			*last &^= flags
		}
	}
	t.active.kitty = stack
}

// softReset is DECSTR.
func (t *Terminal) softReset() {
	m := &t.modes
	m.CursorVisible = true
	m.AutoWrap = true
	m.Insert = false
	m.AppCursor = false
	m.AppKeypad = false
	m.SideMargins = false
	t.resetMargins()
	t.cursor = cursor{x: t.x, y: t.y}
	t.active.saved = cursor{}
}
