package phone

import (
	"net/http"
	"strings"

	"localterm/host/client"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/inbox"
)

const (
	maxQuestionBytes = 2000
	// askPrefix tells the id of an `ask` from that of a question on the screen.
	askPrefix = "ask-"
)

// A card is the question that a session waits on.
type card struct {
	Question   string   `json:"question,omitempty"`
	QuestionID string   `json:"question_id,omitempty"`
	Choices    []string `json:"choices,omitempty"`
	FromAsk    bool     `json:"from_ask,omitempty"` // it is in the inbox, and not on the screen
}

// summarizeWithCard is a session's summary with its question.
func summarizeWithCard(session client.Session, status wire.Status) summary {
	var ask inbox.Message
	if status.Status == registry.Running {
		ask, _ = session.OpenAsk()
	}
	need := client.NeedOf(status, ask.Text)
	s := summarize(status, need)
	s.card = cardOf(need, ask)
	return s
}

func cardOf(need client.Need, ask inbox.Message) card {
	c := card{Question: text.Shorten(need.Question, maxQuestionBytes), QuestionID: need.QuestionID}
	for _, choice := range need.Choices {
		c.Choices = append(c.Choices, choice.Label)
	}
	if need.Kind == client.NeedsReply {
		c.QuestionID = askPrefix + ask.ID
		c.Choices = ask.Choices
		c.FromAsk = true
	}
	return c
}

// forWatcher has only what stands on the screen anyway, and nothing to answer with.
func (c card) forWatcher() card {
	if c.FromAsk {
		return card{}
	}
	return card{Question: c.Question}
}

func serveAnswer(w http.ResponseWriter, r *http.Request, a access) error {
	body, err := readAction(w, r)
	if err != nil {
		return err
	}
	if body.Question == "" || body.Choice == nil {
		return wire.Errorf(wire.CodeInvalid, "an answer needs question and choice")
	}
	if askID, isAsk := strings.CutPrefix(body.Question, askPrefix); isAsk {
		_, err = a.session.Choose(r.Context(), body.Key, askID, *body.Choice, "web")
	} else {
		request := wire.AnswerRequest{Input: wire.Input{Key: body.Key}, QuestionID: body.Question, Choice: body.Choice, Person: true}
		err = a.session.Answer(r.Context(), request)
	}
	if err == nil {
		writeJSON(w, http.StatusOK, struct{}{})
	}
	return err
}

func serveSeen(w http.ResponseWriter, r *http.Request, a access) error {
	body, err := readAction(w, r)
	if err == nil {
		err = a.session.MarkSeen(r.Context(), body.Question)
	}
	if err == nil {
		writeJSON(w, http.StatusOK, struct{}{})
	}
	return err
}
