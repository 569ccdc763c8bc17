package guard

import (
	"context"
	"net/http"
	"sync"
)

// A tokenLifetime is the time for which one token is the owner's.
type tokenLifetime struct {
	token  string
	ctx    context.Context
	cancel context.CancelFunc
}

// latestLifetime is kept so that the first request after a rotation can end it.
type latestLifetime struct {
	mu       sync.Mutex // also while the file is read, so that a slow reader cannot bring the old token back
	lifetime tokenLifetime
}

// currentLifetime has no token if none can be read, and then nothing matches it.
func (g *Guard) currentLifetime() tokenLifetime {
	g.latest.mu.Lock()
	defer g.latest.mu.Unlock()
	token, _ := g.home.StoredToken()
	latest := &g.latest.lifetime
	if token == "" {
		return tokenLifetime{}
	}
	if token != latest.token {
		if latest.cancel != nil {
			latest.cancel()
		}
		latest.token = token
		latest.ctx, latest.cancel = context.WithCancel(context.Background())
	}
	return *latest
}

// admitted says whether the request came with this token, or with its login.
func (t tokenLifetime) admitted(r *http.Request) bool {
	_, presented := presentedToken(r)
	return presented || hasLoginCookie(r, t.token)
}

// serve cancels the request when the token is replaced, which closes a stream or a websocket.
func (t tokenLifetime) serve(next http.Handler, w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	stop := context.AfterFunc(t.ctx, cancel)
	defer stop()
	next.ServeHTTP(w, r.WithContext(ctx))
}
