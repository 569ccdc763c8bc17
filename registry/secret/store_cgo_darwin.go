//go:build cgo

package secret

import (
	"errors"

	"github.com/keybase/go-keychain"
)

func keychainItem(name string) keychain.Item {
	item := keychain.NewItem()
	item.SetSecClass(keychain.SecClassGenericPassword)
	item.SetService(serviceOf(name))
	item.SetAccount(keyringAccount)
	return item
}

func askKeychain[T any](call func() (T, error)) (T, error) {
	result, err := withKeyringTimeout(call)
	if errors.Is(err, keychain.ErrorInteractionNotAllowed) {
		err = errors.New(keychainLocked)
	}
	return result, err
}

func (keychainStore) has(name string) (bool, error) {
	return askKeychain(func() (bool, error) {
		accounts, err := keychain.GetGenericPasswordAccounts(serviceOf(name))
		return len(accounts) > 0, err
	})
}

func (keychainStore) get(name string) (string, error) {
	return askKeychain(func() (string, error) {
		value, err := keychain.GetGenericPassword(serviceOf(name), keyringAccount, "", "")
		return string(value), err
	})
}

func (keychainStore) set(name, value string) error {
	_, err := askKeychain(func() (any, error) {
		item := keychainItem(name)
		item.SetData([]byte(value))
		err := keychain.AddItem(item)
		if errors.Is(err, keychain.ErrorDuplicateItem) {
			change := keychain.NewItem()
			change.SetData([]byte(value))
			err = keychain.UpdateItem(keychainItem(name), change)
		}
		return nil, err
	})
	return err
}

func (keychainStore) remove(name string) error {
	_, err := askKeychain(func() (any, error) { return nil, keychain.DeleteItem(keychainItem(name)) })
	if errors.Is(err, keychain.ErrorItemNotFound) {
		return nil
	}
	return err
}
