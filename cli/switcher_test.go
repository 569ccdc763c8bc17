package cli

import (
	"fmt"
	"slices"
	"testing"
)

func TestKeysAreReadHoweverTheyAreCut(t *testing.T) {
	const input = "é\x1b[B\x1bOA\x1b[93;5:3u\x1bx\x1b[200~a\r\x03\x1b[201~\x7f\xff\r\x1b"
	want := []switcherKey{{keyText, "é"}, {keyDown, ""}, {keyUp, ""}, {keyText, "a"}, {keyText, " "}, {keyErase, ""}, {keyEnter, ""}, {keyEscape, ""}}
	for cut := range len(input) {
		var reader keyReader
		var got []switcherKey
		read := func() {
			for key, found := reader.next(); found; key, found = reader.next() {
				if key.action != keyIgnored {
					got = append(got, key)
				}
			}
		}
		for _, part := range []string{input[:cut], input[cut:]} {
			reader.add([]byte(part))
			read()
		}
		reader.nothingFollows = true
		read()
		if !slices.Equal(got, want) {
			t.Errorf("cut at %d: got %v, want %v", cut, got, want)
		}
	}
}

func entryNamed(name, words string) switcherEntry {
	return switcherEntry{listRow: listRow{sessionJSON: sessionJSON{ID: name, Name: &name}}, words: name + "\n" + words}
}

func TestFilterPutsNamesFirst(t *testing.T) {
	var list switcherList
	list.replace([]switcherEntry{entryNamed("web", "/src/py"), entryNamed("pytest", "/src"), entryNamed("py", "/tmp")})
	for filter, want := range map[string]string{"PY": "[py pytest web]", "src py": "[web pytest]", "zzz": "[]", " ": "[web pytest py]"} {
		list.setFilter(filter)
		var names []string
		for _, entry := range list.shown {
			names = append(names, entry.ID)
		}
		if got := fmt.Sprint(names); got != want {
			t.Errorf("%q shows %s, want %s", filter, got, want)
		}
	}
}

func TestChoiceStaysOnItsSessionAndInView(t *testing.T) {
	var entries []switcherEntry
	for n := range 1000 {
		entries = append(entries, entryNamed(fmt.Sprint("s", n), ""))
	}
	var list switcherList
	list.replace(entries)
	list.press(switcherKey{action: keyPageDown}, 10)
	reversed := slices.Clone(entries)
	slices.Reverse(reversed)
	list.replace(reversed)
	if visible := list.scrollTo(10); list.chosenID() != "s10" || !slices.Contains(visible, list.chosenEntry()) {
		t.Errorf("chose %s at %d, with the top at %d", list.chosenID(), list.chosen, list.top)
	}
	list.replace(nil)
	if list.chosenID() != "" || len(list.scrollTo(10)) != 0 {
		t.Error("an empty list has a choice")
	}
}
