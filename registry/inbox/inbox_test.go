package inbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"localterm/registry/atomicfile"
)

func add(t *testing.T, box Box, text string) Message {
	t.Helper()
	message, err := box.Add(text, "test")
	if err != nil {
		t.Error(err)
	}
	return message
}

func take(t *testing.T, box Box) (texts []string) {
	t.Helper()
	delivery, err := box.Take(Limit{})
	messages := delivery.Messages
	if err = errors.Join(err, delivery.Done()); err != nil || messages == nil {
		t.Errorf("Take() = %v, %v, want a list", messages, err)
	}
	for _, message := range messages {
		if message.DeliveredAt == nil {
			t.Errorf("%q was taken but not marked", message.Text)
		}
		texts = append(texts, message.Text)
	}
	return texts
}

// boxOf returns a box that holds count copies of message, numbered from 0.
func boxOf(t *testing.T, count int, message Message) Box {
	t.Helper()
	box, stored := Box(t.TempDir()), record{Versioned: atomicfile.Versioned{Version: version}}
	for i := range count {
		message.ID = fmt.Sprint(i)
		stored.Messages = append(stored.Messages, message)
	}
	if err := atomicfile.WriteJSON(box.store().Path, stored); err != nil {
		t.Fatal(err)
	}
	return box
}

func TestMessagesAreDeliveredInOrder(t *testing.T) {
	box := Box(t.TempDir())
	add(t, box, "one")
	second := add(t, box, "two\n<é>")
	if count, err := box.Pending(); count != 2 || err != nil {
		t.Errorf("Pending() = %d, %v", count, err)
	}
	if got := take(t, box); !slices.Equal(got, []string{"one", second.Text}) {
		t.Errorf("took %q", got)
	}
	if got := take(t, box); got != nil {
		t.Errorf("took %q again", got)
	}
}

func TestMessagesThatAreNotDoneGoToTheNextReader(t *testing.T) {
	box := Box(t.TempDir())
	for _, text := range []string{"one", "two", "three"} {
		add(t, box, text)
	}
	first, _ := box.Take(Limit{Count: 1})
	second, _ := box.Take(Limit{Count: 5, Bytes: 4})
	if first.Left != 2 || second.Left != 1 {
		t.Errorf("%d and %d were left", first.Left, second.Left)
	}
	first.Close()
	if got := take(t, box); !slices.Equal(got, []string{"one", "three"}) {
		t.Errorf("around a claim, took %q", got)
	}
	second.Close()
	if got := take(t, box); !slices.Equal(got, []string{"two"}) {
		t.Errorf("after it, took %q", got)
	}
	if files, _ := os.ReadDir(string(box)); len(files) != 2 {
		t.Errorf("the folder has %v", files)
	}
}

func TestEachMessageGoesToExactlyOneReader(t *testing.T) {
	t.Parallel()
	const workers, each = 6, 10
	box := Box(t.TempDir())
	taken := make([][]string, workers)
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			for i := range each {
				add(t, box, fmt.Sprint(worker, i))
				taken[worker] = append(taken[worker], take(t, box)...)
			}
		})
	}
	running.Wait()
	all := slices.Sorted(slices.Values(slices.Concat(taken...)))
	deliveries := len(all)
	if distinct := len(slices.Compact(all)); deliveries != workers*each || distinct != deliveries {
		t.Errorf("%d deliveries of %d distinct messages, want %d of each", deliveries, distinct, workers*each)
	}
}

func TestReplyIsKeptWithItsMessage(t *testing.T) {
	box := Box(t.TempDir())
	message := add(t, box, "done?")
	if _, err := box.Reply(message.ID, "yes"); err != nil {
		t.Fatal(err)
	}
	if all, err := box.All(); err != nil || len(all) != 1 || all[0].Reply != "yes" || all[0].RepliedAt < message.TS {
		t.Errorf("All() = %+v, %v", all, err)
	}
	if _, err := box.Reply("other", "yes"); !errors.Is(err, ErrNoMessage) {
		t.Errorf("replying to no message: %v", err)
	}
}

func TestEveryReplyIsKeptButARepeat(t *testing.T) {
	box := boxOf(t, 1, Message{Text: "done?", Reply: "soon", RepliedAt: 1})
	for _, text := range []string{"nearly", "yes", "yes"} {
		if _, err := box.Reply("0", text); err != nil {
			t.Fatal(err)
		}
	}
	all, _ := box.All()
	if got := all[0].Replies(); len(got) != 3 || got[0] != (Reply{"soon", 1}) || got[1].Text != "nearly" || all[0].Reply != "yes" {
		t.Errorf("got %+v", all)
	}
}

