// Package atomicfile reads and replaces versioned JSON files, so that no reader finds half a record.
package atomicfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"localterm/registry/plaintext"
)

const draftSuffix = ".draft"

// IsDraft says whether name is that of a file which Replace is writing, or was when its process died.
func IsDraft(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, draftSuffix)
}

// Replace writes data beside path, syncs it and renames it into place. The file's mode is 0600.
func Replace(path string, data []byte) error {
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*"+draftSuffix)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	_, err = temp.Write(data)
	if err == nil {
		err = temp.Sync()
	}
	err = errors.Join(err, temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		os.Remove(temp.Name())
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// WriteJSON replaces path with value as indented JSON.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return Replace(path, append(data, '\n'))
}

// Versioned is embedded in every stored record.
type Versioned struct {
	Version int `json:"version"`
}

// FormatVersion is the version that the record was written with.
func (v Versioned) FormatVersion() int { return v.Version }

// SetFormatVersion is called before the record is written.
func (v *Versioned) SetFormatVersion(version int) { v.Version = version }

// A Record is a struct that embeds Versioned.
type Record interface{ FormatVersion() int }

// ReadJSON fills record from path. A file of a version above newest is an error, so that
// callers never overwrite what a later release wrote.
func ReadJSON(path string, record Record, newest int) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	err = json.Unmarshal(plaintext.Decode(data), record)
	if version := record.FormatVersion(); version > newest {
		return fmt.Errorf("%s has format version %d, and this localterm reads up to %d: upgrade localterm", path, version, newest)
	}
	if err != nil {
		return fmt.Errorf("%s is not readable: %w", path, err)
	}
	return nil
}
