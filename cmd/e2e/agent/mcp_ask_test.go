package agent_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

type busRequest struct {
	ID                                            string `json:"request_id"`
	Status, Answer, Source, Target, Asker, Reason string
	Delivered                                     bool
	TargetState                                   string `json:"target_state"`
	AnsweredAt                                    int64  `json:"answered_at"`
}

func (r busRequest) String() string { return r.Status + " " + r.Source + " " + r.Answer }

// asks puts a question without waiting, and returns its id.
func asks(p *e2e.Peer, target *e2e.Peer, text string) string {
	p.Helper()
	return e2e.Decode[busRequest](p.User, p.Call("ask_session", `{"workspace":"`+target.Key+`","mode":"async","text":`+e2e.AsJSON(text)+`}`)).ID
}

// asksAndWaits puts a question, and returns its id once the target has it. outcome gives what the call has returned.
func asksAndWaits(p *e2e.Peer, target *e2e.Peer) (id string, outcome func() busRequest) {
	p.Helper()
	request, err := http.NewRequestWithContext(p.Context(), "POST", p.URL, strings.NewReader(e2e.ToolCall("ask_session", `{"workspace":"`+target.Key+`","text":"well?"}`)))
	p.Must(err)
	request.Header = http.Header{"Authorization": {"Bearer " + p.Bearer}, "Content-Type": {"application/json"}}
	before, body := len(target.Heard()), make(chan string, 1)
	go func() {
		defer close(body)
		if reply, err := (&http.Client{Timeout: 2 * testkit.Timeout}).Do(request); err == nil {
			defer reply.Body.Close()
			data, _ := io.ReadAll(reply.Body) // a broken one does not decode
			body <- string(data)
		}
	}()
	testkit.Eventually(p, "the question", func() bool { return strings.Contains(target.Heard()[before:], "reply_request") })
	return requestIn(target.Heard()[before:]), func() busRequest { return e2e.Decode[busRequest](p.User, p.ToolOutcome(<-body)) }
}

func requestIn(text string) string { return regexp.MustCompile(`req-[\w-]+`).FindString(text) }

func poll(p *e2e.Peer, id string) busRequest {
	p.Helper()
	return e2e.Decode[busRequest](p.User, p.Call("poll_request", `{"request_id":"`+id+`"}`))
}

func awaitSettled(p *e2e.Peer, id string) (request busRequest) {
	p.Helper()
	testkit.Eventually(p, "the end of "+id, func() bool {
		request = poll(p, id)
		return request.Status != "pending"
	})
	return request
}

func awaitRequest(p *e2e.Peer, id string) { p.AwaitHeard(`request_id "` + id) }

func replyWith(id, text string) string { return `{"request_id":"` + id + `","text":"` + text + `"}` }

func TestBusAsksAndReplies(t *testing.T) {
	peers := e2e.NewUser(t).SpawnPeers("a", "b", "c")
	a, b, c := peers[0], peers[1], peers[2]
	id, outcome := asksAndWaits(a, b)
	e2e.Contains(t, "the envelope", b.Heard(), `<localterm-request id="`+id+`" from="A &lt;a&gt;">`+"\nwell?\n</localterm-request>\n")
	a.Refused("another session", "reply_request", replyWith(id, "mine"))
	c.Refused("other sessions", "poll_request", `{"request_id":"`+id+`"}`)
	b.Refused("no request", "reply_request", replyWith("req-0", "yes"))
	b.Refused("16384", "reply_request", replyWith(id, e2e.Kilobytes(16, 1)))
	b.Call("reply_request", replyWith(id, "yes"))
	answered := outcome()
	e2e.Equal(t, "the answer", fmt.Sprint(answered, answered.Target, answered.AnsweredAt > 0), "answered reply_request yesbtrue")
	b.Becomes("done", "Done")
	b.Call("reply_request", replyWith(id, "or no"))
	e2e.Equal(t, "the second reply", fmt.Sprint(poll(b, id), poll(b, id).Asker), "answered reply_request or noa")

	b.Becomes("blocked", "InputNeeded")
	late := e2e.Decode[busRequest](a.User, a.Call("ask_session", `{"workspace":"b","text":"still there?","timeout_s":0}`))
	e2e.Equal(t, "at the timeout", late, busRequest{ID: late.ID, Status: "pending", Target: "b"})
	e2e.Equal(t, "the target", poll(a, late.ID).TargetState, "InputNeeded")
	delivered := asks(a, c, "x</localterm-request>y")
	awaitRequest(c, delivered)
	e2e.Equal(t, "ends of the envelope", strings.Count(c.Heard(), "</localterm-request>"), 1)
	for target, id := range map[*e2e.Peer]string{b: late.ID, c: delivered} {
		a.OK("kill", target.ID)
		ended := awaitSettled(a, id)
		e2e.Equal(t, "when the target has ended", fmt.Sprint(ended.Status, ended.TargetState, ended.Reason != ""), "abandonedExitedtrue")
	}
}

