package shell

import "fmt"

// A shell of another user, or on another machine, cannot read our files, and nothing may be installed there.
// So one typed line reads the script from the terminal with echo off, and evaluates it.

// feedLineBytes is well below the shortest line that a kernel allows in line mode, which is 1,024 bytes on macOS.
const feedLineBytes = 800

// feedLine prints the mark "feed", and then takes each line for a format of printf, up to an empty one.
func (s Script) feedLine() string {
	return fmt.Sprintf(` eval "$(echo __lt_status=$?;m=$(stty -g);stty -echo;printf '\033]%d;feed;%s\007'>/dev/tty;`+
		`while IFS= read -r l&&[ -n "$l" ];do printf "$l";done;stty "$m")"`, MarkCode, s.Nonce)
}

// Feed is what to type at the mark "feed". It is printable ASCII, so no terminal, relay or locale on the way acts on it.
func (s Script) Feed() (keys []byte) {
	lineStart := 0
	for _, c := range []byte(s.text()) {
		// The first could be a dash, which printf takes for a flag, or ssh's escape character.
		isPlain := c >= ' ' && c < 0x7f && c != '%' && c != '\\' && len(keys) > lineStart
		switch {
		case isPlain:
			keys = append(keys, c)
		case c == '%':
			keys = append(keys, "%%"...)
		default:
			keys = fmt.Appendf(keys, `\%03o`, c)
		}
		if len(keys)-lineStart >= feedLineBytes {
			keys = append(keys, '\n')
			lineStart = len(keys)
		}
	}
	if len(keys) > lineStart {
		keys = append(keys, '\n')
	}
	return append(keys, '\n')
}
