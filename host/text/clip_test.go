package text

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestClip(t *testing.T) {
	const numbers = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
	for _, c := range []struct {
		limit             int
		added, text, want string
	}{
		{3, "abc\n", "abc", "abc\n"},
		{4, "abc\n\n", "abc", "abc\n\n"},
		{4, "", "", ""},
		{1, "ab", "a", "a"},
		{8, numbers, "1\n2\n[... 10 bytes left out; see log ...]\n8\n9", "1\n2\n[... 10 bytes left out; see log ...]\n8\n9\n"},
		{14, "0123456789abcdefghij", "012…\n[... 13 bytes left out; see log ...]\n…ghij", "012…\n[... 13 bytes left out; see log ...]\n…ghij"},
		{4, "a" + strings.Repeat("\n", 99), "a", "a\n[... 95 bytes left out; see log ...]\n\n\n\n"},
	} {
		clip := NewClip(c.limit)
		clip.Hint = "see log"
		clip.Add([]byte(c.added))
		if got, truncated := clip.Exact(); string(got) != c.want || truncated != (c.want != c.added) {
			t.Errorf("%q within %d is exactly %q, %v; want %q", c.added, c.limit, got, truncated, c.want)
		}
		if got, _ := clip.Text(); got != c.text {
			t.Errorf("%q within %d is %q, want %q", c.added, c.limit, got, c.text)
		}
	}
}

func TestClipNeverInventsALine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	note := regexp.MustCompile(`(?m)^\[\.\.\. (\d+) bytes left out \.\.\.\]$\n?`)
	for range 5000 {
		limit := tinyLimit + random.IntN(300)
		clip, all, longest := NewClip(limit), "", 1+random.IntN(80)
		for i := range random.IntN(60) {
			piece := fmt.Sprint(strings.Repeat("\n", random.IntN(3)), strings.Repeat("語", random.IntN(longest)), i)
			clip.Add([]byte(piece))
			all += piece
		}
		clip.Add([]byte("\n"))
		got, truncated := clip.Text()
		fail := func(why string) { t.Fatalf("%s: %q within %d gives %q", why, all, limit, got) }
		if truncated != (len(all) > limit) || !truncated && got != all {
			fail("cut without need, or not flagged")
		}
		if !truncated {
			continue
		}
		if limit > 32 && len(got) > limit || !utf8.ValidString(got) {
			fail("too long, or cut in a character")
		}
		parts := note.Split(got, -1)
		start, startCut := strings.CutSuffix(parts[0], "…\n")
		end, endCut := strings.CutPrefix(parts[1], "…")
		missing, _ := strconv.Atoi(note.FindStringSubmatch(got)[1])
		if !strings.HasPrefix(all, start) || !strings.HasSuffix(all, end) || len(start)+missing+len(end) != len(all) {
			fail("the parts do not add up")
		}
		if end != "" && !endCut && !strings.HasSuffix(all, "\n"+end) {
			fail("a line is cut unseen")
		}
		lines := strings.Split(all, "\n")
		if startCut && len(lines[0]) <= limit/2 || endCut && len(lines[len(lines)-1]) <= limit/2 {
			fail("a short line is cut")
		}
	}
}
