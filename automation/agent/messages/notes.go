// Package messages is what agents share with each other: notes, snippets, and questions with their answers.
// All of it is on disk, so it outlasts the supervisor and its authors.
package messages

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"localterm/registry"
	"localterm/registry/schema"
)

const (
	// MaxTextBytes limits a note, a snippet, a question and an answer.
	MaxTextBytes = 16 << 10
	// GlobalScope is the scope that everybody reads by default.
	GlobalScope = "global"

	notesPerScope = 50
	maxScopes     = 20_000
)

// ErrRefused marks what the caller has got wrong.
var ErrRefused = errors.New("refused")

// Refuse makes an ErrRefused.
func Refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrRefused, fmt.Sprintf(format, args...))
}

// CheckText refuses text that is blank or too long.
func CheckText(text string) error {
	if strings.TrimSpace(text) == "" {
		return Refuse("the text is blank")
	}
	if len(text) > MaxTextBytes {
		return Refuse("the text is too long, and the limit is %d bytes: name a file instead", MaxTextBytes)
	}
	return nil
}

// Note is a text that an agent leaves for the others.
type Note struct {
	Author string   `json:"author"`
	Scope  string   `json:"scope"`
	Tags   []string `json:"tags"`
	TS     int64    `json:"ts"`
	Text   string   `json:"text"`
	Seq    int64    `json:"seq"` // within its scope
}

// Notes is those of one state folder.
type Notes struct{ Home registry.Home }

// file has one scope's notes, oldest first. A scope is any text, so its hash names the file.
func (n Notes) file(scope string) registry.File[[]Note] {
	sum := sha256.Sum256([]byte(scope))
	return registry.File[[]Note]{Path: n.Home.Path("notes", fmt.Sprintf("%x.json", sum[:16])), Version: 1}
}

// Post adds a note, and says how many old ones have made way for it.
func (n Notes) Post(note Note) (posted Note, pruned int, err error) {
	if err := CheckText(note.Text); err != nil {
		return note, 0, err
	}
	err = n.file(note.Scope).Update(func(notes *[]Note) error {
		note.Tags = schema.OrEmpty(note.Tags)
		note.TS = time.Now().UnixMilli()
		note.Seq = 1
		if count := len(*notes); count > 0 {
			note.Seq = (*notes)[count-1].Seq + 1
		} else if scopes, _ := os.ReadDir(n.Home.Path("notes")); len(scopes) > maxScopes {
			return Refuse("there are %d scopes, which is the limit: use one of them", maxScopes)
		}
		pruned = max(len(*notes)+1-notesPerScope, 0)
		*notes = append((*notes)[pruned:], note)
		return nil
	})
	return note, pruned, err
}

// Read gives the notes of these scopes, newest first: those from since on that have any of the tags, if some are given.
func (n Notes) Read(scopes, tags []string, since int64) ([]Note, error) {
	found := []Note{}
	for _, scope := range slices.Compact(slices.Clone(scopes)) {
		notes, err := n.file(scope).Read()
		if err != nil {
			return nil, err
		}
		for _, note := range slices.Backward(notes) {
			hasTag := slices.ContainsFunc(note.Tags, func(tag string) bool { return slices.Contains(tags, tag) })
			if note.TS >= since && (len(tags) == 0 || hasTag) {
				found = append(found, note)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Note) int { return cmp.Compare(b.TS, a.TS) })
	return found, nil
}
