package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"localterm/automation/agent/messages"
)

type echoArguments struct {
	Text  string `json:"text" is:"required"`
	Times int    `json:"times" is:"min=1"`
}

func echoServer() *sdk.Server {
	server := newServer("")
	addTool(server, "echo", "", func(_ context.Context, a echoArguments) (any, error) {
		switch a.Text {
		case "refuse":
			return nil, messages.Refuse("not that")
		case "fail":
			return object{"half": true}, errors.New("the disk is full")
		case "picture":
			return image("png"), nil
		}
		return object{"text": strings.Repeat(a.Text, max(a.Times, 1))}, nil
	})
	return server
}

// callEcho gives the body of the reply. With sessionless, it speaks the protocol in which each request names its version.
func callEcho(server *sdk.Server, arguments string, sessionless bool) string {
	const version = "2026-07-28"
	meta := ""
	if sessionless {
		meta = fmt.Sprintf(`,"_meta":{%q:%q,%q:{},%q:{"name":"test","version":"1"}}`,
			sdk.MetaKeyProtocolVersion, version, sdk.MetaKeyClientCapabilities, sdk.MetaKeyClientInfo)
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":%s%s}}`, arguments, meta)
	request := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	if sessionless {
		request.Header.Set("Mcp-Protocol-Version", version)
		request.Header.Set("Mcp-Method", "tools/call")
		request.Header.Set("Mcp-Name", "echo")
	}
	reply := httptest.NewRecorder()
	serveStateless(server, reply, request)
	return reply.Body.String()
}

func TestToolsAnswerAndFailAlike(t *testing.T) {
	const invalidParams = `"error":{"code":-32602,"message":`
	for name, c := range map[string]struct{ arguments, want string }{
		"a result is JSON in a text":      {`{"text":"é"}`, `"result":{"content":[{"type":"text","text":"{\"text\":\"é\"}"}]}`},
		"a null counts as left out":       {`{"text":"a","times":null}`, `"text":"{\"text\":\"a\"}"`},
		"a required argument is null":     {`{"text":null}`, invalidParams + `"text`},
		"an argument is out of range":     {`{"text":"a","times":0}`, invalidParams + `"times`},
		"the arguments are no object":     {`[]`, invalidParams},
		"a refusal is a protocol error":   {`{"text":"refuse"}`, invalidParams},
		"a failure is a flagged result":   {`{"text":"fail"}`, `"text":"the disk is full"}],"isError":true`},
		"a picture is an image in base64": {`{"text":"picture"}`, `"data":"cG5n"`},
	} {
		got := callEcho(echoServer(), c.arguments, false)
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s in it", name, got, c.want)
		}
	}
}

func TestALongResultHasTheSameJSONAsTheSDKsOwn(t *testing.T) {
	arguments := fmt.Sprintf(`{"text":"<é\"\n>","times":%d}`, longResultBytes)
	for _, sessionless := range []bool{false, true} {
		decode := func(server *sdk.Server) (reply object) {
			body := callEcho(server, arguments, sessionless)
			if err := json.Unmarshal([]byte(body), &reply); err != nil || reply["result"] == nil {
				t.Fatalf("%v: %.300s", err, body)
			}
			return reply
		}
		server := echoServer()
		server.AddReceivingMiddleware(encodeLongResultsOnce)
		if !reflect.DeepEqual(decode(server), decode(echoServer())) {
			t.Errorf("the results differ, with sessionless %v", sessionless)
		}
	}
}
