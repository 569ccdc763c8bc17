//go:build !darwin

package secret

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/keybase/dbus"
	"github.com/keybase/go-keychain/secretservice"
)

// serviceStore keeps values in the default collection of the freedesktop Secret Service.
type serviceStore struct{}

func systemKeyring() store { return serviceStore{} }

// absentError means that there is no keyring to talk to, as opposed to one that fails.
type absentError string

func (e absentError) Error() string {
	return "the Secret Service is not available: " + string(e) + " (use a login that has it, or set " + storeVariable + "=file for a separate store)"
}

func hasKeyring() (bool, error) {
	_, err := withKeyringTimeout(openCollection)
	if _, absent := errors.AsType[absentError](err); absent {
		return false, nil
	}
	return err == nil, err
}

// bus is this process's one connection, since the library cannot close any.
var bus struct {
	sync.Mutex
	service *secretservice.SecretService
}

func isConnected(service *secretservice.SecretService) bool {
	ping := service.ServiceObj().Call("org.freedesktop.DBus.Peer.Ping", dbus.FlagNoAutoStart)
	return !errors.Is(ping.Err, dbus.ErrClosed)
}

func connect() (*secretservice.SecretService, error) {
	const variable = "DBUS_SESSION_BUS_ADDRESS"
	bus.Lock()
	defer bus.Unlock()
	if bus.service != nil && isConnected(bus.service) {
		return bus.service, nil
	}
	// With no address, the library would launch a bus.
	if address := os.Getenv(variable); address == "" || address == "autolaunch:" {
		socket := filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "bus")
		if _, err := os.Stat(socket); err != nil || !filepath.IsAbs(socket) {
			return nil, absentError("this login has no session bus")
		}
		if err := os.Setenv(variable, "unix:path="+dbus.EscapeBusAddressValue(socket)); err != nil {
			return nil, err
		}
	}
	service, err := secretservice.NewService()
	if err != nil {
		return nil, absentError(err.Error())
	}
	bus.service = service
	return service, nil
}

type collection struct {
	*secretservice.SecretService
	path dbus.ObjectPath
}

func openCollection() (c collection, err error) {
	c.SecretService, err = connect()
	if err != nil {
		return c, err
	}
	err = c.ServiceObj().Call("org.freedesktop.Secret.Service.ReadAlias", 0, "default").Store(&c.path)
	if failure, ok := errors.AsType[dbus.Error](err); ok && failure.Name == "org.freedesktop.DBus.Error.ServiceUnknown" {
		return c, absentError("nothing on the session bus provides it")
	} else if err != nil {
		return c, fmt.Errorf("ask the Secret Service for its keyring: %w", err)
	}
	if c.path == "/" {
		return c, absentError("it has no default keyring")
	}
	return c, nil
}

// item is the place of one secret in an unlocked collection.
type item struct {
	collection
	attributes secretservice.Attributes
	found      []dbus.ObjectPath
	session    *secretservice.Session
}

// withItem never asks to unlock: nobody may be there to answer the dialog.
func withItem[T any](name string, work func(item) (T, error)) (T, error) {
	return withKeyringTimeout(func() (none T, err error) {
		it := item{attributes: secretservice.Attributes{"service": serviceOf(name), "account": keyringAccount}}
		it.collection, err = openCollection()
		if err != nil {
			return none, err
		}
		locked, err := it.Obj(it.path).GetProperty("org.freedesktop.Secret.Collection.Locked")
		if err != nil {
			return none, fmt.Errorf("ask the Secret Service about its keyring: %w", err)
		}
		if locked.Value() == true {
			return none, errors.New("the keyring is locked: unlock it, then try again")
		}
		it.found, err = it.SearchCollection(it.path, it.attributes)
		if err != nil {
			return none, err
		}
		// The library's encrypted mode misreads about one value in 256.
		it.session, err = it.OpenSession(secretservice.AuthenticationInsecurePlain)
		if err != nil {
			return none, err
		}
		defer it.CloseSession(it.session)
		return work(it)
	})
}

func (serviceStore) kind() Kind { return SecretService }

func (serviceStore) has(name string) (bool, error) {
	return withItem(name, func(it item) (bool, error) { return len(it.found) > 0, nil })
}

func (serviceStore) get(name string) (string, error) {
	return withItem(name, func(it item) (string, error) {
		if len(it.found) == 0 {
			return "", nil
		}
		value, err := it.GetSecret(it.found[0], *it.session)
		return string(value), err
	})
}

func (serviceStore) set(name, value string) error {
	_, err := withItem(name, func(it item) (dbus.ObjectPath, error) {
		secret, err := it.session.NewSecret([]byte(value))
		if err != nil {
			return "", err
		}
		return it.CreateItem(it.path, secretservice.NewSecretProperties(serviceOf(name), it.attributes), secret, secretservice.ReplaceBehaviorReplace)
	})
	return err
}

func (serviceStore) remove(name string) error {
	_, err := withItem(name, func(it item) (_ any, err error) {
		for _, path := range it.found {
			err = errors.Join(err, it.DeleteItem(path))
		}
		return nil, err
	})
	return err
}
