package runner

import (
	"slices"

	"localterm/registry"
	"localterm/registry/secret"
)

// redactor reads the secrets now, and its result reads them again, so that a value which changes during a run is hidden in both forms.
func redactor(home registry.Home, requested []string) (redact func(log string) string) {
	vault := secret.Open(home)
	values, _ := vault.Env(requested)
	return func(log string) string {
		latest, err := vault.Env(requested)
		if err != nil && values == nil {
			return "[the log is left out, as it could not be redacted: " + err.Error() + "]"
		}
		return secret.Redact(log, slices.Concat(values, latest, wiredValues(vault)))
	}
}

// wiredValues is the secrets that programs in any shell get through their shims.
func wiredValues(vault secret.Vault) []string {
	processes, _ := vault.Processes()
	var names []string
	for _, process := range processes {
		names = append(names, process.RequestedSecrets...)
	}
	values, _ := vault.Env(names) // a store that fails has most likely failed the shims too
	return values
}
