package messages

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/xrash/smetrics"

	"localterm/registry"
	"localterm/registry/plaintext"
)

const (
	// RepositoryFile holds a repository's own snippets, as one JSON object of keys and texts.
	RepositoryFile = ".localterm/snippets.json"

	maxSnippets    = 1000
	maxKeyBytes    = 64
	recentSnippets = 10
)

// Snippet is a text for an agent, in which {{name}} stands for a value.
type Snippet struct {
	Key    string `json:"key"`
	Text   string `json:"text"`
	Source string `json:"source"` // built-in, user or repository, of which the later outranks the earlier
}

// Usage is what one workspace has been sent.
type Usage struct {
	Recent []string `json:"recent"` // keys, newest first
	Count  int      `json:"count"`
}

// Snippets is those of one state folder.
type Snippets struct{ Home registry.Home }

func (s Snippets) own() registry.File[map[string]string] {
	return registry.File[map[string]string]{Path: s.Home.Path("snippets.json"), Version: 1}
}

func (s Snippets) usage() registry.File[map[string]Usage] {
	return registry.File[map[string]Usage]{Path: s.Home.Path("snippet-usage.json"), Version: 1}
}

func builtInSnippets() map[string]string {
	return map[string]string{
		"status": "Say in three lines what you have done, what you are doing, and what stands in your way.",
		"review": "Review your uncommitted changes as a stranger would, and fix what you find.",
		"test":   "Run the tests, and fix what fails.",
		"rebase": "Rebase your branch on {{base}}, resolve any conflicts, and run the tests.",
	}
}

// List is the snippets that apply in dir, sorted by key.
func (s Snippets) List(dir string) ([]Snippet, error) {
	own, err := s.own().Read()
	ofRepository, repositoryError := s.ofRepository(dir)
	byKey := map[string]Snippet{}
	add := func(source string, texts map[string]string) {
		for key, text := range texts {
			byKey[key] = Snippet{Key: key, Text: text, Source: source}
		}
	}
	add("built-in", builtInSnippets())
	add("user", own)
	add("repository", ofRepository)
	sorted := slices.SortedFunc(maps.Values(byKey), func(a, b Snippet) int { return cmp.Compare(a.Key, b.Key) })
	return sorted, cmp.Or(err, repositoryError)
}

// repositoryRoot is the top of the git checkout that holds dir, or dir if none does.
func repositoryRoot(dir string) string {
	dir, _ = filepath.Abs(dir)
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return dir
}

func (s Snippets) ofRepository(dir string) (snippets map[string]string, err error) {
	path := filepath.Join(repositoryRoot(dir), RepositoryFile)
	if home, _ := os.UserHomeDir(); path == s.own().Path || path == filepath.Join(home, RepositoryFile) {
		return nil, nil // that is the user's own file
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a FIFO
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSnippets*MaxTextBytes))
	if err == nil {
		err = json.Unmarshal(plaintext.Decode(data), &snippets)
	}
	if err != nil {
		return nil, fmt.Errorf("%s must be a JSON object of keys and texts: %w", path, err)
	}
	return snippets, nil
}

// Set adds or replaces one of the user's snippets.
func (s Snippets) Set(key, text string) error {
	if len(key) > maxKeyBytes || !regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`).MatchString(key) {
		return Refuse("the key %.100q must be up to %d letters, digits, '.', '_' and '-'", key, maxKeyBytes)
	}
	if err := CheckText(text); err != nil {
		return err
	}
	return s.own().Update(func(own *map[string]string) error {
		if *own == nil {
			*own = map[string]string{}
		}
		(*own)[key] = text
		if len(*own) > maxSnippets {
			return Refuse("there are %d snippets, which is the limit", maxSnippets)
		}
		return nil
	})
}

// Remove deletes one of the user's snippets.
func (s Snippets) Remove(key string) error {
	return s.own().Update(func(own *map[string]string) error {
		if _, ok := (*own)[key]; !ok {
			return Refuse("you have no snippet %.100q of your own (see `localterm snippet ls`)", key)
		}
		delete(*own, key)
		return nil
	})
}

// Render is a snippet's text for a target in dir. A placeholder without a value stays as it is written.
func (s Snippets) Render(dir, key string, values map[string]string) (string, error) {
	all, err := s.List(dir)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(all, func(s Snippet) bool { return s.Key == key }); i >= 0 {
		return fill(all[i].Text, values)
	}
	distance := func(s Snippet) int { return smetrics.WagnerFischer(key[:min(len(key), maxKeyBytes)], s.Key, 1, 1, 1) }
	slices.SortStableFunc(all, func(a, b Snippet) int { return distance(a) - distance(b) })
	return "", Refuse("there is no snippet %.100q; the nearest are %s, %s and %s", key, all[0].Key, all[1].Key, all[2].Key)
}

// fill stops at the limit, since one long value in many placeholders would take gigabytes.
func fill(text string, values map[string]string) (string, error) {
	added := 0
	text = regexp.MustCompile(`\{\{[^{}]+\}\}`).ReplaceAllStringFunc(text, func(placeholder string) string {
		value, ok := values[strings.Trim(placeholder, "{} ")]
		added += len(value)
		if !ok || added > MaxTextBytes {
			return placeholder
		}
		return value
	})
	if added > MaxTextBytes {
		return "", Refuse("the values add %d bytes, and the limit is %d: name a file instead", added, MaxTextBytes)
	}
	return text, CheckText(text)
}

// Usages is what each workspace has been sent, by its key.
func (s Snippets) Usages() (map[string]Usage, error) { return s.usage().Read() }

// Used notes that a workspace was sent a snippet.
func (s Snippets) Used(workspace, key string) (usage Usage, err error) {
	err = s.usage().Update(func(all *map[string]Usage) error {
		if *all == nil {
			*all = map[string]Usage{}
		}
		before := (*all)[workspace]
		recent := append([]string{key}, slices.DeleteFunc(before.Recent, func(other string) bool { return other == key })...)
		usage = Usage{recent[:min(len(recent), recentSnippets)], before.Count + 1}
		(*all)[workspace] = usage
		return nil
	})
	return usage, err
}
