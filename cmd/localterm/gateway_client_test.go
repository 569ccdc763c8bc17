package main_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"

	"localterm/registry/testkit"
	"localterm/viewer/desktop"
)

const v1Token = "front-s3cret"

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
type v1 struct {
	*user
	url, token string
}

func (u *user) withV1Agent() *user {
	u.write("state/config.json", fmt.Sprintf(`{"agents":{"fake":{"command":["sh",%q]}}}`, u.write("agent.sh", v1Agent)))
	return u
}

func (u *user) openV1() *v1 {
	u.Helper()
	return u.withV1Agent().with("LOCALTERM_API_TOKEN=" + v1Token).startFront("127.0.0.1:0")
}

func (u *user) startFront(args ...string) *v1 {
	u.Helper()
	u.stopAfterwards()
	return &v1{u, strings.TrimPrefix(u.background(append([]string{"server", "api"}, args...)...).line(), "the gateway is listening on "), v1Token}
}

// call posts a body, or else gets, and the reply must have this status.
func (c *v1) call(status int, path, body string, headers ...string) string {
	c.Helper()
	reply := c.fetch(v1Method(body != ""), c.url+path, body, append([]string{"Authorization", "Bearer " + c.token}, headers...)...)
	if reply.status != status {
		c.Fatalf("%s %.200s: want %d, got %d %.2000s", path, body, status, reply.status, reply.body)
	}
	return reply.body
}

func v1Method(hasBody bool) string {
	if hasBody {
		return http.MethodPost
	}
	return http.MethodGet
}

func v1Command(name, fields string) string {
	return fmt.Sprintf(`{"type":"Command","payload":{%q:%s}}`, name, fields)
}

func (c *v1) run(name, fields string) string {
	c.Helper()
	reply := c.call(200, "/v1/commands", v1Command(name, fields))
	contains(c, name, reply, `"ok":true`)
	return reply
}

// A v1Stream is a long reply, with the request's body still open if it has one.
type v1Stream struct {
	*user
	*bufio.Reader
	input *io.PipeWriter
	close func()
}

func (c *v1) stream(path string) *v1Stream {
	c.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*testkit.WaitOptions)
	body, input := io.Pipe()
	request, err := http.NewRequestWithContext(ctx, v1Method(path != "/v1/events"), c.url+path, body)
	c.must(err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	if request.Method == http.MethodGet {
		request.Body = nil
	}
	context.AfterFunc(ctx, func() { input.Close() })
	c.Cleanup(cancel)
	reply, err := (&http.Transport{}).RoundTrip(request) //nolint:bodyclose // it ends with its context
	c.must(err)
	equal(c, path, reply.StatusCode, 200)
	return &v1Stream{c.user, bufio.NewReader(reply.Body), input, cancel}
}

// await skips to the next event of this name that has all the parts, and returns its fields.
func (s *v1Stream) await(name string, parts ...string) string {
	s.Helper()
	for seen := ""; ; {
		line, err := s.ReadString('\n')
		seen += line
		if err != nil {
			s.Fatalf("no %s with %q came: %v after\n%.6000s", name, parts, err, seen)
		}
		fields, fits := decode[struct{ Payload map[string]json.RawMessage }](s.user, line).Payload[name]
		for _, part := range parts {
			fits = fits && strings.Contains(string(fields), part)
		}
		if fits {
			return string(fields)
		}
	}
}

func (s *v1Stream) send(data string) {
	s.Helper()
	_, err := io.WriteString(s.input, data)
	s.must(err)
}

// pinned is one part of the fixture that the web-control page takes its types from.
func (u *user) pinned(section, name string) string {
	return string(decode[map[string]map[string]json.RawMessage](u, string(desktop.ControlContract()))[section][name])
}

// holdToContract checks that got has each field of the fixture's part, with the same type.
func (u *user) holdToContract(section, name, got string) {
	u.Helper()
	if where := misfit(decode[any](u, u.pinned(section, name)), decode[any](u, got)); where != "" {
		u.Errorf("%s.%s%s of the contract does not fit %s", section, name, where, got)
	}
}

func misfit(want, got any) (where string) {
	if reflect.TypeOf(want) != reflect.TypeOf(got) {
		return " (its type)"
	}
	switch want := want.(type) {
	case map[string]any:
		for key := range want {
			if where := misfit(want[key], got.(map[string]any)[key]); where != "" {
				return "." + key + where
			}
		}
	case []any:
		if items := got.([]any); len(items) < len(want) {
			return " (its length)"
		} else if len(want) > 0 {
			return misfit(want[0], items[0])
		}
	}
	return ""
}
