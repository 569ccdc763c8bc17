// Package schema reads JSON strictly into tagged structs, and describes those structs as JSON Schema,
// so that what a route checks and what it documents cannot drift apart.
//
// Beside its `json` tag, a field may have an `is` tag with these rules, comma-separated:
//
//	required      it must be there
//	nullable      null is a value
//	min=N, max=N  the range of a number, or the length of a string (in UTF-16 units), list or map
//	oneof=a|b     a string's values
//	for=a|b       it exists only when the struct's first field has one of these values
//
// An `each` tag has the rules for the elements of a list or map, and a `doc` tag a description.
package schema

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

type rules struct {
	required, nullable bool
	min, max           int64
	oneOf, onlyFor     []string
	each               string
}

func parseRules(tag string) rules {
	r := rules{min: math.MinInt64, max: math.MaxInt64}
	for rule := range strings.SplitSeq(tag, ",") {
		name, value, _ := strings.Cut(rule, "=")
		number, _ := strconv.ParseInt(value, 10, 64)
		switch name {
		case "":
		case "required":
			r.required = true
		case "nullable":
			r.nullable = true
		case "min":
			r.min = number
		case "max":
			r.max = number
		case "oneof":
			r.oneOf = strings.Split(value, "|")
		case "for":
			r.onlyFor = strings.Split(value, "|")
		default:
			panic("schema: unknown rule " + rule)
		}
	}
	return r
}

type field struct {
	rules
	name, doc string
	omittable bool
	kind      reflect.Type
}

// fieldsOf lists a struct's fields as JSON has them, with those of embedded structs in place.
func fieldsOf(t reflect.Type) (fields []field) {
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		isEmbedded := f.Anonymous && name == ""
		if !f.IsExported() || name == "-" || isEmbedded {
			continue
		}
		if name == "" {
			name = f.Name
		}
		r := parseRules(f.Tag.Get("is"))
		r.each = f.Tag.Get("each")
		if !slices.ContainsFunc(fields, func(other field) bool { return other.name == name }) {
			fields = append(fields, field{r, name, f.Tag.Get("doc"), strings.Contains(options, "omit"), f.Type})
		}
	}
	return fields
}

// Optional is a field for which absent and null mean different things.
type Optional[T any] struct {
	Set   bool
	Value *T
}

// UnmarshalJSON notes that the field was there.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	o.Set = true
	return json.Unmarshal(data, &o.Value)
}

func (Optional[T]) inner() reflect.Type { return reflect.TypeFor[T]() }

// unwrap is the type that a pointer or an Optional holds.
func unwrap(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if optional, ok := reflect.Zero(t).Interface().(interface{ inner() reflect.Type }); ok {
		return optional.inner()
	}
	return t
}

// isOpaque is true of a type that reads its JSON by itself, or takes any.
func isOpaque(t reflect.Type) bool {
	return t.Kind() == reflect.Interface || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}
