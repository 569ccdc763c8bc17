package mcp

import (
	"context"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"localterm/automation/agent"
	"localterm/automation/agent/messages"
	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry/schema"
)

const (
	defaultAskSeconds = 120
	maxAskSeconds     = 600
)

type notifyArguments struct {
	Workspace string `json:"workspace" is:"required"`
	Text      string `json:"text" is:"required"`
	Submit    *bool  `json:"submit" doc:"False leaves the text in its input box."`
}

type snippetArguments struct {
	Key  string            `json:"key" is:"required"`
	Vars map[string]string `json:"vars" doc:"Values for its {{name}} placeholders."`
}

type sendSnippetArguments struct {
	Workspace string `json:"workspace" is:"required"`
	snippetArguments
	Submit *bool `json:"submit"`
}

type askArguments struct {
	Workspace string            `json:"workspace" is:"required"`
	Text      *string           `json:"text"`
	Snippet   *snippetArguments `json:"snippet" doc:"In place of text."`
	Seconds   *int              `json:"timeout_s" doc:"120 by default, 600 at most."`
	Mode      string            `json:"mode" is:"oneof=wait|async" doc:"async returns at once; use poll_request then."`
}

type pollArguments struct {
	ID string `json:"request_id" is:"required"`
}

type replyArguments struct {
	pollArguments
	Text string `json:"text" is:"required"`
}

func (c caller) addMessageTools(server *sdk.Server) {
	addTool(server, "notify_session", "Type a message to another agent. It is held while that agent shows a prompt. No answer comes back.", c.notify)
	addTool(server, "send_snippet", "As notify_session, with a stored text.", c.sendSnippet)
	addTool(server, "ask_session", "Ask another agent, once its turn is over, and wait for the answer. At the timeout the request stays open.", c.ask)
	addTool(server, "reply_request", "Answer a <localterm-request> that you were given.", c.reply)
	addTool(server, "poll_request", "How a request stands, and what its target is doing.", c.poll)
}

func (c caller) notify(ctx context.Context, a notifyArguments) (any, error) {
	if err := messages.CheckText(a.Text); err != nil {
		return nil, err
	}
	target, err := c.otherAgent(ctx, a.Workspace)
	if err != nil {
		return nil, err
	}
	return inject(ctx, target, a.Text, a.Submit)
}

func (c caller) reply(_ context.Context, a replyArguments) (any, error) {
	request, err := c.Requests.Reply(a.ID, c.self.Workspace.Key, a.Text)
	return object{"request_id": request.ID, "status": request.Status, "asker": request.Asker}, err
}

// otherAgent is the agent in a workspace that is not the caller's.
func (c caller) otherAgent(ctx context.Context, workspace string) (agent.Terminal, error) {
	target, err := c.Agents.AgentIn(ctx, workspace)
	if err == nil && target.Workspace.Key == c.self.Workspace.Key {
		err = messages.Refuse("%s is your own workspace", target.Workspace.Key)
	}
	return target, err
}

func inject(ctx context.Context, target agent.Terminal, text string, submit *bool) (object, error) {
	submits := submit == nil || *submit
	_, err := target.Session.Inject(ctx, wire.InjectRequest{Text: text, NoSubmit: !submits})
	return object{"handed_off": true, "workspace": target.Workspace.Key, "submit_requested": submits, "delivery_confirmed": false}, err
}

func (c caller) render(target agent.Terminal, a snippetArguments) (string, error) {
	return messages.Snippets{Home: c.Agents.Home}.Render(target.Workspace.Dir, a.Key, a.Vars)
}

func (c caller) recordSnippet(target agent.Terminal, key string) messages.Usage {
	usage, _ := messages.Snippets{Home: c.Agents.Home}.Used(target.Workspace.Key, key) // the text is on its way all the same
	c.Events.AnnounceFor(target.ID, bus.SnippetDelivered{Key: key})
	return usage
}

func (c caller) sendSnippet(ctx context.Context, a sendSnippetArguments) (any, error) {
	target, err := c.otherAgent(ctx, a.Workspace)
	if err != nil {
		return nil, err
	}
	text, err := c.render(target, a.snippetArguments)
	if err != nil {
		return nil, err
	}
	result, err := inject(ctx, target, text, a.Submit)
	if err == nil {
		usage := c.recordSnippet(target, a.Key)
		result["key"], result["recent"], result["count"] = a.Key, usage.Recent, usage.Count
	}
	return result, err
}

func (c caller) ask(ctx context.Context, a askArguments) (any, error) {
	if (a.Text == nil) == (a.Snippet == nil) {
		return nil, messages.Refuse("give text or snippet, and not both")
	}
	target, err := c.otherAgent(ctx, a.Workspace)
	if err != nil {
		return nil, err
	}
	text := schema.OrZero(a.Text)
	if a.Snippet != nil {
		text, err = c.render(target, *a.Snippet)
		if err != nil {
			return nil, err
		}
	}
	request, err := c.Requests.Ask(c.self, target, text)
	if err != nil {
		return nil, err
	}
	if a.Snippet != nil {
		c.recordSnippet(target, a.Snippet.Key)
	}
	if a.Mode == "async" {
		return describeRequest(request), nil
	}
	waiting, cancel := context.WithTimeout(c.requestCtx, a.timeout())
	defer cancel()
	request, err = c.Requests.Await(waiting, request.ID)
	return describeRequest(request), err
}

func (a askArguments) timeout() time.Duration {
	seconds := defaultAskSeconds
	if a.Seconds != nil {
		seconds = min(max(*a.Seconds, 1), maxAskSeconds)
	}
	return time.Duration(seconds) * time.Second
}

func describeRequest(request messages.Request) object {
	delivered := request.AfterTurns != nil || len(request.Replies) > 0
	result := object{"request_id": request.ID, "status": request.Status, "target": request.Target, "delivered": delivered}
	if count := len(request.Replies); count > 0 {
		reply := request.Replies[count-1]
		result["answer"], result["source"], result["answered_at"] = reply.Text, reply.Source, reply.At
	}
	if request.Problem != "" {
		result["reason"] = request.Problem
	}
	return result
}

func (c caller) poll(ctx context.Context, a pollArguments) (any, error) {
	request, err := c.Requests.Get(a.ID)
	if err != nil {
		return nil, err
	}
	if key := c.self.Workspace.Key; key != request.Asker && key != request.Target {
		return nil, messages.Refuse("request %s is between other sessions", request.ID)
	}
	result := describeRequest(request)
	result["asker"], result["age_s"], result["target_state"] = request.Asker, (time.Now().UnixMilli()-request.CreatedAt)/1000, "Exited"
	if target, err := c.Agents.AgentIn(ctx, request.Target); err == nil {
		result["target_state"] = schema.OrNull(agent.StateName(target.Agent))
	}
	return result, nil
}
