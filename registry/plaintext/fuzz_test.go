package plaintext

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "plain", "\ufeffé", "\xff\xfea\x00", "\xfe\xff\xd8", "🙂\xff"} {
		f.Add(seed, uint8(3))
	}
	f.Fuzz(func(t *testing.T, data string, limit uint8) {
		hasMark := strings.HasPrefix(data, "\ufeff") || strings.HasPrefix(data, "\xff\xfe") || strings.HasPrefix(data, "\xfe\xff")
		if got := Decode(data); !hasMark && got != data {
			t.Errorf("without a mark, %q became %q", data, got)
		}
		text := Repair(data)
		for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
			var encoded []byte
			for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
				encoded = order.AppendUint16(encoded, unit)
			}
			if got := string(Decode(encoded)); got != text {
				t.Errorf("in %v, %q came back as %q", order, text, got)
			}
		}
		end := LastBytes(text, int(limit))
		if len(end) > int(limit) || !utf8.ValidString(end) || !strings.HasSuffix(text, end) {
			t.Errorf("the last %d bytes of %q are %q", limit, text, end)
		}
	})
}
