package session_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

type tail struct {
	Text, Partial, Cursor string
	Lines                 int
	Dropped               bool
}

// liveAndEnded runs check once a script is through, and again after its session has ended.
func liveAndEnded(u *e2e.User, script string, check func(id, when string)) {
	u.Helper()
	id := u.Script(script+`; printf '\033]2;through\007'; exec sleep 300`, "--cols", "80")
	u.AwaitTitle(id, "through")
	check(id, "live: ")
	u.OK("kill", id)
	check(id, "ended: ")
}

func TestTailRenders(t *testing.T) {
	t.Parallel()
	wraps := strings.Repeat("a", 300) + "\n" + strings.Repeat("b", 80) + "\nc"
	for name, c := range map[string]struct{ script, want string }{
		"soft wraps":       {"echo '" + wraps + "'", wraps},
		"overwrites":       {`printf '10%%\r100%%\nabcdef\rXY\n\033[?25la\033[3Cb  \n\n\n'`, "100%\nXYcdef\na   b"},
		"cut character":    {`printf 'a\342\202'; sleep .1; printf '\254b\nc\377d'`, "a€b\nc\ufffdd"},
		"scroll region":    {`printf '\033[1;5r'; seq 50; printf '\033[r'`, e2e.Numbered("%d", 50)},
		"scroll up":        {`seq 5; printf '\033[3S'`, e2e.Numbered("%d", 5)},
		"alternate up":     {`echo before; printf '\033[?1049h\033[Hfull\n\nscreen'`, "full\n\nscreen"},
		"alternate left":   {`seq 40; printf '\033[?1049hfull\033[?1049l'; echo after`, e2e.Numbered("%d", 40) + "\nafter"},
		"clear":            {`echo before; printf '\033[H\033[2J\033[3J'; echo after`, "before\nafter"},
		"images":           {`printf 'a\033_Gf=24;AAAA\033\\b\033Pq#0~~\033\\c\033]1337;File=inline=1:AAAA\007d'`, "abcd"},
		"nothing whatever": {`:`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			u := e2e.NewUser(t)
			liveAndEnded(u, c.script, func(id, when string) { e2e.Equal(t, when+"tail", u.OK("tail", id), c.want) })
		})
	}
}

func TestTailChoosesLines(t *testing.T) {
	u := e2e.NewUser(t)
	liveAndEnded(u, "seq 30000; printf half", func(id, when string) {
		e2e.Equal(t, when+"default", strings.Count(u.OK("tail", id), "\n")+1, 100)
		e2e.Equal(t, when+"last", u.OK("tail", id, "--lines", "2"), "30000\nhalf")
		e2e.Equal(t, when+"all", u.OK("tail", id, "--lines", "999999"), e2e.Numbered("%d", 30000)+"\nhalf")
		e2e.Equal(t, when+"grep", u.OK("tail", id, "--grep", "^2?7777$|^7$"), "7\n7777\n27777")
		e2e.Equal(t, when+"last of grep", u.OK("tail", id, "--grep", "^1+$", "--lines", "2"), "1111\n11111")
		page := e2e.Ask[tail](u, "tail", id, "--since", "0", "--lines", "2")
		e2e.Equal(t, when+"first page", page, tail{Text: "1\n2", Lines: 2, Cursor: page.Cursor})
		page = e2e.Ask[tail](u, "tail", id, "--since", page.Cursor)
		e2e.Equal(t, when+"the rest", page, tail{Text: e2e.Numbered("%d", 30000)[4:], Partial: "half", Lines: 29998, Cursor: page.Cursor})
		e2e.Equal(t, when+"nothing new", e2e.Ask[tail](u, "tail", id, "--since", page.Cursor), tail{Partial: "half", Cursor: page.Cursor})
		e2e.Equal(t, when+"raw", u.OK("tail", id, "--raw", "--lines", "2"), "30000\r\nhalf\x1b]2;through\a")
	})
}

