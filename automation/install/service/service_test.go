package service

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

const odd = `/a b/<&>"it's" 100% $x\`

func TestPlistKeepsOddText(t *testing.T) {
	text := plist([]string{odd, "start"}, []string{"LOCALTERM_HOME=" + odd + "=1"}, true)
	var parsed struct {
		Keys     []string `xml:"dict>key"`
		InArrays []string `xml:"dict>array>string"`
		Values   []string `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(parsed.InArrays, []string{odd, "start", "Aqua"}) || !slices.Equal(parsed.Values, []string{odd + "=1"}) ||
		!slices.Contains(parsed.Keys, "AbandonProcessGroup") {
		t.Errorf("%+v from:\n%s", parsed, text)
	}
}

func TestUnitQuotesOddText(t *testing.T) {
	text := unit([]string{odd, "start"}, []string{"A=" + odd})
	for _, want := range []string{
		`ExecStart="/bin/sh" "-c" "exec \"$$0\" \"$$@\"" "/a b/<&>\"it's\" 100%% $$x\\" "start"`,
		`Environment="A=/a b/<&>\"it's\" 100%% $x\\"`,
	} {
		if !strings.Contains(text, want+"\n") {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}
