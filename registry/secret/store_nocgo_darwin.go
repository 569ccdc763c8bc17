//go:build !cgo

package secret

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// security runs one command of Apple's tool on a secret's item. Its output may hold the value, so no error quotes it.
func security(stdin string, args ...string) (output string, found bool, err error) {
	const notFound, noInteraction = 44, 36
	command := exec.Command("/usr/bin/security", args...)
	command.Stdin = strings.NewReader(stdin)
	out, err := withKeyringTimeout(command.CombinedOutput)
	switch exit, _ := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return string(out), true, nil
	case exit != nil && exit.ExitCode() == notFound:
		return "", false, nil
	case exit != nil && exit.ExitCode() == noInteraction:
		return "", false, errors.New(keychainLocked)
	}
	return "", false, fmt.Errorf("/usr/bin/security %s: %w", args[0], err)
}

func (keychainStore) has(name string) (bool, error) {
	_, found, err := security("", "find-generic-password", "-a", keyringAccount, "-s", serviceOf(name))
	return found, err
}

// get uses -g, since what -w prints does not say whether it is text or hex.
func (keychainStore) get(name string) (string, error) {
	output, _, err := security("", "find-generic-password", "-a", keyringAccount, "-s", serviceOf(name), "-g")
	for line := range strings.SplitSeq(output, "\n") {
		if rest, ok := strings.CutPrefix(line, "password: 0x"); ok {
			encoded, _, _ := strings.Cut(rest, " ")
			value, err := hex.DecodeString(encoded)
			return string(value), err
		} else if rest, ok := strings.CutPrefix(line, `password: "`); ok {
			return strings.TrimSuffix(rest, `"`), nil
		}
	}
	return "", err
}

// set gives the command on standard input, where ps cannot see the value.
func (s keychainStore) set(name, value string) error {
	const longest = 1950 // in hex, and with the rest of the command, it fills the tool's line of 4096 bytes
	if len(value) > longest {
		return fmt.Errorf("a build without cgo stores at most %d bytes in the Keychain: build with cgo, or set %s=file", longest, storeVariable)
	}
	if _, _, err := security(fmt.Sprintf("add-generic-password -U -a %s -s %s -X %x\n", keyringAccount, serviceOf(name), value), "-i"); err != nil {
		return err
	}
	stored, err := s.get(name)
	if err == nil && stored != value {
		return errors.New("the Keychain did not take the value")
	}
	return err
}

func (keychainStore) remove(name string) error {
	_, _, err := security("", "delete-generic-password", "-a", keyringAccount, "-s", serviceOf(name))
	return err
}
