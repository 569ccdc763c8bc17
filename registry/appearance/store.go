// Package appearance keeps the owner's themes and fonts, in themes.json and fonts.json.
package appearance

import (
	"errors"
	"fmt"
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

func fileOf[T atomicfile.Record](s Store, name string) registry.Store[T] {
	return registry.Store[T]{Path: s.Home.Path(name), Version: formatVersion, Lock: "appearance.lock"}
}

// update is file.Update, with advice on a file that cannot be read.
func update[T atomicfile.Record](s Store, file registry.Store[T], edit func(*T) error) error {
	if err := s.Home.Create(); err != nil {
		return err
	}
	err := file.Update(edit)
	if errors.As(err, &registry.ReadError{}) {
		return fmt.Errorf("%w (nothing was changed: repair or remove the file)", err)
	}
	return err
}

// oneLine makes text one line of at most limit UTF-16 units, which is how the API counts.
func oneLine(text string, limit int) string {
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
