package session_test

import (
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestCapture(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`seq 5; printf '\033[?1h\033[48;2;1;2;3mred \033[m0123456789'; read stay`, "--cols", "10", "--rows", "4")
	u.AwaitScreen(id, "456789")
	e2e.Equal(t, "the screen", u.OK("session", "capture", id), "4\n5\nred 012345\n6789")
	e2e.Equal(t, "with history", u.OK("session", "capture", id, "--lines", "6"), "2\n3\n4\n5\nred 012345\n6789")
	e2e.Contains(t, "the colours", u.OK("session", "capture", id, "--ansi"), "48;2;1;2;3mred ")
	got := u.CaptureJSON(id)
	e2e.Equal(t, "size, cursor and mode", fmt.Sprint(got.Cols, got.Rows, got.Cursor, got.Modes["appCursor"]), "10 4 {4 3} true")

	u.OK("kill", id)
	file, err := os.Open(filepath.Join(u.Home, u.OK("session", "capture", id, "--png")))
	u.Must(err)
	defer file.Close()
	picture, err := png.Decode(file)
	u.Must(err)
	size := picture.Bounds().Size()
	r, g, b, _ := picture.At(size.X*35/100, size.Y*5/8).RGBA()
	e2e.Equal(t, "the colour of the space", [3]uint32{r >> 8, g >> 8, b >> 8}, [3]uint32{1, 2, 3})
}

func TestKeysAndMouseInVim(t *testing.T) {
	u := e2e.NewUser(t)
	file := u.Write("text", "first\n世界 wide target\nlast\n")
	id := u.Start("--", testkit.Need(t, "vim"), "-u", "NONE", "-N", "--cmd", "set mouse=a enc=utf-8", file)
	u.AwaitScreen(id, "target")
	testkit.Eventually(t, "the mouse", func() bool { return u.OK("session", "mouse", "state", id) == "enabled 120x32" })
	e2e.Equal(t, "the click", u.OK("session", "mouse", "click", id, "--on-text", "target"), "click at col 10, row 1")
	u.OK("session", "press", id, "i", "the", "Space", "Down", "Home", "Delete", "L")
	u.OK("session", "press", id, "Escape", ":", "w", "q", "Enter")
	u.OK("wait", id)
	saved, err := os.ReadFile(file)
	u.Must(err)
	e2e.Equal(t, "the file", string(saved), "first\n世界 wide the target\nLast\n")
}

func TestMouseInHtop(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("--", testkit.Need(t, "htop"), "--readonly")
	u.AwaitScreen(id, "Quit")
	u.OK("session", "press", id, "F1")
	u.AwaitScreen(id, "any key")
	u.OK("session", "press", id, "Space")
	u.AwaitScreen(id, "F10Quit")
	u.OK("session", "mouse", "click", id, "--on-text", "Quit")
	e2e.Equal(t, "the end", u.OK("wait", id), id+" exited 0")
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
			u := e2e.NewUser(t)
			id := u.Script(fmt.Sprintf(`stty raw -echo; printf '\033[?%shready'; head -c %d >got`, c.modes, len(c.want)+1))
			u.AwaitScreen(id, "ready")
			u.OK(strings.Fields("session " + strings.Replace(c.verb, "ID", id, 1))...)
			u.OK("session", "send-keys", id, ".")
			u.OK("wait", id)
			got, err := os.ReadFile(filepath.Join(u.Home, "got"))
			u.Must(err)
			e2e.Equal(t, "the bytes", strconv.Quote(string(got)), strconv.Quote(c.want+"."))
		})
	}
}

func TestSessionWait(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`echo Ready 42; read go; while :; do printf 'flash\r\033[K'; seq 100 | sed 3s/.*/gone/; sleep 0.05; done`)
	u.OK("session", "wait", id, "--text", "ready")
	u.OK("session", "wait", id, "--regex", `y \d+`)
	u.OK("session", "wait", id, "--idle-ms", "50")
	r := u.Fails(1, "timeout", "session", "wait", id, "--text", "ready", "--case-sensitive", "--timeout", "1", "--json")
	e2e.Contains(t, "the result", r.Stdout, `"matched":false`)
	e2e.Contains(t, "the result", r.Stdout, `"snapshot":"Ready 42"`)
	u.Fails(1, "mouse_disabled", "session", "mouse", "click", id)
	u.Fails(1, "text_not_found", "session", "mouse", "click", id, "--on-text", "absent")
	u.OK("session", "press", id, "Enter")
	u.OK("session", "wait", id, "--text", "flash")
	u.OK("session", "wait", id, "--text", "gone")
	u.OK("kill", id)
	u.Fails(1, "ended", "session", "wait", id, "--text", "never")
}

func TestWaitForSeveralSessions(t *testing.T) {
	u := e2e.NewUser(t)
	done, slow := u.Script("echo finished"), u.Script("echo listening; read go; exit 5")
	e2e.Equal(t, "the first exit", u.OK("wait", slow, done, "--any"), done+" exited 0")
	e2e.Equal(t, "the first match", u.OK("wait", done, slow, "--any", "--regex", "listen+ing"), slow+" matched: listening")
	u.Fails(1, "without a match", "wait", done, slow, "--text", "listening")
	u.Fails(1, "timeout", "wait", done, slow, "--timeout-ms", "50")
	both := u.Background("wait", done, slow)
	u.OK("session", "press", slow, "Enter")
	output, code := both.Wait()
	e2e.Equal(t, "both exits", fmt.Sprint(output, code), done+" exited 0\n"+slow+" exited 5\n5")
}
