package secret

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

// Kind names a store.
type Kind string

// The stores.
const (
	File          Kind = "file"
	Keychain      Kind = "keychain"
	SecretService Kind = "secret-service"
)

// A store holds values by their secrets' names. A missing value is "", not an error.
type store interface {
	kind() Kind
	has(name string) (bool, error)
	get(name string) (string, error)
	set(name, value string) error // a failure keeps the old value
	remove(name string) error
}

const (
	storeVariable = "LOCALTERM_SECRET_STORE"
	choiceFile    = "secret-store.json"
	choiceVersion = 1
	// A keyring's item has this account, and a service that serviceOf names.
	keyringAccount = "localterm"
	keyringTimeout = 10 * time.Second
)

func serviceOf(name string) string { return "localterm:" + name }

type choice struct {
	atomicfile.Versioned
	Store Kind `json:"store"`
}

func (v Vault) choiceStore() registry.Store[choice] {
	return checkedStore(v.home.Path(choiceFile), choiceVersion, func(record choice) error {
		system := systemKeyring().kind()
		if record.Store != File && record.Store != system {
			return fmt.Errorf("its store is %q, and this system has %q and %q", record.Store, system, File)
		}
		return nil
	})
}

// chosen is the store that the first value went to, or "".
func (v Vault) chosen() (Kind, error) {
	record, err := v.choiceStore().Read()
	return record.Store, err
}

// store is the one that the environment names, else the recorded one, else the best that is there.
func (v Vault) store() (store, error) {
	file, keyring := fileStore(v), systemKeyring()
	switch forced := Kind(os.Getenv(storeVariable)); forced {
	case File:
		return file, nil
	case Keychain, keyring.kind():
		return keyring, nil
	case "":
	default:
		return nil, refuse(CodeBackend, "%s is %q: make it file or keychain, or unset it", storeVariable, forced)
	}
	kind, err := v.chosen()
	if err != nil {
		return nil, err
	}
	if kind == "" {
		present, err := hasKeyring()
		if err != nil {
			return nil, backendError(err)
		}
		if !present {
			return file, nil
		}
	}
	if kind == File {
		return file, nil
	}
	return keyring, nil
}

// put stores a value. The first one records its store, so that every later login looks there.
func (v Vault) put(name, value string) error {
	recorded, unreadable := v.chosen()
	values, err := v.store()
	if err := cmp.Or(err, unreadable); err != nil {
		return err
	}
	if recorded != "" {
		return backendError(values.set(name, value))
	}
	file := v.choiceStore()
	if err := file.Write(choice{Store: values.kind()}); err != nil {
		return err
	}
	if err := values.set(name, value); err != nil {
		return errors.Join(backendError(err), os.Remove(file.Path))
	}
	return nil
}

func backendError(err error) error {
	if err == nil {
		return nil
	}
	return refuse(CodeBackend, "%v", err)
}

// withKeyringTimeout gives up on a keyring that does not answer. Its libraries take no deadline.
func withKeyringTimeout[T any](call func() (T, error)) (result T, err error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := call()
		done <- outcome{result, err}
	}()
	select {
	case answer := <-done:
		return answer.result, answer.err
	case <-time.After(keyringTimeout):
		return result, fmt.Errorf("the keyring did not answer in %v: it may be locked, or waiting on a dialog", keyringTimeout)
	}
}
