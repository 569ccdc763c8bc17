// Package appearance keeps the owner's themes and fonts, in themes.json and fonts.json.
package appearance

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf16"

	"localterm/registry"
	"localterm/registry/atomicfile"
	"localterm/registry/plaintext"
)

const formatVersion = 1

// The refusals that callers tell apart.
var (
	ErrUnknown      = errors.New("there is no such")
	ErrFull         = errors.New("there is no room for another theme")
	ErrInvalidTheme = errors.New("not a theme")
)

// Store is the appearance of one home. It holds nothing: each call reads the files.
type Store struct{ Home registry.Home }

// read fills record from a file, which need not exist.
func (s Store) read(name string, record interface{ FormatVersion() int }) (found bool, err error) {
	err = atomicfile.ReadJSON(s.Home.Path(name), record, formatVersion)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// update loads a state, changes it and saves it, all under the lock. A file that cannot be read is left as it is.
func update[State any](s Store, load func() (State, error), change func(*State) error, save func(State) error) (state State, err error) {
	if err := s.Home.Create(); err != nil {
		return state, err
	}
	err = registry.WithLock(s.Home.Path("appearance.lock"), func() error {
		state, err = load()
		if err != nil {
			return fmt.Errorf("%w (nothing was changed: repair or remove the file)", err)
		}
		if err := change(&state); errors.Is(err, errSettled) {
			return nil
		} else if err != nil {
			return err
		}
		return save(state)
	})
	return state, err
}

// errSettled ends a migration that comes too late, with no change and no error.
var errSettled = errors.New("already initialized")

// label makes text one line of at most limit UTF-16 units, which is how the API counts.
func label(text string, limit int) string {
	text = strings.Join(strings.FieldsFunc(plaintext.Repair(text), unicode.IsControl), " ")
	text = strings.TrimSpace(text)
	for i, char := range text {
		limit -= utf16.RuneLen(char)
		if limit < 0 {
			return strings.TrimSpace(text[:i])
		}
	}
	return text
}
