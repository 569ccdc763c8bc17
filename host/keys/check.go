package keys

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"localterm/host/vt"
)

// Check refuses names that Named would type as words, though they look like mistyped keys.
func Check(names string) error {
	pieces := strings.Fields(names)
	// "up Enter" is a debugger's command, but "down down" means keys.
	onlyNames := !slices.ContainsFunc(pieces, func(piece string) bool { return isKey(piece) || sameButForCase(piece) == "" })
	for _, piece := range pieces {
		if isKey(piece) {
			continue
		}
		if meant := nearestKey(piece, onlyNames); meant != "" {
			_, size := utf8.DecodeRuneInString(piece)
			return fmt.Errorf("nothing was pressed: %q is no key: did you mean %s? (to type it as a word, part it: %s %s)", piece, meant, piece[:size], piece[size:])
		}
	}
	return nil
}

func isKey(piece string) bool {
	name, held := cutModifiers(piece)
	_, ok := encode(name, held, vt.Modes{})
	return ok
}

func keyNames() []string {
	return strings.Fields("Enter Return Tab Backspace Space Esc Escape Up Down Right Left Home End Insert Delete PageUp PageDown " +
		"F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12")
}

// otherName is our name for what tmux, browsers or keyboards call a key.
func otherName(lower string) string {
	return map[string]string{
		"pgup": "PageUp", "pgdn": "PageDown", "pgdown": "PageDown", "ppage": "PageUp", "npage": "PageDown",
		"page-up": "PageUp", "page-down": "PageDown", "page_up": "PageUp", "page_down": "PageDown",
		"arrowup": "Up", "arrowdown": "Down", "arrowleft": "Left", "arrowright": "Right",
		"uparrow": "Up", "downarrow": "Down", "leftarrow": "Left", "rightarrow": "Right",
		"bspace": "Backspace", "bksp": "Backspace", "btab": "Shift-Tab", "backtab": "Shift-Tab",
		"del": "Delete", "ins": "Insert", "spacebar": "Space",
	}[lower]
}

func sameButForCase(word string) string {
	for _, name := range keyNames() {
		if strings.EqualFold(word, name) {
			return name
		}
	}
	return ""
}

// nearestKey is "" for what looks like a word. Unless anyCase is set, so does most of what begins with a small letter.
func nearestKey(piece string, anyCase bool) string {
	if at := strings.IndexAny(piece, "-+"); at > 0 && at < len(piece)-1 {
		if meant := nearestChord(piece[:at], piece[at+1:]); meant != "" {
			return meant
		}
	}
	isNoWord := slices.Contains([]string{"enter", "esc", "backspace", "pageup", "pagedown", "pgup", "pgdn"}, piece)
	if first, _ := utf8.DecodeRuneInString(piece); !unicode.IsUpper(first) && !anyCase && !isNoWord {
		return ""
	}
	return nearestName(piece)
}

// nearestChord mends a modifier and what follows it.
func nearestChord(prefix, rest string) string {
	modifier := ""
	lower := strings.ToLower(prefix)
	switch {
	case lower == "ctrl" || lower == "control" || lower == "ctl" || lower == "cntl" || lower == "cntrl" || isSlip(lower, "ctrl") || prefix == "C":
		modifier = "Ctrl-"
	case lower == "alt" || lower == "atl" || lower == "meta" || prefix == "M":
		modifier = "Alt-"
	case lower == "shift" || isSlip(lower, "shift") || prefix == "S":
		modifier = "Shift-"
	default:
		return ""
	}
	if isKey(rest) {
		return modifier + rest
	}
	if meant := nearestKey(rest, true); meant != "" {
		return modifier + meant
	}
	return ""
}

func nearestName(word string) string {
	lower := strings.ToLower(word)
	if name := sameButForCase(word); name != "" {
		return name
	}
	if slices.Contains([]string{"let", "spade", "spare", "spice", "eater"}, lower) {
		return ""
	}
	for _, name := range keyNames() {
		if name[0] != 'F' && isSlip(lower, strings.ToLower(name)) {
			return name
		}
	}
	return otherName(lower)
}

// isSlip says whether typed is name with two letters swapped, or one left out or doubled, or in a long name one wrong.
// Anything looser would take in ordinary words, such as Town and Tag.
func isSlip(typed, name string) bool {
	const shortest, longName = 3, 5
	at := 0
	for at < len(typed) && at < len(name) && typed[at] == name[at] {
		at++
	}
	if at == 0 || len(typed) < shortest {
		return false
	}
	t, n := typed[at:], name[at:]
	swapped := len(n) > 1 && t == n[1:2]+n[:1]+n[2:]
	leftOut := n != "" && t == n[1:]
	doubled := t == name[at-1:]
	wrong := len(name) >= longName && t != "" && n != "" && t[1:] == n[1:]
	return swapped || leftOut || doubled || wrong
}
