package phone

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"html"
	"net/http"
	"path"
	"strings"
	"time"
)

const assetsPath = "/view/assets/"

//go:embed assets
var embedded embed.FS

type asset struct {
	plain, gzipped []byte
	tag            string
}

// file reads a file that is known to be embedded.
func file(name string) []byte {
	data, _ := embedded.ReadFile("assets/" + name)
	return data
}

func loadAssets() map[string]asset {
	assets := map[string]asset{}
	entries, _ := embedded.ReadDir("assets") // the compiler has found it
	for _, entry := range entries {
		plain := file(entry.Name())
		var gzipped bytes.Buffer
		writer := gzip.NewWriter(&gzipped)
		_, _ = writer.Write(plain) // to memory
		writer.Close()
		hash := sha256.Sum256(plain)
		assets[entry.Name()] = asset{plain, gzipped.Bytes(), fmt.Sprintf(`W/"%x"`, hash[:8])}
	}
	return assets
}

// contentType does not ask the system's table, which may call a script plain text.
func contentType(name string) string {
	return map[string]string{
		".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
		".png": "image/png",
	}[path.Ext(name)]
}

func (s *Server) serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	found, ok := s.assets()[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	header, body := w.Header(), found.plain
	header.Set("Content-Type", contentType(name))
	header.Set("Vary", "Accept-Encoding")
	if path.Ext(name) != ".html" { // a page's address has the token, which stays out of caches
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", found.tag)
	}
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		body = found.gzipped
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request, _ access) error {
	s.serveAsset(w, r, "session.html")
	return nil
}

// serveManifest makes each session an app of its own on the home screen.
func (s *Server) serveManifest(w http.ResponseWriter, r *http.Request, a access) error {
	const background = "#0d1014"
	name := nameOf(a.meta)
	if a.role == watcher {
		m, err := s.mask(r.Context())
		if err != nil {
			return err
		}
		name = m.Text(name)
	}
	writeJSON(w, http.StatusOK, map[string]any{
		"name": name, "start_url": "/view/" + a.token, "scope": "/view/" + a.token,
		"display": "standalone", "background_color": background, "theme_color": background,
		"icons": []map[string]string{{"src": assetsPath + "icon.png", "sizes": "512x512", "type": "image/png", "purpose": "any maskable"}},
	})
	return nil
}

// writeNotice answers with a page that needs no script. actions is markup; the rest is text.
func writeNotice(w http.ResponseWriter, status int, heading, text, actions string) {
	w.Header().Set("Content-Type", contentType("notice.html"))
	w.WriteHeader(status)
	blanks := strings.NewReplacer("{heading}", html.EscapeString(heading), "{text}", html.EscapeString(text), "{actions}", actions)
	_, _ = blanks.WriteString(w, string(file("notice.html"))) // the caller may have hung up
}
