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
	messages, err := box.Take()
	if err != nil || messages == nil {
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
	if err := atomicfile.WriteJSON(box.path(), stored); err != nil {
		t.Fatal(err)
	}
	return box
}

func TestMessagesAreDeliveredInOrderUnlessPutBack(t *testing.T) {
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
	if err := box.PutBack([]Message{second}); err != nil {
		t.Fatal(err)
	}
	if got := take(t, box); !slices.Equal(got, []string{second.Text}) {
		t.Errorf("after PutBack, took %q", got)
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
		if err := os.WriteFile(box.path(), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, addErr := box.Add("text", "test")
		_, takeErr := box.Take()
		_, replyErr := box.Reply("a", "text")
		for i, err := range []error{addErr, takeErr, replyErr, box.PutBack([]Message{{ID: "a"}})} {
			if err == nil || !strings.Contains(err.Error(), box.path()) {
				t.Errorf("%q, call %d: got %v, want an error that names the file", content, i, err)
			}
		}
		if after, _ := os.ReadFile(box.path()); string(after) != content {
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
		if err != nil || (answer == nil) != (c.want == "") || answer != nil && answer.Text != c.want {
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