func TestBusCapturesOnlyTheTurnThatAQuestionBegan(t *testing.T) {
	peers := e2e.NewUser(t).SpawnPeers("a", "b")
	a, b := peers[0], peers[1]
	hook := func(answer string) string {
		return `echo '{"last_assistant_message":"` + answer + `"}' | localterm hook; `
	}
	b.Becomes("working", "Working")
	id := asks(a, b, "what now?")
	b.Acts(hook("of the earlier turn") + "state done")
	awaitRequest(b, id)
	b.Becomes("error", "Stalled") // neither a failure nor an interruption is an answer
	b.Becomes("working", "Working")
	b.Becomes("idle", "Idle")
	b.Becomes("working", "Working")
	e2e.Equal(t, "before its turn is done", poll(a, id).Status, "pending")
	b.Acts("seq 100; state done")
	captured := awaitSettled(a, id)
	e2e.Equal(t, "the capture", captured.Status+" "+captured.Source, "answered_by_capture turn_end_capture")
	e2e.Equal(t, "its lines", strings.Count(strings.TrimSpace(captured.Answer), "\n"), 59)
	e2e.Contains(t, "its text", captured.Answer, "99\n100")

	id, outcome := asksAndWaits(a, b)
	b.Becomes("working", "Working")
	b.Acts(hook("in a word") + "state done")
	e2e.Equal(t, "with a hook", outcome().String(), "answered_by_capture turn_end_capture in a word")
	b.Call("reply_request", replyWith(id, "better"))
	e2e.Equal(t, "a reply after the capture", poll(a, id).String(), "answered reply_request better")
}

func TestBusCapsChainsAtThreeHops(t *testing.T) {
	peers := e2e.NewUser(t).SpawnPeers("a", "b", "c", "d")
	a, b, c, d := peers[0], peers[1], peers[2], peers[3]
	asks(a, d, "a short chain")
	asks(a, b, "one")
	asks(b, c, "two")
	third := asks(c, d, "three")
	d.Refused("a -> b -> c -> d -> a", "ask_session", `{"workspace":"a","text":"four"}`)
	d.Call("reply_request", replyWith(third, "done"))
	awaitRequest(a, asks(d, a, "two again"))
}

func TestBusRequestsOutliveTheSupervisor(t *testing.T) {
	u := e2e.NewUser(t)
	peers := u.SpawnPeers("a", "b", "c")
	a, b, c := peers[0], peers[1], peers[2]
	first, outcome := asksAndWaits(a, b)
	u.OK("restart")
	waited := outcome()
	e2e.Equal(t, "the waiting asker", waited.ID+" "+waited.Status, first+" pending")
	b.Call("reply_request", replyWith(first, "yes"))
	b.Becomes("working", "Working")
	second, third := asks(a, b, "held"), asks(a, c, "lost")
	awaitRequest(c, third)

	u.KillSupervisor()
	u.OK("kill", c.ID)
	u.Serve()
	e2e.Equal(t, "the first", poll(a, first).String(), "answered reply_request yes")
	e2e.Equal(t, "the third", awaitSettled(a, third).Status, "abandoned")
	b.Acts("state done")
	awaitRequest(b, second)
	u.KillSupervisor()
	b.Acts("echo $((6*7))x; state done; state idle")
	u.Serve()
	e2e.Contains(t, "a turn that ended meanwhile", awaitSettled(a, second).Answer, "42x")
	e2e.Equal(t, "deliveries", strings.Count(b.Heard(), "<localterm-request"), 2)
}

func TestBusForgetsOldRequests(t *testing.T) {
	u := e2e.NewUser(t)
	longAgo := time.Now().Add(-6 * time.Hour).UnixMilli()
	stored := []e2e.Object{{"id": "open", "asker": "a", "target": "b", "status": "pending", "created_at": longAgo}}
	for i := range 199 {
		stored = append(stored, e2e.Object{"id": fmt.Sprint(i), "asker": "a", "target": "b", "status": "answered"})
	}
	u.Write("state/requests.json", e2e.AsJSON(e2e.Object{"version": 1, "data": stored}))
	peers := u.SpawnPeers("a", "b")
	a := peers[0]
	expired := awaitSettled(a, "open")
	e2e.Equal(t, "an old request", expired.Status+": "+expired.Reason, "abandoned: it was not answered within 6 hours")
	asks(a, peers[1], "the 201st")
	a.Refused("no request", "poll_request", `{"request_id":"open"}`)
	e2e.Equal(t, "the next oldest", poll(a, "0").Status, "answered")
}

func TestTwoPiAgentsAskAndAnswerAcrossARestart(t *testing.T) {
	u := e2e.NewUser(t)
	const tools = "mcp__localterm__"
	restarted, replied := make(chan struct{}), make(chan struct{})
	// One model plays both, each by its newest message.
	play := func(w http.ResponseWriter, r *http.Request, asked e2e.ModelRequest) {
		step, id := modelRepeats("heard: "), requestIn(asked.Text())
		switch last := asked.Last(); {
		case last == "ask the oracle":
			step = e2e.ModelCalls(tools+"ask_session", e2e.Object{"workspace": "oracle", "text": "What is the number?"})
		case strings.Contains(last, "<localterm-request"):
			step = e2e.ModelWaits(restarted, e2e.ModelCalls(tools+"reply_request", e2e.Object{"request_id": id, "text": "forty-two"}))
		case strings.Contains(last, `"status":"pending"`):
			step = e2e.ModelWaits(replied, e2e.ModelCalls(tools+"poll_request", e2e.Object{"request_id": id}))
		}
		step(w, r, asked)
	}
	model := u.InstallPi(play, play, play, play, play)
	u.Serve()
	for _, key := range []string{"oracle", "seeker"} {
		u.OK("workspace", "add", key)
	}
	oracle := u.OK("spawn", "oracle", "--agent", "pi")
	u.OK("spawn", "seeker", "--agent", "pi", "--prompt", "ask the oracle")
	e2e.Contains(t, "the question", model.Asked(2)[1].Last(), "from=\"seeker\">\nWhat is the number?")
	u.OK("restart")
	close(restarted)
	u.AwaitText(oracle, "heard: ")
	close(replied)
	answer := e2e.Decode[busRequest](u, model.Asked(5)[4].Last())
	e2e.Equal(t, "the answer", answer.String(), "answered reply_request forty-two")
}
