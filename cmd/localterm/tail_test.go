package main_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"localterm/registry/testkit"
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
		cursor = page.Cursor
		if page.Lines > 0 {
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

// rewriteA goes up to the first of three lines, rewrites it and comes back.
const rewriteA = `printf '\033[3A\033[2KA: FAILED\033[3B\r'`

func TestSinceGivesRewrittenLinesAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, want string }{
		"on the screen":      {rewriteA + "; echo new", "A: FAILED\nnew"},
		"scrolled off":       {rewriteA + "; seq 100", "A: FAILED\n" + numbered("%d", 100)},
		"out of memory":      {rewriteA + "; seq 30000", "A: FAILED\n" + numbered("%d", 30000)},
		"cleared":            {rewriteA + `; printf '\033[H\033[2J'; echo new`, "A: FAILED\nnew"},
		"cursor left on it":  {`printf '\033[3A\033[2KA: FAILED'`, "A: FAILED"},
		"erased and redrawn": {`printf '\033[3A\033[JA: running\nB: done\nC: running\n'`, "B: done"},
		"under a pager":      {rewriteA + `; printf '\033[?1049h'`, "A: FAILED"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			id := u.script(`stty -echo; read go; printf '%s: running\n' A B C; read go; ` + c.script + `; printf '\033]2;through\007'; exec sleep 300`)
			cursors := []string{u.turn(id, "", "--until", "C: running").Cursor, ask[tail](u, "tail", id, "--lines", "1").Cursor}
			u.ok("send", id, "--enter", "")
			u.awaitTitle(id, "through")
			check := func(when string) {
				for _, cursor := range cursors {
					page := ask[tail](u, "tail", id, "--since", cursor)
					equal(t, when+"text", page.Text, c.want)
					equal(t, when+"again", ask[tail](u, "tail", id, "--since", page.Cursor).Lines, 0)
				}
			}
			check("live: ")
			u.ok("kill", id)
			check("ended: ")
		})
	}
}

func TestRewrittenLinesComePageByPage(t *testing.T) {
	u := newUser(t)
	u.serve()
	id := u.script(`stty -echo; printf '%s: running\n' A B C; read go; printf '\033[3A\033[J'; printf '%s: done\n' A B C; seq 100`)
	u.awaitText(id, "C: running")
	cursor := ask[tail](u, "tail", id).Cursor
	u.ok("send", id, "--enter", "")
	u.awaitExit(id)
	equal(t, "grep", u.ok("tail", id, "--since", cursor, "--grep", "^B"), "B: done")
	for _, want := range []string{"A: done\nB: done", "C: done\n1", "2\n3"} {
		page := decode[tail](u, u.api(200, "GET", "/api/sessions/"+id+"/tail?lines=2&since="+cursor, ""))
		equal(t, "page", page.Text, want)
		cursor = page.Cursor
	}
	for _, bad := range []string{"-1", "x", "3.!", "3.AA", "1.AAAAAAAA"} {
		contains(t, bad, u.try("tail", id, "--since", bad).stderr, "is not a cursor")
	}
}

func TestFollowGivesADisplaysLastState(t *testing.T) {
	t.Parallel()
	for name, frame := range map[string]string{
		"cursor below": `\033[2A\033[JA: %s\nB: fine\n`,
		"cursor above": `\033[JA: %s\nB: fine\n\033[2A`,
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			draw := `printf '` + frame + `' `
			id := u.script(`stty -echo; ` + draw + `running; read go; for i in $(seq 50); do ` + draw + `$i; sleep .01; done; ` + draw + `FAILED; read go`)
			follower := u.background("tail", id, "--follow")
			equal(t, "first state", follower.line()+", "+follower.line(), "A: running, B: fine")
			u.ok("send", id, "--enter", "")
			frames := 0
			for follower.line() != "A: FAILED" {
				frames++
			}
			equal(t, fmt.Sprint(frames, " of 50 frames are few"), frames < 15, true)
			u.ok("send", id, "--enter", "")
			rest, _ := follower.wait()
			equal(t, "further lines", rest, "")
		})
	}
}

