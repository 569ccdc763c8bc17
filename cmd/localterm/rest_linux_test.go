package main_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

func TestAQuietHostGivesBackItsBinaryAfterEachUse(t *testing.T) {
	u := newUser(t)
	id := u.start("--", "cat")
	pid := u.status(id).PID
	for _, word := range []string{"before", "after"} {
		contains(t, "the answer", u.turn(id, word).Output, word)
		testkit.Eventually(t, "the host to map less than 2 MB of files", func() bool {
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			u.must(err)
			_, field, _ := strings.Cut(string(status), "RssFile:")
			var kilobytes int
			_, err = fmt.Sscan(field, &kilobytes)
			u.must(err)
			return kilobytes < 2000
		})
	}
}
