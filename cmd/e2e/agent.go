package e2e

import (
	"fmt"
	"path/filepath"
	"strings"

	"localterm/registry/testkit"
)

// AgentNews is what status, turn and wait-idle say of an agent.
type AgentNews struct {
	State                             string `json:"agent_state"`
	Reason, Question, Warning, Output string
}

// puppetScript is an agent that a test plays: it runs the lines that start with "!", writes down
// the others, and starts a turn when it is given a request.
const puppetScript = `state() { printf '\033]7501;state=%s:app=fake\033\\' "$1"; }
state idle
echo "$LOCALTERM_MCP_URL $LOCALTERM_MCP_TOKEN" > access.new; mv access.new access
while IFS= read -r line; do
	case $line in
	!*) eval "${line#!}" ;;
	*reply_request*) state working; printf '%s\n' "$line" >> heard ;;
	*) printf '%s\n' "$line" >> heard ;;
	esac
done`

// A peer is a spawned puppet, in whose name the test uses the bus.
type Peer struct {
	*User
	Key, ID, URL, Bearer string
}

// SpawnPeers starts a supervisor, and a puppet in a new workspace for each key.
func (u *User) SpawnPeers(keys ...string) (peers []*Peer) {
	u.Helper()
	u.Write("state/config.json", `{"version":1,"agents":{"fake":{"command":["sh",`+AsJSON(u.Write("puppet", puppetScript))+`]}}}`)
	u.Serve()
	for _, key := range keys {
		u.OK("workspace", "add", strings.ToUpper(key)+" <"+key+">", "--key", key, "--dir", filepath.Dir(u.Write(key+"/heard", "")))
		p := &Peer{User: u, Key: key, ID: u.OK("spawn", key, "--agent", "fake")}
		p.AwaitBearer()
		peers = append(peers, p)
	}
	return peers
}

func (p *Peer) AwaitBearer() {
	p.Helper()
	old := p.Bearer
	testkit.Eventually(p, "a new bearer", func() bool {
		p.URL, p.Bearer, _ = strings.Cut(strings.TrimSpace(p.HomeFile(p.Key+"/access")), " ")
		return p.Bearer != old
	})
}

// Acts has the puppet run a command, and waits until it has.
func (p *Peer) Acts(command string) {
	p.Helper()
	before := p.HomeFile(p.Key + "/acts")
	p.OK("send", p.ID, "!"+command+"; echo >> acts\n")
	testkit.Eventually(p, command, func() bool { return p.HomeFile(p.Key+"/acts") != before })
}

// Becomes has the puppet report a state, and waits until the bus has it by this name.
func (p *Peer) Becomes(state, name string) {
	p.Helper()
	p.Acts("state " + state)
	testkit.Eventually(p, name, func() bool { return strings.Contains(p.Call("whoami", `{}`), `"state":"`+name+`"`) })
}

func (p *Peer) Heard() string { return p.HomeFile(p.Key + "/heard") }

func (p *Peer) AwaitHeard(text string) {
	p.Helper()
	testkit.Eventually(p, p.Key+" to hear "+text, func() bool { return strings.Contains(p.Heard(), text) })
}

// Post sends what the real clients do, less the session id and the version that some leave out.
func (p *Peer) Post(body string, headers ...string) Response {
	p.Helper()
	usual := []string{"Authorization", "Bearer " + p.Bearer, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"}
	return p.Fetch("POST", p.URL, body, append(usual, headers...)...)
}

func Rpc(method, params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + `}`
}

func ToolCall(tool, arguments string) string {
	return Rpc("tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`)
}

// ToolOutcome is a tool's text, after "failed: " if it has the error flag, or a protocol error after its code.
func (u *User) ToolOutcome(body string) string {
	u.Helper()
	reply := Decode[struct {
		Error *struct {
			Code    int
			Message string
		}
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}](u, body)
	switch {
	case reply.Error != nil:
		return fmt.Sprint(reply.Error.Code, ": ", reply.Error.Message)
	case len(reply.Result.Content) != 1:
		u.Fatalf("not one block: %.2000s", body)
	case reply.Result.IsError:
		return "failed: " + reply.Result.Content[0].Text
	}
	return reply.Result.Content[0].Text
}

func (p *Peer) Call(tool, arguments string) string {
	p.Helper()
	return p.ToolOutcome(p.Post(ToolCall(tool, arguments)).Body)
}

// Refused makes a call whose arguments are bad for this cause.
func (p *Peer) Refused(cause, tool, arguments string) {
	p.Helper()
	if got := p.Call(tool, arguments); !strings.HasPrefix(got, "-32602: ") || !strings.Contains(got, cause) {
		p.Errorf("%s %.100s: want a refusal with %q, got %.300s", tool, arguments, cause, got)
	}
}

// Notes is the texts that read_notes gives.
func (p *Peer) Notes(arguments string) string {
	p.Helper()
	var texts []string
	for _, note := range Decode[struct{ Notes []struct{ Text string } }](p.User, p.Call("read_notes", arguments)).Notes {
		texts = append(texts, note.Text)
	}
	return strings.Join(texts, " ")
}

func Kilobytes(count, more int) string { return strings.Repeat("x", count<<10+more) }
