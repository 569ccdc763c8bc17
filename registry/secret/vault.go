// Package secret keeps values in the system's keyring or an encrypted file, and gives them to the programs that are set up to get them.
package secret

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"localterm/registry"
)

// Vault is the secrets of one state folder.
type Vault struct{ home registry.Home }

// Open does no I/O.
func Open(home registry.Home) Vault { return Vault{home} }

// Secret describes a secret without its value.
type Secret struct {
	Name     string `json:"name"`
	EnvVar   string `json:"envVar"`
	HasValue bool   `json:"hasValue"`
}

func notFound(name string) error {
	return refuse(CodeNotFound, "there is no secret named %.80q (see `localterm secret list`)", name)
}

// Names lists the secrets, oldest first. It touches no store.
func (v Vault) Names() ([]string, error) {
	entries, err := v.entries()
	if err != nil {
		return nil, err
	}
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name
	}
	return names, nil
}

// List describes the secrets, oldest first, and names the store of their values.
func (v Vault) List() (secrets []Secret, kind Kind, err error) {
	entries, err := v.entries()
	if err != nil {
		return nil, "", err
	}
	values, err := v.store()
	if err != nil {
		return nil, "", err
	}
	secrets = make([]Secret, len(entries))
	for i, e := range entries {
		secrets[i] = Secret{Name: e.Name, EnvVar: e.EnvVar}
		secrets[i].HasValue, err = values.has(e.Name)
		if err != nil {
			return nil, "", backendError(err)
		}
	}
	return secrets, values.kind(), nil
}

// Describe is one item of List.
func (v Vault) Describe(name string) (Secret, error) {
	secrets, _, err := v.List()
	if i := slices.IndexFunc(secrets, func(s Secret) bool { return s.Name == name }); i >= 0 {
		return secrets[i], nil
	}
	return Secret{}, cmp.Or(err, notFound(name))
}

// Value reads a value straight from the store.
func (v Vault) Value(name string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	values, err := v.store()
	if err != nil {
		return "", err
	}
	value, err := values.get(name)
	if err == nil && value == "" {
		return "", refuse(CodeNotFound, "the %s store has no value for %q (see `localterm secret list`)", values.kind(), name)
	}
	return value, backendError(err)
}

// Env is VAR=value for exactly these secrets, in order, so that of two with one variable the later wins.
// Unknown names and missing values are skipped. With no names it touches nothing.
func (v Vault) Env(names []string) (env []string, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	entries, err := v.entries()
	if err != nil {
		return nil, err
	}
	var wanted []entry
	for _, name := range names {
		if i := entryIndex(entries, name); i >= 0 {
			wanted = append(wanted, entries[i])
		}
	}
	found, err := v.withValues(wanted)
	for _, secret := range found {
		env = append(env, secret.EnvVar+"="+secret.Value)
	}
	return env, err
}

type secretValue struct {
	Name   string `json:"name"`
	EnvVar string `json:"envVar"`
	Value  string `json:"value"`
}

// withValues reads the entries' values, and leaves out those that have none.
func (v Vault) withValues(entries []entry) (found []secretValue, err error) {
	if len(entries) == 0 {
		return nil, nil
	}
	values, err := v.store()
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		value, err := values.get(e.Name)
		if err != nil {
			return nil, backendError(err)
		}
		if value != "" {
			found = append(found, secretValue{e.Name, e.EnvVar, value})
		}
	}
	return found, nil
}

// Set creates or changes a secret. A nil value keeps the stored one. A failure leaves the secret as it was.
func (v Vault) Set(name, envVar string, value *string) (created bool, err error) {
	envVar = strings.TrimSpace(envVar)
	err = cmp.Or(CheckName(name), CheckEnvVar(envVar))
	if err == nil && value != nil {
		err = checkValue(*value)
	}
	if err != nil {
		return false, err
	}
	err = v.change(func(p policy) error {
		changed := slices.Clone(p.entries)
		i := entryIndex(p.entries, name)
		created = i < 0
		switch {
		case !created:
			changed[i].EnvVar = envVar
		case len(changed) >= maxSecrets:
			return refuse(CodeCapacity, "there are %d secrets already, which is the limit", maxSecrets)
		case value == nil:
			return refuse(CodeValueRequired, "%q is a new secret, so it needs a value", name)
		default:
			changed = append(changed, entry{Name: name, EnvVar: envVar})
		}
		// The file goes first, since it is the one that can be put back.
		if err := v.saveEntries(changed); err != nil {
			return err
		}
		if value == nil {
			return nil
		}
		if err := v.put(name, *value); err != nil {
			return errors.Join(err, v.saveEntries(p.entries))
		}
		return nil
	})
	return created, err
}

// Delete removes a secret, its value, and its name from every process.
func (v Vault) Delete(name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	return v.change(func(p policy) error {
		i := entryIndex(p.entries, name)
		if i < 0 {
			return notFound(name)
		}
		values, err := v.store()
		if err != nil {
			return err
		}
		if err := values.remove(name); err != nil {
			return backendError(err)
		}
		for j, process := range p.processes {
			p.processes[j].RequestedSecrets = slices.DeleteFunc(process.RequestedSecrets, func(n string) bool { return n == name })
		}
		if err := v.saveProcesses(p.processes); err != nil {
			return err
		}
		return v.saveEntries(slices.Delete(p.entries, i, i+1))
	})
}
