// Package inbox stores a session's messages: the channel beside the keyboard.
// The file has a lock of its own, so it works alike for running, stuck and ended sessions.
package inbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

const (
	version = 1

	// MaxTextBytes limits a message or a reply.
	MaxTextBytes = 1 << 20
	// MaxPending and MaxPendingBytes limit what waits unread.
	MaxPending         = 10_000
	MaxPendingBytes    = 32 << 20
	keepDelivered      = 1000
	keepDeliveredBytes = MaxPendingBytes // so that all of a Take can be put back

	// SourceAgent marks what the agent said first. All other sources are people.
	SourceAgent = "agent"
)

// Errors that callers tell apart.
var (
	ErrNoMessage = errors.New("no such message")
	ErrRefused   = errors.New("message refused")
)

// Message is one note to the agent, or one from it. Times are epoch milliseconds.
type Message struct {
	ID          string `json:"id"`
	TS          int64  `json:"ts"`
	Text        string `json:"text"`
	Source      string `json:"source"`
	DeliveredAt *int64 `json:"delivered_at"`
	Reply       string `json:"reply,omitempty"`
	RepliedAt   int64  `json:"replied_at,omitempty"`
	Answers     string `json:"answers,omitempty"` // the id of the agent's question
}

type record struct {
	atomicfile.Versioned
	Messages []Message `json:"messages"`
}

// Box is the inbox of the session in this folder.
type Box registry.Dir

func (b Box) path() string { return registry.Dir(b).Path("inbox.json") }

// All returns every message that is kept, oldest first, and marks none.
func (b Box) All() ([]Message, error) {
	stored := record{Messages: []Message{}}
	if err := atomicfile.ReadJSON(b.path(), &stored, version); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return stored.Messages, nil
}

// Pending counts the undelivered messages.
func (b Box) Pending() (int, error) {
	messages, err := b.All()
	count, _ := pending(messages)
	return count, err
}

func pending(messages []Message) (count, bytes int) {
	for _, message := range messages {
		if message.DeliveredAt == nil {
			count, bytes = count+1, bytes+len(message.Text)
		}
	}
	return count, bytes
}

// Add stores a message. It is on disk when Add returns.
func (b Box) Add(text, source string) (Message, error) { return b.AddOnce(newID(), text, source) }

// AddOnce is Add under an id of the sender's choice. A retry stores nothing, and returns what the first try stored.
func (b Box) AddOnce(id, text, source string) (Message, error) {
	return b.add(Message{ID: id, TS: time.Now().UnixMilli(), Text: text, Source: source})
}

// Ask stores words of the agent for the person. They count as delivered, so the agent never reads them back.
func (b Box) Ask(text string) (Message, error) {
	now := time.Now().UnixMilli()
	return b.add(Message{ID: newID(), TS: now, Text: text, Source: SourceAgent, DeliveredAt: &now})
}

func newID() string { return registry.NewToken()[:8] }

func (b Box) add(message Message) (Message, error) {
	if err := checkText(message.Text); err != nil {
		return message, err
	}
	err := b.update(func(messages []Message) ([]Message, error) {
		if i := index(messages, message.ID); i >= 0 {
			if messages[i].Text != message.Text {
				return nil, fmt.Errorf("%w: another message has the id %q", ErrRefused, message.ID)
			}
			message = messages[i]
			return messages, nil
		}
		if count, bytes := pending(messages); count >= MaxPending || bytes+len(message.Text) > MaxPendingBytes {
			return nil, fmt.Errorf("%w: %d are unread, and the limit is %d or %d MiB (read them with `localterm inbox`)",
				ErrRefused, count, MaxPending, MaxPendingBytes>>20)
		}
		return append(messages, message), nil
	})
	return message, err
}

// OpenQuestion is the agent's words to the person while no message has followed them, or else "".
func (b Box) OpenQuestion() string {
	messages, _ := b.All() // a damaged inbox costs only the question
	if last := len(messages) - 1; last >= 0 && messages[last].Source == SourceAgent {
		return messages[last].Text
	}
	return ""
}

