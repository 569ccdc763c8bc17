package guard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
)

const rootUID = 0

var errNoPeer = errors.New("the system does not list the connection")

// A userLookup says whose socket is the other end of a loopback connection.
type userLookup func(peer, local *net.TCPAddr) (uid int, err error)

type peerKey struct{}

// ConnContext goes into http.Server, so that a connection's user is looked up once, and only if it matters.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, sync.OnceValues(func() (int, error) {
		local, isTCP := conn.LocalAddr().(*net.TCPAddr)
		remote, _ := conn.RemoteAddr().(*net.TCPAddr)
		if !isTCP || local.IP.To4() == nil || remote.IP.To4() == nil {
			return 0, errNoPeer
		}
		return peerUID(remote, local)
	}))
}

// comesFrom says whether the request's connection is known to be this user's.
func comesFrom(r *http.Request, user int) bool {
	lookUp, ok := r.Context().Value(peerKey{}).(func() (int, error))
	if !ok {
		return false
	}
	uid, err := lookUp()
	return err == nil && uid == user
}

// KnowsUsers says whether this system tells whose a connection is. Where it does not, the token is required.
func KnowsUsers() bool { return checkLookup(peerUID) == nil }

// checkLookup tries lookUp on a connection of our own, since it rests on kernel layouts that may change.
func checkLookup(lookUp userLookup) error {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer listener.Close()
	conn, err := net.Dial("tcp4", listener.Addr().String())
	if err != nil {
		return err
	}
	defer conn.Close()
	uid, err := lookUp(conn.LocalAddr().(*net.TCPAddr), conn.RemoteAddr().(*net.TCPAddr))
	if err == nil && uid != os.Geteuid() {
		return fmt.Errorf("a connection of user %d shows as one of user %d", os.Geteuid(), uid)
	}
	return err
}
