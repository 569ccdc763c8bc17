package vt

import "testing"

func TestRetractionBlanksOnlyItsTextAlsoForViewers(t *testing.T) {
	const typed = ` \. '/a/世界/long/path/exec'`
	retraction := "\x1b]" + Retraction(typed) + "\a"
	for _, c := range []struct{ name, before, want string }{
		{"wrapped", "$ " + typed + "\r\n", "$\n+ ls"},
		{"other output follows", "$ " + typed + "\r\njob done\r\n", "$\njob done\n+ ls"},
		{"other output cuts it", "$ " + typed[:5] + "job" + typed[5:] + "\r\n", "$ " + typed[:5] + "job" + typed[5:] + "\n+ ls"},
	} {
		screen, viewer := New(12, 8), New(12, 8)
		screen.Forward = viewer.Feed
		screen.Feed([]byte(c.before + retraction + "+ ls"))
		if got, seen := screen.ScreenText(), viewer.ScreenText(); got != c.want || seen != c.want {
			t.Errorf("%s: the screen has %q and a viewer %q, want %q", c.name, got, seen, c.want)
		}
	}
}
