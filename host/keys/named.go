// Package keys turns key names and mouse gestures into the bytes that a terminal would send,
// in the encodings that the program has asked for. It follows xterm and does no I/O.
package keys

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"localterm/host/vt"
)

// modifiers has xterm's bits; a sequence carries their sum plus one.
type modifiers int

const (
	shift modifiers = 1 << iota
	alt
	ctrl
)

const (
	escape    = 0x1b
	backspace = 0x7f

	// Kitty's flags that change how keys are encoded: "disambiguate" and "report all keys".
	kittyEncodes = 1 | 8
)

// Named encodes each whitespace-separated piece of data: a key's name, or a name or one
// character after any of Ctrl- (C-), Alt- (M-) and Shift- (S-). Other pieces are typed as they are.
func Named(data string, modes vt.Modes) [][]byte {
	var pieces [][]byte
	for piece := range strings.FieldsSeq(data) {
		name, held := cutModifiers(piece)
		sequence, ok := encode(name, held, modes)
		if !ok {
			sequence = piece
		}
		pieces = append(pieces, []byte(sequence))
	}
	return pieces
}

func cutModifiers(piece string) (name string, held modifiers) {
	for {
		prefix, rest, _ := strings.Cut(piece, "-")
		if rest == "" {
			return piece, held
		}
		switch prefix {
		case "Ctrl", "C":
			held |= ctrl
		case "Alt", "M":
			held |= alt
		case "Shift", "S":
			held |= shift
		default:
			return piece, held
		}
		piece = rest
	}
}

func encode(name string, held modifiers, modes vt.Modes) (sequence string, ok bool) {
	if number, final := functionKey(name); final != 0 {
		return encodeFunction(number, final, held, modes), true
	}
	if char, final := keypadKey(name); final != 0 {
		switch {
		case !modes.AppKeypad:
			return encodeChar(char, held, modes), true
		case held == 0:
			return fmt.Sprintf("\x1bO%c", final), true
		}
		return fmt.Sprintf("\x1bO%d%c", held+1, final), true
	}
	if char, ok := charKey(name); ok {
		return encodeChar(char, held, modes), true
	}
	return "", false
}

// functionKey gives the parts of CSI number ; modifiers final, or no final.
func functionKey(name string) (number int, final byte) {
	for _, key := range [...]struct {
		name   string
		number int
		final  byte
	}{
		{"Up", 1, 'A'}, {"Down", 1, 'B'}, {"Right", 1, 'C'}, {"Left", 1, 'D'}, {"Home", 1, 'H'}, {"End", 1, 'F'},
		{"Insert", 2, '~'}, {"Delete", 3, '~'}, {"PageUp", 5, '~'}, {"PageDown", 6, '~'},
		{"F1", 1, 'P'}, {"F2", 1, 'Q'}, {"F3", 1, 'R'}, {"F4", 1, 'S'},
		{"F5", 15, '~'}, {"F6", 17, '~'}, {"F7", 18, '~'}, {"F8", 19, '~'},
		{"F9", 20, '~'}, {"F10", 21, '~'}, {"F11", 23, '~'}, {"F12", 24, '~'},
	} {
		if key.name == name {
			return key.number, key.final
		}
	}
	return 0, 0
}

func encodeFunction(number int, final byte, held modifiers, modes vt.Modes) string {
	if held != 0 && final == 'R' && modes.KittyKeyboard&kittyEncodes != 0 {
		number, final = 13, '~' // kitty's F3, since CSI R is also the cursor's report
	}
	switch {
	case held != 0:
		return fmt.Sprintf("\x1b[%d;%d%c", number, held+1, final)
	case final == '~':
		return fmt.Sprintf("\x1b[%d~", number)
	case modes.AppCursor || 'P' <= final && final <= 'S':
		return fmt.Sprintf("\x1bO%c", final)
	}
	return fmt.Sprintf("\x1b[%c", final)
}

// keypadKey gives what the key types, and the final of its application sequence.
func keypadKey(name string) (char rune, final byte) {
	key, ok := strings.CutPrefix(name, "KP")
	if key == "Enter" {
		key = "\r"
	}
	if !ok || len(key) != 1 || !strings.Contains("0123456789+-*/.\r", key) {
		return 0, 0
	}
	return rune(key[0]), key[0] + 0x40
}

func charKey(name string) (char rune, ok bool) {
	switch name {
	case "Enter", "Return":
		return '\r', true
	case "Tab":
		return '\t', true
	case "Backspace":
		return backspace, true
	case "Space":
		return ' ', true
	case "Esc", "Escape":
		return escape, true
	}
	char, size := utf8.DecodeRuneInString(name)
	return char, size == len(name) && char != utf8.RuneError
}

// encodeChar prefers the legacy bytes, which every program reads, unless they lose a modifier.
func encodeChar(char rune, held modifiers, modes vt.Modes) string {
	sequence, exact := legacy(char, held)
	switch {
	case exact:
		return sequence
	case modes.KittyKeyboard&kittyEncodes != 0:
		return fmt.Sprintf("\x1b[%d;%du", unicode.ToLower(char), held+1)
	case modes.ModifyOtherKeys > 0:
		if held&shift != 0 {
			char = unicode.ToUpper(char)
		}
		return fmt.Sprintf("\x1b[27;%d;%d~", held+1, char)
	}
	return sequence
}

// legacy is what a plain xterm sends, and whether that encodes all the modifiers.
func legacy(char rune, held modifiers) (sequence string, exact bool) {
	sequence = string(char)
	var encoded modifiers
	control, hasControl := controlOf(char)
	switch {
	case held&ctrl != 0 && hasControl:
		sequence = string(control)
		encoded = ctrl
	case held&shift != 0 && char == '\t':
		sequence = "\x1b[Z"
		encoded = shift
	case held&shift != 0 && unicode.IsGraphic(char) && char != ' ':
		sequence = string(unicode.ToUpper(char))
		encoded = shift
	}
	if held&alt != 0 {
		sequence = "\x1b" + sequence
		encoded |= alt
	}
	return sequence, encoded == held
}

func controlOf(char rune) (control rune, ok bool) {
	switch {
	case char == ' ', '@' <= char && char <= '_', 'a' <= char && char <= 'z':
		return char & 0x1f, true
	case char == '2':
		return 0, true
	case '3' <= char && char <= '7':
		return char - '3' + escape, true
	case char == '8', char == '?':
		return backspace, true
	case char == '/':
		return 0x1f, true
	case char == backspace:
		return '\b', true
	}
	return 0, false
}
