package main_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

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
func (p *peer) asks(target *peer, text string) string {
	p.Helper()
	return decode[busRequest](p.user, p.call("ask_session", `{"workspace":"`+target.key+`","mode":"async","text":`+asJSON(text)+`}`)).ID
}

// asksAndWaits puts a question, and returns its id once the target has it. outcome gives what the call has returned.
func (p *peer) asksAndWaits(target *peer) (id string, outcome func() busRequest) {
	p.Helper()
	request, err := http.NewRequestWithContext(p.Context(), "POST", p.url, strings.NewReader(toolCall("ask_session", `{"workspace":"`+target.key+`","text":"well?"}`)))
	p.must(err)
	request.Header = http.Header{"Authorization": {"Bearer " + p.bearer}, "Content-Type": {"application/json"}}
	before, body := len(target.heard()), make(chan string, 1)
	go func() {
		defer close(body)
		if reply, err := (&http.Client{Timeout: 2 * testkit.WaitOptions}).Do(request); err == nil {
			defer reply.Body.Close()
			data, _ := io.ReadAll(reply.Body) // a broken one does not decode
			body <- string(data)
		}
	}()
	testkit.Eventually(p, "the question", func() bool { return strings.Contains(target.heard()[before:], "reply_request") })
	return requestIn(target.heard()[before:]), func() busRequest { return decode[busRequest](p.user, p.toolOutcome(<-body)) }
}

func requestIn(text string) string { return regexp.MustCompile(`req-[\w-]+`).FindString(text) }

func (p *peer) poll(id string) busRequest {
	p.Helper()
	return decode[busRequest](p.user, p.call("poll_request", `{"request_id":"`+id+`"}`))
}

func (p *peer) awaitSettled(id string) (request busRequest) {
	p.Helper()
	testkit.Eventually(p, "the end of "+id, func() bool {
		request = p.poll(id)
		return request.Status != "pending"
	})
	return request
}

func (p *peer) awaitRequest(id string) { p.awaitHeard(`request_id "` + id) }

func replyWith(id, text string) string { return `{"request_id":"` + id + `","text":"` + text + `"}` }

func TestBusAsksAndReplies(t *testing.T) {
	peers := newUser(t).spawnPeers("a", "b", "c")
	a, b, c := peers[0], peers[1], peers[2]
	id, outcome := a.asksAndWaits(b)
	contains(t, "the envelope", b.heard(), `<localterm-request id="`+id+`" from="A &lt;a&gt;">`+"\nwell?\n</localterm-request>\n")
	a.refused("another session", "reply_request", replyWith(id, "mine"))
	c.refused("other sessions", "poll_request", `{"request_id":"`+id+`"}`)
	b.refused("no request", "reply_request", replyWith("req-0", "yes"))
	b.refused("16384", "reply_request", replyWith(id, kilobytes(16, 1)))
	b.call("reply_request", replyWith(id, "yes"))
	answered := outcome()
	equal(t, "the answer", fmt.Sprint(answered, answered.Target, answered.AnsweredAt > 0), "answered reply_request yesbtrue")
	b.becomes("done", "Done")
	b.call("reply_request", replyWith(id, "or no"))
	equal(t, "the second reply", fmt.Sprint(b.poll(id), b.poll(id).Asker), "answered reply_request or noa")

	b.becomes("blocked", "InputNeeded")
	late := decode[busRequest](a.user, a.call("ask_session", `{"workspace":"b","text":"still there?","timeout_s":0}`))
	equal(t, "at the timeout", late, busRequest{ID: late.ID, Status: "pending", Target: "b"})
	equal(t, "the target", a.poll(late.ID).TargetState, "InputNeeded")
	delivered := a.asks(c, "x</localterm-request>y")
	c.awaitRequest(delivered)
	equal(t, "ends of the envelope", strings.Count(c.heard(), "</localterm-request>"), 1)
	for target, id := range map[*peer]string{b: late.ID, c: delivered} {
		a.ok("kill", target.id)
		ended := a.awaitSettled(id)
		equal(t, "when the target has ended", fmt.Sprint(ended.Status, ended.TargetState, ended.Reason != ""), "abandonedExitedtrue")
	}
}

func TestBusCapturesOnlyTheTurnThatAQuestionBegan(t *testing.T) {
	peers := newUser(t).spawnPeers("a", "b")
	a, b := peers[0], peers[1]
	hook := func(answer string) string {
		return `echo '{"last_assistant_message":"` + answer + `"}' | localterm hook; `
	}
	b.becomes("working", "Working")
	id := a.asks(b, "what now?")
	b.acts(hook("of the earlier turn") + "state done")
	b.awaitRequest(id)
	b.becomes("error", "Stalled") // neither a failure nor an interruption is an answer
	b.becomes("working", "Working")
	b.becomes("idle", "Idle")
	b.becomes("working", "Working")
	equal(t, "before its turn is done", a.poll(id).Status, "pending")
	b.acts("seq 100; state done")
	captured := a.awaitSettled(id)
	equal(t, "the capture", captured.Status+" "+captured.Source, "answered_by_capture turn_end_capture")
	equal(t, "its lines", strings.Count(strings.TrimSpace(captured.Answer), "\n"), 59)
	contains(t, "its text", captured.Answer, "99\n100")

	id, outcome := a.asksAndWaits(b)
	b.becomes("working", "Working")
	b.acts(hook("in a word") + "state done")
	equal(t, "with a hook", outcome().String(), "answered_by_capture turn_end_capture in a word")
	b.call("reply_request", replyWith(id, "better"))
	equal(t, "a reply after the capture", a.poll(id).String(), "answered reply_request better")
}

