package secret

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"filippo.io/age"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

const (
	// envKeyFile opens the variables of all sessions. It is apart from the secrets' store, which may be a locked keyring.
	envKeyFile = "env.key"
	envVersion = 1
)

type envRecord struct {
	atomicfile.Versioned
	Entries [][]byte `json:"entries"` // bytes, as a value need not be UTF-8
}

// SealEnv encrypts a session's KEY=VALUE entries, for its registry.EnvFile.
func SealEnv(home registry.Home, env []string) ([]byte, error) {
	key, err := ensureEnvKey(home)
	if err != nil {
		return nil, err
	}
	record := envRecord{Versioned: atomicfile.Versioned{Version: envVersion}}
	for _, entry := range env {
		record.Entries = append(record.Entries, []byte(entry))
	}
	var sealed bytes.Buffer
	if err := seal(&sealed, key.Recipient(), record); err != nil {
		return nil, err
	}
	return sealed.Bytes(), nil
}

// SessionEnv is the entries that were sealed for a session.
func SessionEnv(dir registry.Dir) (env []string, err error) {
	path := dir.Path(registry.EnvFile)
	sealed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := readKey(dir.Home().Path(envKeyFile))
	if err != nil {
		return nil, err
	}
	plain, err := unseal(bytes.NewReader(sealed), key)
	if err != nil {
		return nil, fmt.Errorf("%s does not open %s", envKeyFile, path)
	}
	var record envRecord
	if json.Unmarshal(plain, &record) != nil || record.Version != envVersion {
		return nil, fmt.Errorf("%s is not of format version %d", path, envVersion)
	}
	for _, entry := range record.Entries {
		env = append(env, string(entry))
	}
	return env, nil
}

func ensureEnvKey(home registry.Home) (key *age.X25519Identity, err error) {
	path := home.Path(envKeyFile)
	err = registry.WithLock(home.Path("env.lock"), func() error {
		key, err = readKey(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		key, err = age.GenerateX25519Identity()
		if err != nil {
			return err
		}
		return atomicfile.Replace(path, []byte(key.String()+"\n"))
	})
	return key, err
}
