package phone

import (
	"encoding/json"
	"fmt"
	"testing"

	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/inbox"
)

// rowsAt has the history rows numbered from from up to to, and a screen of these texts.
func rowsAt(from, to int64, screen ...string) *wire.RowsReply {
	rows := &wire.RowsReply{From: from}
	for number := from; number < to; number++ {
		rows.History = append(rows.History, json.RawMessage(fmt.Sprintf(`"h%d"`, number)))
	}
	for _, text := range screen {
		rows.Screen = append(rows.Screen, json.RawMessage(fmt.Sprintf("%q", text)))
	}
	return rows
}

func TestAFrameHasOnlyWhatThePageLacks(t *testing.T) {
	d := differ{role: watcher}
	for _, step := range []struct {
		name        string
		now         snapshot
		wantFrom    int64
		wantHistory int
		wantScreen  string
	}{
		{"the first frame", snapshot{rows: rowsAt(0, 3, "a", "b")}, 0, 3, `["a" "b"]`},
		{"a scroll", snapshot{rows: rowsAt(0, 4, "b", "c")}, 3, 1, `[1 "c"]`},
		{"a flood", snapshot{rows: rowsAt(900, 1000, "x", "y")}, 1000 - floodRows, floodRows, `["x" "y"]`},
		{"a revival", snapshot{rows: rowsAt(900, 1000, "x", "y"), run: 2}, 900, 100, `["x" "y"]`},
	} {
		rows := d.next(step.now).Rows
		screen := fmt.Sprintf("%s", rows.Screen)
		if rows.From != step.wantFrom || len(rows.History) != step.wantHistory || screen != step.wantScreen {
			t.Errorf("%s: got %d rows from %d and the screen %s", step.name, len(rows.History), rows.From, screen)
		}
		if again := d.next(step.now); again != nil {
			t.Errorf("%s: no change gives %+v", step.name, again)
		}
	}
}

func TestOnlyAControllerGetsMessagesAndEachOnce(t *testing.T) {
	first, second := inbox.Message{ID: "1", Text: "a"}, inbox.Message{ID: "2", Text: "b"}
	withMessages := func(messages ...inbox.Message) snapshot { return snapshot{meta: &registry.Meta{}, messages: messages} }

	d := differ{role: watcher}
	if got := d.next(withMessages(first)).Messages; got != nil {
		t.Errorf("a watcher gets %+v", got)
	}
	d = differ{role: controller}
	d.next(withMessages(first))
	if got := d.next(withMessages(first, second)).Messages; len(got) != 1 || got[0].ID != second.ID {
		t.Errorf("after one more message, a controller gets %+v", got)
	}
}
