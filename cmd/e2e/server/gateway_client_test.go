package server_test

import (
	"reflect"

	"localterm/cmd/e2e"
)

// holdToContract checks that got has each field of the fixture's part, with the same type.
func holdToContract(u *e2e.User, section, name, got string) {
	u.Helper()
	if where := misfit(e2e.Decode[any](u, u.Pinned(section, name)), e2e.Decode[any](u, got)); where != "" {
		u.Errorf("%s.%s%s of the contract does not fit %s", section, name, where, got)
	}
}

func misfit(want, got any) (where string) {
	if reflect.TypeOf(want) != reflect.TypeOf(got) {
		return " (its type)"
	}
	switch want := want.(type) {
	case map[string]any:
		for key := range want {
			if where := misfit(want[key], got.(map[string]any)[key]); where != "" {
				return "." + key + where
			}
		}
	case []any:
		if items := got.([]any); len(items) < len(want) {
			return " (its length)"
		} else if len(want) > 0 {
			return misfit(want[0], items[0])
		}
	}
	return ""
}
