package main_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"localterm/automation/task/github/githubfake"
	"localterm/registry/testkit"
)

// These parts of the contract are known only by example. Each call must give the same fields every time.

// gives adds the shape of a JSON object or array, and returns the fields of an object.
func (c contract) gives(u *user, subject, text string) map[string]any {
	u.Helper()
	value := decode[any](u, text)
	c.sample(subject+" gives $", value)
	fields, _ := value.(map[string]any)
	return fields
}

// verbs returns a function that calls one with --json.
func (c contract) verbs(u *user) func(verb string, args ...string) map[string]any {
	return func(verb string, args ...string) map[string]any {
		u.Helper()
		r := u.try(slices.Concat(strings.Fields(verb), []string{"--json"}, args)...)
		if r.stdout == "" { // a timeout fails, and still prints its JSON
			u.Fatal(r)
		}
		return c.gives(u, "localterm "+verb+" --json", r.stdout)
	}
}

func (c contract) busCall(caller *peer, tool, arguments string) map[string]any {
	caller.Helper()
	return c.gives(caller.user, "bus "+tool, caller.call(tool, `{`+arguments+`}`))
}

func (c contract) observeVerbs(u *user) {
	call := c.verbs(u)
	call("status")
	id := fmt.Sprint(call("run", "--name", "cat", "--", "sh", "-c", `printf '\033[?1003hword\n'; exec cat`)["id"])
	u.awaitText(id, "word")
	call("turn", id, "hello", "--until", "hello")
	call("wait-idle", id, "--quiet-ms", "1")
	call("wait-idle", id, "--quiet-ms", "60000", "--timeout-ms", "1")
	call("tail", id)
	call("urls", id)
	call("share", id, "--off")
	why := fmt.Sprint(call("message", id, "why?")["id"])
	call("reply", id, why, "because")
	call("reply", id, why, "that is all")
	call("inbox", id)
	call("ask", id, "may I?")
	call("session capture", id)
	call("session capture", id, "--png", "-o", "shot.png")
	call("session wait", id, "--text", "word")
	call("session mouse state", id)
	call("session mouse click", id, "--on-text", "word")
	call("session mouse click", id, "--on-text", "absent")
	call("session mouse drag", id, "--from-col", "0", "--from-row", "0", "--to-col", "1", "--to-row", "1")
	call("session mouse move", id, "--col", "1", "--row", "1")
	call("session mouse scroll", id, "up")
	call("status", id)
	u.ok("kill", id)
	call("wait", id)
	call("status", id)
	call("list")

	call("exec", "echo hello")
	shell := fmt.Sprint(call("session new")["id"])
	call("session ls")
	c.gives(u, "localterm session current --json", u.with("LOCALTERM_SESSION_ID="+shell).ok("session", "current", "--json"))
	call("session exec", shell, "exit 3")

	u.setSecret("key", "KEY", "a value")
	u.ok("process", "set", "tool", "-s", "key")
	call("secret list")
	call("process list")
	call("workspace add", "c")
	call("workspace ls")
	call("spawn", "c", "--agent", "fake")
	u.ok("snippet", "add", "hello", "Hello.")
	call("snippet ls")

	call("automation add", "job", "--schedule", "0 0 29 2 *", "--timezone", "UTC", "--prompt", "look", "--harness", "echo found")
	call("automation edit", "job", "--limit", "5")
	run := fmt.Sprint(call("automation run", "job", "--wait")["runId"])
	call("triage")
	call("triage", run)
	call("triage", "--mark-all-read")
	call("automation ls")
	for verb := range strings.FieldsSeq("show logs disable enable reset rm") {
		call("automation "+verb, "job")
	}
}

func (c contract) observeTerminalTools(u *user) {
	server := u.openMCP()
	request := func(message string) string { server.say(message); return server.line() }
	c.observeTools(u, "mcp", request(rpc("tools/list", `{}`)))
	call := func(tool, arguments string) map[string]any {
		u.Helper()
		return c.gives(u, "mcp "+tool, u.toolOutcome(request(toolCall(tool, `{`+arguments+`}`))))
	}
	const session = `"session":"tools"`
	call("run", `"name":"tools","command":["cat"]`)
	call("turn", session+`,"text":"hello","until":"hello"`)
	call("exec", `"command":"echo hello"`)
	call("press", session+`,"keys":"Enter"`)
	call("wait", session+`,"text":"hello"`)
	c.gives(u, "mcp screenshot", asJSON(decode[object](u, request(toolCall("screenshot", `{`+session+`}`)))["result"]))
	message := u.ok("message", "tools", "why?")
	call("inbox", session)
	call("reply", session+`,"text":"because","message_id":`+asJSON(message))
	call("read", session)
	call("kill", session)
	call("wait", session)
	call("list", "")
}

func (c contract) observeBus(a, b *peer) {
	c.observeTools(a.user, "bus", a.post(rpc("tools/list", `{}`)).body)
	call := c.busCall
	const target = `"workspace":"b"`
	b.becomes("done", "Done")
	call(b, "whoami", "")
	call(a, "post_note", `"text":"noted","tags":["tag"]`)
	call(a, "read_notes", "")
	call(a, "notify_session", target+`,"text":"hello"`)
	call(a, "send_snippet", target+`,"key":"status"`)
	request := `"request_id":` + asJSON(call(a, "ask_session", target+`,"text":"why?","mode":"async"`)["request_id"])
	b.awaitHeard(request[len(`"request_id":`):])
	call(b, "reply_request", request+`,"text":"because"`)
	call(a, "poll_request", request)
	call(a, "read_session", target)
	call(b, "report_blocker", `"reason":"stuck"`)
	call(a, "list_sessions", `"filter":"b"`)
	call(b, "clear_blocker", "")
}

