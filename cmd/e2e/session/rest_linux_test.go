package session_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestAQuietHostGivesBackItsBinaryAfterEachUse(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("--", "cat")
	pid := u.Status(id).PID
	for _, word := range []string{"before", "after"} {
		e2e.Contains(t, "the answer", u.Turn(id, word).Output, word)
		testkit.Eventually(t, "the host to map less than 2 MB of files", func() bool {
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			u.Must(err)
			_, field, _ := strings.Cut(string(status), "RssFile:")
			var kilobytes int
			_, err = fmt.Sscan(field, &kilobytes)
			u.Must(err)
			return kilobytes < 2000
		})
	}
}
