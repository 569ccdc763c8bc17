package guard

import (
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"localterm/registry"
)

func record(length int, kind uint32) []byte {
	data := make([]byte, (length+7)&^7)
	binary.LittleEndian.PutUint32(data, uint32(length))
	binary.LittleEndian.PutUint32(data[4:], kind)
	return data
}

// laidOut is one socket's records as XNU writes them: xinpcb_n, xsocket_n, and one whose length needs padding.
func laidOut(from, to *net.TCPAddr, versionFlags, socketType byte, uid uint32) []byte {
	connection, socket := record(104, 0x10), record(104, 1)
	binary.BigEndian.PutUint16(connection[16:], uint16(to.Port))
	binary.BigEndian.PutUint16(connection[18:], uint16(from.Port))
	connection[44] = versionFlags
	copy(connection[60:], to.IP.To4())
	copy(connection[76:], from.IP.To4())
	socket[16] = socketType
	binary.LittleEndian.PutUint32(socket[64:], uid)
	return slices.Concat(connection, socket, record(204, 0x20))
}

func TestUIDInMacOSSocketList(t *testing.T) {
	address := func(last byte, port int) *net.TCPAddr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, last), Port: port} }
	peer, server := address(1, 50123), address(1, 3417)
	header := record(24, 0x10) // the second field is a count here
	others := slices.Concat(
		header,
		laidOut(server, peer, 1, 1, 501), // our own end
		laidOut(address(2, peer.Port), server, 1, 1, 501),
		laidOut(peer, address(1, 80), 1, 1, 501),
		laidOut(peer, server, 2, 1, 501), // IPv6
		laidOut(peer, server, 1, 0, 0),   // its socket is gone
	)
	list := slices.Concat(others, laidOut(peer, server, 1, 1, 502), header)
	if uid, err := uidInPCBList(list, peer, server); uid != 502 || err != nil {
		t.Errorf("got %d, %v, want 502", uid, err)
	}
	for length := range len(others) + 208 {
		if uid, err := uidInPCBList(list[:length], peer, server); err == nil {
			t.Fatalf("the first %d bytes give the user %d", length, uid)
		}
	}
	if _, err := uidInPCBList(make([]byte, 512), peer, server); err == nil {
		t.Error("zeros give a user")
	}
}

func TestTokenIsRequiredWhereTheLookupFails(t *testing.T) {
	home := registry.Home(t.TempDir())
	token, err := home.Token(false)
	if err != nil {
		t.Fatal(err)
	}
	say := func(text string) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) })
	}
	for name, test := range map[string]struct {
		lookUp            userLookup
		wantAPI, wantLink string
	}{
		"it works":     {peerUID, "own", "own"},
		"no answer":    {func(_, _ *net.TCPAddr) (int, error) { return 0, errNoPeer }, "cannot be told apart", "others"},
		"a wrong user": {func(_, _ *net.TCPAddr) (int, error) { return os.Geteuid() + 1, nil }, "cannot be told apart", "others"},
	} {
		g := newGuard(home, test.lookUp)
		server := httptest.NewUnstartedServer(g.Wrap(g.ByUser(say("own"), say("others")), "/view/"))
		server.Config.ConnContext = ConnContext
		server.Start()
		for path, want := range map[string]string{"/api": test.wantAPI, "/view/x": test.wantLink, "/api?token=" + token: "own"} {
			reply, err := http.Get(server.URL + path)
			if err != nil {
				t.Fatal(err)
			}
			body, _ := io.ReadAll(reply.Body)
			reply.Body.Close()
			if !strings.Contains(string(body), want) {
				t.Errorf("%s: %s gives %q, want %q", name, path, body, want)
			}
		}
		server.Close()
	}
}
