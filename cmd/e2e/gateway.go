package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"localterm/registry/testkit"
	"localterm/viewer/desktop"
)

const V1Token = "front-s3cret"

// v1Agent reports its state, and asks a question when it is told "ask".
const v1Agent = `say() { printf '\033]7501;state=%s\007' "$1"; }
printf %s "$LOCALTERM_MCP_TOKEN" >"$HOME/bearer-$LOCALTERM_SESSION_ID"
echo "ready <img src=x> token=${LOCALTERM_API_TOKEN:-none}"; say idle
while read -r line; do
	say working
	case $line in
	ask) say blocked:msg=QWxsb3c/; read -r answer; echo "answer=$answer" ;;
	quit) echo bye; exit 3 ;;
	*) echo "got $line" ;;
	esac
	say done
done`

// A v1 is a client of the gateway.
type V1 struct {
	*User
	URL, Token string
}

func (u *User) WithV1Agent() *User {
	u.Write("state/config.json", fmt.Sprintf(`{"agents":{"fake":{"command":["sh",%q]}}}`, u.Write("agent.sh", v1Agent)))
	return u
}

func (u *User) OpenV1() *V1 {
	u.Helper()
	return u.WithV1Agent().With("LOCALTERM_API_TOKEN=" + V1Token).StartFront("127.0.0.1:0")
}

func (u *User) StartFront(args ...string) *V1 {
	u.Helper()
	u.StopAfterwards()
	return &V1{u, strings.TrimPrefix(u.Background(append([]string{"server", "api"}, args...)...).Line(), "the gateway is listening on "), V1Token}
}

// Call posts a body, or else gets, and the reply must have this status.
func (c *V1) Call(status int, path, body string, headers ...string) string {
	c.Helper()
	reply := c.Fetch(V1Method(body != ""), c.URL+path, body, append([]string{"Authorization", "Bearer " + c.Token}, headers...)...)
	if reply.Status != status {
		c.Fatalf("%s %.200s: want %d, got %d %.2000s", path, body, status, reply.Status, reply.Body)
	}
	return reply.Body
}

func V1Method(hasBody bool) string {
	if hasBody {
		return http.MethodPost
	}
	return http.MethodGet
}

func V1Command(name, fields string) string {
	return fmt.Sprintf(`{"type":"Command","payload":{%q:%s}}`, name, fields)
}

func (c *V1) Run(name, fields string) string {
	c.Helper()
	reply := c.Call(200, "/v1/commands", V1Command(name, fields))
	Contains(c, name, reply, `"ok":true`)
	return reply
}

// A v1Stream is a long reply, with the request's body still open if it has one.
type V1Stream struct {
	*User
	*bufio.Reader
	Input *io.PipeWriter
	Close func()
}

func (c *V1) Stream(path string) *V1Stream {
	c.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*testkit.Timeout)
	body, input := io.Pipe()
	request, err := http.NewRequestWithContext(ctx, V1Method(path != "/v1/events"), c.URL+path, body)
	c.Must(err)
	request.Header.Set("Authorization", "Bearer "+c.Token)
	if request.Method == http.MethodGet {
		request.Body = nil
	}
	context.AfterFunc(ctx, func() { input.Close() })
	c.Cleanup(cancel)
	reply, err := (&http.Transport{}).RoundTrip(request) //nolint:bodyclose // it ends with its context
	c.Must(err)
	Equal(c, path, reply.StatusCode, 200)
	return &V1Stream{c.User, bufio.NewReader(reply.Body), input, cancel}
}

// Await skips to the next event of this name that has all the parts, and returns its fields.
func (s *V1Stream) Await(name string, parts ...string) string {
	s.Helper()
	for seen := ""; ; {
		line, err := s.ReadString('\n')
		seen += line
		if err != nil {
			s.Fatalf("no %s with %q came: %v after\n%.6000s", name, parts, err, seen)
		}
		fields, fits := Decode[struct{ Payload map[string]json.RawMessage }](s.User, line).Payload[name]
		for _, part := range parts {
			fits = fits && strings.Contains(string(fields), part)
		}
		if fits {
			return string(fields)
		}
	}
}

func (s *V1Stream) Send(data string) {
	s.Helper()
	_, err := io.WriteString(s.Input, data)
	s.Must(err)
}

// Pinned is one part of the fixture that the web-control page takes its types from.
func (u *User) Pinned(section, name string) string {
	return string(Decode[map[string]map[string]json.RawMessage](u, string(desktop.ControlContract()))[section][name])
}
