package job

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"localterm/host/wire"
)

// Patch is the body that changes an automation.
type Patch struct {
	Change
	Base *Change `json:"base" doc:"The same fields as you last read them. Then only what differs from them is changed, and the reply is 409 edit_conflict if somebody else has changed that too."`
}

// Patch changes an automation. Given a base, it keeps what others have changed since.
func (e *Engine) Patch(id string, patch Patch) (View, error) {
	if patch.Base == nil {
		return e.Update(id, patch.Change)
	}
	if err := patch.checkFields(); err != nil {
		return View{}, err
	}
	return e.edit(id, func(a *Automation) error {
		change, err := patch.rebase(a.Spec)
		if err != nil {
			return err
		}
		if err := change.checkReferences(e.Secrets); err != nil {
			return err
		}
		return a.apply(change)
	})
}

// rebase is the change that does to current what the patch does to its base.
func (p Patch) rebase(current Spec) (change Change, err error) {
	base := current
	p.Base.applyTo(&base)
	wanted := base
	p.applyTo(&wanted)

	stored := fieldsOf(current)
	merged, err := mergeObjects("", fieldsOf(base), fieldsOf(wanted), stored)
	if err != nil {
		return change, err
	}
	maps.DeleteFunc(merged, func(name string, value any) bool { return reflect.DeepEqual(value, stored[name]) })
	data, _ := json.Marshal(merged) // it came from JSON
	return change, json.Unmarshal(data, &change)
}

// fieldsOf is a spec as JSON has it, less the webhook's token, which no edit sets.
func fieldsOf(s Spec) (fields map[string]any) {
	s.Trigger.ID = ""
	data, _ := json.Marshal(s) // a Spec always encodes
	_ = json.Unmarshal(data, &fields)
	return fields
}

func mergeObjects(path string, base, wanted, stored map[string]any) (map[string]any, error) {
	merged := maps.Clone(stored)
	either := maps.Clone(base)
	maps.Copy(either, wanted)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		value, err := mergeValues(strings.TrimPrefix(path+"."+name, "."), base[name], wanted[name], stored[name])
		if err != nil {
			return nil, err
		}
		merged[name] = value
	}
	return merged, nil
}

func mergeValues(path string, base, wanted, stored any) (any, error) {
	if reflect.DeepEqual(wanted, base) || reflect.DeepEqual(wanted, stored) {
		return stored, nil
	}
	if reflect.DeepEqual(stored, base) {
		return wanted, nil
	}
	baseFields, _ := base.(map[string]any)
	wantedFields, _ := wanted.(map[string]any)
	storedFields, _ := stored.(map[string]any)
	kind := baseFields["kind"]
	sameKind := kind != nil && wantedFields["kind"] == kind && storedFields["kind"] == kind
	if sameKind && path != "trigger.schedule" { // one's hour with the other's minute is a time that neither chose
		return mergeObjects(path, baseFields, wantedFields, storedFields)
	}
	return nil, errConflict(path, stored)
}

func errConflict(path string, stored any) error {
	var value strings.Builder
	encoder := json.NewEncoder(&value)
	encoder.SetEscapeHTML(false) // commands are full of & and >
	_ = encoder.Encode(stored)   // it came from JSON
	return wire.Errorf(CodeEditConflict,
		"another edit has meanwhile changed %s to %.200s, so nothing was saved: open the automation again, and repeat your edit", path, strings.TrimSpace(value.String()))
}
