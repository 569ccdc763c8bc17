package main_test

import (
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

type captured struct {
	Text       string
	Cols, Rows int
	Cursor     struct{ Col, Row int }
	Modes      map[string]any
}

func (u *user) captureJSON(id string) captured {
	u.Helper()
	return decode[captured](u, u.ok("session", "capture", id, "--json"))
}

func TestCapture(t *testing.T) {
	u := newUser(t)
	id := u.script(`seq 5; printf '\033[?1h\033[48;2;1;2;3mred \033[m0123456789'; read stay`, "--cols", "10", "--rows", "4")
	u.awaitScreen(id, "456789")
	equal(t, "the screen", u.ok("session", "capture", id), "4\n5\nred 012345\n6789")
	equal(t, "with history", u.ok("session", "capture", id, "--lines", "6"), "2\n3\n4\n5\nred 012345\n6789")
	contains(t, "the colours", u.ok("session", "capture", id, "--ansi"), "48;2;1;2;3mred ")
	got := u.captureJSON(id)
	equal(t, "size, cursor and mode", fmt.Sprint(got.Cols, got.Rows, got.Cursor, got.Modes["appCursor"]), "10 4 {4 3} true")

	u.ok("kill", id)
	file, err := os.Open(filepath.Join(u.home, u.ok("session", "capture", id, "--png")))
	u.must(err)
	defer file.Close()
	picture, err := png.Decode(file)
	u.must(err)
	size := picture.Bounds().Size()
	r, g, b, _ := picture.At(size.X*35/100, size.Y*5/8).RGBA()
	equal(t, "the colour of the space", [3]uint32{r >> 8, g >> 8, b >> 8}, [3]uint32{1, 2, 3})
}

func TestKeysAndMouseInVim(t *testing.T) {
	u := newUser(t)
	file := u.write("text", "first\n世界 wide target\nlast\n")
	id := u.start("--", testkit.Need(t, "vim"), "-u", "NONE", "-N", "--cmd", "set mouse=a enc=utf-8", file)
	u.awaitScreen(id, "target")
	testkit.Eventually(t, "the mouse", func() bool { return u.ok("session", "mouse", "state", id) == "enabled 120x32" })
	equal(t, "the click", u.ok("session", "mouse", "click", id, "--on-text", "target"), "click at col 10, row 1")
	u.ok("session", "press", id, "i", "the", "Space", "Down", "Home", "Delete", "L")
	u.ok("session", "press", id, "Escape", ":", "w", "q", "Enter")
	u.ok("wait", id)
	saved, err := os.ReadFile(file)
	u.must(err)
	equal(t, "the file", string(saved), "first\n世界 wide the target\nLast\n")
}

func TestMouseInHtop(t *testing.T) {
	u := newUser(t)
	id := u.start("--", testkit.Need(t, "htop"), "--readonly")
	u.awaitScreen(id, "Quit")
	u.ok("session", "press", id, "F1")
	u.awaitScreen(id, "any key")
	u.ok("session", "press", id, "Space")
	u.awaitScreen(id, "F10Quit")
	u.ok("session", "mouse", "click", id, "--on-text", "Quit")
	equal(t, "the end", u.ok("wait", id), id+" exited 0")
}

func TestInputFollowsTheProgramsModes(t *testing.T) {
	t.Parallel()
	click := "mouse click ID --col 2 --row 1"
	for _, c := range []struct{ modes, verb, want string }{
		{"1000", click, "\x1b[M #\"\x1b[M##\""},
		{"1000;1005", "mouse click ID --col 100 --button right", "\x1b[M\"\u0085!\x1b[M#\u0085!"},
		{"1000;1015", click, "\x1b[32;3;2M\x1b[35;3;2M"},
		{"1000;1006", click + " --clicks 2", "\x1b[<0;3;2M\x1b[<0;3;2M\x1b[<0;3;2m"},
		{"1002;1006", "mouse drag ID --from-col 0 --from-row 1 --to-col 2 --to-row 3", "\x1b[<0;1;2M\x1b[<32;3;4M\x1b[<0;3;4m"},
		{"1003;1006", "mouse move ID --col 4 --row 5", "\x1b[<35;5;6M"},
		{"1000;1006", "mouse scroll ID down --amount 2", "\x1b[<65;1;1M\x1b[<65;1;1M"},
		{"1006", click + " --json", ""},
		{"1", "press ID Up Ctrl-Left F5 Alt-x C-a", "\x1bOA\x1b[1;5D\x1b[15~\x1bx\x01"},
		{"25", "press ID Up End word", "\x1b[A\x1b[Fword"},
		{"25", `send-keys ID a\n\t\x03\q\`, "a\r\t\x03q\\"},
	} {
		t.Run(c.modes+" "+c.verb, func(t *testing.T) {
			u := newUser(t)
			id := u.script(fmt.Sprintf(`stty raw -echo; printf '\033[?%shready'; head -c %d >got`, c.modes, len(c.want)+1))
			u.awaitScreen(id, "ready")
			u.ok(strings.Fields("session " + strings.Replace(c.verb, "ID", id, 1))...)
			u.ok("session", "send-keys", id, ".")
			u.ok("wait", id)
			got, err := os.ReadFile(filepath.Join(u.home, "got"))
			u.must(err)
			equal(t, "the bytes", strconv.Quote(string(got)), strconv.Quote(c.want+"."))
		})
	}
}

func TestSessionWait(t *testing.T) {
	u := newUser(t)
	id := u.script(`echo Ready 42; read go; while :; do printf 'flash\r\033[K'; seq 100 | sed 3s/.*/gone/; sleep 0.05; done`)
	u.ok("session", "wait", id, "--text", "ready")
	u.ok("session", "wait", id, "--regex", `y \d+`)
	u.ok("session", "wait", id, "--idle-ms", "50")
	r := u.fails(1, "timeout", "session", "wait", id, "--text", "ready", "--case-sensitive", "--timeout", "1", "--json")
	contains(t, "the result", r.stdout, `"matched":false`)
	contains(t, "the result", r.stdout, `"snapshot":"Ready 42"`)
	u.fails(1, "mouse_disabled", "session", "mouse", "click", id)
	u.fails(1, "text_not_found", "session", "mouse", "click", id, "--on-text", "absent")
	u.ok("session", "press", id, "Enter")
	u.ok("session", "wait", id, "--text", "flash")
	u.ok("session", "wait", id, "--text", "gone")
	u.ok("kill", id)
	u.fails(1, "ended", "session", "wait", id, "--text", "never")
}

func TestWaitForSeveralSessions(t *testing.T) {
	u := newUser(t)
	done, slow := u.script("echo finished"), u.script("echo listening; read go; exit 5")
	equal(t, "the first exit", u.ok("wait", slow, done, "--any"), done+" exited 0")
	equal(t, "the first match", u.ok("wait", done, slow, "--any", "--regex", "listen+ing"), slow+" matched")
	u.fails(1, "without a match", "wait", done, slow, "--text", "listening")
	u.fails(1, "timeout", "wait", done, slow, "--timeout-ms", "50")
	both := u.background("wait", done, slow)
	u.ok("session", "press", slow, "Enter")
	output, code := both.wait()
	equal(t, "both exits", fmt.Sprint(output, code), done+" exited 0\n"+slow+" exited 5\n5")
}
