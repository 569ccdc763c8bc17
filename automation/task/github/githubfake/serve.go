package githubfake

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"time"
)

type object = map[string]any

// An answer is a reply before it is encoded.
type answer struct {
	status int
	body   any
}

func refusal(status int, message string) answer {
	return answer{status, object{"message": message, "documentation_url": "https://docs.github.com/rest"}}
}

func notFound() answer { return refusal(http.StatusNotFound, "Not Found") }

func invalid(format string, args ...any) answer {
	return refusal(http.StatusUnprocessableEntity, fmt.Sprintf(format, args...))
}

// Refuse writes an error in GitHub's shape.
func Refuse(w http.ResponseWriter, status int, message string) { refusal(status, message).write(w) }

func (a answer) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(a.status)
	if a.body != nil {
		_ = json.NewEncoder(w).Encode(a.body) // the client has left
	}
}

// ServeHTTP logs a request before the client can have its reply.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	unlock := s.lock()
	intercept := s.intercept
	unlock()
	reply, arrived := httptest.NewRecorder(), time.Now()
	intercepted := intercept != nil && intercept(reply, r)
	unlock = s.lock()
	if !intercepted {
		s.serve(reply, r)
	}
	s.log = append(s.log, Request{r.Method, r.URL.RequestURI(), reply.Code, arrived})
	unlock()
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func (s *Server) serve(w *httptest.ResponseRecorder, r *http.Request) {
	if time.Now().After(s.resetAt) {
		s.remaining, s.resetAt = HourlyLimit, time.Now().Add(time.Hour)
	}
	switch agent := r.UserAgent(); {
	case r.Header.Get("Authorization") != "Bearer "+s.Token:
		Refuse(w, http.StatusUnauthorized, "Bad credentials")
		return
	case agent == "" || strings.HasPrefix(agent, "Go-http-client"):
		Refuse(w, http.StatusForbidden, "A User-Agent must name the program")
	case r.Header.Get("Accept") != "application/vnd.github+json":
		Refuse(w, http.StatusUnsupportedMediaType, "Unsupported Accept header")
	case s.remaining == 0:
		Refuse(w, http.StatusForbidden, "API rate limit exceeded")
	default:
		http.StripPrefix(s.Prefix, s.routes).ServeHTTP(w, r)
		if r.Method == http.MethodGet && w.Code == http.StatusOK {
			tag(w, r.Header.Get("If-None-Match"))
		}
		if w.Code != http.StatusNotModified {
			s.remaining--
		}
	}
	w.Header().Set("X-Ratelimit-Limit", strconv.Itoa(HourlyLimit))
	w.Header().Set("X-Ratelimit-Remaining", strconv.Itoa(s.remaining))
	w.Header().Set("X-Ratelimit-Reset", strconv.FormatInt(s.resetAt.Unix()+1, 10))
}

// tag hashes the body alone, and gives a 304 no Link, so that a client can rely on neither.
func tag(w *httptest.ResponseRecorder, known string) {
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(w.Body.Bytes()))
	w.Header().Set("ETag", etag)
	if etag == known {
		w.Code = http.StatusNotModified
		w.Body.Reset()
		w.Header().Del("Link")
	}
}

// A call is a request to one repository, and to one of its issues if the route has a number.
type call struct {
	*Server
	request  *http.Request
	header   http.Header
	base     string
	tail     string // of the path, after the repository
	here     *repo
	subject  *issue
	children map[*issue][]*issue // made at its first use
}

type route struct {
	method, path string
	parameters   string
	handle       func(*call) answer
}

func (s *Server) newRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		Refuse(w, http.StatusNotImplemented, "The fake has no such route") // a 404 would pass for an answer
	})
	for _, rt := range routes() {
		for _, start := range []string{"/repos/{owner}/{repo}", "/repositories/{id}"} {
			mux.HandleFunc(rt.method+" "+start+rt.path, func(w http.ResponseWriter, r *http.Request) {
				c := &call{Server: s, request: r, header: w.Header(), base: "http://" + r.Host + s.Prefix}
				if parts := strings.Split(r.URL.EscapedPath(), "/")[strings.Count(start, "/")+1:]; len(parts) > 0 {
					c.tail = "/" + strings.Join(parts, "/")
				}
				c.dispatch(rt).write(w)
			})
		}
	}
	return mux
}

func (c *call) dispatch(rt route) answer {
	r := c.request
	for name := range r.URL.Query() {
		if !slices.Contains(strings.Fields(rt.parameters), name) {
			return refusal(http.StatusBadRequest, "Unknown parameter "+name)
		}
	}
	name := r.PathValue("owner") + "/" + r.PathValue("repo")
	c.here = c.repo(name)
	if i := slices.IndexFunc(c.repos, func(other *repo) bool { return fmt.Sprint(other.id) == r.PathValue("id") }); i >= 0 {
		c.here = c.repos[i]
	} else if c.here == nil {
		return notFound()
	} else if !strings.EqualFold(name, c.here.names[0]) {
		status := http.StatusTemporaryRedirect
		if r.Method == http.MethodGet {
			status = http.StatusMovedPermanently
		}
		return c.redirect(status, c.byID(r.URL.RawQuery))
	}
	if text := r.PathValue("number"); text != "" {
		number, _ := strconv.Atoi(text)
		if number < 1 || number > len(c.here.issues) {
			return notFound()
		}
		c.subject = c.here.issues[number-1]
		switch {
		case c.subject.deleted:
			return refusal(http.StatusGone, "This issue was deleted")
		case c.subject.movedTo != nil:
			return c.redirect(http.StatusMovedPermanently, c.issueURL(c.subject.movedTo)+strings.TrimPrefix(c.tail, "/issues/"+text))
		}
	}
	return rt.handle(c)
}

// byID is this request's URL as GitHub gives it in links and redirects.
func (c *call) byID(query string) string {
	return strings.TrimSuffix(fmt.Sprintf("%s/repositories/%d%s?%s", c.base, c.here.id, c.tail, query), "?")
}

func (c *call) redirect(status int, to string) answer {
	c.header.Set("Location", to)
	return refusal(status, "Moved Permanently")
}

// read is false for a body that is no JSON, or has a field that into lacks.
func (c *call) read(into any) bool {
	decoder := json.NewDecoder(c.request.Body)
	decoder.DisallowUnknownFields()
	return c.request.Header.Get("Content-Type") == "application/json" && decoder.Decode(into) == nil
}

// paged describes the page of all that was asked for, and links to the next and the last.
func paged[T any](c *call, all []T, describe func(T) object) []object {
	query := c.request.URL.Query()
	number := func(name string, standard int) int {
		if n, _ := strconv.Atoi(query.Get(name)); n > 0 {
			return n
		}
		return standard
	}
	size, page := min(number("per_page", 30), 100), number("page", 1)
	link := func(page int, relation string) string {
		query.Set("page", strconv.Itoa(page))
		return fmt.Sprintf("<%s>; rel=%q", c.byID(query.Encode()), relation)
	}
	if page*size < len(all) {
		c.header.Set("Link", link((len(all)+size-1)/size, "last")+", "+link(page+1, "next"))
	}
	return describeAll(all[min((page-1)*size, len(all)):min(page*size, len(all))], describe)
}

func describeAll[T any](all []T, describe func(T) object) []object {
	objects := make([]object, len(all))
	for i, one := range all {
		objects[i] = describe(one)
	}
	return objects
}