func TestBadTextIsRefused(t *testing.T) {
	box := Box(t.TempDir())
	message := add(t, box, strings.Repeat("a", MaxTextBytes))
	for _, text := range []string{"", " \n", message.Text + "a"} {
		_, addErr := box.Add(text, "test")
		_, replyErr := box.Reply(message.ID, text)
		if !errors.Is(addErr, ErrRefused) || !errors.Is(replyErr, ErrRefused) {
			t.Errorf("%d bytes: Add says %v, and Reply %v", len(text), addErr, replyErr)
		}
	}
}

func TestFullInboxRefusesAndLosesNothing(t *testing.T) {
	t.Parallel()
	box := boxOf(t, MaxPending, Message{Text: "unread"})
	if _, err := box.Add("more", "test"); !errors.Is(err, ErrRefused) {
		t.Errorf("got %v, want a refusal", err)
	}
	if got := len(take(t, box)); got != MaxPending {
		t.Errorf("took %d messages, want %d", got, MaxPending)
	}
	add(t, box, "there is room again")
}

func TestOnlyTheOldestDeliveredAreForgotten(t *testing.T) {
	box := boxOf(t, keepDelivered+5, Message{Text: "read", DeliveredAt: new(int64(1))})
	add(t, box, "new")
	all, err := box.All()
	if err != nil || len(all) != keepDelivered+1 {
		t.Fatalf("kept %d messages, %v", len(all), err)
	}
	if all[0].ID != "5" || all[keepDelivered].Text != "new" {
		t.Errorf("kept %+v to %+v", all[0], all[keepDelivered])
	}
}

func TestDamagedOrNewerFileIsNeverOverwritten(t *testing.T) {
	for _, content := range []string{"", `{"version":1,"messages":[{"id":"a"`, `{"version":2,"messages":[{"id":"a"}]}`} {
		box := Box(t.TempDir())
		if err := os.WriteFile(box.store().Path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, addErr := box.Add("text", "test")
		_, takeErr := box.Take(Limit{})
		_, replyErr := box.Reply("a", "text")
		for i, err := range []error{addErr, takeErr, replyErr} {
			if err == nil || !strings.Contains(err.Error(), box.store().Path) {
				t.Errorf("%q, call %d: got %v, want an error that names the file", content, i, err)
			}
		}
		if after, _ := os.ReadFile(box.store().Path); string(after) != content {
			t.Errorf("%q became %q", content, after)
		}
	}
}

func TestEachQuestionGetsItsOwnAnswer(t *testing.T) {
	box := Box(t.TempDir())
	first, _ := box.Ask("drop A?")
	second, _ := box.Ask("drop B?")
	third, _ := box.Ask("drop C?")
	if _, err := box.Reply(third.ID, "not C"); err != nil {
		t.Fatal(err)
	}
	add(t, box, "yes")
	for _, c := range []struct{ question, want string }{{first.ID, "yes"}, {second.ID, ""}, {third.ID, "not C"}} {
		answer, err := box.TakeAnswer(c.question)
		got := ""
		for _, message := range answer.Messages {
			got += message.Text
		}
		if err = errors.Join(err, answer.Done()); err != nil || got != c.want {
			t.Errorf("got %+v, %v, want %q", answer, err, c.want)
		}
	}
}

func TestDeliveredMessagesAreBoundedInBytes(t *testing.T) {
	messages := make([]Message, 40)
	for i := range messages {
		messages[i] = Message{Text: strings.Repeat("x", MaxTextBytes), DeliveredAt: new(int64(1))}
	}
	if kept := len(trimDelivered(messages)); kept != 32 {
		t.Errorf("%d are kept", kept)
	}
}

func TestReplyMarksAMessageThatIsBeingWrittenOut(t *testing.T) {
	box := Box(t.TempDir())
	read := add(t, box, "read")
	delivery, err := box.Take(Limit{})
	if err != nil {
		t.Fatal(err)
	}
	defer delivery.Close()
	unread := add(t, box, "unread")
	for id, want := range map[string]bool{read.ID: true, unread.ID: false} {
		replied, err := box.Reply(id, "noted")
		if err != nil || (replied.DeliveredAt != nil) != want {
			t.Errorf("Reply() = %+v, %v, want delivered: %v", replied, err, want)
		}
	}
}
