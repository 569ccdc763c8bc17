package guard

import (
	"context"
	"net/http"
	"sync"
)

// A tenure is the time for which one token is the owner's.
type tenure struct {
	token string
	life  context.Context
	end   context.CancelFunc
}

// tenures notices a rotation at the first request after it.
type tenures struct {
	mu     sync.Mutex // also while the file is read, so that a slow reader cannot bring the old token back
	latest tenure
}

// currentTenure has no token if none can be read, and then nothing matches it.
func (g *Guard) currentTenure() tenure {
	g.tenures.mu.Lock()
	defer g.tenures.mu.Unlock()
	token, _ := g.home.StoredToken()
	latest := &g.tenures.latest
	if token == "" {
		return tenure{}
	}
	if token != latest.token {
		if latest.end != nil {
			latest.end()
		}
		latest.token = token
		latest.life, latest.end = context.WithCancel(context.Background())
	}
	return *latest
}

// admitted says whether the request came with this token, or with its login.
func (t tenure) admitted(r *http.Request) bool {
	_, shown := shownToken(r)
	return shown || hasLoginCookie(r, t.token)
}

// serve cancels the request when the tenure ends, which closes a stream or a websocket.
func (t tenure) serve(next http.Handler, w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(t.life, cancel)()
	next.ServeHTTP(w, r.WithContext(ctx))
}
