package inbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"localterm/registry"
)

// Limits of the answers that a question offers.
const (
	MaxChoices     = 20
	MaxChoiceBytes = 500
)

// Whoever waits for an answer locks an empty file, inbox.QUESTION.NONCE.awaited, so the wait ends with its process.
const awaited = "awaited"

// ErrClosed refuses an answer to a question that has one, or for which nobody waits any longer.
var ErrClosed = errors.New("that question is no longer open")

// Ask stores the agent's question to the person. It counts as delivered, so the agent never reads it back.
func (b Box) Ask(text string, choices ...string) (Message, error) {
	if err := checkChoices(choices); err != nil {
		return Message{}, err
	}
	now := time.Now().UnixMilli()
	return b.add(Message{ID: newID(), TS: now, Text: text, Source: SourceAgent, DeliveredAt: &now, Choices: choices})
}

func checkChoices(choices []string) error {
	if len(choices) > MaxChoices {
		return fmt.Errorf("%w: a question takes up to %d choices", ErrRefused, MaxChoices)
	}
	for _, choice := range choices {
		if strings.TrimSpace(choice) == "" || len(choice) > MaxChoiceBytes {
			return fmt.Errorf("%w: a choice must have some text, of up to %d bytes", ErrRefused, MaxChoiceBytes)
		}
	}
	return nil
}

// Await notes that the caller waits for a question's answer. The question closes once nobody does.
func (b Box) Await(questionID string) (stop func(), err error) {
	name := strings.Join([]string{"inbox", fileKey(Message{ID: questionID}), newID(), awaited}, ".")
	lock := flock.New(registry.Dir(b).Path(name))
	stop = func() {
		os.Remove(lock.Path())
		lock.Close()
	}
	err = b.update(func(messages []Message) ([]Message, error) {
		for _, old := range b.claimFiles(awaited) {
			if !registry.IsLocked(old.path) {
				os.Remove(old.path)
			}
		}
		if i := index(messages, questionID); i >= 0 {
			messages[i].Awaited = true
		}
		return messages, lock.Lock()
	})
	if err != nil {
		stop()
	}
	return stop, err
}

// OpenQuestion is the one that most needs the person: the newest for which somebody waits, or else the newest that is open.
func (b Box) OpenQuestion() (question Message, found bool) {
	messages, _ := b.All() // a damaged inbox shows no question
	open := b.openQuestions(messages)
	if len(open) == 0 {
		return question, false
	}
	waitedFor := slices.IndexFunc(open, func(m Message) bool { return m.Awaited })
	return open[max(waitedFor, 0)], true
}

// openQuestions is the newest first. A question is open until it is answered, or until its wait ends.
// One with no wait and no choices only says something, so it also closes when it has been seen.
func (b Box) openQuestions(messages []Message) (open []Message) {
	answered := map[string]bool{}
	for _, m := range slices.Backward(messages) {
		onlyTells := !m.Awaited && len(m.Choices) == 0
		isSeen := m.SeenAt != 0 || len(answered) > 0
		switch {
		case m.Source != SourceAgent && m.Answers == "": // it answers whatever came before
			return open
		case m.Source != SourceAgent:
			answered[m.Answers] = true
		case answered[m.ID], onlyTells && isSeen, m.Awaited && !b.isAwaited(m):
		default:
			open = append(open, m)
		}
	}
	return open
}

func (b Box) isAwaited(question Message) bool {
	return slices.ContainsFunc(b.claimFiles(awaited), func(file claimFile) bool {
		return file.first == fileKey(question) && registry.IsLocked(file.path)
	})
}

// Choose answers an open question with one of its choices. As with AddOnce, a retry under the same id stores nothing.
func (b Box) Choose(id, questionID string, choice int, source string) (answer Message, err error) {
	err = b.update(func(messages []Message) ([]Message, error) {
		if i := index(messages, id); i >= 0 && messages[i].Answers == questionID {
			answer = messages[i]
			return messages, nil
		}
		open := b.openQuestions(messages)
		i := index(open, questionID)
		switch {
		case i < 0:
			return nil, ErrClosed
		case index(messages, id) >= 0:
			return nil, fmt.Errorf("%w: another message has the id %q", ErrRefused, id)
		case choice < 0 || choice >= len(open[i].Choices):
			return nil, fmt.Errorf("%w: the question has no choice %d", ErrRefused, choice)
		}
		answer = Message{ID: id, TS: time.Now().UnixMilli(), Text: open[i].Choices[choice], Source: source, Answers: questionID}
		return append(messages, answer), nil
	})
	return answer, err
}

// MarkSeen notes that the person has seen a question, and those before it.
func (b Box) MarkSeen(questionID string) error {
	return b.update(func(messages []Message) ([]Message, error) {
		last := index(messages, questionID)
		if last < 0 {
			return nil, b.noMessage(questionID)
		}
		for i := range last + 1 {
			if messages[i].Source == SourceAgent && messages[i].SeenAt == 0 {
				messages[i].SeenAt = time.Now().UnixMilli()
			}
		}
		return messages, nil
	})
}
