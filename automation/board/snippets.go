package board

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

// List is the snippets that hold in dir, by key.
func (s Snippets) List(dir string) ([]Snippet, error) {
	own, err := s.own().Read()
	ofRepository, repositoryError := readRepositorySnippets(dir)
	byKey := map[string]Snippet{}
	for i, layer := range []map[string]string{builtInSnippets(), own, ofRepository} {
		for key, text := range layer {
			byKey[key] = Snippet{key, text, []string{"built-in", "user", "repository"}[i]}
		}
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b Snippet) int { return cmp.Compare(a.Key, b.Key) }), cmp.Or(err, repositoryError)
}

func readRepositorySnippets(dir string) (snippets map[string]string, err error) {
	file, err := os.OpenFile(filepath.Join(dir, RepositoryFile), os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a FIFO
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSnippets*MaxTextBytes))
	if err == nil {
		err = json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &snippets)
	}
	if home, _ := os.UserHomeDir(); err != nil && filepath.Clean(dir) != home { // there, that path is the user's own file
		return nil, fmt.Errorf("%s must be a JSON object of keys and texts: %w", file.Name(), err)
	}
	if err != nil {
		return nil, nil
	}
	return snippets, nil
}

// Set adds or replaces one of the user's snippets.
func (s Snippets) Set(key, text string) error {
	if len(key) > maxKeyBytes || !regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`).MatchString(key) {
		return refuse("the key %.100q must be up to %d letters, digits, '.', '_' and '-'", key, maxKeyBytes)
	}
	if err := CheckText(text); err != nil {
		return err
	}
	return s.own().Update(func(own *map[string]string) error {
		if *own == nil {
			*own = map[string]string{}
		}
		if (*own)[key] = text; len(*own) > maxSnippets {
			return refuse("there are %d snippets, which is the limit", maxSnippets)
		}
		return nil
	})
}

// Remove deletes one of the user's snippets.
func (s Snippets) Remove(key string) error {
	return s.own().Update(func(own *map[string]string) error {
		if _, ok := (*own)[key]; !ok {
			return refuse("you have no snippet %.100q of your own (see `localterm snippet ls`)", key)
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
		return regexp.MustCompile(`\{\{[^{}]+\}\}`).ReplaceAllStringFunc(all[i].Text, func(placeholder string) string {
			if value, ok := values[strings.Trim(placeholder, "{} ")]; ok {
				return value
			}
			return placeholder
		}), nil
	}
	distance := func(s Snippet) int { return smetrics.WagnerFischer(key[:min(len(key), maxKeyBytes)], s.Key, 1, 1, 1) }
	slices.SortStableFunc(all, func(a, b Snippet) int { return distance(a) - distance(b) })
	return "", refuse("there is no snippet %.100q; the nearest are %s, %s and %s", key, all[0].Key, all[1].Key, all[2].Key)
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
