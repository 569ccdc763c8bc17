package secret

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"

	"localterm/registry/atomicfile"
)

const (
	exportVersion = 1
	// MaxExportBytes is more than the largest export: every value at its limit, and escaped throughout.
	MaxExportBytes   = 5 << 20
	exportWorkFactor = 18
	// maxWorkFactor holds scrypt to 1 GiB, whatever a file asks for.
	maxWorkFactor = 20
	// CodeDecrypt is the code of an export that cannot be opened.
	CodeDecrypt = "decrypt"
)

type exportRecord struct {
	atomicfile.Versioned
	Secrets []secretValue `json:"secrets"`
}

// Exported is an armored age file with Count secrets. Skipped ones had no value.
type Exported struct {
	Data           string
	Count, Skipped int
}

// Export encrypts every secret that has a value to a passphrase.
func (v Vault) Export(passphrase string) (Exported, error) {
	return v.export(passphrase, exportWorkFactor)
}

func (v Vault) export(passphrase string, workFactor int) (Exported, error) {
	entries, err := v.entries()
	if err := cmp.Or(checkPassphrase(passphrase), err); err != nil {
		return Exported{}, err
	}
	secrets, err := v.withValues(entries)
	if err != nil {
		return Exported{}, err
	}
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return Exported{}, err
	}
	recipient.SetWorkFactor(workFactor)
	var text strings.Builder
	armored := armor.NewWriter(&text)
	record := exportRecord{atomicfile.Versioned{Version: exportVersion}, orEmpty(secrets)}
	err = seal(armored, recipient, record)
	err = errors.Join(err, armored.Close())
	return Exported{text.String(), len(secrets), len(entries) - len(secrets)}, err
}

// Imported counts what an import stored, and names what it could not.
type Imported struct {
	Imported int           `json:"imported"`
	Created  int           `json:"created"`
	Updated  int           `json:"updated"`
	Errors   []ImportError `json:"errors"`
}

// ImportError is why one secret was not stored.
type ImportError struct {
	Name    string `json:"name"`
	Code    string `json:"error"`
	Message string `json:"message"`
}

// Import creates or overwrites each secret of an export. With an error, nothing has changed.
func (v Vault) Import(passphrase, data string) (Imported, error) {
	result := Imported{Errors: []ImportError{}}
	if err := checkPassphrase(passphrase); err != nil {
		return result, err
	}
	secrets, err := openExport(passphrase, data)
	if err != nil {
		return result, refuse(CodeDecrypt, "nothing was imported: %v", err)
	}
	for _, secret := range secrets {
		created, err := v.Set(secret.Name, secret.EnvVar, &secret.Value)
		switch {
		case err != nil:
			result.Errors = append(result.Errors, ImportError{secret.Name, cmp.Or(CodeOf(err), CodeBackend), err.Error()})
		case created:
			result.Created++
		default:
			result.Updated++
		}
	}
	result.Imported = result.Created + result.Updated
	return result, nil
}

func openExport(passphrase, data string) ([]secretValue, error) {
	if len(data) > MaxExportBytes || !strings.HasPrefix(strings.TrimSpace(data), armor.Header) {
		return nil, fmt.Errorf("this is not an export, which starts with %s and has at most %d MiB", armor.Header, MaxExportBytes>>20)
	}
	key, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return nil, err
	}
	key.SetMaxWorkFactor(maxWorkFactor)
	plain, err := unseal(armor.NewReader(strings.NewReader(data)), key)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, errors.New("the passphrase is wrong")
	} else if err != nil {
		return nil, fmt.Errorf("the export is damaged: %w", err)
	}
	var record exportRecord
	decoder := json.NewDecoder(bytes.NewReader(plain))
	decoder.DisallowUnknownFields()
	decoded := json.Valid(plain) && decoder.Decode(&record) == nil // its error is dropped, as it could quote a value
	hasList := record.Secrets != nil && len(record.Secrets) <= maxSecrets
	if !decoded || record.Version != exportVersion || !hasList {
		return nil, fmt.Errorf("the file does not hold a list of up to %d secrets in format version %d", maxSecrets, exportVersion)
	}
	for i, secret := range record.Secrets {
		if err := cmp.Or(CheckName(secret.Name), CheckEnvVar(strings.TrimSpace(secret.EnvVar)), checkValue(secret.Value)); err != nil {
			return nil, fmt.Errorf("secret %d of the export is invalid: %w", i+1, err)
		}
	}
	return record.Secrets, nil
}