func TestBlankLinesAtTheEndDoNotCount(t *testing.T) {
	u := e2e.NewUser(t)
	liveAndEnded(u, "seq 50; echo; echo last; yes '' | head -n 200", func(id, when string) {
		e2e.Equal(t, when+"tail", u.OK("tail", id, "--lines", "3"), "50\n\nlast")
	})
}

func TestCursorNeitherRepeatsNorMisses(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`for i in $(seq 0 19); do seq ${i}001 ${i}999; printf $((i+1)); sleep .02; echo 000; clear; done`)
	var got strings.Builder
	for cursor, ended := "0", false; !ended; {
		ended = u.Status(id).Status == "exited"
		page := e2e.Ask[tail](u, "tail", id, "--since", cursor)
		cursor = page.Cursor
		if page.Lines > 0 {
			got.WriteString(page.Text + "\n")
		}
		e2e.Equal(t, "dropped", page.Dropped, false)
	}
	e2e.Equal(t, "lines", got.String(), e2e.Numbered("%d", 20000)+"\n")
}

func TestFollow(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("stty -echo; echo one; printf tw; read line; echo o; read line; seq 30000; printf end")
	text, matches, raw := u.Background("tail", id, "--follow"), u.Background("tail", id, "-f", "--grep", "^one|^2222"), u.Background("tail", id, "-f", "--raw")
	e2e.Equal(t, "first", text.Line()+matches.Line()+raw.Line(), "oneoneone\r")
	u.OK("send", id, "", "--enter")
	e2e.Equal(t, "second", text.Line(), "two")
	u.OK("send", id, "", "--enter")
	for follower, want := range map[*e2e.Background]string{
		text: e2e.Numbered("%d", 30000) + "\nend\n", raw: "two\r\n" + e2e.Numbered("%d\r", 30000) + "\nend",
		matches: "2222\n22220\n" + e2e.Numbered("2222%d", 9) + "\n",
	} {
		rest, code := follower.Wait()
		e2e.Equal(t, fmt.Sprint(follower.Cmd.Args[3:]), rest, want)
		e2e.Equal(t, "exit code", code, 0)
	}
}

func TestLastBytesAreNeverLost(t *testing.T) {
	u := e2e.NewUser(t)
	for _, r := range u.AtOnce(20, func(int) []string { return []string{"run", "seq", "3000"} }) {
		id := strings.TrimSpace(r.Stdout)
		u.OK("wait-idle", id)
		e2e.Equal(t, "last line", u.OK("tail", id, "--lines", "1"), "3000")
	}
}

func TestNoLineComesTwiceWhenTheCursorGoesBackUp(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`stty -echo; printf 'a\nb\nc\n'; read go; printf '\033[2A'`)
	u.AwaitText(id, "c")
	follower := u.Background("tail", id, "--follow")
	e2e.Equal(t, "lines", follower.Line()+follower.Line()+follower.Line(), "abc")
	u.OK("send", id, "--enter", "")
	rest, _ := follower.Wait()
	e2e.Equal(t, "further lines", rest, "")
}

// rewriteA goes up to the first of three lines, rewrites it and comes back.
const rewriteA = `printf '\033[3A\033[2KA: FAILED\033[3B\r'`

func TestSinceGivesRewrittenLinesAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, want string }{
		"on the screen":      {rewriteA + "; echo new", "A: FAILED\nnew"},
		"scrolled off":       {rewriteA + "; seq 100", "A: FAILED\n" + e2e.Numbered("%d", 100)},
		"out of memory":      {rewriteA + "; seq 30000", "A: FAILED\n" + e2e.Numbered("%d", 30000)},
		"cleared":            {rewriteA + `; printf '\033[H\033[2J'; echo new`, "A: FAILED\nnew"},
		"cursor left on it":  {`printf '\033[3A\033[2KA: FAILED'`, "A: FAILED"},
		"erased and redrawn": {`printf '\033[3A\033[JA: running\nB: done\nC: running\n'`, "B: done"},
		"under a pager":      {rewriteA + `; printf '\033[?1049h'`, "A: FAILED"},
	} {
		t.Run(name, func(t *testing.T) {
			u := e2e.NewUser(t)
			id := u.Script(`stty -echo; read go; printf '%s: running\n' A B C; read go; ` + c.script + `; printf '\033]2;through\007'; exec sleep 300`)
			cursors := []string{u.Turn(id, "", "--until", "C: running").Cursor, e2e.Ask[tail](u, "tail", id, "--lines", "1").Cursor}
			u.OK("send", id, "--enter", "")
			u.AwaitTitle(id, "through")
			check := func(when string) {
				for _, cursor := range cursors {
					page := e2e.Ask[tail](u, "tail", id, "--since", cursor)
					e2e.Equal(t, when+"text", page.Text, c.want)
					e2e.Equal(t, when+"again", e2e.Ask[tail](u, "tail", id, "--since", page.Cursor).Lines, 0)
				}
			}
			check("live: ")
			u.OK("kill", id)
			check("ended: ")
		})
	}
}

func TestCursorsOfAFullScreenAreShort(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`stty -echo; read go; seq 100; printf '%s: running\n' A B C; read go; ` + rewriteA)
	cursors := []string{u.Turn(id, "", "--until", "C: running").Cursor, e2e.Ask[tail](u, "tail", id).Cursor}
	u.OK("send", id, "--enter", "")
	u.AwaitExit(id)
	for _, cursor := range cursors {
		e2e.Equal(t, cursor+" is short", len(cursor) <= 20, true)
		e2e.Equal(t, "what is new", u.OK("tail", id, "--since", cursor), "A: FAILED")
	}
}

func TestRewrittenLinesComePageByPage(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Script(`stty -echo; printf '%s: running\n' A B C; read go; printf '\033[3A\033[J'; printf '%s: done\n' A B C; seq 100`)
	u.AwaitText(id, "C: running")
	cursor := e2e.Ask[tail](u, "tail", id).Cursor
	u.OK("send", id, "--enter", "")
	u.AwaitExit(id)
	e2e.Equal(t, "grep", u.OK("tail", id, "--since", cursor, "--grep", "^B"), "B: done")
	for _, want := range []string{"A: done\nB: done", "C: done\n1", "2\n3"} {
		page := e2e.Decode[tail](u, u.API(200, "GET", "/api/sessions/"+id+"/tail?lines=2&since="+cursor, ""))
		e2e.Equal(t, "page", page.Text, want)
		cursor = page.Cursor
	}
	for _, bad := range []string{"-1", "x", "3.!", "3.AA", "1.AAAAAAAA"} {
		e2e.Contains(t, bad, u.Try("tail", id, "--since", bad).Stderr, "is not a cursor")
	}
}

func TestFollowGivesADisplaysLastState(t *testing.T) {
	t.Parallel()
	for name, frame := range map[string]string{
		"cursor below": `\033[2A\033[JA: %s\nB: fine\n`,
		"cursor above": `\033[JA: %s\nB: fine\n\033[2A`,
	} {
		t.Run(name, func(t *testing.T) {
			u := e2e.NewUser(t)
			draw := `printf '` + frame + `' `
			id := u.Script(`stty -echo; ` + draw + `running; read go; for i in $(seq 50); do ` + draw + `$i; sleep .01; done; ` + draw + `FAILED; read go`)
			follower := u.Background("tail", id, "--follow")
			e2e.Equal(t, "first state", follower.Line()+", "+follower.Line(), "A: running, B: fine")
			u.OK("send", id, "--enter", "")
			frames := 0
			for follower.Line() != "A: FAILED" {
				frames++
			}
			e2e.Equal(t, fmt.Sprint(frames, " of 50 frames are few"), frames < 15, true)
			u.OK("send", id, "--enter", "")
			rest, _ := follower.Wait()
			e2e.Equal(t, "further lines", rest, "")
		})
	}
}

