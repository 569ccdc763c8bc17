package appearance

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"howett.net/plist"
)

const (
	sampleJSON  = `{"name": " Dusk ", "colors": {"background": "#FF0080"}}`
	samplePlist = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict><key>Use Bright Bold</key><true/><key>Background Color</key><dict>
<key>Red Component</key><integer>1</integer><key>Green Component</key><real>-0.2</real><key>Blue Component</key><real>0.5</real>
</dict><key>Cursor Color</key><dict><key>Red Component</key><real>1</real></dict></dict></plist>`
)

func inUTF16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func binaryPlist(key, space string, r, g, b any) string {
	data, _ := plist.Marshal(map[string]any{key: map[string]any{
		"Color Space": space, "Red Component": r, "Green Component": g, "Blue Component": b,
	}}, plist.BinaryFormat)
	return string(data)
}

func publicFile(t *testing.T, elements ...string) string {
	t.Helper()
	root := os.Getenv("LOCALTERM_TESTDATA")
	if root == "" {
		t.Skip("LOCALTERM_TESTDATA is not set")
	}
	return filepath.Join(root, filepath.Join(elements...))
}

func TestImportReadsFilesAsPeopleHaveThem(t *testing.T) {
	pink := Colors{"background": "#ff0080"}
	for _, test := range []struct {
		form, content, filename, wantName string
		want                              Colors
	}{
		{"named", sampleJSON, "a.json", "Dusk", pink},
		{"bare, with alpha", `{"background":"#ff008040"}`, "my.theme.json", "my.theme", pink},
		{"BOM, comments, commas, CRLF", "\ufeff// a\r\n{/* b */\"background\":\"#ff0080\",\r\n} // c", "", unnamed, pink},
		{"UTF-16 JSON", inUTF16(sampleJSON, unicode.LittleEndian), "", "Dusk", pink},
		{"long name", `{"name":"` + strings.Repeat("😀", 40) + `","background":"#ff0080"}`, "", strings.Repeat("😀", 32), pink},
		{"controls in a name", `{"name":"a\n\u001b[2J","background":"#ff0080"}`, "", "a [2J", pink},
		{
			"odd values", `{"red":"#F00","blue":"#00f8","green":"#12345","cyan":"#1234567","white":"white","black":7,"other":"#123456"}`,
			"", unnamed, Colors{"red": "#ff0000", "blue": "#0000ff"},
		},
		{
			"Windows Terminal", `{"purple":"#111111","brightPurple":"#222222","cursorColor":"#333333"}`,
			"", unnamed, Colors{"magenta": "#111111", "brightMagenta": "#222222", "cursor": "#333333"},
		},
		{"XML", samplePlist, "Dusk.ITERMCOLORS", "Dusk", pink},
		{"UTF-16 XML", inUTF16(strings.Replace(samplePlist, "UTF-8", "UTF-16", 1), unicode.BigEndian), "", unnamed, pink},
		{"binary", binaryPlist("Background Color", "sRGB", 1, "0", float32(0.5)), "", unnamed, pink},
		{"one mode only", binaryPlist("Background Color (Dark)", "sRGB", 1, 0, 0.5), "", unnamed, pink},
		{"sRGB's red in P3", binaryPlist("Ansi 1 Color", "P3", 0.917488, 0.200287, 0.138561), "", unnamed, Colors{"red": "#ff0000"}},
	} {
		theme, err := parseTheme([]byte(test.content), test.filename)
		if err != nil || theme.Name != test.wantName || !maps.Equal(theme.Colors, test.want) {
			t.Errorf("%s: got %v, %v; want %q with %v", test.form, theme, err, test.wantName, test.want)
		}
	}
}

func TestImportNamesTheCauseOfARefusal(t *testing.T) {
	for content, cause := range map[string]string{
		" \n": "empty", "{\n\"red\" 1}": "line 2", "null": "object", "[]": "object",
		`{"name":"x"}`: "no colours", `{"red":"red"}`: "no colours", `{"schemes":[]}`: "Windows Terminal",
		"<plist><array/></plist>": "dict", "<plist><dict/></plist>": "no colours", samplePlist[:150]: "bad plist",
		"bplist00": "damaged", "{\x00}\x00": "UTF-16", strings.Repeat(" ", MaxFileBytes+1): "1 MiB",
	} {
		if _, err := parseTheme([]byte(content), ""); !errors.Is(err, ErrInvalidTheme) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %v, want a refusal that says %q", content, err, cause)
		}
	}
}

func TestRealITermFilesMatchTheirTwins(t *testing.T) {
	altered := map[string]Colors{ // the twins' maker changed these for contrast
		"One Half Light": {"white": "#fafafa", "brightYellow": "#e5c07b", "cursor": "#bfceff"},
		"Sauber":         {"white": "#c7c7c7", "brightGreen": "#58e790", "brightYellow": "#ece100"},
	}
	read := func(path string) Theme {
		content, err := os.ReadFile(path)
		theme, parseErr := parseTheme(content, filepath.Base(path))
		if err := errors.Join(err, parseErr); err != nil || len(theme.Colors) < 20 {
			t.Fatalf("%s: %v, %v", path, theme, err)
		}
		return theme
	}
	paths, _ := filepath.Glob(publicFile(t, "themes", "*.itermcolors"))
	if len(paths) == 0 {
		t.Fatal("no themes among the public files")
	}
	for _, path := range paths {
		theme, twin := read(path), read(strings.TrimSuffix(path, "itermcolors")+"json")
		maps.Copy(twin.Colors, altered[theme.Name])
		for key, value := range twin.Colors {
			got, _ := parseHex(theme.Colors[key])
			want, _ := parseHex(value)
			for i := range got {
				if max(got[i], want[i])-min(got[i], want[i]) > 1 {
					t.Errorf("%s: %s is %s, want %s", theme.Name, key, theme.Colors[key], value)
				}
			}
		}
	}
}

func FuzzImport(f *testing.F) {
	for _, seed := range []string{sampleJSON, samplePlist, inUTF16(sampleJSON, unicode.LittleEndian), binaryPlist("Ansi 1 Color", "P3", 1, 0.5, "0")} {
		f.Add([]byte(seed), "a.json")
	}
	f.Add([]byte(`{"Ansi 0 Color"={"Red Component"=1;"Green Component"=0;"Blue Component"=0;};}`), "a.itermcolors")
	color := regexp.MustCompile(`^#[0-9a-f]{6}$`)
	f.Fuzz(func(t *testing.T, content []byte, filename string) {
		theme, err := parseTheme(content, filename)
		if errors.Is(err, ErrInvalidTheme) {
			return
		}
		if theme.Name == "" || theme.Name != oneLine(theme.Name, maxName) || len(theme.Colors) == 0 || !maps.Equal(theme.Colors, normalizeColors(theme.Colors)) {
			t.Fatalf("%v (%v) would not load as it was stored", theme, err)
		}
		for key, value := range theme.Colors {
			if !color.MatchString(value) {
				t.Errorf("%s is %q", key, value)
			}
		}
	})
}
