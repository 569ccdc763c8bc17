package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/registry/inbox"
)

type message struct {
	ID             string        `json:"id"`
	TS             int64         `json:"ts"`
	Text           string        `json:"text"`
	Source         string        `json:"source"`
	DeliveredAt    *int64        `json:"deliveredAt"`
	Reply          string        `json:"reply,omitempty"`
	RepliedAt      int64         `json:"repliedAt,omitempty"`
	EarlierReplies []inbox.Reply `json:"earlierReplies,omitempty"`
	Choices        []string      `json:"choices,omitempty"`
	SeenAt         int64         `json:"seenAt,omitempty"`
}

type messageReply struct {
	Message message `json:"message"`
}

type messagesReply struct {
	Messages []message `json:"messages"`
}

type textBody struct {
	Text string `json:"text" is:"required,min=1"`
}

func (a api) addInbox(t *route.Table) {
	const maxMessageBody = 6*inbox.MaxTextBytes + 1<<20 // the longest text with every byte escaped
	route.AddSending(t, "GET /api/sessions/{id}/inbox", route.Doc{
		Summary: "Take the undelivered messages, and mark them", Query: map[string]string{"all": "true gives every message, and marks none."},
	}, a.readInbox)
	route.Add(t, "POST /api/sessions/{id}/inbox", route.Doc{Summary: "Leave a message for the agent", Status: http.StatusCreated, MaxBody: maxMessageBody},
		on(a.open, func(r *http.Request, s client.Session, body textBody) (messageReply, error) {
			stored, err := s.Message(r.Context(), body.Text, "api")
			return messageReply{messageOf(stored)}, err
		}))
	route.Add(t, "POST /api/sessions/{id}/inbox/{messageId}/reply", route.Doc{Summary: "Answer a message", MaxBody: maxMessageBody},
		on(a.open, func(r *http.Request, s client.Session, body textBody) (messageReply, error) {
			stored, err := s.Reply(r.Context(), r.PathValue("messageId"), body.Text)
			return messageReply{messageOf(stored)}, err
		}))
	route.Add(t, "POST /api/sessions/{id}/inbox/{messageId}/seen", route.Doc{Summary: "Note that the person has seen an ask, and those before it"},
		on(a.open, func(r *http.Request, s client.Session, _ route.None) (route.OK, error) {
			return route.Done(s.MarkSeen(r.Context(), r.PathValue("messageId")))
		}))
	route.AddSending(t, "POST /api/sessions/{id}/ask", route.Doc{Summary: "Ask the person who watches, and wait for the answer if told to", MaxBody: maxMessageBody},
		a.ask)
}

type askBody struct {
	textBody
	Choices   []string `json:"choices" doc:"Answers that take one tap."`
	Wait      bool     `json:"wait"`
	TimeoutMS int64    `json:"timeoutMs" is:"min=1,max=2592000000" doc:"The default is 600000."`
}

type askReply struct {
	Message  message  `json:"message"`
	Answer   *message `json:"answer,omitempty"`
	TimedOut bool     `json:"timedOut"`
}

func (a api) ask(r *http.Request, body askBody, send func(askReply) error) error {
	session, err := a.open(r)
	if err != nil {
		return err
	}
	question, err := session.Ask(r.Context(), body.Text, body.Choices...)
	if err != nil {
		return err
	}
	reply := askReply{Message: messageOf(question)}
	if !body.Wait {
		return send(reply)
	}
	ctx, cancel := context.WithTimeout(r.Context(), cmp.Or(time.Duration(body.TimeoutMS)*time.Millisecond, client.DefaultAskTimeout))
	defer cancel()
	err = session.AwaitAnswer(ctx, question.ID, func(answer inbox.Message) error {
		reply.Answer = new(messageOf(answer))
		return send(reply)
	})
	reply.TimedOut = reply.Answer == nil && ctx.Err() != nil
	if reply.TimedOut {
		return send(reply)
	}
	return err
}

func (a api) readInbox(r *http.Request, _ route.None, send func(messagesReply) error) error {
	session, err := a.open(r)
	if err != nil {
		return err
	}
	all := r.URL.Query().Get("all")
	marksNothing := all == "true" || all == "1" || r.Method != http.MethodGet // a HEAD delivers no message
	if marksNothing {
		stored, err := session.Messages()
		if err != nil {
			return err
		}
		return send(messagesOf(stored))
	}
	return session.ReadInbox(r.Context(), func(stored []inbox.Message) error { return send(messagesOf(stored)) })
}

func messageOf(m inbox.Message) message {
	return message{m.ID, m.TS, m.Text, m.Source, m.DeliveredAt, m.Reply, m.RepliedAt, m.EarlierReplies, m.Choices, m.SeenAt}
}

func messagesOf(stored []inbox.Message) messagesReply {
	reply := messagesReply{[]message{}}
	for _, m := range stored {
		reply.Messages = append(reply.Messages, messageOf(m))
	}
	return reply
}