// saysDropped checks what a reader says of missing output, on stderr and in its JSON.
func (u *user) saysDropped(want bool, args ...string) {
	u.Helper()
	if args[0] != "export" {
		args = append(args, "--json")
	}
	r := u.try(args...)
	equal(u, fmt.Sprint(args, " exit code"), r.code, 0)
	equal(u, fmt.Sprint(args, " on stderr"), strings.Contains(r.stderr, "output is missing"), want)
	equal(u, fmt.Sprint(args, " in JSON"), strings.Contains(strings.ReplaceAll(r.stdout, " ", ""), `"dropped":true`), want)
}

// checkReadersOfMissingOutput takes an ended session whose last line, "after", is in its log.
func (u *user) checkReadersOfMissingOutput(id string, missing bool) {
	u.Helper()
	for _, flags := range []string{"--lines 99999", "--grep nowhere", "--since 0", "--follow --since 0", "--raw --lines 99999", "--raw --since 0"} {
		u.saysDropped(missing, append([]string{"tail", id}, strings.Fields(flags)...)...)
	}
	u.saysDropped(missing, "export", id)
	u.saysDropped(missing, "session", "capture", id, "--lines", "9999")

	u.saysDropped(false, "tail", id, "--lines", "5")
	u.saysDropped(false, "tail", id, "--grep", "after", "--lines", "1")
	u.saysDropped(false, "tail", id, "--since", ask[tail](u, "tail", id).Cursor)
	u.saysDropped(false, "tail", id, "--raw", "--lines", "1")
	u.saysDropped(false, "tail", id, "--raw", "--since", ask[tail](u, "tail", id, "--raw").Cursor)
	u.saysDropped(false, "session", "capture", id)
}

func TestReadersOfAGapSaySo(t *testing.T) {
	u := newUser(t)
	id := u.startBash()
	u.turn(id, "seq 50")
	u.limitFiles(u.status(id).PID, "20000")
	u.turn(id, "seq 20000")
	u.saysDropped(true, "tail", id, "--raw", "--lines", "1")
	u.saysDropped(true, "tail", id, "--grep", "nowhere")
	u.saysDropped(false, "tail", id, "--lines", "5000") // the host has them in memory
	u.limitFiles(u.status(id).PID, "unlimited")
	testkit.Eventually(t, "the log to resume", func() bool {
		u.turn(id, "echo after")
		return strings.Contains(u.status(id).Warning, "gap")
	})
	u.turn(id, "echo after; exit")
	u.awaitExit(id)
	u.checkReadersOfMissingOutput(id, true)
	u.saysDropped(false, "tail", id, "--since", "0", "--lines", "20")
}

func TestReadersOfARolledLogSaySo(t *testing.T) {
	u := newUser(t)
	id := u.script("seq 200; echo after")
	u.awaitExit(id)
	u.ok("revive", id) // which starts a second segment
	u.awaitExit(id)
	u.checkReadersOfMissingOutput(id, false)
	u.must(os.Remove(u.file(id, "scrollback.0.log")))
	u.must(os.Remove(u.file(id, "scrollback.0.idx")))
	u.checkReadersOfMissingOutput(id, true)
}

func TestRunLogMarksAGap(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(onWebhook, inShell("echo started; "+untilGo+"; yes | head -n 30000; echo last"), `"closeOnFinish":true`)
	runID := a.begin()
	var sessions []session
	testkit.Eventually(t, "the run's session", func() bool {
		sessions = ask[[]session](u, "list")
		return len(sessions) == 1
	})
	u.limitFiles(sessions[0].PID, "20000")
	a.letGo()
	log := a.awaitRun(runID).Log
	contains(t, "log", log, "\n[localterm: some output is missing here")
	contains(t, "log", log, "\ny\nlast\n")
}
