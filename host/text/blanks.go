package text

import "strings"

// A Recorder's text has tabs where the screen shows blanks. These functions find shown text in such written text.

const blanks = " \t"

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// StartAsWritten is the start of written that the screen shows as shown, or else shown itself.
func StartAsWritten(written, shown string) string {
	rest := written
	for _, c := range []byte(shown) {
		if isBlank(c) {
			continue
		}
		rest = strings.TrimLeft(rest, blanks)
		if rest == "" || rest[0] != c {
			return shown
		}
		rest = rest[1:]
	}
	if strings.HasSuffix(shown, " ") {
		rest = strings.TrimLeft(rest, blanks)
	}
	return written[:len(written)-len(rest)]
}

// CutShownSuffix is written without an end that the screen shows as shown.
func CutShownSuffix(written, shown string) (before string, found bool) {
	before = written
	for i := len(shown) - 1; i >= 0; i-- {
		if isBlank(shown[i]) {
			continue
		}
		before = strings.TrimRight(before, blanks)
		if before == "" || before[len(before)-1] != shown[i] {
			return written, false
		}
		before = before[:len(before)-1]
	}
	return before, true
}
