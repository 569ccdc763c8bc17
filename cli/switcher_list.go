package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"localterm/host/client"
	"localterm/registry"
	"localterm/registry/schema"
	"localterm/viewer/share"
)

// maxFilterBytes keeps a stray paste from making every key slow.
const maxFilterBytes = 256

// A switcherEntry is a running session in the switcher.
type switcherEntry struct {
	listRow
	need  client.Need
	title string // its name, or else its id
	words string // what the filter searches, in lower case
}

// loadEntries lists the running sessions: those that need a person first, and then the newest. The one that this runs in is left out.
func loadEntries(ctx context.Context, home registry.Home) ([]switcherEntry, error) {
	statuses, err := client.ListRunning(ctx, home)
	here := os.Getenv("LOCALTERM_SESSION_ID")
	var needy, others []switcherEntry
	var local console
	for _, status := range slices.Backward(statuses) {
		if status.ID == here {
			continue
		}
		entry := switcherEntry{
			listRow: listRow{sessionJSON: local.toSessionJSON(status, share.Addresses{})},
			need:    client.Session{Dir: home.Dir(status.ID)}.Need(status),
			title:   sessionTitle(status.Meta),
		}
		entry.words = strings.ToLower(strings.Join([]string{entry.title, entry.ID, entry.activity(), entry.need.String(), entry.Title, entry.Cwd}, "\n"))
		if entry.needsPerson() {
			needy = append(needy, entry)
		} else {
			others = append(others, entry)
		}
	}
	return append(needy, others...), err
}

func (e *switcherEntry) needsPerson() bool { return e.need.Kind != client.NeedsNothing }

// How well an entry matches the filter, the best first.
const (
	isTheName = iota
	inTheName
	elsewhere
	noMatch
)

func (e *switcherEntry) match(terms []string) int {
	if !containsAll(e.words, terms) {
		return noMatch
	}
	name := strings.ToLower(schema.OrZero(e.Name))
	switch {
	case len(terms) == 0:
		return elsewhere
	case name == strings.Join(terms, " "):
		return isTheName
	case containsAll(name, terms):
		return inTheName
	}
	return elsewhere
}

func containsAll(text string, terms []string) bool {
	return !slices.ContainsFunc(terms, func(term string) bool { return !strings.Contains(text, term) })
}

// A switcherList is the sessions, the filter and the choice. It does no I/O.
type switcherList struct {
	all    []switcherEntry
	filter string
	shown  []*switcherEntry // those that match
	chosen int              // in shown
	top    int              // the first of shown that is on the screen
}

func (l *switcherList) chosenEntry() *switcherEntry {
	if len(l.shown) == 0 {
		return nil
	}
	return l.shown[l.chosen]
}

func (l *switcherList) chosenID() string {
	return cmp.Or(l.chosenEntry(), &switcherEntry{}).ID
}

// replace takes a new list. The choice stays on its session, wherever that has moved.
func (l *switcherList) replace(entries []switcherEntry) {
	id := l.chosenID()
	l.all = entries
	l.applyFilter()
	if at := slices.IndexFunc(l.shown, func(e *switcherEntry) bool { return e.ID == id }); at >= 0 {
		l.chosen = at
	}
	l.move(0)
}

func (l *switcherList) remove(id string) {
	l.replace(slices.DeleteFunc(slices.Clone(l.all), func(e switcherEntry) bool { return e.ID == id }))
}

func (l *switcherList) clearFilter() {
	l.filter = ""
	l.replace(l.all)
}

// setFilter also chooses the best match.
func (l *switcherList) setFilter(filter string) {
	if filter == l.filter || len(filter) > maxFilterBytes {
		return
	}
	l.filter = filter
	l.chosen = 0
	l.applyFilter()
}

func (l *switcherList) applyFilter() {
	terms := strings.Fields(strings.ToLower(l.filter))
	var byMatch [noMatch + 1][]*switcherEntry
	for i := range l.all {
		match := l.all[i].match(terms)
		byMatch[match] = append(byMatch[match], &l.all[i])
	}
	l.shown = slices.Concat(byMatch[:noMatch]...)
}

func (l *switcherList) move(rows int) { l.chosen = max(min(l.chosen+rows, len(l.shown)-1), 0) }

// press acts on a key. page is how many entries the screen holds.
func (l *switcherList) press(key switcherKey, page int) {
	switch key.action {
	case keyText:
		l.setFilter(l.filter + key.text)
	case keyErase:
		_, size := utf8.DecodeLastRuneInString(l.filter)
		l.setFilter(l.filter[:len(l.filter)-size])
	case keyEraseWord:
		isLetter := func(r rune) bool { return !unicode.IsSpace(r) }
		l.setFilter(strings.TrimRightFunc(strings.TrimSpace(l.filter), isLetter))
	case keyEraseAll, keyEscape:
		l.setFilter("")
	case keyUp:
		l.move(-1)
	case keyDown:
		l.move(1)
	case keyPageUp:
		l.move(-page)
	case keyPageDown:
		l.move(page)
	case keyFirst:
		l.move(-len(l.shown))
	case keyLast:
		l.move(len(l.shown))
	}
}

// scrollTo returns the entries that fit so many rows, with the chosen one among them.
func (l *switcherList) scrollTo(rows int) []*switcherEntry {
	l.top = min(l.top, l.chosen, max(len(l.shown)-rows, 0))
	l.top = max(l.top, l.chosen-rows+1)
	return l.shown[l.top:min(l.top+rows, len(l.shown))]
}