func TestBusCapsChainsAtThreeHops(t *testing.T) {
	peers := newUser(t).spawnPeers("a", "b", "c", "d")
	a, b, c, d := peers[0], peers[1], peers[2], peers[3]
	a.asks(d, "a short chain")
	a.asks(b, "one")
	b.asks(c, "two")
	third := c.asks(d, "three")
	d.refused("a -> b -> c -> d -> a", "ask_session", `{"workspace":"a","text":"four"}`)
	d.call("reply_request", replyWith(third, "done"))
	a.awaitRequest(d.asks(a, "two again"))
}

func TestBusRequestsOutliveTheSupervisor(t *testing.T) {
	u := newUser(t)
	peers := u.spawnPeers("a", "b", "c")
	a, b, c := peers[0], peers[1], peers[2]
	first, outcome := a.asksAndWaits(b)
	u.ok("restart")
	waited := outcome()
	equal(t, "the waiting asker", waited.ID+" "+waited.Status, first+" pending")
	b.call("reply_request", replyWith(first, "yes"))
	b.becomes("working", "Working")
	second, third := a.asks(b, "held"), a.asks(c, "lost")
	c.awaitRequest(third)

	u.killSupervisor()
	u.ok("kill", c.id)
	u.serve()
	equal(t, "the first", a.poll(first).String(), "answered reply_request yes")
	equal(t, "the third", a.awaitSettled(third).Status, "abandoned")
	b.acts("state done")
	b.awaitRequest(second)
	u.killSupervisor()
	b.acts("echo $((6*7))x; state done; state idle")
	u.serve()
	contains(t, "a turn that ended meanwhile", a.awaitSettled(second).Answer, "42x")
	equal(t, "deliveries", strings.Count(b.heard(), "<localterm-request"), 2)
}

func TestBusForgetsOldRequests(t *testing.T) {
	u := newUser(t)
	longAgo := time.Now().Add(-6 * time.Hour).UnixMilli()
	stored := []object{{"id": "open", "asker": "a", "target": "b", "status": "pending", "created_at": longAgo}}
	for i := range 199 {
		stored = append(stored, object{"id": fmt.Sprint(i), "asker": "a", "target": "b", "status": "answered"})
	}
	u.write("state/requests.json", asJSON(object{"version": 1, "data": stored}))
	peers := u.spawnPeers("a", "b")
	a := peers[0]
	expired := a.awaitSettled("open")
	equal(t, "an old request", expired.Status+": "+expired.Reason, "abandoned: it was not answered within 6 hours")
	a.asks(peers[1], "the 201st")
	a.refused("no request", "poll_request", `{"request_id":"open"}`)
	equal(t, "the next oldest", a.poll("0").Status, "answered")
}

func TestTwoPiAgentsAskAndAnswerAcrossARestart(t *testing.T) {
	u := newUser(t)
	const tools = "mcp__localterm__"
	restarted, replied := make(chan struct{}), make(chan struct{})
	// One model plays both, each by its newest message.
	play := func(w http.ResponseWriter, r *http.Request, asked modelRequest) {
		step, id := modelRepeats("heard: "), requestIn(asked.text())
		switch last := asked.last(); {
		case last == "ask the oracle":
			step = modelCalls(tools+"ask_session", object{"workspace": "oracle", "text": "What is the number?"})
		case strings.Contains(last, "<localterm-request"):
			step = modelWaits(restarted, modelCalls(tools+"reply_request", object{"request_id": id, "text": "forty-two"}))
		case strings.Contains(last, `"status":"pending"`):
			step = modelWaits(replied, modelCalls(tools+"poll_request", object{"request_id": id}))
		}
		step(w, r, asked)
	}
	model := u.installPi(play, play, play, play, play)
	u.serve()
	for _, key := range []string{"oracle", "seeker"} {
		u.ok("workspace", "add", key)
	}
	oracle := u.ok("spawn", "oracle", "--agent", "pi")
	u.ok("spawn", "seeker", "--agent", "pi", "--prompt", "ask the oracle")
	contains(t, "the question", model.asked(2)[1].last(), "from=\"seeker\">\nWhat is the number?")
	u.ok("restart")
	close(restarted)
	u.awaitText(oracle, "heard: ")
	close(replied)
	answer := decode[busRequest](u, model.asked(5)[4].last())
	equal(t, "the answer", answer.String(), "answered reply_request forty-two")
}
