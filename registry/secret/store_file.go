package secret

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"filippo.io/age"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

const (
	valuesFile    = "secrets.age"
	valuesVersion = 1
	keyFile       = "secrets.key"
)

// fileStore encrypts the values to a key that lies beside them.
type fileStore struct{ home registry.Home }

type valuesRecord struct {
	atomicfile.Versioned
	Values map[string]string `json:"values"`
}

func (fileStore) kind() Kind { return File }

func (s fileStore) has(name string) (bool, error) {
	value, err := s.get(name)
	return value != "", err
}

func (s fileStore) get(name string) (string, error) {
	values, err := s.load()
	return values[name], err
}

func (s fileStore) set(name, value string) error {
	return s.update(func(values map[string]string) { values[name] = value })
}

func (s fileStore) remove(name string) error {
	return s.update(func(values map[string]string) { delete(values, name) })
}

func (s fileStore) key() (*age.X25519Identity, error) { return readKey(s.home.Path(keyFile)) }

func readKey(path string) (*age.X25519Identity, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := age.ParseX25519Identity(strings.TrimSpace(string(text)))
	if err != nil {
		return nil, fmt.Errorf("%s is not an age key", path)
	}
	return key, nil
}

func (s fileStore) load() (map[string]string, error) {
	path := s.home.Path(valuesFile)
	sealed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]string{}, nil
	} else if err != nil {
		return nil, err
	}
	var plain []byte
	key, err := s.key()
	if err == nil {
		plain, err = unseal(bytes.NewReader(sealed), key)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot decrypt %s: %w (restore it and %s, or move both away to start anew)", path, err, keyFile)
	}
	var record valuesRecord
	if json.Unmarshal(plain, &record) != nil || record.Version != valuesVersion || record.Values == nil {
		return nil, fmt.Errorf("%s is not of format version %d: upgrade localterm", path, valuesVersion)
	}
	return record.Values, nil
}

func (s fileStore) update(edit func(map[string]string)) error {
	values, err := s.load()
	if err != nil {
		return err
	}
	edit(values)
	key, err := s.key()
	if errors.Is(err, fs.ErrNotExist) {
		key, err = age.GenerateX25519Identity()
		if err == nil {
			err = atomicfile.Replace(s.home.Path(keyFile), []byte(key.String()+"\n"))
		}
	}
	if err != nil {
		return err
	}
	var sealed bytes.Buffer
	if err := seal(&sealed, key.Recipient(), valuesRecord{atomicfile.Versioned{Version: valuesVersion}, values}); err != nil {
		return err
	}
	return atomicfile.Replace(s.home.Path(valuesFile), sealed.Bytes())
}

// seal writes record as encrypted JSON.
func seal(out io.Writer, recipient age.Recipient, record any) error {
	plain, err := age.Encrypt(out, recipient)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(plain).Encode(record), plain.Close())
}

func unseal(sealed io.Reader, key age.Identity) ([]byte, error) {
	plain, err := age.Decrypt(sealed, key)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(plain)
}