// saysDropped checks what a reader says of missing output, on stderr and in its JSON.
func saysDropped(u *e2e.User, want bool, args ...string) {
	u.Helper()
	if args[0] != "export" {
		args = append(args, "--json")
	}
	r := u.Try(args...)
	e2e.Equal(u, fmt.Sprint(args, " exit code"), r.Code, 0)
	e2e.Equal(u, fmt.Sprint(args, " on stderr"), strings.Contains(r.Stderr, "output is missing"), want)
	e2e.Equal(u, fmt.Sprint(args, " in JSON"), strings.Contains(strings.ReplaceAll(r.Stdout, " ", ""), `"dropped":true`), want)
}

// checkReadersOfMissingOutput takes an ended session whose last line, "after", is in its log.
func checkReadersOfMissingOutput(u *e2e.User, id string, missing bool) {
	u.Helper()
	for _, flags := range []string{"--lines 99999", "--grep nowhere", "--since 0", "--follow --since 0", "--raw --lines 99999", "--raw --since 0"} {
		saysDropped(u, missing, append([]string{"tail", id}, strings.Fields(flags)...)...)
	}
	saysDropped(u, missing, "export", id)
	saysDropped(u, missing, "session", "capture", id, "--lines", "9999")

	saysDropped(u, false, "tail", id, "--lines", "5")
	saysDropped(u, false, "tail", id, "--grep", "after", "--lines", "1")
	saysDropped(u, false, "tail", id, "--since", e2e.Ask[tail](u, "tail", id).Cursor)
	saysDropped(u, false, "tail", id, "--raw", "--lines", "1")
	saysDropped(u, false, "tail", id, "--raw", "--since", e2e.Ask[tail](u, "tail", id, "--raw").Cursor)
	saysDropped(u, false, "session", "capture", id)
}

func TestReadersOfAGapSaySo(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.StartBash()
	u.Turn(id, "seq 50")
	u.LimitFiles(u.Status(id).PID, "20000")
	u.Turn(id, "seq 20000")
	saysDropped(u, true, "tail", id, "--raw", "--lines", "1")
	saysDropped(u, true, "tail", id, "--grep", "nowhere")
	saysDropped(u, false, "tail", id, "--lines", "5000") // the host has them in memory
	u.LimitFiles(u.Status(id).PID, "unlimited")
	testkit.Eventually(t, "the log to resume", func() bool {
		u.Turn(id, "echo after")
		return strings.Contains(u.Status(id).Warning, "gap")
	})
	u.Turn(id, "echo after; exit")
	u.AwaitExit(id)
	checkReadersOfMissingOutput(u, id, true)
	saysDropped(u, false, "tail", id, "--since", "0", "--lines", "20")
}

func TestReadersOfARolledLogSaySo(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("seq 200; echo after")
	u.AwaitExit(id)
	u.OK("revive", id) // which starts a second segment
	u.AwaitExit(id)
	checkReadersOfMissingOutput(u, id, false)
	u.Must(os.Remove(u.File(id, "scrollback.0.log")))
	u.Must(os.Remove(u.File(id, "scrollback.0.idx")))
	checkReadersOfMissingOutput(u, id, true)
}

func TestRunLogMarksAGap(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.InShell("echo started; "+e2e.UntilGo+"; yes | head -n 30000; echo last"), `"closeOnFinish":true`)
	runID := a.Begin()
	var sessions []e2e.Session
	testkit.Eventually(t, "the run's session", func() bool {
		sessions = e2e.Ask[[]e2e.Session](u, "list")
		return len(sessions) == 1
	})
	u.LimitFiles(sessions[0].PID, "20000")
	a.LetGo()
	log := a.AwaitRun(runID).Log
	e2e.Contains(t, "log", log, "\n[localterm: some output is missing here")
	e2e.Contains(t, "log", log, "\ny\nlast\n")
}
