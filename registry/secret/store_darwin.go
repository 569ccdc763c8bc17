package secret

// keychainStore keeps one generic password for each secret in the macOS Keychain.
type keychainStore struct{}

func systemKeyring() store { return keychainStore{} }

func hasKeyring() (bool, error) { return true, nil }

func (keychainStore) kind() Kind { return Keychain }

const keychainLocked = "the Keychain is locked: run `security unlock-keychain`, then try again"
