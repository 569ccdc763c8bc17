// Package desktop serves the page at /: terminals as browser tabs, and the control room.
// Its sources are in src; scripts/build bundles them into the folder that is embedded here.
package desktop

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"
)

// Paths of the page's files, and of the plain list of sessions that small screens get.
const (
	AssetsPath = "/desktop/"
	ListPath   = "/sessions"
)

// xterm.js writes style elements, and its picture decoders are WebAssembly. The hash is that of the page's one inline script.
const contentPolicy = "default-src 'none'; script-src 'self' 'sha256-%s' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; font-src 'self'; " +
	"img-src 'self' data: blob:; connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

//go:embed build
var built embed.FS

// Built says whether this binary has the page.
func Built() bool {
	_, err := built.ReadFile("build/index.html")
	return err == nil
}

// Handler serves /, ListPath and AssetsPath. list has the plain list at its own /, which also stands in for a page that was not built.
func Handler(list http.Handler) http.Handler {
	serveList := func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.URL.Path = "/"
		list.ServeHTTP(w, r)
	}
	page := sync.OnceValue(fillPage)
	policy := sync.OnceValue(func() string { return policyFor(page()) })
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+ListPath, serveList)
	mux.HandleFunc("GET "+AssetsPath+"{name}", serveAsset)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if !Built() {
			serveList(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy())
		w.Header().Set("Referrer-Policy", "no-referrer")
		_, _ = w.Write(page()) // the reader has left
	})
	return mux
}

// fillPage puts in what the page needs before its first request.
func fillPage() []byte {
	page, _ := built.ReadFile("build/index.html") // Built has found it
	home, _ := os.UserHomeDir()
	facts, _ := json.Marshal(map[string]any{"home": home, "widths": widthRuns()}) // it escapes all markup
	script := `<script type="application/json" id="facts">` + string(facts) + "</script>"
	return bytes.Replace(page, []byte("<!-- facts -->"), []byte(script), 1)
}

func policyFor(page []byte) string {
	_, script, _ := bytes.Cut(page, []byte("<script>"))
	script, _, _ = bytes.Cut(script, []byte("</script>"))
	hash := sha256.Sum256(script)
	return fmt.Sprintf(contentPolicy, base64.StdEncoding.EncodeToString(hash[:]))
}

// serveAsset serves a file whose name changes with its content. Text is stored compressed.
func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	kind := map[string]string{
		".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".txt": "text/plain; charset=utf-8", ".woff2": "font/woff2",
	}[path.Ext(name)]
	isText := strings.HasPrefix(kind, "text/")
	if isText {
		name += ".gz"
	}
	file, err := built.Open("build/" + name)
	if err != nil || kind == "" {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	var body io.Reader = file
	if isText && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
	} else if isText {
		body, err = gzip.NewReader(file)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Vary", "Accept-Encoding")
	w.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	_, _ = io.Copy(w, body) // the reader has left
}
