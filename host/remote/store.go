package remote

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"localterm/registry"
)

const maxNameBytes = 64

// ErrNoRemote means that no remote has the name.
var ErrNoRemote = errors.New("no such remote")

// Remote is another machine.
type Remote struct {
	Name    string   `json:"name"`
	Command []string `json:"command"`       // the transport
	Bin     string   `json:"bin,omitempty"` // localterm's path there, if it is not on the PATH
}

func (r Remote) bin() string { return cmp.Or(r.Bin, "localterm") }

// Argv is the whole command that reaches it.
func (r Remote) Argv() []string { return append(slices.Clone(r.Command), r.bin(), Verb) }

func (r Remote) check() error {
	switch {
	case r.Name == "" || len(r.Name) > maxNameBytes || r.Name[0] == '-' || !consistsOf(r.Name, "._-@"):
		return fmt.Errorf("%.80q cannot name a remote: use up to %d letters, digits and . _ - @, and no dash first", r.Name, maxNameBytes)
	case strings.HasPrefix(r.Bin, "-") || !consistsOf(r.Bin, "._-@/~+:,"):
		// ssh hands it to a shell and kubectl does not, so no quoting would suit both.
		return fmt.Errorf("the path %q has a character that a remote shell would act on: give that of a link to the binary", r.Bin)
	case len(r.Command) == 0 || !utf8.ValidString(strings.Join(r.Command, " ")):
		return errors.New("the transport must be a command in UTF-8")
	}
	return nil
}

func consistsOf(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}

// Store is the remotes of a state folder.
type Store struct{ Home registry.Home }

func (s Store) file() registry.File[[]Remote] {
	return registry.File[[]Remote]{Path: s.Home.Path("remotes.json"), Version: 1}
}

// List returns them in the order that they were added.
func (s Store) List() ([]Remote, error) { return s.file().Read() }

// Get finds one by its name.
func (s Store) Get(name string) (Remote, error) {
	remotes, err := s.List()
	if err != nil {
		return Remote{}, err
	}
	i, err := index(remotes, name)
	if err != nil {
		return Remote{}, err
	}
	return remotes[i], remotes[i].check() // the file may have been edited
}

// Add stores a remote under a name that is free, and returns it as stored.
func (s Store) Add(r Remote) (Remote, error) {
	if err := r.check(); err != nil {
		return r, err
	}
	if _, err := exec.LookPath(r.Command[0]); err != nil {
		return r, fmt.Errorf("the transport cannot be run: %w", err)
	}
	if strings.Contains(r.Command[0], "/") { // it will be run from other directories
		program, err := filepath.Abs(r.Command[0])
		if err != nil {
			return r, err
		}
		r.Command = append([]string{program}, r.Command[1:]...)
	}
	return r, s.file().Update(func(remotes *[]Remote) error {
		if _, err := index(*remotes, r.Name); err == nil {
			return fmt.Errorf("there is a remote %q already: choose another name, or `localterm remote rm %s`", r.Name, r.Name)
		}
		*remotes = append(*remotes, r)
		return nil
	})
}

// Remove forgets a remote.
func (s Store) Remove(name string) error {
	return s.file().Update(func(remotes *[]Remote) error {
		i, err := index(*remotes, name)
		if err == nil {
			*remotes = slices.Delete(*remotes, i, i+1)
		}
		return err
	})
}

func index(remotes []Remote, name string) (int, error) {
	i := slices.IndexFunc(remotes, func(r Remote) bool { return r.Name == name })
	if i < 0 {
		return i, fmt.Errorf("%w: %q (see `localterm remote ls`)", ErrNoRemote, name)
	}
	return i, nil
}
