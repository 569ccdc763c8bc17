package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"rsc.io/qr"
)

// qrMargin is the light border that a scanner needs, in modules.
const qrMargin = 4

// showQR draws link if --qr asks for it, or on a terminal if a phone can use it.
func showQR(c *invocation, out *os.File, link string, forPhone bool) error {
	wanted := c.Bool("qr") || forPhone && isTerminal(out)
	if !wanted {
		return nil
	}
	code, err := qr.Encode(link, qr.L)
	if err != nil {
		return fmt.Errorf("make a QR code: %w", err)
	}
	before := ""
	after := "\n"
	if allowsColour(out) { // white on black, whatever the theme
		before = "\x1b[38;5;231;48;5;16m"
		after = "\x1b[0m\n"
	}
	// A cell shows two modules, one above the other. The key says which are black.
	cells := map[[2]bool]string{{false, false}: "█", {false, true}: "▀", {true, false}: "▄", {true, true}: " "}
	var text strings.Builder
	for y := -qrMargin; y < code.Size+qrMargin; y += 2 {
		text.WriteString(before)
		for x := -qrMargin; x < code.Size+qrMargin; x++ {
			text.WriteString(cells[[2]bool{code.Black(x, y), code.Black(x, y+1)}])
		}
		text.WriteString(after)
	}
	_, err = out.WriteString(text.String())
	return err
}

func qrFlag() cli.Flag {
	return switchFlag("qr", "show the link as a QR code, also outside a terminal")
}
