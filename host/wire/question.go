package wire

import (
	"cmp"
	"strings"

	"localterm/host/keys"
)

// QuestionProtocol is the first in which a host reads questions off the screen, answers them, and presses keys as a turn.
const QuestionProtocol = 3

// CodeQuestionGone refuses an answer to a question that no longer stands. Nothing was typed.
const CodeQuestionGone = "question_gone"

// EventQuestion tells that the program asks something new, which is its Text, or with no Text that it asks no longer.
const EventQuestion = "question"

// Asked is what a program asks. It is zero while nothing is asked.
type Asked struct {
	Question string `json:"question,omitempty"`
	// QuestionID changes with the question, and with every key that the program is given.
	QuestionID string   `json:"question_id,omitempty"`
	Choices    []Choice `json:"choices,omitempty"`
}

// Choice is one of the answers that a question offers.
type Choice struct {
	Label string `json:"label"`
	// Keys chooses it from where the program stands now. It is key names and words, as in "Down Enter".
	Keys string `json:"keys"`
}

// AnswerRequest is the body of POST /answer. It presses the keys of Choice, or else types the input and Enter.
type AnswerRequest struct {
	Input
	QuestionID string `json:"question_id"`
	Choice     *int   `json:"choice,omitempty"` // an index into Choices
	Person     bool   `json:"person,omitempty"` // as in a SendRequest
}

// Check refuses a request that no question could take.
func (r AnswerRequest) Check() error {
	var problem error
	switch {
	case r.QuestionID == "":
		problem = Errorf(CodeInvalid, "an answer needs the id of its question")
	case r.Choice != nil && len(r.Bytes()) > 0:
		problem = Errorf(CodeInvalid, "an answer is a choice or a text, not both")
	case strings.ContainsAny(string(r.Bytes()), "\r\n"):
		problem = Errorf(CodeInvalid, "an answer is one line: a second one would go to whatever reads next")
	}
	return cmp.Or(problem, r.Input.Check())
}

// Highlight is text that stands out as selected. Rows and columns count from the screen's top left corner, from 0.
type Highlight struct {
	Row  int    `json:"row"`
	Col  int    `json:"col"`
	Text string `json:"text"`
}

// MaxKeysBytes bounds the key names of one call.
const MaxKeysBytes = 64 << 10

// CheckKeys refuses names of keys that are too long, or that look mistyped.
func CheckKeys(names string) error {
	if len(names) > MaxKeysBytes {
		return Errorf(CodeTooLarge, "the keys are over the limit of %d KiB: type a long text as a text", MaxKeysBytes>>10)
	}
	if err := keys.Check(names); err != nil {
		return Errorf(CodeInvalid, "%v", err)
	}
	return nil
}

func (r TurnRequest) checkKeys() error {
	switch {
	case r.Keys == "":
		return nil
	case strings.TrimSpace(r.Keys) == "":
		return Errorf(CodeInvalid, "no key is named: the space bar is Space")
	case r.Continue || len(r.Bytes()) > 0:
		return Errorf(CodeInvalid, "a turn that presses keys takes no text, and does not continue")
	}
	return CheckKeys(r.Keys)
}

// QuestionWait is the body of POST /question. It waits until the program asks something or ends,
// or until the count of changes to the inbox is other than Inbox.
type QuestionWait struct {
	WaitOptions
	Inbox int64 `json:"inbox"`
}

// QuestionWaitReply is how things stood when that wait ended.
type QuestionWaitReply struct {
	Status Status `json:"status"`
	Inbox  int64  `json:"inbox"`
}
