package cli

import (
	"os"

	"github.com/clipperhouse/displaywidth"
	"golang.org/x/term"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// supportsEscapes says whether file is a terminal that acts on escape sequences.
func supportsEscapes(file *os.File) bool { return os.Getenv("TERM") != "dumb" && isTerminal(file) }

// allowsColour says whether what goes to file may have colours.
func allowsColour(file *os.File) bool { return os.Getenv("NO_COLOR") == "" && supportsEscapes(file) }

// A colour is the parameters of an SGR sequence. These are from the user's theme, and so suit its background.
type colour string

const (
	uncoloured colour = ""
	faint      colour = "2"
	inverse    colour = "7"
	red        colour = "31"
	green      colour = "32"
	blue       colour = "94"
	urgent     colour = "1;33"
)

func (c colour) paint(text string) string {
	if c == uncoloured {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// columnsOf is a terminal's width, or a common one if it does not know its own.
func columnsOf(file *os.File) int {
	if cols, _, _ := term.GetSize(int(file.Fd())); cols > 0 {
		return cols
	}
	return 80
}

// clip shortens text to a number of cells.
func clip(text string, cells int) string { return displaywidth.TruncateString(text, cells, "…") }
