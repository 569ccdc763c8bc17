package inbox

import (
	"errors"
	"testing"
)

func expectOpen(t *testing.T, box Box, want string) {
	t.Helper()
	if got, _ := box.OpenQuestion(); got.Text != want {
		t.Errorf("the open question is %q, want %q", got.Text, want)
	}
}

func TestAQuestionIsOpenWhileSomebodyWaits(t *testing.T) {
	box := Box(t.TempDir())
	question, _ := box.Ask("which?", "this", "that")
	stop, err := box.Await(question.ID)
	note, _ := box.Ask("by the way")
	if err != nil {
		t.Fatal(err)
	}
	expectOpen(t, box, "which?")
	stop()
	expectOpen(t, box, "by the way")
	if _, err := box.Choose("late", question.ID, 0, "web"); !errors.Is(err, ErrClosed) {
		t.Errorf("a late choice gives %v", err)
	}
	if err := box.MarkSeen(note.ID); err != nil {
		t.Fatal(err)
	}
	expectOpen(t, box, "")
}

func TestAChoiceAnswersItsOwnQuestionOnce(t *testing.T) {
	box := Box(t.TempDir())
	first, _ := box.Ask("first?", "a", "b")
	second, _ := box.Ask("second?", "c", "d")
	if _, err := box.Choose("tap", second.ID, 2, "web"); !errors.Is(err, ErrRefused) {
		t.Errorf("a choice past the last gives %v", err)
	}
	for range 2 {
		if answer, err := box.Choose("tap", second.ID, 1, "web"); err != nil || answer.Text != "d" {
			t.Errorf("got %+v, %v", answer, err)
		}
	}
	if _, err := box.Choose("other", second.ID, 0, "web"); !errors.Is(err, ErrClosed) {
		t.Errorf("a second answer gives %v", err)
	}
	if err := box.MarkSeen(first.ID); err != nil {
		t.Fatal(err)
	}
	expectOpen(t, box, "first?")
	add(t, box, "neither")
	expectOpen(t, box, "")
}
