package doctor

import (
	"context"
	"fmt"

	"localterm/registry"
	"localterm/registry/secret"
)

func checkSecrets(_ context.Context, home registry.Home) []Finding {
	const remedy = "unlock the keyring or restore the files that are named; with LOCALTERM_SECRET_STORE=file, a login without a keyring has a store of its own"
	vault := secret.Open(home)
	secrets, store, err := vault.List()
	if err != nil {
		return failure(err.Error(), remedy)
	}
	// With no secrets, the list has not touched the store.
	if _, err := vault.Value("localterm-doctor"); err != nil && secret.CodeOf(err) != secret.CodeNotFound {
		return warning("no secret could be stored: "+err.Error(), remedy)
	}
	var empty []string
	for _, s := range secrets {
		if !s.HasValue {
			empty = append(empty, s.Name)
		}
	}
	if len(empty) > 0 {
		return warning(fmt.Sprintf("the %s store has no value for %s", store, firstFew(empty)), "give each one with `localterm secret set NAME -e VAR -v -`, or use `localterm secret import`")
	}
	return passed("the %s store can be read", store)
}
