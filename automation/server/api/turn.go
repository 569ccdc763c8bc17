package api

import (
	"cmp"
	"net/http"
	"strings"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/wire"
)

type turnBody struct {
	Text       *string `json:"text" doc:"Required, unless continue is true or keys is given."`
	Keys       string  `json:"keys" is:"min=1,max=65536" doc:"In place of text: keys to press, such as Down Down Enter."`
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
	if b.Text == nil && !b.Continue && b.Keys == "" {
		return route.Invalid("text is missing: give it, or keys, or continue: true")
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
	Earlier         *string          `json:"earlier" doc:"What came since the last turn or exec. Null from a host that is too old to know."`
	Output          string           `json:"output"`
	Prompt          string           `json:"prompt"`
	Reason          string           `json:"reason" is:"oneof=prompt|quiet|matched|blocked|exited|lost|failed|timeout"`
	Ready           ready.State      `json:"ready"`
	ExitCode        *int             `json:"exitCode"`
	CommandExitCode *int             `json:"commandExitCode" doc:"What the shell has reported for the command."`
	Cursor          string           `json:"cursor"`
	DurationMS      int64            `json:"durationMs"`
	PendingMessages int              `json:"pendingMessages"`
	HumanInput      bool             `json:"humanInput"`
	Truncated       bool             `json:"truncated"`
	Question        string           `json:"question,omitempty" doc:"What the program asks."`
	Choices         []wire.Choice    `json:"choices,omitempty"`
	Highlighted     []wire.Highlight `json:"highlighted,omitempty" doc:"What stands out as selected in a menu or on a full screen."`
	Typed           bool             `json:"typed" doc:"False if the program never listened."`
}

type tailReply struct {
	Text    string `json:"text"`
	Lines   int    `json:"lines"`
	Partial string `json:"partial"`
	Cursor  string `json:"cursor"`
	Dropped bool   `json:"dropped"`
}

func (a api) addTurns(t *route.Table) {
	const maxTurnBody = 6*wire.MaxTextBytes + 1<<20 // the longest text with every byte escaped
	route.Add(t, "POST /api/sessions/{id}/turn", route.Doc{Summary: "Type, press Enter, and wait until it is your turn again", MaxBody: maxTurnBody},
		on(a.openRunning, turn))
	route.Add(t, "GET /api/sessions/{id}/tail", route.Doc{Summary: "Read the output as text, also after the end", Query: map[string]string{
		"lines": "The last lines (100), or the first ones after since.", "since": "A cursor from tail or turn.", "grep": "Only lines that match this RE2 pattern.",
	}}, on(a.open, tail))
}

func turn(r *http.Request, s client.Session, b turnBody) (turnReply, error) {
	until, _ := client.Pattern(b.Until, b.UntilRegex) // checked already
	t, err := s.Turn(r.Context(), wire.TurnRequest{
		Input: wire.Input{Data: []byte(*cmp.Or(b.Text, new(""))), Key: b.Key}, WaitOptions: wire.WaitOptions{QuietMS: b.QuietMS, TimeoutMS: b.TimeoutMS},
		Until: until, Interrupt: b.Interrupt, MaxBytes: b.MaxBytes, Continue: b.Continue, Keys: b.Keys,
	})
	return turnReply{
		Earlier: t.Earlier, Output: t.Output, Prompt: t.Prompt, Reason: t.Reason, Ready: t.Ready, ExitCode: t.ExitCode,
		CommandExitCode: t.CommandExitCode, Cursor: t.NextCursor(), DurationMS: t.Duration.Milliseconds(),
		PendingMessages: t.PendingMessages, HumanInput: t.HumanInput, Truncated: t.Truncated, Question: t.Question, Typed: t.Typed,
		Choices: t.Choices, Highlighted: t.Highlighted,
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
