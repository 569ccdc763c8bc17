package definition

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tailscale/hujson"
)

// addSettings adds ours to the JSON settings whose place they take for one launch. Those may be empty, may have
// comments, and may hold ours already, as they do when one spawned agent spawns another.
func addSettings(theirs []byte, ours object) ([]byte, error) {
	if len(bytes.TrimSpace(theirs)) == 0 {
		return asJSON(ours), nil
	}
	standard, err := hujson.Standardize(append(theirs, '\n')) // the newline ends a last comment
	if err != nil {
		return nil, err
	}
	var base, added object
	if err := json.Unmarshal(standard, &base); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(asJSON(ours), &added); err != nil { // so that both have the same types
		return nil, err
	}
	return asJSON(merge(base, added)), nil
}

// merge joins objects and lists. Of any other two values, the added one holds.
func merge(base, added any) any {
	switch added := added.(type) {
	case object:
		merged, _ := base.(object)
		if merged == nil {
			return added
		}
		for key, value := range added {
			merged[key] = merge(merged[key], value)
		}
		return merged
	case []any:
		merged, _ := base.([]any)
		for _, item := range added {
			if !slices.ContainsFunc(merged, func(other any) bool { return reflect.DeepEqual(item, other) }) {
				merged = append(merged, item)
			}
		}
		return merged
	}
	return added
}
