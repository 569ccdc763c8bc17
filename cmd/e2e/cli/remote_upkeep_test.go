package cli_test

import (
	"testing"

	"localterm/cmd/e2e"
)

func TestUpkeepOnARemote(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	u.Start("--on", "box", "--name", "web", "--note", "far away", "--", e2e.Python(t, "python3"), "-c",
		"import socket; s = socket.create_server(('127.0.0.1', 0)); print('up'); input()")
	u.Start("--on", "box", "--name", "job", "cat")
	u.Start("--name", "here", "cat")
	e2e.Contains(t, "the list", u.OK("list", "--all", "--running"), "# far away")
	e2e.Contains(t, "a port", u.OK("wait", "box:web", "--listening"), "box:web listening: ")
	up := u.Wait("box:web", "--text", "up")
	u.Fails(1, "box:web has not matched", "wait", "box:web", "--text", "up", "--since", up.Cursor, "--timeout-ms", "20")
	u.OK("revive", "box:web", "--restart")
	e2e.Equal(t, "the next run", u.OK("wait", "box:web", "--text", "up", "--since", up.Cursor), "box:web matched: up")
	u.Fails(1, "`localterm kill box:web`", "rm", "box:web")

	killed := u.Fails(1, `"nobody"`, "kill", "box:web", "box:nobody", "here", "box:job")
	for _, name := range []string{"box:web", "here", "box:job"} {
		e2e.Contains(t, "the kill", killed.Stderr, name+" has ended")
	}
	u.OK("rm", "here", "box:web")
	u.OK("rm", "--ended", "--on", "box")
	e2e.Equal(t, "what is left", u.OK("list", "--json")+box.OK("list", "--json"), "[][]")
}
