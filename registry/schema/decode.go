package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf16"

	"localterm/registry/plaintext"
)

// Decode fills what target points to. An unknown key at any depth, a wrong type or a value
// out of range is an error that names the field.
func Decode(data []byte, target any) error {
	var value any
	if err := json.Unmarshal(plaintext.Decode(data), &value); err != nil {
		return fmt.Errorf("the body is not JSON: %w", err)
	}
	if err := check("", value, reflect.TypeOf(target), parseRules("")); err != nil {
		return err
	}
	plain, _ := json.Marshal(value) // this spells 2.0 and 1e3 as whole numbers
	return json.Unmarshal(plain, target)
}

func check(path string, value any, t reflect.Type, r rules) error {
	t = unwrap(t)
	if value == nil && r.nullable {
		return nil
	}
	if value != nil && isOpaque(t) {
		return nil
	}
	problem := checkValue(path, value, t, r)
	if own, ok := errors.AsType[mismatch](problem); ok {
		return fmt.Errorf("%s must %s", cmp.Or(path, "the body"), string(own))
	}
	return problem
}

// A mismatch is a rule that a value breaks, worded to follow "must".
type mismatch string

func (m mismatch) Error() string { return string(m) }

func checkValue(path string, value any, t reflect.Type, r rules) error {
	kind := jsonType(t)
	switch v := value.(type) {
	case bool:
		if kind == "boolean" {
			return nil
		}
	case float64:
		if kind == "number" || kind == "integer" && v == math.Trunc(v) {
			const maxExact = 1 << 53 // beyond it a float64 skips whole numbers
			r.min = max(r.min, -maxExact)
			r.max = min(r.max, maxExact)
			return r.checkRange(v, "be", "")
		}
	case string:
		if kind == "string" {
			return r.checkString(v)
		}
	case []any:
		if kind == "array" {
			problem := r.checkRange(float64(len(v)), "have", " items")
			for i := 0; i < len(v) && problem == nil; i++ {
				problem = check(fmt.Sprintf("%s[%d]", path, i), v[i], t.Elem(), parseRules(r.each))
			}
			return problem
		}
	case map[string]any:
		if kind == "object" {
			return checkObject(path, v, t, r)
		}
	}
	return mismatch("be " + map[string]string{
		"boolean": "true or false", "integer": "a whole number", "number": "a number", "string": "a string", "array": "a list", "object": "an object",
	}[kind])
}

func (r rules) checkString(text string) error {
	if r.oneOf != nil && !slices.Contains(r.oneOf, text) {
		return mismatch("be one of " + strings.Join(r.oneOf, ", "))
	}
	length := len(utf16.Encode([]rune(text)))
	return r.checkRange(float64(length), "have", " characters")
}

func (r rules) checkRange(n float64, verb, unit string) error {
	switch {
	case n < float64(r.min):
		return mismatch(fmt.Sprintf("%s at least %d%s", verb, r.min, unit))
	case n > float64(r.max):
		return mismatch(fmt.Sprintf("%s at most %d%s", verb, r.max, unit))
	}
	return nil
}

func checkObject(path string, object map[string]any, t reflect.Type, r rules) error {
	at := func(key string) string { return strings.TrimPrefix(fmt.Sprintf("%s.%.100s", path, key), ".") }
	if t.Kind() == reflect.Map {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if err := check(at(key), object[key], t.Elem(), parseRules(r.each)); err != nil {
				return err
			}
		}
		return r.checkRange(float64(len(object)), "have", " entries")
	}
	fields := fieldsOf(t)
	var known []string
	for _, f := range fields {
		variant, _ := object[fields[0].name].(string)
		if f.onlyFor != nil && !slices.Contains(f.onlyFor, variant) {
			continue
		}
		known = append(known, f.name)
		if value, given := object[f.name]; given {
			if err := check(at(f.name), value, f.kind, f.rules); err != nil {
				return err
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(known, key) {
			return fmt.Errorf("%s is not a known field (known here: %s)", at(key), cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	for _, f := range fields {
		_, given := object[f.name]
		if f.required && !given && slices.Contains(known, f.name) {
			return fmt.Errorf("%s is missing", at(f.name))
		}
	}
	return nil
}

func jsonType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "boolean"
	case reflect.Float32, reflect.Float64:
		return "number"
	case reflect.String:
		return "string"
	case reflect.Slice, reflect.Array:
		return "array"
	case reflect.Map, reflect.Struct:
		return "object"
	}
	return "integer"
}
