package inbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"localterm/registry"
)

// A reader claims a range of messages by locking an empty file, inbox.FIRST.LAST.held, so the claim ends with the reader.
// Once they are written out, it renames that to .done, which marks them as delivered until inbox.json says so.
// Empty files and renames also work on a full disk.
const (
	held = "held"
	done = "done"
)

// A Delivery is messages on their way to one reader. No other gets them until it is closed, or its process is gone.
type Delivery struct {
	Messages []Message
	Left     int // how many more did not fit
	box      Box
	claims   []*flock.Flock
}

// A Limit bounds a Delivery, which has room for one message of any size. The zero Limit is none.
type Limit struct{ Count, Bytes int }

// allowsAnother says whether a message may follow those taken. bytes includes that message.
func (l Limit) allowsAnother(taken, bytes int) bool {
	if l == (Limit{}) || taken == 0 {
		return true
	}
	return taken != l.Count && bytes <= l.Bytes
}

// Take claims the oldest undelivered messages that no other reader has.
func (b Box) Take(limit Limit) (*Delivery, error) {
	d := &Delivery{Messages: []Message{}, box: b}
	if count, err := b.Pending(); count == 0 {
		return d, err
	}
	err := b.locked(func(messages []Message) error {
		free := b.unclaimed(messages)
		bytes := 0
		for i, message := range messages {
			if !free[i] {
				continue
			}
			bytes += len(message.Text)
			if !limit.allowsAnother(len(d.Messages), bytes) {
				free[i] = false
				d.Left++
				continue
			}
			d.add(message)
		}
		return d.claim(messages, free)
	})
	if err != nil {
		d.Close()
	}
	return d, err
}

// TakeOne claims the message with this id. The Delivery is empty if another reader has it, or has had it.
func (b Box) TakeOne(id string) (*Delivery, error) {
	d := &Delivery{box: b}
	err := b.locked(func(messages []Message) error {
		i := index(messages, id)
		if i < 0 || !b.unclaimed(messages)[i] {
			return nil
		}
		d.add(messages[i])
		return d.claim(messages[i:i+1], []bool{true})
	})
	return d, err
}

// add appends a copy of the message that is already marked as delivered.
func (d *Delivery) add(message Message) {
	if message.DeliveredAt == nil {
		message.DeliveredAt = new(time.Now().UnixMilli())
	}
	d.Messages = append(d.Messages, message)
}

// claim makes a claim for each range of chosen messages. The caller holds the box's lock.
func (d *Delivery) claim(messages []Message, chosen []bool) error {
	for first := 0; first < len(messages); first++ {
		if !chosen[first] {
			continue
		}
		last := first
		for last+1 < len(messages) && chosen[last+1] {
			last++
		}
		name := strings.Join([]string{"inbox", fileKey(messages[first]), fileKey(messages[last]), held}, ".")
		claim := flock.New(registry.Dir(d.box).Path(name))
		if err := claim.Lock(); err != nil {
			return fmt.Errorf("claim the messages: %w", err)
		}
		d.claims = append(d.claims, claim)
		first = last
	}
	return nil
}

// Done marks the messages as delivered.
func (d *Delivery) Done() error {
	if len(d.claims) == 0 {
		return nil
	}
	defer d.Close()
	err := registry.WithLock(d.box.store().LockPath(), func() (err error) {
		for _, claim := range d.claims {
			err = errors.Join(err, os.Rename(claim.Path(), strings.TrimSuffix(claim.Path(), held)+done))
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("mark the messages as delivered: %w", err)
	}
	_ = d.box.locked(d.box.save) // or else the next update stores it
	return nil
}

// Close leaves the messages to the next reader, unless they are Done.
func (d *Delivery) Close() {
	for _, claim := range d.claims {
		claim.Close()
	}
	d.claims = nil
}

// fileKey is a hash of the id, since a sender may choose an id that is unfit for a file's name.
func fileKey(message Message) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(message.ID))) }

// A claimFile covers the messages from one to another.
type claimFile struct{ path, first, last string }

func (b Box) claimFiles(state string) (files []claimFile) {
	entries, _ := os.ReadDir(string(b)) // inbox.json has just been read from there
	for _, entry := range entries {
		parts := strings.Split(entry.Name(), ".")
		if len(parts) == 4 && parts[0] == "inbox" && parts[3] == state {
			files = append(files, claimFile{registry.Dir(b).Path(entry.Name()), parts[1], parts[2]})
		}
	}
	return files
}

// span is where the messages of a claim are. It is empty if they are no longer kept.
func (c claimFile) span(messages []Message) (from, to int) {
	first := slices.IndexFunc(messages, func(m Message) bool { return fileKey(m) == c.first })
	last := slices.IndexFunc(messages, func(m Message) bool { return fileKey(m) == c.last })
	return max(first, 0), last + 1
}

// unclaimed says of each message whether it waits for a reader, and clears away the claims of readers that are gone.
// The caller holds the box's lock.
func (b Box) unclaimed(messages []Message) []bool {
	free := make([]bool, len(messages))
	for i, message := range messages {
		free[i] = message.DeliveredAt == nil
	}
	for _, claim := range b.claimFiles(held) {
		if !registry.IsLocked(claim.path) {
			os.Remove(claim.path)
			continue
		}
		from, to := claim.span(messages)
		for i := from; i < to; i++ {
			free[i] = false
		}
	}
	return free
}

// markDone adds the deliveries that inbox.json does not have yet.
func (b Box) markDone(messages []Message) {
	for _, claim := range b.claimFiles(done) {
		at := time.Now()
		if info, err := os.Stat(claim.path); err == nil {
			at = info.ModTime()
		}
		from, to := claim.span(messages)
		for i := from; i < to; i++ {
			if messages[i].DeliveredAt == nil {
				messages[i].DeliveredAt = new(max(at.UnixMilli(), messages[i].TS)) // a file's clock is coarse
			}
		}
	}
}
