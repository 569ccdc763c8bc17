package api

import (
	"cmp"
	"net/http"
	"strings"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry/inbox"
)

type turnBody struct {
	Text       *string `json:"text" doc:"Required, unless continue is true."`
	Continue   bool    `json:"continue" doc:"Type nothing: wait, and give the rest of the output."`
	Until      string  `json:"until" is:"min=1,max=65536"`
	UntilRegex string  `json:"untilRegex" is:"min=1,max=65536" doc:"RE2."`
	QuietMS    *int64  `json:"quietMs" is:"min=0,max=2592000000"`
	TimeoutMS  int64   `json:"timeoutMs" is:"min=1,max=2592000000" doc:"The default is 120000."`
	Interrupt  bool    `json:"interrupt" doc:"Press Ctrl-C at the timeout."`
	MaxBytes   int     `json:"maxBytes" is:"min=1,max=67108864" doc:"The default is 1 MiB."`
	Key        string  `json:"key" is:"max=256" doc:"The text is typed only once for one key. Another text under a used key is refused."`
}

func (b turnBody) check() error {
	if b.Text == nil && !b.Continue {
		return route.Invalid("text is missing: give it, or continue: true")
	}
	if b.Text != nil && *b.Text != "" && b.Continue {
		return route.Invalid("give text or continue, not both")
	}
	if b.Until != "" && b.UntilRegex != "" {
		return route.Invalid("give until or untilRegex, not both")
	}
	_, err := client.Pattern(b.Until, b.UntilRegex)
	return err
}

type turnReply struct {
	Earlier         *string     `json:"earlier" doc:"What came since the last turn or exec. Null from a host that is too old to know."`
	Output          string      `json:"output"`
	Prompt          string      `json:"prompt"`
	Reason          string      `json:"reason" is:"oneof=prompt|quiet|matched|blocked|exited|lost|failed|timeout"`
	Ready           ready.State `json:"ready"`
	ExitCode        *int        `json:"exitCode"`
	CommandExitCode *int        `json:"commandExitCode" doc:"What the shell has reported for the command."`
	Cursor          string      `json:"cursor"`
	DurationMS      int64       `json:"durationMs"`
	PendingMessages int         `json:"pendingMessages"`
	HumanInput      bool        `json:"humanInput"`
	Truncated       bool        `json:"truncated"`
	Question        string      `json:"question,omitempty" doc:"What a blocked agent asks."`
	Typed           bool        `json:"typed" doc:"False if the program never listened."`
}

type tailReply struct {
	Text    string `json:"text"`
	Lines   int    `json:"lines"`
	Partial string `json:"partial"`
	Cursor  string `json:"cursor"`
	Dropped bool   `json:"dropped"`
}

type message struct {
	ID             string        `json:"id"`
	TS             int64         `json:"ts"`
	Text           string        `json:"text"`
	Source         string        `json:"source"`
	DeliveredAt    *int64        `json:"deliveredAt"`
	Reply          string        `json:"reply,omitempty"`
	RepliedAt      int64         `json:"repliedAt,omitempty"`
	EarlierReplies []inbox.Reply `json:"earlierReplies,omitempty"`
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

func messageOf(m inbox.Message) message {
	return message{m.ID, m.TS, m.Text, m.Source, m.DeliveredAt, m.Reply, m.RepliedAt, m.EarlierReplies}
}

func (a api) addTurns(t *route.Table) {
	// Room for the longest text with every byte escaped.
	const textRoom, messageRoom = 6*wire.MaxTextBytes + 1<<20, 6*inbox.MaxTextBytes + 1<<20
	route.Add(t, "POST /api/sessions/{id}/turn", route.Doc{Summary: "Type, press Enter, and wait until it is your turn again", MaxBody: textRoom},
		on(a.openRunning, turn))
	route.Add(t, "GET /api/sessions/{id}/tail", route.Doc{Summary: "Read the output as text, also after the end", Query: map[string]string{
		"lines": "The last lines (100), or the first ones after since.", "since": "A cursor from tail or turn.", "grep": "Only lines that match this RE2 pattern.",
	}}, on(a.open, tail))
	route.AddRaw[messagesReply](t, "GET /api/sessions/{id}/inbox", route.Doc{
		Summary: "Take the undelivered messages, and mark them", Query: map[string]string{"all": "true gives every message, and marks none."},
	}, a.readInbox)
	route.Add(t, "POST /api/sessions/{id}/inbox", route.Doc{Summary: "Leave a message for the agent", Status: http.StatusCreated, MaxBody: messageRoom},
		on(a.open, func(r *http.Request, s client.Session, body textBody) (messageReply, error) {
			stored, err := s.Message(r.Context(), body.Text, "api")
			return messageReply{messageOf(stored)}, err
		}))
	route.Add(t, "POST /api/sessions/{id}/inbox/{messageId}/reply", route.Doc{Summary: "Answer a message", MaxBody: messageRoom},
		on(a.open, func(r *http.Request, s client.Session, body textBody) (messageReply, error) {
			stored, err := s.Reply(r.Context(), r.PathValue("messageId"), body.Text)
			return messageReply{messageOf(stored)}, err
		}))
}

func turn(r *http.Request, s client.Session, b turnBody) (turnReply, error) {
	until, _ := client.Pattern(b.Until, b.UntilRegex) // checked already
	t, err := s.Turn(r.Context(), wire.TurnRequest{
		Input: wire.Input{Data: []byte(*cmp.Or(b.Text, new(""))), Key: b.Key}, WaitOptions: wire.WaitOptions{QuietMS: b.QuietMS, TimeoutMS: b.TimeoutMS},
		Until: until, Interrupt: b.Interrupt, MaxBytes: b.MaxBytes, Continue: b.Continue,
	})
	return turnReply{
		Earlier: t.Earlier, Output: t.Output, Prompt: t.Prompt, Reason: t.Reason, Ready: t.Ready, ExitCode: t.ExitCode,
		CommandExitCode: t.CommandExitCode, Cursor: t.NextCursor(), DurationMS: t.Duration.Milliseconds(),
		PendingMessages: t.PendingMessages, HumanInput: t.HumanInput, Truncated: t.Truncated, Question: t.Question, Typed: t.Typed,
	}, err
}

func tail(r *http.Request, s client.Session, _ route.None) (reply tailReply, err error) {
	query := client.TailQuery{Since: r.URL.Query().Get("since")}
	query.Lines, err = linesOf(r)
	if err != nil {
		return reply, err
	}
	if query.Lines == 0 && query.Since == "" {
		query.Lines = client.DefaultTailLines
	}
	if grep := r.URL.Query().Get("grep"); grep != "" {
		query.Grep, err = client.CompileRegex(grep)
		if err != nil {
			return reply, err
		}
	}
	text, err := s.Tail(r.Context(), query)
	return tailReply{strings.Join(text.Lines, "\n"), len(text.Lines), strings.Join(text.Partial, "\n"), text.Cursor, text.Dropped}, err
}

func (a api) readInbox(w http.ResponseWriter, r *http.Request) error {
	session, err := a.open(r)
	if err != nil {
		return err
	}
	if all := r.URL.Query().Get("all"); all == "true" || all == "1" || r.Method != http.MethodGet {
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
	if begun { // no error can follow, and the messages stay unread
		return nil
	}
	return err
}

func messagesOf(stored []inbox.Message) messagesReply {
	reply := messagesReply{[]message{}}
	for _, m := range stored {
		reply.Messages = append(reply.Messages, messageOf(m))
	}
	return reply
}
