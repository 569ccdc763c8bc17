package main_test

import (
	"fmt"
	"strings"
	"testing"
)

type tail struct {
	Text, Partial, Cursor string
	Lines                 int
	Dropped               bool
}

// liveAndEnded runs check once a script is through, and again after its session has ended.
func (u *user) liveAndEnded(script string, check func(id, when string)) {
	u.Helper()
	id := u.script(script+`; printf '\033]2;through\007'; exec sleep 300`, "--cols", "80")
	u.awaitTitle(id, "through")
	check(id, "live: ")
	u.ok("kill", id)
	check(id, "ended: ")
}

func TestTailRenders(t *testing.T) {
	t.Parallel()
	wraps := strings.Repeat("a", 300) + "\n" + strings.Repeat("b", 80) + "\nc"
	for name, c := range map[string]struct{ script, want string }{
		"soft wraps":       {"echo '" + wraps + "'", wraps},
		"overwrites":       {`printf '10%%\r100%%\nabcdef\rXY\n\033[?25la\033[3Cb  \n\n\n'`, "100%\nXYcdef\na   b"},
		"cut character":    {`printf 'a\342\202'; sleep .1; printf '\254b\nc\377d'`, "a€b\nc\ufffdd"},
		"scroll region":    {`printf '\033[1;5r'; seq 50; printf '\033[r'`, numbered("%d", 50)},
		"scroll up":        {`seq 5; printf '\033[3S'`, numbered("%d", 5)},
		"alternate up":     {`echo before; printf '\033[?1049h\033[Hfull\n\nscreen'`, "full\n\nscreen"},
		"alternate left":   {`seq 40; printf '\033[?1049hfull\033[?1049l'; echo after`, numbered("%d", 40) + "\nafter"},
		"clear":            {`echo before; printf '\033[H\033[2J\033[3J'; echo after`, "before\nafter"},
		"images":           {`printf 'a\033_Gf=24;AAAA\033\\b\033Pq#0~~\033\\c\033]1337;File=inline=1:AAAA\007d'`, "abcd"},
		"nothing whatever": {`:`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.liveAndEnded(c.script, func(id, when string) { equal(t, when+"tail", u.ok("tail", id), c.want) })
		})
	}
}

func TestTailChoosesLines(t *testing.T) {
	u := newUser(t)
	u.liveAndEnded("seq 30000; printf half", func(id, when string) {
		equal(t, when+"default", strings.Count(u.ok("tail", id), "\n")+1, 100)
		equal(t, when+"last", u.ok("tail", id, "--lines", "2"), "30000\nhalf")
		equal(t, when+"all", u.ok("tail", id, "--lines", "999999"), numbered("%d", 30000)+"\nhalf")
		equal(t, when+"grep", u.ok("tail", id, "--grep", "^2?7777$|^7$"), "7\n7777\n27777")
		equal(t, when+"last of grep", u.ok("tail", id, "--grep", "^1+$", "--lines", "2"), "1111\n11111")
		page := ask[tail](u, "tail", id, "--since", "0", "--lines", "2")
		equal(t, when+"first page", page, tail{Text: "1\n2", Lines: 2, Cursor: page.Cursor})
		page = ask[tail](u, "tail", id, "--since", page.Cursor)
		equal(t, when+"the rest", page, tail{Text: numbered("%d", 30000)[4:], Partial: "half", Lines: 29998, Cursor: page.Cursor})
		equal(t, when+"nothing new", ask[tail](u, "tail", id, "--since", page.Cursor), tail{Partial: "half", Cursor: page.Cursor})
		equal(t, when+"raw", u.ok("tail", id, "--raw", "--lines", "2"), "30000\r\nhalf\x1b]2;through\a")
	})
}

func TestBlankLinesAtTheEndDoNotCount(t *testing.T) {
	u := newUser(t)
	u.liveAndEnded("seq 50; echo; echo last; yes '' | head -n 200", func(id, when string) {
		equal(t, when+"tail", u.ok("tail", id, "--lines", "3"), "50\n\nlast")
	})
}

func TestCursorNeitherRepeatsNorMisses(t *testing.T) {
	u := newUser(t)
	id := u.script(`for i in $(seq 0 19); do seq ${i}001 ${i}999; printf $((i+1)); sleep .02; echo 000; clear; done`)
	var got strings.Builder
	for cursor, ended := "0", false; !ended; {
		ended = u.status(id).Status == "exited"
		page := ask[tail](u, "tail", id, "--since", cursor)
		if cursor = page.Cursor; page.Lines > 0 {
			got.WriteString(page.Text + "\n")
		}
		equal(t, "dropped", page.Dropped, false)
	}
	equal(t, "lines", got.String(), numbered("%d", 20000)+"\n")
}

func TestFollow(t *testing.T) {
	u := newUser(t)
	id := u.script("stty -echo; echo one; printf tw; read line; echo o; read line; seq 30000; printf end")
	text, matches, raw := u.background("tail", id, "--follow"), u.background("tail", id, "-f", "--grep", "^one|^2222"), u.background("tail", id, "-f", "--raw")
	equal(t, "first", text.line()+matches.line()+raw.line(), "oneoneone\r")
	u.ok("send", id, "", "--enter")
	equal(t, "second", text.line(), "two")
	u.ok("send", id, "", "--enter")
	for follower, want := range map[*background]string{
		text: numbered("%d", 30000) + "\nend\n", raw: "two\r\n" + numbered("%d\r", 30000) + "\nend",
		matches: "2222\n22220\n" + numbered("2222%d", 9) + "\n",
	} {
		rest, code := follower.wait()
		equal(t, fmt.Sprint(follower.cmd.Args[3:]), rest, want)
		equal(t, "exit code", code, 0)
	}
}

func TestLastBytesAreNeverLost(t *testing.T) {
	u := newUser(t)
	for _, r := range u.atOnce(20, func(int) []string { return []string{"run", "seq", "3000"} }) {
		id := strings.TrimSpace(r.stdout)
		u.ok("wait-idle", id)
		equal(t, "last line", u.ok("tail", id, "--lines", "1"), "3000")
	}
}

func TestNoLineComesTwiceWhenTheCursorGoesBackUp(t *testing.T) {
	u := newUser(t)
	id := u.script(`stty -echo; printf 'a\nb\nc\n'; read go; printf '\033[2A'`)
	u.awaitText(id, "c")
	follower := u.background("tail", id, "--follow")
	equal(t, "lines", follower.line()+follower.line()+follower.line(), "abc")
	u.ok("send", id, "--enter", "")
	rest, _ := follower.wait()
	equal(t, "further lines", rest, "")
}
