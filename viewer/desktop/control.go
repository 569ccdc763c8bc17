package desktop

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// The web-control page is made of these sources as they stand, so it needs no build.
//
//go:embed src/control src/style/base.css src/style/controls.css
var controlSources embed.FS

// ControlContract is the shapes of /v1 that the web-control page depends on, as JSON.
func ControlContract() []byte { return []byte(joinSources("control/contract.json")) }

// joinSources drops imports, since a script's modules become one.
func joinSources(names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		source, _ := controlSources.ReadFile("src/" + name) // the compiler has found it
		for line := range strings.Lines(string(source)) {
			if !strings.HasPrefix(line, "import ") {
				joined.WriteString(line)
			}
		}
	}
	return joined.String()
}

// ServeControl sends the web-control page. It is one file, so that nothing else is served without a token.
func ServeControl(w http.ResponseWriter) {
	style := joinSources("style/base.css", "style/controls.css", "control/view.css", "control/page.css")
	script := joinSources("control/client.js", "control/dom.js", "control/instructions.js", "control/view.js", "control/page.js")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; connect-src 'self'; "+
		"form-action 'none'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'", policyHash(script), policyHash(style)))
	inlined := "<style>" + style + `</style><script type="module">` + script + "</script>"
	page := strings.Replace(joinSources("control/page.html"), "<!-- style and script -->", inlined, 1)
	_, _ = io.WriteString(w, page) // the reader has left
}

func policyHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
