package appearance

import (
	"encoding/hex"
	"strings"
)

// Colors maps xterm.js's names of colours to lower-case #rrggbb. Any may be missing.
type Colors map[string]string

// Places in a Palette. The sixteen ANSI colours come before them.
const (
	background = 16 + iota
	foreground
	cursor
)

// colorNames are the colours of a theme, with their names in Windows Terminal (where those differ) and iTerm2.
var colorNames = [...]struct{ key, windows, iterm string }{
	{"black", "", "Ansi 0 Color"},
	{"red", "", "Ansi 1 Color"},
	{"green", "", "Ansi 2 Color"},
	{"yellow", "", "Ansi 3 Color"},
	{"blue", "", "Ansi 4 Color"},
	{"magenta", "purple", "Ansi 5 Color"},
	{"cyan", "", "Ansi 6 Color"},
	{"white", "", "Ansi 7 Color"},
	{"brightBlack", "", "Ansi 8 Color"},
	{"brightRed", "", "Ansi 9 Color"},
	{"brightGreen", "", "Ansi 10 Color"},
	{"brightYellow", "", "Ansi 11 Color"},
	{"brightBlue", "", "Ansi 12 Color"},
	{"brightMagenta", "brightPurple", "Ansi 13 Color"},
	{"brightCyan", "", "Ansi 14 Color"},
	{"brightWhite", "", "Ansi 15 Color"},
	background: {"background", "", "Background Color"},
	foreground: {"foreground", "", "Foreground Color"},
	cursor:     {"cursor", "cursorColor", "Cursor Color"},
	{"selectionBackground", "", "Selection Color"},
	{"selectionForeground", "", "Selected Text Color"},
	{"selectionInactiveBackground", "", ""},
	{"cursorAccent", "", "Cursor Text Color"},
}

// A Palette is the colours that a terminal draws its cells with, laid out as the emulator has them.
type Palette = [cursor + 1][3]byte

// Recolor is base with the active theme's colours in place of its own. Auto means its dark theme, as there is no viewer to ask.
func (s Store) Recolor(base Palette) Palette {
	themes, _ := s.Themes() // a damaged file gives the default theme
	for i, value := range themes.Shown(true).Colors.List() {
		if rgb, ok := parseHex(value); ok {
			base[i] = rgb
		} else if i == cursor {
			base[i] = base[foreground]
		}
	}
	return base
}

// List has the colours in the order of a Palette, with "" for a missing one.
func (c Colors) List() (list [len(Palette{})]string) {
	for i := range list {
		list[i] = c[colorNames[i].key]
	}
	return list
}

// normalizeColors keeps the known colours of written, under xterm.js's names.
func normalizeColors(written map[string]string) Colors {
	colors := Colors{}
	for _, names := range colorNames {
		for _, key := range []string{names.windows, names.key} {
			if rgb, ok := parseHex(written[key]); ok && key != "" {
				colors[names.key] = formatHex(rgb)
			}
		}
	}
	return colors
}

// parseHex reads CSS's four forms, and leaves out the alpha.
func parseHex(value string) (rgb [3]byte, ok bool) {
	digits, ok := strings.CutPrefix(strings.TrimSpace(value), "#")
	if len(digits) == 3 || len(digits) == 4 {
		var wide []byte
		for _, digit := range []byte(digits) {
			wide = append(wide, digit, digit)
		}
		digits = string(wide)
	}
	parts, err := hex.DecodeString(digits)
	if !ok || err != nil || len(parts) < 3 || len(parts) > 4 {
		return rgb, false
	}
	return [3]byte(parts), true
}

func formatHex(rgb [3]byte) string { return "#" + hex.EncodeToString(rgb[:]) }

// isLight says whether dark text reads better on a colour than light text does.
func isLight(rgb [3]byte) bool {
	return 30*int(rgb[0])+59*int(rgb[1])+11*int(rgb[2]) > 100*140
}
