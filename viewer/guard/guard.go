// Package guard decides who may use the owner's listener. A terminal is a shell on the owner's
// machine, so every route must be protected as that shell would be.
package guard

import (
	"crypto/subtle"
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"

	"localterm/registry"
)

// Guard stands in front of every route and websocket of the owner's listener.
type Guard struct {
	home   registry.Home
	logins logins
	latest latestLifetime
	// lookupError is why users cannot be told apart on this system. With it, nobody gets in by their uid.
	lookupError error
}

// New makes a Guard. It reads the token and the settings for each request, so a change holds at once.
func New(home registry.Home) *Guard { return newGuard(home, peerUID) }

func newGuard(home registry.Home, lookUp userLookup) *Guard {
	err := checkLookup(lookUp)
	if err != nil {
		slog.Warn("local users cannot be told apart, so the token is required", "err", err)
	}
	return &Guard{home: home, lookupError: err}
}

// A refusal is why a request is not let in.
type refusal struct {
	status int
	text   string
}

func forbidden(why string) *refusal { return &refusal{http.StatusForbidden, "forbidden: " + why} }

func unauthorized(why string) *refusal {
	return &refusal{http.StatusUnauthorized, why + " (`localterm token` prints it; for a browser, use `localterm login`)"}
}

func (r *refusal) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if r.status == http.StatusForbidden {
		w.WriteHeader(r.status)
		_, _ = w.Write([]byte(r.text)) // the caller may have hung up
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("WWW-Authenticate", "Bearer")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": "unauthorized", "message": r.text}) // likewise
}

// Wrap lets only the owner through to next. Paths that start with one of ownToken check a token of their own instead.
func (g *Guard) Wrap(next http.Handler, ownToken ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("Cache-Control", "no-store")
		if r.URL.Path == loginPath {
			g.serveLogin(w, r)
			return
		}
		if hasOwnToken(r, ownToken) {
			next.ServeHTTP(w, r)
			return
		}
		config, configError := g.home.Config()
		origin := r.Header.Get("Origin")
		listed := isListedOrigin(origin, config.AllowedOrigins)
		if listed && allowCORS(w, r, origin) {
			return
		}
		// Settings that cannot be read may have asked for the token.
		requireToken := config.RequireToken || configError != nil || g.lookupError != nil
		lifetime := g.currentLifetime()
		refused := check(r, lifetime.token, requireToken, listed)
		switch {
		case refused != nil:
			if refused.status == http.StatusUnauthorized {
				refused.text += g.whyTokenIsRequired(config, configError)
			}
			refused.write(w)
		case lifetime.admitted(r):
			lifetime.serve(next, w, r)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isListedOrigin(origin string, allowedOrigins []string) bool {
	if origin == "" || origin == "null" {
		return false
	}
	return slices.ContainsFunc(allowedOrigins, func(allowed string) bool {
		return strings.EqualFold(strings.TrimRight(allowed, "/"), origin)
	})
}

// whyTokenIsRequired names the causes that the owner has not chosen, each after a semicolon.
func (g *Guard) whyTokenIsRequired(config registry.Config, configError error) (causes string) {
	if configError != nil {
		causes += "; the settings cannot be read: " + configError.Error()
	}
	if g.lookupError != nil {
		causes += "; local users cannot be told apart: " + g.lookupError.Error()
	}
	if i := slices.IndexFunc(config.Unknown, registry.UnknownKey.RequiresToken); i >= 0 {
		causes += "; " + config.Unknown[i].String()
	}
	return causes
}

// ByUser sends the owner's requests to own, and those of the machine's other users to others.
// Root counts as the owner, since the proxies of Tailscale and portless run as root.
func (g *Guard) ByUser(own, others http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		trustedUser := g.lookupError == nil && (comesFrom(r, os.Geteuid()) || comesFrom(r, rootUID))
		if trustedUser || g.hasOwnersToken(r) {
			own.ServeHTTP(w, r)
		} else {
			others.ServeHTTP(w, r)
		}
	})
}

func (g *Guard) hasOwnersToken(r *http.Request) bool {
	token := g.currentLifetime().token
	presented, _ := presentedToken(r)
	return token != "" && equal(presented, token) || hasLoginCookie(r, token)
}

// Tokens is all that gives the owner's rights at this moment.
func (g *Guard) Tokens() []string {
	tokens := g.logins.unused()
	if token := g.currentLifetime().token; token != "" {
		tokens = append(tokens, token, cookieValue(token))
	}
	return tokens
}

// hasOwnToken goes by the path as it was sent, and takes none that a router could resolve to another.
func hasOwnToken(r *http.Request, prefixes []string) bool {
	return !strings.Contains(r.URL.Path, "..") &&
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(r.URL.EscapedPath(), prefix) })
}

// allowCORS lets a listed page read the reply. done is true if the request was only its preflight.
func allowCORS(w http.ResponseWriter, r *http.Request, origin string) (done bool) {
	w.Header().Set("Access-Control-Allow-Origin", origin)
	w.Header().Set("Vary", "Origin")
	if r.Method != http.MethodOptions || r.Header.Get("Access-Control-Request-Method") == "" {
		return false
	}
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.Header().Set("Access-Control-Allow-Private-Network", "true")
	w.Header().Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return true
}

func check(r *http.Request, token string, requireToken, listed bool) *refusal {
	if !listed && isForeignOrigin(r) {
		return forbidden("cross-origin")
	}
	if presented, ok := presentedToken(r); ok {
		if token == "" || !equal(presented, token) {
			return unauthorized("the token is wrong")
		}
		return nil
	}
	// Without a token, the browser's own credentials count, so the request must not come from another site's page.
	site := r.Header.Get("Sec-Fetch-Site")
	isFromAnotherSite := site != "" && site != "none" && site != "same-origin"
	switch {
	case listed:
		return unauthorized("a listed origin needs the token")
	case isFromAnotherSite:
		return forbidden("cross-origin")
	case hasLoginCookie(r, token):
		return nil
	case !isLoopbackName(r.Host):
		return forbidden("host not allowed")
	case isForwarded(r.Header):
		return forbidden("a request through a proxy needs the token, or a login from `localterm login`")
	case requireToken:
		return unauthorized("the token is required")
	case !comesFrom(r, os.Geteuid()):
		return forbidden("the connection is not from the owner's user, so it needs the token")
	}
	return nil
}

func presentedToken(r *http.Request) (token string, presented bool) {
	if header := r.Header.Get("Authorization"); header != "" {
		scheme, token, _ := strings.Cut(header, " ")
		if !strings.EqualFold(scheme, "Bearer") {
			token = ""
		}
		return strings.TrimSpace(token), true
	}
	query := r.URL.Query()
	return query.Get("token"), query.Has("token")
}

func equal(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
