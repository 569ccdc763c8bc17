// Package inbox stores a session's messages, which people and its agent exchange without typing in the terminal.
// The file has a lock of its own, so it works alike for running, stuck and ended sessions.
package inbox

import (
	"errors"
	"fmt"
	"os"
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
	keepDeliveredBytes = MaxPendingBytes // so that all of a Take can be replied to
	maxReplies         = 100             // to one message
	maxRepliesBytes    = 4 * MaxTextBytes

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
	// EarlierReplies came before Reply, oldest first.
	EarlierReplies []Reply `json:"earlier_replies,omitempty"`
	Answers        string  `json:"answers,omitempty"` // the id of the agent's question

	// These are only set on the agent's questions.
	Choices []string `json:"choices,omitempty"`
	Awaited bool     `json:"awaited,omitempty"` // the agent has waited for the answer, and may still
	SeenAt  int64    `json:"seen_at,omitempty"`
}

// A Reply is one of the agent's answers to a message.
type Reply struct {
	Text string `json:"text"`
	TS   int64  `json:"ts"`
}

// Replies is all of a message's, oldest first.
func (m Message) Replies() []Reply {
	if m.Reply == "" {
		return nil
	}
	return append(slices.Clone(m.EarlierReplies), Reply{m.Reply, m.RepliedAt})
}

func (m Message) repliesBytes() int {
	bytes := len(m.Reply)
	for _, reply := range m.EarlierReplies {
		bytes += len(reply.Text)
	}
	return bytes
}

type record struct {
	atomicfile.Versioned
	Messages []Message `json:"messages"`
}

// Box is the inbox of the session in this folder.
type Box registry.Dir

func (b Box) store() registry.Store[record] {
	return registry.Store[record]{Path: registry.Dir(b).Path("inbox.json"), Version: version, Lock: "inbox.lock"}
}

// All returns every message that is kept, oldest first, and marks none.
func (b Box) All() ([]Message, error) {
	stored, err := b.store().Read()
	if err != nil {
		return nil, err
	}
	return b.currentMessages(stored), nil
}

// currentMessages is the stored messages, with the deliveries that only claim files record so far.
func (b Box) currentMessages(stored record) []Message {
	if stored.Messages == nil {
		return []Message{}
	}
	if count, _ := pending(stored.Messages); count > 0 {
		b.markDone(stored.Messages)
	}
	return stored.Messages
}

// Pending counts the undelivered messages.
func (b Box) Pending() (int, error) {
	messages, err := b.All()
	count, _ := pending(messages)
	return count, err
}

// HasUnread says whether a session has undelivered messages. An inbox that cannot be read may have.
func HasUnread(dir registry.Dir) bool {
	count, err := Box(dir).Pending()
	return count > 0 || err != nil
}

func pending(messages []Message) (count, bytes int) {
	for _, message := range messages {
		if message.DeliveredAt == nil {
			count++
			bytes += len(message.Text)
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
		count, bytes := pending(messages)
		if count >= MaxPending || bytes+len(message.Text) > MaxPendingBytes {
			return nil, fmt.Errorf("%w: %d are unread, and the limit is %d or %d MiB (read them with `localterm inbox`)",
				ErrRefused, count, MaxPending, MaxPendingBytes>>20)
		}
		return append(messages, message), nil
	})
	return message, err
}

// TakeAnswer claims the first message that a person sent after a question, skipping answers to other questions.
// While there is none, the Delivery is empty.
func (b Box) TakeAnswer(questionID string) (*Delivery, error) {
	d := &Delivery{box: b}
	err := b.update(func(messages []Message) ([]Message, error) {
		later := index(messages, questionID) + 1
		i := slices.IndexFunc(messages[later:], func(m Message) bool {
			answersAnother := m.Answers != "" && m.Answers != questionID
			return m.Source != SourceAgent && !answersAnother
		})
		if i < 0 {
			return messages, nil
		}
		i += later
		messages[i].Answers = questionID
		d.add(messages[i])
		return messages, d.claim(messages[i:i+1], b.unclaimed(messages)[i:i+1])
	})
	if err != nil {
		d.Close()
	}
	return d, err
}

func (b Box) noMessage(id string) error {
	return fmt.Errorf("%w: %q (see `localterm inbox %s --all`)", ErrNoMessage, id, registry.Dir(b).ID())
}

// Reply adds text to a message's replies, unless it repeats the last one, as a retry does.
// A reply to the agent's question is stored as a new message.
func (b Box) Reply(id, text string) (replied Message, err error) {
	if err := checkText(text); err != nil {
		return replied, err
	}
	err = b.update(func(messages []Message) ([]Message, error) {
		i := index(messages, id)
		if i < 0 {
			return nil, b.noMessage(id)
		}
		if messages[i].Source == SourceAgent {
			replied = Message{ID: newID(), TS: time.Now().UnixMilli(), Text: text, Source: "cli", Answers: id}
			return append(messages, replied), nil
		}
		m := &messages[i]
		// A quick reply can overtake the reader's own note that it has written the message out.
		if m.DeliveredAt == nil && !b.unclaimed(messages)[i] {
			m.DeliveredAt = new(time.Now().UnixMilli())
		}
		if m.Reply != text {
			if len(m.Replies()) >= maxReplies || m.repliesBytes()+len(text) > maxRepliesBytes {
				return nil, fmt.Errorf("%w: a message takes up to %d replies, of %d MiB together (say more with `localterm ask`)", ErrRefused, maxReplies, maxRepliesBytes>>20)
			}
			m.EarlierReplies = m.Replies()
			m.Reply = text
			m.RepliedAt = time.Now().UnixMilli()
		}
		replied = *m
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

func (b Box) locked(work func([]Message) error) error {
	return b.store().Locked(func(stored record) error { return work(b.currentMessages(stored)) })
}

func (b Box) update(change func([]Message) ([]Message, error)) error {
	return b.locked(func(messages []Message) error {
		messages, err := change(trimDelivered(messages))
		if err != nil {
			return err
		}
		return b.save(messages)
	})
}

// save writes the messages that locked gave. They include the finished deliveries, so those claim files can go.
func (b Box) save(messages []Message) error {
	if err := b.store().Write(record{Messages: messages}); err != nil {
		return err
	}
	for _, claim := range b.claimFiles(done) {
		os.Remove(claim.path)
	}
	return nil
}

// trimDelivered drops the oldest delivered messages until the rest are within the limits.
func trimDelivered(messages []Message) []Message {
	var count, bytes int
	for _, m := range messages {
		if m.DeliveredAt != nil {
			count++
			bytes += len(m.Text) + m.repliesBytes()
		}
	}
	kept := messages[:0]
	for _, m := range messages {
		overLimit := count > keepDelivered || bytes > keepDeliveredBytes
		if m.DeliveredAt == nil || !overLimit {
			kept = append(kept, m)
			continue
		}
		count--
		bytes -= len(m.Text) + m.repliesBytes()
	}
	return kept
}
