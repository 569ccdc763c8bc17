package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"localterm/registry/testkit"
	"localterm/viewer/share"
	"localterm/viewer/socket"
)

// ReadFrames opens a page's socket. The function reads on until it has heard want, or the socket is closed.
func (u *User) ReadFrames(view string) func(want string) (heard string, closed bool) {
	u.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*testkit.Timeout)
	u.Cleanup(cancel)
	conn, _, err := socket.Dial(ctx, view+"/socket", nil)
	u.Must(err)
	u.Cleanup(conn.Drop)
	return func(want string) (heard string, closed bool) {
		for !strings.Contains(heard, want) {
			data, _, err := conn.Read(ctx)
			if err != nil {
				u.Must(ctx.Err())
				return heard, true
			}
			heard += string(data)
		}
		return heard, false
	}
}

type SurfaceLinks struct {
	Name     string
	ViewURL  string `json:"view_url"`
	WatchURL string `json:"watch_url"`
	KillURL  string `json:"kill_url"`
}

type SessionLinks struct {
	SurfaceLinks
	ID, Token string
	Port      int
	PublicURL string `json:"public_url"`
	Surfaces  []SurfaceLinks
	Warnings  []string
}

func (l SessionLinks) SurfaceNames() string {
	var names []string
	for _, s := range l.Surfaces {
		names = append(names, s.Name)
	}
	return strings.Join(names, " ")
}

// At is a path on the links' port. The tests reach even the LAN's listener over loopback only.
func (l SessionLinks) At(path string) string {
	return fmt.Sprintf("http://127.0.0.1:%d%s", l.Port, path)
}

// SharingUser has only bin on PATH, so that no real tunnel or proxy can be found.
func SharingUser(t *testing.T) *User {
	u := NewUser(t)
	u.StopAfterwards()
	return u.With("PATH=" + filepath.Join(u.Home, "bin"))
}

func (u *User) Answers(status int, link string) {
	u.Helper()
	Equal(u, "GET "+link, u.Fetch(http.MethodGet, link, "").Status, status)
}

func (u *User) AwaitClosedPort(port int) {
	u.Helper()
	testkit.Eventually(u, "the listener to close", func() bool {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			conn.Close()
		}
		return err != nil
	})
}

// TunnelUser has these stand-ins on PATH, and a supervisor that has none on its own.
func TunnelUser(t *testing.T, programs ...string) *User {
	u := SharingUser(t)
	u.Cleanup(func() { // the tunnel outlives a supervisor that is stopped first
		u.Try("stop")
		hosts := *u
		hosts.State, hosts.Home = filepath.Join(u.State, "helpers"), t.TempDir()
		hosts.cleanUp()
	})
	source, err := os.ReadFile("../testdata/tunnel.py")
	u.Must(err)
	for _, program := range programs {
		u.Write("bin/"+program, "#!"+Python(t, "python3")+" -IS\n"+string(source))
	}
	u.WithoutTunnels().Serve()
	return u
}

func (u *User) WithoutTunnels() *User { return u.With("PATH=" + filepath.Join(u.Home, "nothing")) }

// OwnerOrigin is where links lead to the owner's pages while no proxy does.
func (u *User) OwnerOrigin() string {
	return "http://" + share.OwnerHost(runtime.GOOS) + ":" + u.StateFile("server.port")
}
