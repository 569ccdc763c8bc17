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
	route.AddRaw[messagesReply](t, "GET /api/sessions/{id}/inbox", route.Doc{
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
	route.Add(t, "POST /api/sessions/{id}/ask", route.Doc{Summary: "Ask the person who watches, and wait for the answer if told to", MaxBody: maxMessageBody},
		on(a.open, ask))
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

func ask(r *http.Request, s client.Session, body askBody) (askReply, error) {
	question, err := s.Ask(r.Context(), body.Text, body.Choices...)
	reply := askReply{Message: messageOf(question)}
	if err != nil || !body.Wait {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), cmp.Or(time.Duration(body.TimeoutMS)*time.Millisecond, client.DefaultAskTimeout))
	defer cancel()
	err = s.AwaitAnswer(ctx, question.ID, func(answer inbox.Message) error {
		reply.Answer = new(messageOf(answer))
		return r.Context().Err() // for a caller that has left, it stays unread
	})
	if reply.Answer == nil && ctx.Err() != nil {
		reply.TimedOut = true
		return reply, nil
	}
	return reply, err
}

func (a api) readInbox(w http.ResponseWriter, r *http.Request) error {
	session, err := a.open(r)
	if err != nil {
		return err
	}
	all := r.URL.Query().Get("all")
	marksNothing := all == "true" || all == "1" || r.Method != http.MethodGet // a HEAD delivers no message
	if marksNothing {
		stored, err := session.Messages()
		if err == nil {
			route.WriteJSON(w, http.StatusOK, messagesOf(stored))
		}
		return err
	}
	begun := false
	err = session.ReadInbox(r.Context(), func(stored []inbox.Message) error {
		if err := r.Context().Err(); err != nil {
			return err
		}
		begun = true
		return route.SendJSON(w, messagesOf(stored))
	})
	if begun { // the reply has begun, so no error can be sent; after a failed write the messages stay unread
		return nil
	}
	return err
}

func messageOf(m inbox.Message) message {
	return message{m.ID, m.TS, m.Text, m.Source, m.DeliveredAt, m.Reply, m.RepliedAt, m.EarlierReplies, m.Choices}
}

func messagesOf(stored []inbox.Message) messagesReply {
	reply := messagesReply{[]message{}}
	for _, m := range stored {
		reply.Messages = append(reply.Messages, messageOf(m))
	}
	return reply
}
