package guard

import (
	"context"
	"net"
	"net/http"
	"sync"
)

type peerKey struct{}

// ConnContext goes into http.Server, so that a connection's user is looked up once, and only if it matters.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, sync.OnceValue(func() bool {
		local, isTCP := conn.LocalAddr().(*net.TCPAddr)
		remote, _ := conn.RemoteAddr().(*net.TCPAddr)
		return isTCP && peerIsOwner(remote, local)
	}))
}

func isOwner(r *http.Request) bool {
	lookUp, ok := r.Context().Value(peerKey{}).(func() bool)
	return ok && lookUp()
}
