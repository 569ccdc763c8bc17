package viewer_test

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// standIn is the process behind the public URL, and where that really listens.
func standIn(u *e2e.User, l e2e.SessionLinks) (pid int, origin string) {
	u.Helper()
	var port int
	if _, err := fmt.Sscanf(l.PublicURL, "https://pid-%d-port-%d", &pid, &port); err != nil {
		u.Fatalf("no tunnel in %+v", l)
	}
	return pid, fmt.Sprint("http://127.0.0.1:", port)
}

func TestTunnelOutlivesTheSupervisorButNotItsSessions(t *testing.T) {
	u := e2e.TunnelUser(t, "cloudflared", "ssh")
	first, second, nearby := runCat(u, "--tunnel"), runCat(u, "--tunnel"), runCat(u, "--lan")
	pid, origin := standIn(u, first)
	e2e.Equal(t, "the origin alone", strings.HasSuffix(first.PublicURL, ".trycloudflare.com"), true)
	e2e.Equal(t, "surfaces", first.SurfaceNames(), "tunnel loopback")
	e2e.Equal(t, "its link", first.Surfaces[0].ViewURL, first.PublicURL+"/view/"+first.Token)
	e2e.Equal(t, "view_url", first.ViewURL, u.Base()+"/view/"+first.Token)
	e2e.Equal(t, "warnings", len(first.Warnings), 0)
	var listed []string
	for _, l := range e2e.Ask[[]e2e.SessionLinks](u, "list") {
		listed = append(listed, l.PublicURL)
	}
	e2e.Equal(t, "list", strings.Join(listed, ","), first.PublicURL+","+first.PublicURL+",")
	u.Answers(200, origin+"/view/"+second.Token)
	u.Answers(404, origin+"/view/"+nearby.Token)
	u.Answers(404, nearby.At("/view/"+first.Token))
	u.Answers(404, origin+"/api/health")

	u.Must(syscall.Kill(u.Supervisor().PID, syscall.SIGKILL))
	u.WithoutTunnels().OK("restart")
	e2e.Equal(t, "after a restart", e2e.Ask[e2e.SessionLinks](u, "urls", first.ID).PublicURL, first.PublicURL)
	u.Answers(200, origin+"/view/"+first.Token)
	e2e.Equal(t, "calls", strings.Count(u.HomeFile("tunnel-calls"), "\n"), 1)
	e2e.Contains(t, "calls", u.HomeFile("tunnel-calls"), "cloudflared tunnel --no-autoupdate --config ")
	e2e.Contains(t, "the protocol", u.HomeFile("tunnel-calls"), " --protocol http2 ")

	u.OK("share", first.ID, "--off")
	e2e.Equal(t, "a kill through it", u.Fetch("POST", origin+"/kill/"+second.Token, "").Status < 400, true)
	testkit.Eventually(t, "the tunnel's end", func() bool { return !u.Alive(pid) })
}

func TestTunnelFallsBackAndComesBack(t *testing.T) {
	u := e2e.TunnelUser(t, "cloudflared", "ssh")
	u.Write("cloudflared-fails", "")
	l := runCat(u, "--tunnel")
	pid, origin := standIn(u, l)
	e2e.Contains(t, "public_url", l.PublicURL, ".run.pinggy-free.link")
	e2e.Contains(t, "warnings", fmt.Sprint(l.Warnings), "failed to request quick Tunnel")
	e2e.Contains(t, "calls", u.HomeFile("tunnel-calls"), "free.pinggy.io askpass=force")
	u.Answers(200, origin+"/view/"+l.Token)

	// The next supervisor finds the programs where the last one was told of them.
	u.WithoutTunnels().OK("restart")
	e2e.Equal(t, "after a restart", e2e.Ask[e2e.SessionLinks](u, "urls", l.ID).PublicURL, l.PublicURL)
	u.Must(syscall.Kill(pid, syscall.SIGKILL))
	var again e2e.SessionLinks
	testkit.Eventually(t, "a new tunnel", func() bool {
		again = e2e.Ask[e2e.SessionLinks](u, "status", l.ID)
		return again.PublicURL != "" && again.PublicURL != l.PublicURL
	})
	pid, origin = standIn(u, again)
	u.Answers(200, origin+"/view/"+l.Token)

	u.OK("stop")
	u.OK("kill", l.ID)
	u.OK("start")
	testkit.Eventually(t, "the end of a tunnel that is left over", func() bool { return !u.Alive(pid) })
}

func TestTunnelMovesWithItsListener(t *testing.T) {
	u := e2e.TunnelUser(t, "ssh")
	l := runCat(u, "--tunnel")
	pid, _ := standIn(u, l)
	u.OK("stop")
	port := e2e.Decode[struct{ Ports map[string]int }](u, u.StateFile("ports.json")).Ports["tunnel"]
	if squatter, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil { // or another test has it by now
		defer squatter.Close()
	}
	_, origin := standIn(u, e2e.Ask[e2e.SessionLinks](u, "urls", l.ID))
	u.Answers(200, origin+"/view/"+l.Token)
	e2e.Equal(t, "the old tunnel runs", u.Alive(pid), false)
}

func TestSessionStartsWithoutATunnel(t *testing.T) {
	u := e2e.TunnelUser(t, "ssh")
	missing := u.WithoutTunnels().Try("run", "--tunnel", "--name", "s", "/bin/cat")
	e2e.Equal(t, "exit code", missing.Code, 0)
	e2e.Contains(t, "stderr", missing.Stderr, "warning: there is no tunnel (cloudflared: not found in PATH; ssh: not found in PATH): install cloudflared")
	e2e.Equal(t, "status", u.Status("s").Status, "running")

	marker := u.Write("ssh-fails", "")
	failed := e2e.Ask[e2e.SessionLinks](u, "share", "s", "--tunnel")
	e2e.Contains(t, "warnings", fmt.Sprint(failed.Warnings), "Network is unreachable")
	e2e.Equal(t, "surfaces", failed.SurfaceNames(), "loopback")

	u.Must(os.Remove(marker))
	_, origin := standIn(u, e2e.Ask[e2e.SessionLinks](u, "share", "s", "--tunnel"))
	u.Answers(200, origin+"/view/"+failed.Token)
}
