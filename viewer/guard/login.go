package guard

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"localterm/registry"
)

const (
	loginPath = "/login"
	// LoginLife is how long a login link can be used, once.
	LoginLife      = 10 * time.Minute
	cookieLifetime = 180 * 24 * time.Hour
	cookieName     = "localterm_"
)

// The code stands in the link's fragment, so neither a proxy's log nor a chat app's preview gets it.
const loginScript = `fetch(location.pathname, {method: "POST", body: location.hash.slice(1)}).then(
  (reply) => reply.ok ? location.replace("/" + location.search) : document.body.textContent = "This link was used or is too old. Run localterm login for a new one.");`

const loginPage = `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width"><meta name="color-scheme" content="dark light">
<title>localterm</title><body>Logging in…<script>` + loginScript + `</script>`

// logins is the links that have not been used, by the hash of their code.
type logins struct {
	mu    sync.Mutex
	links map[[sha256.Size]byte]login
}

type login struct {
	code    string
	expires time.Time
}

// NewLogin makes the path of a link that gives one browser the owner's rights.
func (g *Guard) NewLogin() string {
	code := registry.NewToken()
	l := &g.logins
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.links == nil {
		l.links = map[[sha256.Size]byte]login{}
	}
	maps.DeleteFunc(l.links, func(_ [sha256.Size]byte, link login) bool { return time.Now().After(link.expires) })
	l.links[sha256.Sum256([]byte(code))] = login{code, time.Now().Add(LoginLife)}
	return loginPath + "#" + code
}

func (l *logins) use(code []byte) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	hash := sha256.Sum256(code)
	link, found := l.links[hash]
	delete(l.links, hash)
	return found && time.Now().Before(link.expires)
}

func (l *logins) unused() (codes []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, link := range l.links {
		codes = append(codes, link.code)
	}
	return codes
}

func (g *Guard) serveLogin(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		hash := sha256.Sum256([]byte(loginScript))
		w.Header().Set("Content-Security-Policy",
			fmt.Sprintf("default-src 'none'; connect-src 'self'; script-src 'sha256-%s'", base64.StdEncoding.EncodeToString(hash[:])))
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, loginPage) // the caller may have hung up
		return
	}
	code, _ := io.ReadAll(io.LimitReader(r.Body, 256)) // a code that is cut short matches none
	token, _ := g.home.StoredToken()
	if token == "" || isForeignOrigin(r) || !g.logins.use(code) {
		forbidden("the login link was used or is too old").write(w)
		return
	}
	value := cookieValue(token)
	http.SetCookie(w, &http.Cookie{
		// Ports share their cookies, so each supervisor's has a name of its own.
		Name:     cookieName + value[:8],
		Value:    value,
		Path:     "/",
		MaxAge:   int(cookieLifetime.Seconds()),
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   r.Header.Get("X-Forwarded-Proto") == "https",
	})
	w.WriteHeader(http.StatusNoContent)
}

// cookieValue follows from the token, so that rotating it logs every browser out.
func cookieValue(token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("login"))
	return hex.EncodeToString(mac.Sum(nil))
}

func hasLoginCookie(r *http.Request, token string) bool {
	return token != "" && slices.ContainsFunc(r.Cookies(), func(c *http.Cookie) bool {
		return strings.HasPrefix(c.Name, cookieName) && equal(c.Value, cookieValue(token))
	})
}
