package api

import (
	"net/http"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/wire"
)

type answerBody struct {
	QuestionID string  `json:"questionId" is:"required,min=1,max=256" doc:"As the session showed it. If another question stands by now, nothing is typed, and the error is question_gone."`
	Choice     *int    `json:"choice" is:"min=0,max=1000" doc:"An index into choices."`
	Text       *string `json:"text" is:"max=65536" doc:"In place of choice: one line, which Enter follows."`
	Key        string  `json:"key" is:"max=256" doc:"The answer is typed only once for one key."`
}

func (b answerBody) check() error {
	if (b.Choice == nil) == (b.Text == nil) {
		return route.Invalid("give either choice or text")
	}
	return nil
}

type needsInputBody struct {
	Sessions  []string `json:"sessions" is:"required" doc:"Ids or names."`
	TimeoutMS int64    `json:"timeoutMs" is:"min=1,max=2592000000" doc:"The default is 120000."`
}

type needsInputReply struct {
	Reason     string        `json:"reason" is:"oneof=blocked|exited|lost|timeout"`
	ID         string        `json:"id,omitempty" doc:"The session that asks or has ended."`
	ExitCode   *int          `json:"exitCode"`
	Question   string        `json:"question,omitempty"`
	QuestionID string        `json:"questionId,omitempty"`
	Choices    []wire.Choice `json:"choices,omitempty"`
}

func (a api) addQuestions(t *route.Table) {
	route.Add(t, "POST /api/sessions/{id}/answer", route.Doc{Summary: "Answer a program's question, if it still stands"}, on(a.openRunning, answer))
	route.Add(t, "POST /api/needs-input", route.Doc{Summary: "Wait until one of some sessions asks something, or ends"}, a.waitForInput)
}

func answer(r *http.Request, s client.Session, b answerBody) (route.OK, error) {
	request := wire.AnswerRequest{Input: wire.Input{Key: b.Key}, QuestionID: b.QuestionID, Choice: b.Choice}
	if b.Text != nil {
		request.Text = *b.Text
	}
	return route.Done(s.Answer(r.Context(), request))
}

func (a api) waitForInput(r *http.Request, b needsInputBody) (needsInputReply, error) {
	first, err := client.FirstToNeed(r.Context(), a.home, b.Sessions, wire.WaitOptions{TimeoutMS: b.TimeoutMS})
	return needsInputReply{
		Reason: first.Reason, ID: first.Status.ID, ExitCode: first.Status.ExitCode,
		Question: first.Need.String(), QuestionID: first.Need.QuestionID, Choices: first.Need.Choices,
	}, err
}