func (c contract) observeTasks(u *user) {
	u, fake, _ := u.withRepoServer()
	fake.Add("acme/shop", githubfake.Issue{Title: "change", Pull: &githubfake.Pull{Branch: "change", Mergeable: new(true), Checks: []string{"success"}}})
	u.setSecret("github", "GH_ENTERPRISE_TOKEN", repoToken)
	u.planEpic()
	lead := &peer{user: u, key: "lead", id: u.in(filepath.Dir(u.write("lead/heard", "")), "spawn", "--agent", "fake", "--role", "coordinator", "--epic", "ship")}
	lead.awaitBearer()
	hired := c.busCall(lead, "spawn_worker", `"task":"local/app#2","brief":"Do it."`)
	worker := u.peerAt(fmt.Sprint(hired["workspace"]), fmt.Sprint(hired["session_id"]))

	call := c.verbs(u)
	call("repo add", "acme/shop", "--secret", "github")
	call("repo ls")
	u.ok("remote", "add", "box", "--", "env")
	call("remote ls")
	call("doctor")
	u.ok("remote", "rm", "box")
	call("task add", "Test it", "--repo", "local/app", "--body", "All of it.", "--parent", "1", "--blocked-by", "2")
	call("task edit", "local/app#5", "--title", "Test it well")
	for verb := range strings.FieldsSeq("close reopen show") {
		call("task "+verb, "local/app#5")
	}
	call("task ls", "--repo", "local/app")
	call("task status", "local/app#2")
	call("epic add", "ship", "--name", "Ship it")
	for verb := range strings.FieldsSeq("ls status ready") {
		call("epic " + verb)
	}
	c.busCall(worker, "task", "")
	c.busCall(lead, "get_issue", `"repo":"acme/shop","number":1`)
	c.busCall(lead, "get_issue", `"repo":"acme/shop","number":99`)
	c.busCall(lead, "get_pr", `"repo":"acme/shop","number":3`)
	c.busCall(lead, "list_issues", `"repo":"acme/shop"`)
	c.busCall(lead, "task_status", `"task":"local/app#2"`)
	c.busCall(lead, "epic_status", "")
	c.busCall(lead, "epic_ready", "")
}

func (c contract) observeGateway(u *user) {
	gateway := &v1{u, u.base(), u.stateFile("token")}
	events := gateway.stream("/v1/events")
	event := func(name string, parts ...string) {
		u.Helper()
		c.gives(u, "/v1/events "+name, events.await(name, parts...))
	}
	call := func(status int, path, body string) {
		u.Helper()
		c.gives(u, fmt.Sprint(path, " ", v1Method(body != ""), " ", status), gateway.call(status, path, body))
	}
	event("Snapshot")
	call(200, "/v1/commands", v1Command("CreateWorkspace", `{"name":"d","dir":`+asJSON(u.home)+`,"client_request_id":"1"}`))
	event("WorkspaceUpserted", `"key":"d"`)
	event("CommandCompleted")
	call(200, "/v1/commands", v1Command("Spawn", `{"session_key":"d","kind":{"Agent":"fake"}}`))
	spawned := c.gives(u, "/v1/events TerminalSpawned", events.await("TerminalSpawned", `"session_key":"d"`))
	testkit.Eventually(u, "the agent's state", func() bool { return ask[agentNews](u, "status", fmt.Sprint(spawned["session_id"])).State == "idle" })
	call(200, "/v1/agents/inject", `{"workspace":"d","text":"hello"}`)
	event("TerminalInputDelivered", `"session_key":"d"`)
	call(200, "/v1/agents/output", `{"workspace":"d"}`)
	call(404, "/v1/agents/output", `{"workspace":"none"}`)
	for route := range strings.FieldsSeq("health protocol info workspaces agents") {
		call(200, "/v1/"+route, "")
	}
	call(200, "/v1/commands", v1Command("RemoveWorkspace", `{"session_key":"d"}`))
	event("CommandFailed")
	call(200, "/v1/commands", v1Command("Close", `{"terminal_id":`+asJSON(spawned["terminal_id"])+`}`))
	event("AgentState", "Exited", `"session_key":"d"`)
	event("TerminalExited", `"session_key":"d"`)
	call(200, "/v1/commands", v1Command("RemoveWorkspace", `{"session_key":"d"}`))
	event("WorkspaceRemoved")
	for _, route := range []string{"/v1/stream", "/v1/terminal"} {
		gateway.stream(route).close()
		c.add("%s POST answers 200", route)
	}
}

// observeLinks also takes the session's events, whose stream has no schema.
func (c contract) observeLinks(u *user) {
	feed := u.followEvents("")
	session := u.status(u.script(`printf '\033]2;a title\007\033]9;a notice\007'; read -r line; exit 3`))
	for _, route := range []string{"/", "/view/{token}", "/kill/{token}"} {
		c.add("%s GET answers %d", route, u.fetch("GET", u.base()+strings.Replace(route, "{token}", session.Token, 1), "").status)
	}
	u.awaitTitle(session.ID, "a title")
	u.ok("message", session.ID, "hello")
	u.ok("send", session.ID, "\n")
	for kind := ""; kind != "exited" && feed.lines.Scan(); {
		if data, ok := strings.CutPrefix(feed.lines.Text(), "data: "); ok && strings.Contains(data, session.ID) {
			kind = decode[feedEvent](u, data).Type
			if slices.Contains(strings.Fields("created title notification inbox exited"), kind) {
				c.gives(u, "/api/events "+kind, data)
			}
		}
	}
}
