package keys

import (
	"strconv"
	"unicode/utf8"
)

// Unescape reads the escapes of send-keys: \n and \r are Enter, \t is a tab, and \xHH is that
// character (in UTF-8, from 0x80 on). Any other \c is c, and a final backslash stays.
func Unescape(keys string) []byte {
	out := make([]byte, 0, len(keys))
	for i := 0; i < len(keys); i++ {
		if keys[i] != '\\' || i == len(keys)-1 {
			out = append(out, keys[i])
			continue
		}
		i++
		char, isHex := hexEscape(keys[i:])
		switch {
		case isHex:
			out = utf8.AppendRune(out, char)
			i += 2
		case keys[i] == 'n', keys[i] == 'r':
			out = append(out, '\r')
		case keys[i] == 't':
			out = append(out, '\t')
		default:
			out = append(out, keys[i])
		}
	}
	return out
}

func hexEscape(text string) (char rune, ok bool) {
	if len(text) < 3 || text[0] != 'x' {
		return 0, false
	}
	code, err := strconv.ParseUint(text[1:3], 16, 8)
	return rune(code), err == nil
}
