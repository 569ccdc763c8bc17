package plaintext

import "testing"

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"":                     "",
		"é":                    "é",
		"\ufeffé":              "é",
		"\xff\xfe\xe9\x00":     "é",
		"\xfe\xff\x00\xe9":     "é",
		"\xff\xfe\xe9\x00\x41": "é\ufffd",
		"a\xff":                "a\xff",
		"\ufeffa\xff":          "a\xff",
	} {
		if got := Decode(data); got != want {
			t.Errorf("Decode(%q) = %q, want %q", data, got, want)
		}
	}
}

func TestLastBytesCutsBetweenCharacters(t *testing.T) {
	for limit, want := range []string{"", "b", "b", "éb", "aéb", "aéb"} {
		if got := LastBytes("aéb", limit); got != want {
			t.Errorf("the last %d bytes are %q, want %q", limit, got, want)
		}
	}
}