// TakeAnswer returns the first message from a person after a question that answers no other, and marks only that one. It is nil while there is none.
func (b Box) TakeAnswer(questionID string) (answer *Message, err error) {
	err = b.update(func(messages []Message) ([]Message, error) {
		later := messages[index(messages, questionID)+1:]
		if i := slices.IndexFunc(later, func(m Message) bool { return m.Source != SourceAgent && cmp.Or(m.Answers, questionID) == questionID }); i >= 0 {
			answer = &later[i]
			if answer.Answers = questionID; answer.DeliveredAt == nil {
				answer.DeliveredAt = new(time.Now().UnixMilli())
			}
		}
		return messages, nil
	})
	return answer, err
}

// Take returns the undelivered messages and marks them, so that each goes to exactly one reader.
func (b Box) Take() ([]Message, error) {
	taken := []Message{}
	if count, err := b.Pending(); count == 0 {
		return taken, err
	}
	now := time.Now().UnixMilli()
	err := b.update(func(messages []Message) ([]Message, error) {
		for i := range messages {
			if messages[i].DeliveredAt == nil {
				messages[i].DeliveredAt = &now
				taken = append(taken, messages[i])
			}
		}
		return messages, nil
	})
	return taken, err
}

// PutBack undoes a Take whose reader could not be given the messages.
func (b Box) PutBack(taken []Message) error {
	return b.update(func(messages []Message) ([]Message, error) {
		for _, message := range taken {
			if i := index(messages, message.ID); i >= 0 {
				messages[i].DeliveredAt = nil
			}
		}
		return messages, nil
	})
}

// Reply attaches text to a message, in place of any earlier reply. To a question of the agent, it is a new message that answers it.
func (b Box) Reply(id, text string) (replied Message, err error) {
	if err := checkText(text); err != nil {
		return replied, err
	}
	err = b.update(func(messages []Message) ([]Message, error) {
		i := index(messages, id)
		if i < 0 {
			return nil, fmt.Errorf("%w: %q (see `localterm inbox %s --all`)", ErrNoMessage, id, registry.Dir(b).ID())
		}
		if messages[i].Source == SourceAgent {
			replied = Message{ID: newID(), TS: time.Now().UnixMilli(), Text: text, Source: "cli", Answers: id}
			return append(messages, replied), nil
		}
		messages[i].Reply, messages[i].RepliedAt = text, time.Now().UnixMilli()
		replied = messages[i]
		return messages, nil
	})
	return replied, err
}

func index(messages []Message, id string) int {
	return slices.IndexFunc(messages, func(m Message) bool { return m.ID == id })
}

func checkText(text string) error {
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%w: the text is empty", ErrRefused)
	}
	if len(text) > MaxTextBytes {
		return fmt.Errorf("%w: the text is over the limit of %d MiB (name a file instead)", ErrRefused, MaxTextBytes>>20)
	}
	return nil
}

func (b Box) update(change func([]Message) ([]Message, error)) error {
	return registry.WithLock(registry.Dir(b).Path("inbox.lock"), func() error {
		messages, err := b.All()
		if err != nil {
			return err
		}
		// Trimming comes first, so that what a Take marks can still be put back and replied to.
		if messages, err = change(trimDelivered(messages)); err != nil {
			return err
		}
		return atomicfile.WriteJSON(b.path(), record{atomicfile.Versioned{Version: version}, messages})
	})
}

func trimDelivered(messages []Message) []Message {
	excess, excessBytes := -keepDelivered, -keepDeliveredBytes
	for _, m := range messages {
		if m.DeliveredAt != nil {
			excess, excessBytes = excess+1, excessBytes+len(m.Text)+len(m.Reply)
		}
	}
	return slices.DeleteFunc(messages, func(m Message) bool {
		if m.DeliveredAt == nil || excess <= 0 && excessBytes <= 0 {
			return false
		}
		excess, excessBytes = excess-1, excessBytes-len(m.Text)-len(m.Reply)
		return true
	})
}
