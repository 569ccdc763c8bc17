package e2e

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

func (u *User) AwaitTitle(id, title string) {
	u.Helper()
	testkit.Eventually(u, "the title "+title, func() bool { return u.Status(id).Title == title })
}

// LimitFiles makes a process's writes fail past this size, as on a full disk.
func (u *User) LimitFiles(pid int, size string) {
	r := u.Finish(u.Command(testkit.Need(u, "prlimit"), "--pid", strconv.Itoa(pid), "--fsize="+size+":"))
	Equal(u, r.String(), r.Code, 0)
}

type Message struct {
	ID, Text, Source, Reply string
	TS                      int64
	DeliveredAt             int64 `json:"delivered_at"`
}

func (u *User) LoseHost(id string, signal syscall.Signal) {
	u.Helper()
	u.Must(syscall.Kill(u.Status(id).PID, signal))
	u.AwaitExit(id)
}

func HasKeys(t testing.TB, object map[string]any, keys string) {
	t.Helper()
	for key := range strings.FieldsSeq(keys) {
		if _, ok := object[key]; !ok {
			t.Errorf("no %q among %v", key, slices.Sorted(maps.Keys(object)))
		}
	}
}

// Alive says whether a process runs. One that only waits to be reaped does not.
func (u *User) Alive(pid int) bool {
	state := strings.TrimSpace(u.Finish(u.Command(testkit.Need(u, "ps"), "-o", "stat=", "-p", strconv.Itoa(pid))).Stdout)
	return state != "" && state[0] != 'Z'
}

type Captured struct {
	Text       string
	Cols, Rows int
	Cursor     struct{ Col, Row int }
	Modes      map[string]any
}

func (u *User) CaptureJSON(id string) Captured {
	u.Helper()
	return Decode[Captured](u, u.OK("session", "capture", id, "--json"))
}

// Numbered is one line for each number from 1 to count.
func Numbered(format string, count int) string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(lines, "\n")
}

func (u *User) StartBash() string {
	u.Helper()
	return u.Start("--env", "PS1=$ ", testkit.Need(u, "bash"), "--norc")
}

func (u *User) NeedProbe() {
	if runtime.GOOS != "linux" || SuiteProbe != "" {
		u.Skip("only the probe can tell whether a program reads")
	}
}
