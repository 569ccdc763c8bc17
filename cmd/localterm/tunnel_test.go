package main_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

// tunnelUser has these stand-ins on PATH, and a supervisor that has none on its own.
func tunnelUser(t *testing.T, programs ...string) *user {
	u := sharingUser(t)
	u.Cleanup(func() { // the tunnel outlives a supervisor that is stopped first
		u.try("stop")
		hosts := *u
		hosts.state, hosts.home = filepath.Join(u.state, "helpers"), t.TempDir()
		hosts.cleanUp()
	})
	source, err := os.ReadFile("testdata/tunnel.py")
	u.must(err)
	for _, program := range programs {
		u.write("bin/"+program, "#!"+python(t, "python3")+" -IS\n"+string(source))
	}
	u.withoutTunnels().serve()
	return u
}

func (u *user) withoutTunnels() *user { return u.with("PATH=" + filepath.Join(u.home, "nothing")) }

// standIn is the process behind the public URL, and where that really listens.
func (u *user) standIn(l sessionLinks) (pid int, origin string) {
	u.Helper()
	var port int
	if _, err := fmt.Sscanf(l.PublicURL, "https://pid-%d-port-%d", &pid, &port); err != nil {
		u.Fatalf("no tunnel in %+v", l)
	}
	return pid, fmt.Sprint("http://127.0.0.1:", port)
}

func TestTunnelOutlivesTheSupervisorButNotItsSessions(t *testing.T) {
	u := tunnelUser(t, "cloudflared", "ssh")
	first, second, nearby := u.runCat("--tunnel"), u.runCat("--tunnel"), u.runCat("--lan")
	pid, origin := u.standIn(first)
	equal(t, "the origin alone", strings.HasSuffix(first.PublicURL, ".trycloudflare.com"), true)
	equal(t, "surfaces", first.surfaceNames(), "tunnel loopback")
	equal(t, "its link", first.Surfaces[0].ViewURL, first.PublicURL+"/view/"+first.Token)
	equal(t, "view_url", first.ViewURL, u.base()+"/view/"+first.Token)
	equal(t, "warnings", len(first.Warnings), 0)
	var listed []string
	for _, l := range ask[[]sessionLinks](u, "list") {
		listed = append(listed, l.PublicURL)
	}
	equal(t, "list", strings.Join(listed, ","), first.PublicURL+","+first.PublicURL+",")
	u.answers(200, origin+"/view/"+second.Token)
	u.answers(404, origin+"/view/"+nearby.Token)
	u.answers(404, nearby.at("/view/"+first.Token))
	u.answers(404, origin+"/api/health")

	u.must(syscall.Kill(u.supervisor().PID, syscall.SIGKILL))
	u.withoutTunnels().ok("restart")
	equal(t, "after a restart", ask[sessionLinks](u, "urls", first.ID).PublicURL, first.PublicURL)
	u.answers(200, origin+"/view/"+first.Token)
	equal(t, "calls", strings.Count(u.homeFile("tunnel-calls"), "\n"), 1)
	contains(t, "calls", u.homeFile("tunnel-calls"), "cloudflared tunnel --no-autoupdate --config ")

	u.ok("share", first.ID, "--off")
	equal(t, "a kill through it", u.fetch("POST", origin+"/kill/"+second.Token, "").status < 400, true)
	testkit.Eventually(t, "the tunnel's end", func() bool { return !u.alive(pid) })
}

func TestTunnelFallsBackAndComesBack(t *testing.T) {
	u := tunnelUser(t, "cloudflared", "ssh")
	u.write("cloudflared-fails", "")
	l := u.runCat("--tunnel")
	pid, origin := u.standIn(l)
	contains(t, "public_url", l.PublicURL, ".run.pinggy-free.link")
	contains(t, "warnings", fmt.Sprint(l.Warnings), "failed to request quick Tunnel")
	contains(t, "calls", u.homeFile("tunnel-calls"), "free.pinggy.io askpass=force")
	u.answers(200, origin+"/view/"+l.Token)

	// The next supervisor finds the programs where the last one was told of them.
	u.withoutTunnels().ok("restart")
	equal(t, "after a restart", ask[sessionLinks](u, "urls", l.ID).PublicURL, l.PublicURL)
	u.must(syscall.Kill(pid, syscall.SIGKILL))
	var again sessionLinks
	testkit.Eventually(t, "a new tunnel", func() bool {
		again = ask[sessionLinks](u, "status", l.ID)
		return again.PublicURL != "" && again.PublicURL != l.PublicURL
	})
	pid, origin = u.standIn(again)
	u.answers(200, origin+"/view/"+l.Token)

	u.ok("stop")
	u.ok("kill", l.ID)
	u.ok("start")
	testkit.Eventually(t, "the end of a tunnel that is left over", func() bool { return !u.alive(pid) })
}

func TestTunnelMovesWithItsListener(t *testing.T) {
	u := tunnelUser(t, "ssh")
	l := u.runCat("--tunnel")
	pid, _ := u.standIn(l)
	u.ok("stop")
	port := decode[struct{ Ports map[string]int }](u, u.stateFile("ports.json")).Ports["tunnel"]
	if squatter, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil { // or another test has it by now
		defer squatter.Close()
	}
	_, origin := u.standIn(ask[sessionLinks](u, "urls", l.ID))
	u.answers(200, origin+"/view/"+l.Token)
	equal(t, "the old tunnel runs", u.alive(pid), false)
}

func TestSessionStartsWithoutATunnel(t *testing.T) {
	u := tunnelUser(t, "ssh")
	missing := u.withoutTunnels().try("run", "--tunnel", "--name", "s", "/bin/cat")
	equal(t, "exit code", missing.code, 0)
	contains(t, "stderr", missing.stderr, "warning: there is no tunnel (cloudflared: not found in PATH; ssh: not found in PATH): install cloudflared")
	equal(t, "status", u.status("s").Status, "running")

	marker := u.write("ssh-fails", "")
	failed := ask[sessionLinks](u, "share", "s", "--tunnel")
	contains(t, "warnings", fmt.Sprint(failed.Warnings), "Network is unreachable")
	equal(t, "surfaces", failed.surfaceNames(), "loopback")

	u.must(os.Remove(marker))
	_, origin := u.standIn(ask[sessionLinks](u, "share", "s", "--tunnel"))
	u.answers(200, origin+"/view/"+failed.Token)
}
